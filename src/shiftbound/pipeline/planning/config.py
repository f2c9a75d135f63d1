"""From a raw config to a study, reading the user's files where they name the domains."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from shiftbound._support.errors import InputError
from shiftbound.settings.study import Study
from shiftbound.settings.validation import parse_config


def read_config(config: Mapping[str, Any]) -> Study:
    """As `parse_config`, with each `files: <one path>` spelt out by domain."""
    datasets = config.get("datasets")
    if isinstance(config.get("tables"), str | Path) and isinstance(datasets or {}, Mapping):
        datasets = _tables(config) | dict(datasets or {})
    if not isinstance(datasets, Mapping):
        return parse_config(config)
    listed = {name: _with_domains(name, dataset) for name, dataset in datasets.items()}
    return parse_config({**config, "datasets": listed})


def _tables(config: Mapping[str, Any]) -> dict[str, Any]:
    """A dataset for each table. Its first domain is the source."""
    from shiftbound.data.inputs.domains import list_domains

    data_dir = Path(config.get("data_dir", Study.model_fields["data_dir"].default)).expanduser()
    folder = data_dir / Path(config["tables"]).expanduser()
    files = sorted(folder.rglob("*.parquet"))
    if not files or len({file.stem for file in files}) < len(files):
        raise InputError(
            f"tables: {folder} must hold Parquet files, each with a name of its own. Add some, "
            "or remove the key."
        )
    return {
        file.stem: {
            "benchmark": file.parent.name,
            "files": dict([next(iter(list_domains(file, "domain").items()))]),
            "domain_column": "domain",
            "label": "label",
            "analyses": ["table_shifts"],
            "scenarios": ["within_domain"],
        }
        for file in files
    }


def _with_domains(name: str, dataset: Any) -> Any:
    if not isinstance(dataset, Mapping) or not isinstance(dataset.get("files"), str | Path):
        return dataset
    from shiftbound.data.inputs.domains import list_domains

    path, column = Path(dataset["files"]).expanduser(), dataset.get("domain_column")
    if not path.exists():
        raise InputError(
            f"datasets.{name}.files: there is no {path}. Give its path from the working folder."
        )
    return {**dataset, "files": list_domains(path, None if column is None else str(column))}
