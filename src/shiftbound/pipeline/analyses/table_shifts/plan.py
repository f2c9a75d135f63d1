"""Plan each of the config's estimators on the shifts of one table."""

from shiftbound._support.errors import InputError
from shiftbound._support.seeds import derive_seed
from shiftbound.pipeline.analyses.table_shifts import tasks
from shiftbound.pipeline.analyses.table_shifts.report import report
from shiftbound.pipeline.analyses.table_shifts.rows import TableCaseRow
from shiftbound.pipeline.cache.graph import Code, Cost
from shiftbound.pipeline.planning.case import Analysis, Case
from shiftbound.settings.estimators import estimator_entry

_CASES_COST, _TARGETS = Cost(3, 500), 10


def table_seed(dataset: str, seed: int) -> int:
    return derive_seed("table", dataset, seed) % 2**32  # scikit-learn takes no larger one


def plan(case: Case) -> None:
    """The tasks do not depend on the pair, so all of a dataset's pairs plan the same ones."""
    dataset, run, graph = case.dataset, case.run, case.graph
    if not (dataset.domain_column and dataset.label):
        raise InputError(
            f"datasets.{run.dataset}: 'table_shifts' needs one table as `files`, with its "
            "`domain_column` and `label`."
        )
    file = case.samples.provider.file(dataset.files[0][1])
    seed = table_seed(run.dataset, run.seed)
    cases = graph.stub(tasks.table_cases, "train", _CASES_COST)(
        file.argument, dataset.domain_column, dataset.label, seed
    )
    unlabelled = graph.stub(tasks.without_target_labels)(cases.result)
    for method in dataset.estimators:
        entry = estimator_entry(method)
        if entry.other_models:
            raise InputError(f"estimators: 'table_shifts' has no other models for '{method}'.")
        found = graph.stub(tasks.estimate_cases, "estimates", Cost(_TARGETS * entry.seconds, 1000))(
            unlabelled.result, Code(entry.function), dataset.bounds.delta, seed
        )
        scored = graph.stub(tasks.score_cases, "bounds")(cases.result, found.result)
        case.rows.add(TableCaseRow(run.family, run.dataset, run.seed, method, scored))


ANALYSIS = Analysis(plan, report, own_networks=True)
