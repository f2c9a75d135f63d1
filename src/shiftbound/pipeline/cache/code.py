"""Digests of code: the syntax trees of a module and of all that it imports."""

import ast
import hashlib
import importlib.metadata
import importlib.util
import json
import site
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from shiftbound._support.errors import InputError
from shiftbound.pipeline.cache.digests import digest, sha256

SOURCE_ROOT = Path(__file__).parents[3]


class CodeDigest(NamedTuple):
    syntax: str
    """Of the syntax tree, so that comments, docstrings and layout are free."""
    content: str
    """Of the bytes, which is quicker to check."""

    def matches(self, file: Path) -> bool:
        if not file.is_file():
            return False
        return sha256(file) == self.content or file_digest(file).syntax == self.syntax


def code_digest(files: dict[Path, CodeDigest]) -> str:
    """Of the answer of `code_files`. Where the files lie makes no difference."""
    return digest(sorted((file.name, value.syntax) for file, value in files.items()))


def code_files(module: str) -> dict[Path, CodeDigest]:
    """The digest of each file that a module, or a user's `.py` file, imports, itself included.

    Imports are followed through shiftbound and through any code that is not an installed release.
    The files in a `templates` folder beside a module that uses Jinja count as its code.
    """
    own = module.endswith(".py")
    beside = Path(module).resolve().parent if own else None
    pending = [Path(module).resolve()] if own else list(_files_of(module, None))
    digests: dict[Path, CodeDigest] = {}
    while pending:
        file = pending.pop()
        if file in digests:
            continue
        digests[file], imports = _parse(file.read_bytes())
        ours = is_ours(file)
        for level, name in imports:
            if level:
                pending += _along(file.parents[level - 1], name)
            else:
                pending += _files_of(name, None if ours else beside)
        if (0, "jinja2") in imports:
            digests |= {path: file_digest(path) for path in file.parent.glob("templates/*")}
    return digests


def is_ours(file: Path) -> bool:
    return file.is_relative_to(SOURCE_ROOT / "shiftbound")


def file_digest(file: Path) -> CodeDigest:
    if file.suffix == ".py":
        return _parse(file.read_bytes())[0]
    return CodeDigest(content := sha256(file), content)


def _files_of(module: str, beside: Path | None) -> Iterator[Path]:
    """`beside` is the folder of the user's file, if their code does the importing."""
    package, _, rest = module.partition(".")
    if package == "shiftbound":
        yield from _our_files(module)
    elif beside and package not in sys.stdlib_module_names:
        for location in _locations(package, beside):
            if not _is_release(location):
                yield from _module_files(location)
                yield from _along(location, rest)


@cache
def _our_files(module: str) -> tuple[Path, ...]:
    return tuple(_module_files(SOURCE_ROOT.joinpath(*module.split("."))))


def _locations(package: str, beside: Path) -> list[Path]:
    """Where Python finds a top-level name, and the neighbour that it falls back on. No suffix."""
    try:
        found = importlib.util.find_spec(package)
    except ValueError:  # a module with no file, such as __main__
        found = None
    places = [beside / package]
    if found and found.submodule_search_locations:
        places += map(Path, found.submodule_search_locations)
    elif found and found.origin:
        places.append(Path(found.origin).with_suffix(""))
    return [place.resolve() for place in places]


def _along(folder: Path, module: str) -> Iterator[Path]:
    """The files that run when `module` is imported from within a package's folder."""
    yield from filter(Path.is_file, [folder / "__init__.py"])
    for part in filter(None, module.split(".")):
        folder /= part
        yield from _module_files(folder)


def _module_files(base: Path) -> Iterator[Path]:
    return filter(Path.is_file, (base.with_name(f"{base.name}.py"), base / "__init__.py"))


def _is_release(location: Path) -> bool:
    folders = {
        Path(folder).resolve() for folder in (*site.getsitepackages(), site.USER_SITE or "/")
    }
    installed = location.parent in folders or location.parent.name == "site-packages"
    return installed and location.name not in _installed_from_source(location.parent)


@cache
def _installed_from_source(folder: Path) -> set[str]:
    """The top-level names that pip built from a folder or a repository (PEP 610)."""
    names: set[str] = set()
    for origin in folder.glob("*.dist-info/direct_url.json"):
        if {"dir_info", "vcs_info"} & json.loads(origin.read_bytes()).keys():
            files = importlib.metadata.Distribution.at(origin.parent).files or ()
            names |= {file.parts[0].removesuffix(".py") for file in files}
    return names


@cache
def _parse(source: bytes) -> tuple[CodeDigest, frozenset[tuple[int, str]]]:
    """The digest, and each imported name with its number of leading dots."""
    imports: set[tuple[int, str]] = set()

    def outline(node: object) -> object:
        """Like `ast.dump`, but the same under every Python version, so a cache outlives one."""
        if isinstance(node, list):
            return [outline(item) for item in node if not _is_docstring(item)]
        if not isinstance(node, ast.AST):
            return ascii(node)
        if isinstance(node, ast.Import):
            imports.update((0, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = node.module or ""
            names = [base, *(f"{base}.{alias.name}" for alias in node.names)]
            imports.update((node.level, name) for name in names)
        elif isinstance(node, ast.JoinedStr):
            node.values = [part for part in node.values if getattr(part, "value", None) != ""]
        fields = ast.iter_fields(node)
        return type(node).__name__, {k: outline(v) for k, v in fields if v not in (None, [])}

    try:
        syntax = digest(outline(ast.parse(source)))
        return CodeDigest(syntax, hashlib.sha256(source).hexdigest()), frozenset(imports)
    except SyntaxError as error:
        raise InputError(
            f"Some code that the study uses cannot be parsed: {error}: {error.text}"
        ) from error


def _is_docstring(line: object) -> bool:
    return isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant)
