"""Code named in text, as `package.module:name` or `my_file.py:name`."""

import importlib
import importlib.util
import inspect
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from shiftbound._support.errors import InputError


def load(reference: str) -> Any:
    """The object that `reference` names."""
    module, _, name = reference.rpartition(":")
    return getattr(_module(module), name)


def name_of(function: Callable[..., object]) -> str:
    """The reference that loads a function that is defined at the top of its module."""
    module = function.__module__
    if function.__qualname__ != function.__name__ or not function.__name__.isidentifier():
        raise InputError(f"{function.__qualname__} must be defined at the top of its file.")
    if module.partition(".")[0] != "shiftbound":
        module = inspect.getfile(function)
    return f"{module}:{function.__name__}"


@cache
def _module(name: str) -> ModuleType:
    if not name.endswith(".py"):
        return importlib.import_module(name)
    path = Path(name).resolve()
    # As when the file is run as a script, it can import its neighbours.
    sys.path.append(str(path.parent))
    specification = importlib.util.spec_from_file_location(f"shiftbound_user_{path.stem}", path)
    assert specification is not None and specification.loader is not None
    module = sys.modules[specification.name] = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    return module
