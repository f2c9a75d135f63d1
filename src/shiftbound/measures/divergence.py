"""The two divergences of Sicilia et al., estimated from below by trained critics.

Each is the largest gap, between target and source, in how often two networks of a class disagree.
What is returned is always a gap that the critics attained, in the better of the two directions.
"""

from collections.abc import Callable

import torch
from torch import Tensor

from shiftbound._support.seeds import derive_seed
from shiftbound.data.splits import split_rows
from shiftbound.measures import critics as critic_training
from shiftbound.measures.risk import predict
from shiftbound.networks.stack import Stack
from shiftbound.settings.pac_bayes import Adversaries, Critics
from shiftbound.settings.schedule import Schedule
from shiftbound.training.samples import Pooled, Unlabelled

_STACK_PARAMETERS = 2**23
Disagreement = Callable[[Tensor], Tensor]
"""From inputs to where each pair of networks disagrees, as (models, directions, tries, rows)."""


def dependent_divergence(
    model: Stack,
    source: Unlabelled,
    target: Unlabelled,
    schedule: Schedule = Schedule(),
    seed: int = 0,
    *,
    critics: Critics = "paper",
    held_out: bool = False,
) -> list[float]:
    """How much more a critic can disagree with a given model on one sample than on the other.

    For the model h this is ``sup_g |R_T(h, g) - R_S(h, g)|`` over the critics g of its class, where
    R is the share of rows on which the two differ. Trained critics estimate it from below.

    Parameters
    ----------
    model : Stack
        One network, or several such as a posterior's draws.
    source, target : Unlabelled
        The two samples.
    schedule : Schedule
        The optimiser, and how long it runs.
    seed : int, default 0
        Of every random choice in training.
    critics : {'paper', 'tuned', 'guided'}, default 'paper'
        The paper's training; the best of that and several tries with Adam; or a critic that
        learns a check model's labels, which ranks shifts best but does not seek the supremum.
    held_out : bool, default False
        Train the critics on half of each sample, and score them on the other half.

    Returns
    -------
    list of float
        From 0 to 1, for each member of `model`.

    References
    ----------
    Sicilia, Atwell, Alikhani and Hwang, "PAC-Bayesian Domain Adaptation Bounds for Multiclass
    Learners", UAI 2022, Theorem 5.

    Examples
    --------
    >>> import shiftbound as sb, torch
    >>> X = torch.tensor([[-3.0], [3.0]]).repeat(50, 1)
    >>> source = sb.Labelled(X, (X[:, 0] > 0).long())
    >>> start = sb.Stack.of(torch.nn.Linear(1, 2))
    >>> sb.dependent_divergence(start, source.unlabelled(), sb.Unlabelled(X))  # no shift
    [0.0]
    """
    size = max(1, _STACK_PARAMETERS // model.parameters_per_member)
    values = []
    for start in range(0, len(model), size):
        block = model.members(range(start, min(start + size, len(model))))

        def train(pooled: Pooled, block: Stack = block, start: int = start) -> Disagreement:
            method = critic_training.AGAINST_MODEL[critics]
            trained, shape = method(block, pooled, schedule, derive_seed(seed, start))
            return lambda inputs: (
                predict(trained, inputs).view(*shape, -1) != predict(block, inputs)[:, None, None]
            )

        values += attained_gap(train, source, target, held_out, seed)
    return values


def independent_divergence(
    like: Stack,
    source: Unlabelled,
    target: Unlabelled,
    schedule: Schedule = Schedule(),
    seed: int = 0,
    *,
    critics: Adversaries = "paper",
    held_out: bool = False,
) -> float:
    """How much more two classifiers can disagree on one sample than on the other.

    This is ``sup_{g, h} |R_T(g, h) - R_S(g, h)|`` over a class, where R is the share of rows on
    which the two differ. Trained critics estimate it from below.

    Parameters
    ----------
    like : Stack
        A network of that class. Only its architecture is used.
    source, target : Unlabelled
        The two samples.
    schedule : Schedule
        The optimiser, and how long it runs.
    seed : int, default 0
        Of every random choice in training.
    critics : {'paper', 'tuned'}, default 'paper'
        The paper's training, or the best of that and several tries with Adam.
    held_out : bool, default False
        Train the critics on half of each sample, and score them on the other half.

    Returns
    -------
    float
        From 0 to 1.

    References
    ----------
    Sicilia, Atwell, Alikhani and Hwang, "PAC-Bayesian Domain Adaptation Bounds for Multiclass
    Learners", UAI 2022, Theorems 3 and 4.

    Examples
    --------
    >>> import shiftbound as sb, torch
    >>> X = torch.tensor([[-3.0], [3.0]]).repeat(50, 1)
    >>> source = sb.Labelled(X, (X[:, 0] > 0).long())
    >>> start = sb.Stack.of(torch.nn.Linear(1, 2))
    >>> sb.independent_divergence(start, source.unlabelled(), sb.Unlabelled(X))  # no shift
    0.0
    """

    def train(pooled: Pooled) -> Disagreement:
        first, second = critic_training.IN_PAIRS[critics](like, pooled, schedule, seed)
        return lambda inputs: (predict(first, inputs) != predict(second, inputs)).view(
            1, 2, -1, len(inputs)
        )

    return attained_gap(train, source, target, held_out, seed)[0]


def attained_gap(
    train: Callable[[Pooled], Disagreement],
    source: Unlabelled,
    target: Unlabelled,
    held_out: bool,
    seed: int,
) -> list[float]:
    """For each model, the best gap of the critics that `train` makes from some pooled rows."""
    if not held_out:
        pooled = Pooled.of(source.inputs, target.inputs)
        return pooled.gap(train(pooled)(pooled.inputs)).abs().amax((1, 2)).tolist()
    source_rows, target_rows = (
        split_rows(len(sample), 0.5, derive_seed(seed, "held out", side), sample.groups)
        for side, sample in enumerate((source, target))
    )
    seen, unseen = (
        Pooled.of(source.inputs[source_rows[half]], target.inputs[target_rows[half]])
        for half in (0, 1)
    )
    disagreement = train(seen)
    on_seen, on_unseen = (rows.gap(disagreement(rows.inputs)).flatten(1) for rows in (seen, unseen))
    # The direction, the try and the sign are chosen on the training half, so that chance cannot
    # add to the gap.
    best = on_seen.abs().argmax(1, keepdim=True)
    return (on_unseen * torch.sign(on_seen)).gather(1, best)[:, 0].clamp_min(0).tolist()
