"""Names as a figure prints them, in place of the keys of a config or a table."""

import re

import pandas as pd

_NAMES = {
    "pacs+office_home": "PACS / Office-Home",
    "office_home": "Office-Home",
    "office31": "Office-31",
    "discourse_a": "Discourse A",
    "discourse_b": "Discourse B",
    "amazon": "Amazon",
    "mnist_m": "MNIST-M",
    "sklearn": "scikit-learn",
    "tedm": "TED-MDB",
    "resnet": "ResNet",
    "imdb": "IMDb",
    "dis2": "Dis²",
    "doc": "DoC",
}
_CAPITALS = "mnist usps svhn pacs dslr dvd gdtb pdtb cnn mlp dann ac atc cot cott gde cbpe pape"
_NAMES |= {name: name.upper() for name in _CAPITALS.split()}
_KNOWN = re.compile(rf"(?<![^\W_])({'|'.join(map(re.escape, _NAMES))})(?![^\W_])")


def readable(key: str) -> str:
    """`mnist_m_noisy` is `MNIST-M noisy`."""
    return _KNOWN.sub(lambda found: _NAMES[found[0]], key).replace("_", " ")


def title(key: str) -> str:
    text = readable(key)
    return text[:1].upper() + text[1:]


def pair_titles(rows: pd.DataFrame) -> pd.Series:
    sources = rows["source"].mask(rows["scenario"] == "multi_source", "all others")
    return sources.map(readable) + " → " + rows["target"].map(readable)


def dataset_title(dataset: str, rows: pd.DataFrame) -> str:
    """The family's name, with the dataset's only if the rows have another of that family."""
    families = rows.groupby("dataset")["family"].first()
    family = families[dataset]
    is_alone = (families == family).sum() == 1
    return readable(family if is_alone or family == dataset else f"{family} ({dataset})")


def data_titles(rows: pd.DataFrame) -> pd.Series:
    """The family's name, with the dataset's only where two would otherwise share a pair."""
    shared = rows.groupby(["family", "source", "target"])["dataset"].transform("nunique") > 1
    families = rows["family"].map(title)
    return families.mask(shared, families + " (" + rows["dataset"].map(readable) + ")")
