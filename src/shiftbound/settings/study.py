"""The config of a study."""

from datetime import date
from pathlib import Path
from typing import Literal

from pydantic import Field, NonNegativeInt, PositiveInt, field_validator
from pydantic_core import PydanticCustomError

from shiftbound._support.hardware import Precision
from shiftbound.settings.base import Name, Settings
from shiftbound.settings.encoders import Pooling
from shiftbound.settings.pac_bayes import (
    AdaptabilitySettings,
    BoundSettings,
    DannSettings,
    DivergenceSettings,
    GibbsSettings,
)
from shiftbound.settings.proxy import ProxySettings
from shiftbound.settings.schedule import Schedule

Scenario = Literal[
    "single_source", "within_domain", "multi_source", "rotated", "noisy", "blended", "random"
]
Stage = Literal[
    "data", "features", "train", "gibbs", "divergence", "proxy", "estimates", "bounds", "report"
]
SHIFTS: tuple[Scenario, ...] = ("rotated", "noisy", "blended", "random")


class Protocol(Settings):
    """What a study sets for all its datasets, and each dataset may change for itself."""

    seeds: tuple[NonNegativeInt, ...] = Field((100,), min_length=1)
    """Training seeds."""
    split_seeds: tuple[NonNegativeInt, ...] = Field((0,), min_length=1)
    analyses: tuple[str, ...] = Field(("bounds", "divergences"), min_length=1)
    """Names from docs/methods.md, `estimates`, or `my_file.py:name`."""
    models: tuple[str, ...] = Field(("linear", "mlp"), min_length=1)
    scenarios: tuple[Scenario, ...] = Field(("single_source", "within_domain"), min_length=1)
    halves: Literal["first", "both"] = "first"
    """`first` takes one pair of halves per pair of domains; `both` takes every ordered pair."""
    max_rows: int | None = Field(None, ge=8)
    """Per domain, before it is halved."""
    min_source_rows: NonNegativeInt = 0
    """Smaller sources are skipped, and listed."""
    scale: bool = True
    """Log counts, and dense rows of length sqrt(width). Pixels are normalised either way."""
    estimators: tuple[str, ...] = Field(("auto", "atc", "cot", "proxy_risk"), min_length=1)
    """For the analysis `estimates`. Their upper bounds use `bounds.delta`."""
    training: Schedule = Schedule()
    gibbs: GibbsSettings = GibbsSettings()
    adaptability: AdaptabilitySettings = AdaptabilitySettings()
    divergence: DivergenceSettings = DivergenceSettings()
    bounds: BoundSettings = BoundSettings()
    dann: DannSettings = DannSettings()
    proxy: ProxySettings = ProxySettings()
    """Changes to the paper's settings for this kind of data."""


class OwnReader(Settings):
    function: str
    """`my_file.py:name`, which takes `path` and a domain's name, and returns a `Domain`."""
    path: Path
    modality: Literal["pixels", "images", "text", "ngrams"]


class Checkpoint(Settings):
    file: Path
    """The model's `state_dict`, as safetensors."""
    may_have_seen_target: bool = True
    """Unless this is false there is no certificate, whose prior must not depend on the target."""


class OwnColumns(Settings):
    """The roles of a user's columns, as the tasks that read them take them."""

    label: str | None
    domain: str | None
    group: str | None
    text: str | None
    as_text: bool
    """Whether one column goes to a text encoder, in place of all being features."""


class Dataset(Protocol):
    benchmark: str | None = None
    """Which data to read. By default, the entry's own name."""
    note: str = Field("", max_length=300)
    """Shown with the data, and beside each claim that rests on it: for a cut or a stand-in."""
    files: tuple[tuple[Name, Path], ...] = ()
    """Your own data in place of a benchmark: from each domain's name to its file or folder. Or
    one table with a `domain_column`, or one folder of <domain>/<class>/<image>."""
    domain_column: str | None = None
    """The column of your one table that names each row's domain."""
    group_column: str | None = None
    """Rows with one value of this column, such as a patient's, stay on one side of each split."""
    text_column: str | None = None
    """The column that a text encoder reads. By default, the only one of free text."""
    label: str | None = None
    """The label column of your own files. A file without it can only be a target."""
    reader: OwnReader | None = None
    """Your own code in place of a benchmark."""
    checkpoint: Checkpoint | None = None
    """Weights trained elsewhere, in place of training the one model on the source."""
    domains: tuple[str, ...] = ()
    """By default, the benchmark's usual ones."""
    pairs: tuple[tuple[str, str], ...] = ()
    """[source, target] pairs to run in place of `domains` and `scenarios`."""
    features: str | None = None
    """An encoder's name, or `my_file.py:name`. By default, the benchmark's usual one."""
    weights: str | None = None
    """A hub name, a local folder or `torchvision:IMAGENET1K_V1`. By default, the encoder's own."""
    revision: str | None = None
    """The commit, tag or branch of `weights` on the hub. By default, the cached or latest one."""
    pooling: Pooling | None = None
    """For `image_encoder` and `text_encoder`. By default, the model's own."""
    image_size: int | None = Field(None, ge=32, le=2048)
    """The side of the crop given to an image encoder. By default, that of its weights."""
    vocabulary_size: int = Field(4096, ge=2, le=200_000)
    """Columns of a bag of words, the overflow slot included."""
    vocabulary_share: float = Field(0.1, ge=0, le=0.5)
    """The share of each domain's rows that is set aside to count the vocabulary. With 0 it is
    counted on all the rows, as in the papers, and there is no certificate."""

    @field_validator("domains", "pairs", "label", "domain_column", "revision", mode="before")
    @classmethod
    def _as_text(cls, given: object) -> object:
        """YAML reads a domain called 2024 as a number, and 2024-01-31 as a date."""
        if isinstance(given, list | tuple):
            return [*map(cls._as_text, given)]
        return str(given) if isinstance(given, int | date) else given

    @field_validator("files", mode="before", json_schema_input_type=dict[str, Path] | Path)
    @classmethod
    def _from_mapping(cls, files: object) -> object:
        return (
            sorted((str(name), path) for name, path in files.items())
            if isinstance(files, dict)
            else files
        )


class Resources(Settings):
    mem_mb: PositiveInt | None = None
    runtime: PositiveInt | None = None
    """In minutes."""


class Cluster(Settings):
    """For SLURM. What is left out takes the cluster's default."""

    account: str | None = None
    partition: str | None = None
    gpu_partition: str | None = None
    """Where GPU jobs go. Setting it makes `device: auto` mean CUDA."""
    max_runtime: int = Field(240, ge=15)
    """In minutes. Fits are packed into jobs that fit it, and no attempt asks for more."""


class Figures(Settings):
    dpi: int = Field(110, ge=30, le=600)
    """Of the PNG files."""
    width: float | None = Field(None, ge=2, le=50)
    """Of every figure, in inches. Panels wrap to fit. By default it follows from the panels."""
    height: float | None = Field(None, ge=1, le=50)
    """Of each row of panels, in inches, and so of a whole figure that has one row."""
    font_size: float = Field(10.5, ge=4, le=40)
    """Of titles and axis labels, in points. Ticks and legends are a little smaller."""
    palette: str | tuple[str, ...] = "colorblind"
    """The name of a seaborn or Matplotlib palette, or a list of colours."""

    @field_validator("palette")
    @classmethod
    def _is_a_palette(cls, palette: str | tuple[str, ...]) -> str | tuple[str, ...]:
        import seaborn as sns

        try:
            sns.color_palette(palette)
        except ValueError:
            raise PydanticCustomError(
                "palette", "Give a palette's name, such as Set2, or colours like [navy, '#d55e00']"
            ) from None
        return palette


class Study(Protocol):
    study: Name = "quick"
    data_dir: Path = Path("data")
    results_dir: Path = Path("results")
    device: Literal["auto", "cpu", "cuda"] = "auto"
    jobs_per_gpu: PositiveInt = 2
    """On one machine. Under SLURM each job has a GPU to itself."""
    cluster: Cluster = Cluster()
    figures: Figures = Figures()
    precision: Precision = "auto"
    code_depends_on: dict[Path, tuple[Path, ...]] = Field(default_factory=dict)
    """From a `.py` file of yours to the files and folders that it reads. They enter its keys."""
    tables: Path | None = None
    """A folder under `data_dir`. Each Parquet file in it, with the columns `domain` and `label`,
    becomes a dataset for the analysis `table_shifts`. Its own folder's name is its family."""
    datasets: dict[Name, Dataset] = Field(min_length=1)
    resources: dict[Stage, Resources] = Field(default_factory=dict)
    """Replaces the estimated memory and time of a stage's jobs."""
