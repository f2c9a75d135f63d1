"""From a raw config to a study with complete datasets, or one message that says why not."""

import difflib
import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from shiftbound._support.errors import InputError
from shiftbound.settings.analyses import ANALYSES
from shiftbound.settings.architectures import ARCHITECTURES, architecture_entry
from shiftbound.settings.datasets import DATASETS, DatasetEntry, DomainEntry, Origin
from shiftbound.settings.encoders import (
    ENCODERS,
    GENERAL_ENCODERS,
    TORCHVISION_WEIGHTS,
    encoder_entry,
)
from shiftbound.settings.estimators import ESTIMATORS
from shiftbound.settings.objectives import objective_problems
from shiftbound.settings.proxy import proxy_settings
from shiftbound.settings.study import SHIFTS, Dataset, Protocol, Study

_RESERVED_STUDIES = ("cache", "reference")


def parse_config(config: Mapping[str, Any]) -> Study:
    """Validate `config`; give each dataset the study's settings and its benchmark's defaults."""
    try:
        study = Study.model_validate(config)
    except ValidationError as error:
        problems = [_explain(details) for details in error.errors() if not _is_knock_on(details)]
        raise _refusal(problems) from None
    datasets = {
        name: _completed(name, study.datasets[name], study) for name in sorted(study.datasets)
    }
    problems = [
        f"datasets.{name}.{problem}"
        for name, dataset in datasets.items()
        for problem in _problems(dataset)
    ]
    if study.study.lower() in _RESERVED_STUDIES:
        problems.append(f"study: '{study.study}' is a folder of shiftbound's. Choose another name.")
    for file, read in study.code_depends_on.items():
        problems += [
            f"code_depends_on: there is no {path}. Give its path from the working folder."
            for path in (file, *read)
            if not path.expanduser().exists()
        ]
    if problems:
        raise _refusal(problems)
    folders = {name: getattr(study, name).expanduser() for name in ("data_dir", "results_dir")}
    return study.model_copy(update={"datasets": datasets, **folders})


def benchmark_of(dataset: Dataset) -> DatasetEntry:
    """The table's entry, or one made for the user's own files."""
    if reader := dataset.reader:
        own = dict.fromkeys(dataset.domains, DomainEntry(reader.function, Origin((), ""), 5000))
        usual = next(e.features for e in DATASETS.values() if e.modality == reader.modality)
        return DatasetEntry(str(dataset.benchmark), reader.modality, usual, own, None)
    if not dataset.files:
        return DATASETS[str(dataset.benchmark)]
    domains = {name: DomainEntry("", Origin((), ""), 5000) for name, _ in dataset.files}
    if any(_holds_images(path) for _, path in dataset.files):
        return DatasetEntry(str(dataset.benchmark), "images", "resnet50", domains, None)
    encoder = ENCODERS.get(str(dataset.features))
    if dataset.text_column or (encoder and "text" in encoder.modalities):
        return DatasetEntry(str(dataset.benchmark), "text", "text_encoder", domains, None)
    return DatasetEntry(str(dataset.benchmark), "table", "columns", domains, None)


def _holds_images(path: Path) -> bool:
    return path.is_dir() and not any(path.rglob("*.parquet"))


def split_shift(name: str) -> tuple[str, str | None]:
    """`mnist_noisy` is the domain `mnist` under the shift `noisy`."""
    domain, _, shift = name.rpartition("_")
    return (domain, shift) if shift in SHIFTS else (name, None)


def _refusal(problems: list[str]) -> InputError:
    return InputError("\n".join(["The config cannot be used.", *(f"  {p}" for p in problems)]))


def _completed(name: str, given: Dataset, study: Study) -> Dataset:
    dataset = Dataset().overlaid(study).overlaid(given)
    files = tuple((domain, path.expanduser()) for domain, path in dataset.files)
    dataset = dataset.model_copy(update={"benchmark": dataset.benchmark or name, "files": files})
    changes: dict[str, Any] = {}
    if files or dataset.reader or dataset.benchmark in DATASETS:
        entry = benchmark_of(dataset)
        usual = tuple(domain for domain, known in entry.domains.items() if known.default)
        changes |= {"domains": dataset.domains or usual}
        features = dataset.features or entry.features
        encoded = entry.modality == "pixels" and not features.endswith("pixels")
        kind = "images" if encoded else entry.modality
        changes |= {"features": features, "proxy": proxy_settings(kind, dataset.proxy)}
    dataset = dataset.model_copy(update=changes)
    # The order of a list, and a repeated entry, mean nothing.
    lists = (
        "seeds",
        "split_seeds",
        "analyses",
        "estimators",
        "models",
        "scenarios",
        "domains",
        "pairs",
    )
    return dataset.model_copy(
        update={key: tuple(sorted({*getattr(dataset, key)})) for key in lists}
    )


def _problems(dataset: Dataset) -> Iterator[str]:
    if not (dataset.files or dataset.reader) and dataset.benchmark not in DATASETS:
        yield f"benchmark: {_unknown('benchmark', str(dataset.benchmark), DATASETS)}"
        return
    for domain, path in dataset.files:
        if not path.exists():
            yield f"files.{domain}: there is no {path}. Give its path from the working folder."
        if split_shift(domain)[1]:
            yield f"files.{domain}: that ending names a synthetic shift. Choose another name."
    for key in ("domain_column", "group_column", "text_column"):
        if getattr(dataset, key) and not dataset.files:
            yield f"{key}: it names a column of your own `files`. Give those, or remove the key."
    yield from _code_problems(dataset)
    yield from (f"dann.objectives: {text}" for text in objective_problems(dataset.dann.objectives))
    yield from _domain_problems(dataset)
    yield from _feature_problems(dataset)
    yield from _model_problems(dataset)
    yield from _proxy_problems(dataset)


def _code_problems(dataset: Dataset) -> Iterator[str]:
    """Names of built-in code, and of the user's own."""
    named: dict[str, tuple[Collection[str], Collection[str]]] = {
        "analyses": (dataset.analyses, ANALYSES),
        "models": (dataset.models, ARCHITECTURES),
        "estimators": (dataset.estimators, ESTIMATORS),
        "dann.objectives": ([each.function for each in dataset.dann.objectives], ["dann"]),
        "features": ([str(dataset.features)] * (".py:" in str(dataset.features)), []),
        "reader.function": ([dataset.reader.function] if dataset.reader else [], []),
    }
    for key, (names, known) in named.items():
        for name in [name for name in names if name not in known]:
            file, _, function = name.rpartition(":")
            if not file.endswith(".py"):
                yield f"{key}: {_unknown('name', name, [*known, 'my_file.py:name'])}"
            elif not Path(file).is_file():
                yield f"{key}: there is no file {file}. Give its path from the working folder."
            elif function.encode() not in re.findall(rb"\w+", Path(file).read_bytes()):
                yield f"{key}: {file} does not define '{function}'. Check the name."
    if dataset.reader and not (dataset.reader.path.exists() and dataset.domains):
        yield "reader: it needs a `path` that exists, and the dataset needs its `domains` listed."
    if checkpoint := dataset.checkpoint:
        if not checkpoint.file.is_file():
            yield f"checkpoint.file: there is no {checkpoint.file}. Check the path."
        if len(dataset.models) > 1 or len({source for source, _ in dataset.pairs}) != 1:
            yield "checkpoint: it is one model of one source. Give one of `models`, and `pairs`."


def _domain_problems(dataset: Dataset) -> Iterator[str]:
    entry = benchmark_of(dataset)
    shifts = SHIFTS if entry.modality == "pixels" else ()
    targets = [*entry.domains, *(f"{name}_{shift}" for name in entry.domains for shift in shifts)]
    named = [("domains", name, [*entry.domains]) for name in dataset.domains]
    named += [("pairs", source, [*entry.domains]) for source, _ in dataset.pairs]
    named += [("pairs", target, targets) for _, target in dataset.pairs]
    for key, name, known in named:
        if name not in known:
            yield f"{key}: {_unknown('domain', name, known)}"
    for together in dataset.pairs or [dataset.domains]:
        genres = set(together) & DATASETS["discourse_b"].domains.keys()
        if "gdtb" in together and genres:
            yield f"domains: 'gdtb' contains '{min(genres)}', so they would share rows. Drop one."
    if dataset.pairs:
        return
    for scenario in dataset.scenarios:
        needed = {"single_source": 2, "multi_source": 3}.get(scenario, 1)
        if scenario in SHIFTS and not shifts:
            yield f"scenarios: '{scenario}' is for digit images only. Remove it from this dataset."
        elif len(dataset.domains) < needed:
            yield f"scenarios: '{scenario}' needs {needed} domains. Add a domain, or remove it."


def _feature_problems(dataset: Dataset) -> Iterator[str]:
    modality = benchmark_of(dataset).modality
    suitable = [name for name, encoder in ENCODERS.items() if modality in encoder.modalities]
    if dataset.features not in suitable and ".py:" not in str(dataset.features):
        yield f"features: {_unknown(f'encoder of {modality}', str(dataset.features), suitable)}"
        return
    if dataset.weights and not encoder_entry(str(dataset.features)).weights:
        yield f"weights: '{dataset.features}' has no pretrained weights. Remove the key."
    elif dataset.weights == TORCHVISION_WEIGHTS and dataset.features != "resnet50":
        yield "weights: torchvision's are for features: resnet50. Give a hub name or a folder."
    if dataset.image_size and dataset.features not in ("resnet50", "image_encoder"):
        yield "image_size: only features: resnet50 and image_encoder have one. Remove the key."
    if dataset.pooling and dataset.features not in GENERAL_ENCODERS:
        yield f"pooling: it is for features: {' or '.join(GENERAL_ENCODERS)}. Remove the key."
    weights = dataset.weights or encoder_entry(str(dataset.features)).weights
    if dataset.revision and (
        weights in (None, TORCHVISION_WEIGHTS) or Path(str(weights)).expanduser().exists()
    ):
        yield "revision: only weights from the Hugging Face Hub have one. Remove the key."


def _model_problems(dataset: Dataset) -> Iterator[str]:
    for model in dataset.models:
        if architecture_entry(model).needs_pixels and "pixels" not in str(dataset.features):
            yield f"models: '{model}' needs features: pixels. Use linear or mlp on these features."
    for model in dataset.divergence.monte_carlo_models:
        if model not in ARCHITECTURES and model not in dataset.models:
            yield f"divergence.monte_carlo_models: {_unknown('model', model, ARCHITECTURES)}"
    encoders = any(architecture_entry(model).has_encoder for model in dataset.models)
    if "dann" in dataset.analyses and not encoders:
        yield "analyses: 'dann' needs a model with an encoder. Add mlp or cnn to models."


def _proxy_problems(dataset: Dataset) -> Iterator[str]:
    proxy, sweeps = dataset.proxy, dataset.proxy.sweeps
    convolutional = proxy.takes_images
    if convolutional and "pixels" not in str(dataset.features):
        yield f"proxy.network: '{proxy.network}' needs features: pixels. Use dense."
    divisions = {"division": [proxy.division]}
    if "proxy_risk" in dataset.analyses and proxy.complex_division:
        divisions["complex_division"] = [proxy.complex_division]
    if {"division", "embedding_terms"} & {*dataset.analyses}:
        divisions |= {
            "sweeps.divisions": [*sweeps.divisions],
            "sweeps.second_level": [*sweeps.second_level],
        }
    least, most = 1 + convolutional, proxy.depth - 1
    for key, values in divisions.items():
        if not least <= min(values) <= max(values) <= most:
            yield f"proxy.{key}: with depth {proxy.depth}, a division is from {least} to {most}."
    if convolutional and 1 in sweeps.encoder_depths:
        yield "proxy.sweeps.encoder_depths: a convolutional encoder has at least 2 layers."


def _unknown(what: str, name: str, known: Collection[str]) -> str:
    close = difflib.get_close_matches(name.lower(), known, n=1)
    remedy = f"Did you mean '{close[0]}'? " if close else ""
    return f"unknown {what} '{name}'. {remedy}Choose from: {', '.join(known)}."


def _is_knock_on(details: ErrorDetails) -> bool:
    """Pydantic also calls a list too short when its entries were refused."""
    return details["type"] == "too_short" and bool(details["input"])


def _explain(details: ErrorDetails) -> str:
    location, kind = details["loc"], details["type"]
    key = ".".join(str(part) for part in location if part != "[key]")
    if kind == "extra_forbidden":
        return f"{key}: {_unknown('key', str(location[-1]), _keys_at(location[:-1]))}"
    if kind == "missing":
        return f"{key}: is missing. Add it; config.yaml shows how."
    remedy = {
        "tuple_type": "Give a list, in square brackets",
        "model_type": "Give keys and values, or {} for the defaults",
        "too_short": "Give at least one entry",
        "string_pattern_mismatch": "Give a short name that can also name a folder",
    }.get(kind) or re.sub("^Input should", "It should", details["msg"])
    return f"{key}: got {details['input']!r}. {remedy}."


def _keys_at(location: tuple[int | str, ...]) -> list[str]:
    model: type[BaseModel] = Study
    skip = False
    for part in location:
        if skip:  # the name of a dataset, or a position in a list
            skip = False
            continue
        annotation: Any = model.model_fields[str(part)].annotation
        nested = [
            a for a in get_args(annotation) if isinstance(a, type) and issubclass(a, BaseModel)
        ]
        model, skip = (nested[0], True) if nested else (annotation, False)
    return sorted(model.model_fields, key=lambda name: name in Protocol.model_fields)
