"""Plan a DANN for each value of each sweep, the toy problem and the t-SNE pictures."""

from dataclasses import replace

from shiftbound.pipeline.analyses.complexity import tasks
from shiftbound.pipeline.analyses.complexity.report import report
from shiftbound.pipeline.analyses.complexity.rows import SweepRow, ToyRow, TsneRow
from shiftbound.pipeline.cache.graph import Cost
from shiftbound.pipeline.planning.case import Analysis, Case
from shiftbound.pipeline.planning.invariant_fits import InvariantFits


def plan(case: Case) -> None:
    fits, run, sweeps = InvariantFits(case), case.run, case.dataset.proxy.sweeps
    base = replace(fits.standard, predictor_depth=sweeps.fixed_predictor_depth)
    # Under the schedule of the tuned networks, a deep plain MLP never learns even the source.
    is_tuned = base.network in ("compact", "normalised")
    mlp = replace(base, network="normalised" if is_tuned else "dense", predictor_depth=2)
    designs = {
        "encoder_depth": {n: replace(base, encoder_depth=n) for n in sweeps.encoder_depths},
        "encoder_width": {n: replace(base, width=n) for n in sweeps.encoder_widths},
        "predictor_depth": {n: replace(base, predictor_depth=n) for n in sweeps.predictor_depths},
        "predictor_width": {n: replace(base, predictor_width=n) for n in sweeps.predictor_widths},
        "mlp_depth": {n: replace(mlp, encoder_depth=n) for n in sweeps.mlp_depths},
        "source_only": {base.encoder_depth: base},
    }
    for sweep, by_value in designs.items():
        for value in sorted(by_value):
            model = fits.train(by_value[value], "candidate", adapt=sweep != "source_only")
            case.rows.add(SweepRow(run, sweep, value, fits.errors(model)), model.task)
    for encoder in ("linear", "nonlinear"):
        toy = case.graph.stub(tasks.toy, "proxy", Cost(8))(encoder, case.fits.stream("toy"))
        case.rows.add(ToyRow(encoder, run.seed, toy))

    first_seeds = (run.split_seed, run.seed) == (case.dataset.split_seeds[0], case.dataset.seeds[0])
    if first_seeds and sweeps.mlp_depths:  # one picture is enough
        draw = case.graph.stub(tasks.tsne, "proxy", Cost(5), gpu=True)
        for name, design in (("CNN", base), ("MLP", designs["mlp_depth"][max(sweeps.mlp_depths)])):
            points = draw(fits.train(design, "candidate").result, [s.result for s in fits.held_out])
            case.rows.add(TsneRow(run, name, points))


ANALYSIS = Analysis(plan, report, own_networks=True)
