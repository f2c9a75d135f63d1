"""The tables and figures of a study, and the other results that have a name."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Concatenate, Literal

from shiftbound._support import references
from shiftbound._support.errors import InputError
from shiftbound.pipeline.artifacts import Artifact, Document
from shiftbound.pipeline.cache.graph import Code, Cost, Graph, Task
from shiftbound.pipeline.planning.rows import Row, Rows
from shiftbound.pipeline.tasks import rendering
from shiftbound.pipeline.tasks.collecting import Collected, Frames
from shiftbound.rendering.figure import file_name
from shiftbound.settings.study import Figures

if TYPE_CHECKING:
    import pandas as pd

    from shiftbound.rendering.figure import Figure
    from shiftbound.rendering.table import Table

Shelf = Literal["features", "models", "predictions"]


@dataclass(frozen=True)
class Output:
    """A result with a name in the study's folder."""

    stem: str
    """Its path there, without a suffix."""
    suffixes: tuple[str, ...]
    task: Task[Artifact]

    @property
    def files(self) -> list[str]:
        return [self.stem + suffix for suffix in self.suffixes]


class Outputs:
    """What an analysis is handed to plan its tables and figures, once all rows are planned."""

    def __init__(self, graph: Graph, rows: Rows, figures: Figures) -> None:
        self.rows, self._graph, self._style = rows, graph, figures
        self.tables: dict[str, Task[rendering.StoredTable]] = {}
        self.figures: dict[str, Task[Document]] = {}
        self.by_stem: dict[str, Output] = {}
        self._collected: dict[type[Row], Task[Collected]] = {}

    def table(
        self,
        name: str,
        kinds: Sequence[type[Row]],
        make: Callable[[Frames], Table],
        findings: Callable[[pd.DataFrame], Iterable[str]] | None = None,
        csv_only: bool = False,
    ) -> None:
        """Plan `tables/<name>.csv`, with `.md` and `.tex` unless the table has no shown form.

        `make` gets the rows of those of `kinds` that the study has. `findings` turns the finished
        table into lines of the run's summary.
        """
        rows, cost = self._inputs(kinds)
        task = self._graph.stub(rendering.table, "report", cost)(
            name, rows, _code(make), _code(findings) if findings else None
        )
        self.add_table(name, task, csv_only)

    def add_table(self, name: str, task: Task[rendering.StoredTable], csv_only: bool) -> None:
        self.tables[name] = task
        self.add(Output(f"tables/{name}", (".csv",) if csv_only else (".csv", ".md", ".tex"), task))

    def figure[**Parameters](
        self,
        name: str,
        kinds: Sequence[type[Row]],
        make: Callable[Concatenate[Frames, Parameters], Figure],
        /,
        *arguments: Parameters.args,
        **named: Parameters.kwargs,
    ) -> None:
        """Plan `figures/<name>.png` and `.pdf`. `make` gets the rows and any plain arguments."""
        name = file_name(name)
        rows, cost = self._inputs(kinds)
        self.figures[name] = self._graph.stub(rendering.figure, "report", cost)(
            name, rows, _code(make), list(arguments), named, self._style
        )
        self.add(Output(f"figures/{name}", (".png", ".pdf"), self.figures[name]))

    def shelve(self, shelf: Shelf, dataset: str, name: str, task: Task[Artifact]) -> None:
        """Offer a result as `<shelf>/<dataset>/<name>.safetensors`, and to `load_study`."""
        name = re.sub(r"[/\\{}]|\.py:", "_", name)
        self.add(Output(f"{shelf}/{dataset}/{name}", (".safetensors",), task))

    def add(self, output: Output) -> None:
        if self.by_stem.setdefault(output.stem, output) != output:
            raise InputError(
                f"Two results would both be called {output.stem}. Rename a dataset or a domain, "
                "or one of your own functions."
            )

    def _inputs(self, kinds: Sequence[type[Row]]) -> tuple[list[Collected], Cost]:
        present = [kind for kind in kinds if kind in self.rows]
        for kind in present:
            if kind not in self._collected:
                self._collected[kind] = self.rows.collected(kind, self._graph)
        count = sum(len(self.rows[kind]) for kind in present)
        return [self._collected[kind].result for kind in present], Cost(
            0.7 + count / 500, count / 50
        )


def _code(function: Callable[..., object]) -> Code:
    return Code(references.name_of(function))
