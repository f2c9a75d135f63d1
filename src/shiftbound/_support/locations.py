"""Where the workflow's own files lie."""

from pathlib import Path

_PACKAGED = Path(__file__).parents[1] / "_workflow"
WORKFLOW = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[3]
"""The folder with the Snakefile: inside the installed package, or the checkout."""


def default_config() -> Path:
    """The working folder's config.yaml, or else the quick study."""
    return Path("config.yaml") if Path("config.yaml").exists() else WORKFLOW / "config.yaml"
