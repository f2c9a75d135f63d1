"""Digests of settings, of code and of data: the three ingredients of a task's key."""

import ast
import hashlib
import json
import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from shiftbound._support.atomic import write_atomically
from shiftbound._support.errors import InputError

_SOURCE_ROOT = Path(__file__).parents[2]
_TIMESTAMP_RESOLUTION_NS = 2 * 10**9


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]


def code_digest(module: str) -> str:
    return digest(sorted(file_digests(module).values()))


def file_digests(module: str) -> dict[str, str]:
    """Of a module, or a user's `.py` file, and all that it imports from shiftbound or its folder.

    Syntax trees are compared, so comments, docstrings and layout are free. `shiftbound.settings`
    is left out: it holds values, and those that a task uses are in its key already. The files in
    a `templates` folder beside a module that uses Jinja count as its code.
    """
    root = Path(module).parent if module.endswith(".py") else _SOURCE_ROOT
    pending = [Path(module)] if module.endswith(".py") else list(_files_of(module, root))
    digests: dict[Path, str] = {}
    while pending:
        file = pending.pop()
        if file not in digests:
            digests[file], imports = _parse(file.read_bytes())
            pending += [path for name in imports for path in _files_of(name, root)]
            for template in file.parent.glob("templates/*") if "jinja2" in imports else ():
                digests[template] = digest(template.read_text("utf-8"))
    return {
        str(file.relative_to(_SOURCE_ROOT if file.is_relative_to(_SOURCE_ROOT) else root)): value
        for file, value in digests.items()
    }


def _files_of(module: str, root: Path) -> Iterator[Path]:
    if not module.startswith("shiftbound.settings"):
        base = (_SOURCE_ROOT if module.startswith("shiftbound.") else root) / module.replace(
            ".", "/"
        )
        if module.startswith("shiftbound.") or root != _SOURCE_ROOT:
            yield from filter(Path.is_file, (base.with_suffix(".py"), base / "__init__.py"))


@cache
def _parse(source: bytes) -> tuple[str, tuple[str, ...]]:
    imports: list[str] = []

    def outline(node: object) -> object:
        """Like `ast.dump`, but the same under every Python version, so a cache outlives one."""
        if isinstance(node, list):
            return [outline(item) for item in node if not _is_docstring(item)]
        if not isinstance(node, ast.AST):
            return ascii(node)
        if isinstance(node, ast.Import):
            imports.extend(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            imports.extend([node.module, *(f"{node.module}.{a.name}" for a in node.names)])
        elif isinstance(node, ast.JoinedStr):
            node.values = [part for part in node.values if getattr(part, "value", None) != ""]
        fields = ast.iter_fields(node)
        return type(node).__name__, {k: outline(v) for k, v in fields if v not in (None, [])}

    try:
        return digest(outline(ast.parse(source))), tuple(imports)
    except SyntaxError as error:
        raise InputError(
            f"Some code that the study uses cannot be parsed: {error}: {error.text}"
        ) from error


def _is_docstring(line: object) -> bool:
    return isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant)


def content_digest(path: Path, memory: Path) -> str:
    """Of a file's bytes, or of a folder's visible files with their names.

    The answer is remembered under `memory` by size, modification time and change time. The last
    cannot be set back, so new content under an old date is still noticed.
    """
    files = [path]
    if path.is_dir():
        visible = (f for f in path.rglob("*") if "/." not in f"/{f.relative_to(path).as_posix()}")
        files = sorted(filter(Path.is_file, visible))
    names = [file.relative_to(path).as_posix() for file in files]
    stamps = [(s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in map(Path.stat, files)]
    note = memory / digest([str(path.resolve()), names, stamps])
    if note.exists():
        return note.read_text()
    result = digest([names, [_sha256(file) for file in files]])
    # A file that has just changed could change again under the same timestamp.
    if all(time.time_ns() - changed > _TIMESTAMP_RESOLUTION_NS for _, _, changed in stamps):
        write_atomically(note, result.encode())
    return result


def _sha256(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
