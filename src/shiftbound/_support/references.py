"""Code named in text, as `package.module:name` or `my_file.py:name`."""

import importlib
import importlib.util
import sys
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any


def load(reference: str) -> Any:
    """The object that `reference` names."""
    module, _, name = reference.rpartition(":")
    return getattr(_module(module), name)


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
