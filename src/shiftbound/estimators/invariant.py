"""Estimates from DANN check models: proxy risk and self-training ensembles."""

import torch
from torch import nn

from shiftbound._support.errors import NotAligned
from shiftbound._support.seeds import derive_seed
from shiftbound.estimators.evidence import Evidence, Finding, Shift, remembered
from shiftbound.measures import proxy_risk as algorithm
from shiftbound.measures.risk import predict
from shiftbound.networks.network import Network
from shiftbound.networks.randomness import seeded
from shiftbound.networks.stack import Stack
from shiftbound.settings.proxy import DisagreementSchedule, InvariantSchedule, Search
from shiftbound.training.invariant import Classifier, train_invariant, with_discriminator
from shiftbound.training.samples import Labelled, Unlabelled
from shiftbound.training.supervised import label_loss, minimise

_MAX_ROWS, _WIDTH, _STEPS, _ALPHA = 5000, 128, 400, 0.15
_SEARCH_EPOCHS = 5
_ENSEMBLE, _ROUNDS, _PSEUDO_WEIGHT = 5, 5, 0.1
_ASSUMPTION = (
    "It assumes that a domain-invariant check model classifies the target well, which fails when "
    "class shares shift. The check model trains on the unlabelled rows that it then scores. "
    "Nothing is proved beyond that assumption."
)


def proxy_risk(evidence: Evidence, delta: float, seed: int) -> Finding:
    """Chuang et al. 2020: the most that a good check model can disagree on the target."""
    domains, checkpoints = _pretrained(evidence.shift, seed)
    probabilities = torch.tensor(evidence.on_target.probabilities[:_MAX_ROWS]).float()
    search = Search(
        alpha=_ALPHA, training=DisagreementSchedule(epochs=_SEARCH_EPOCHS, precision="float32")
    )
    decisions = torch.tensor(evidence.on_target.decisions)
    found = algorithm.proxy_risk(
        probabilities[None], decisions[None], checkpoints.members([-1]), domains, search, seed
    )
    if not found.aligned:
        raise NotAligned(
            "proxy_risk: no check model aligned the domains. Their Jensen-Shannon divergence "
            f"stayed at {float(found.divergence):.2f}, above the limit of {search.max_divergence}. "
            "Use another method, such as 'auto'."
        )
    return Finding(float(found.value), _ASSUMPTION, row_risk=found.rows[0].double().numpy())


def self_training(evidence: Evidence, delta: float, seed: int) -> Finding:
    """Chen et al. 2021: an ensemble is tuned on the rows where its vote overrules the model."""
    domains, checkpoints = _pretrained(evidence.shift, seed)
    source, target = domains.source, domains.held_out_target.inputs
    decisions = torch.tensor(evidence.on_target.decisions)
    schedule = InvariantSchedule(epochs=1, learning_rate=1e-4, precision="float32")
    overruled, vote = torch.zeros(0, dtype=torch.int64), decisions
    for round_number in range(_ROUNDS):
        rows = overruled[:_MAX_ROWS]
        inputs, labels = (
            torch.cat([source.inputs, target[rows]]),
            torch.cat([source.labels, vote[rows]]),
        )
        # Each of the two sets enters by its mean loss.
        shares = [1 / len(source)] * len(source) + [_PSEUDO_WEIGHT / max(len(rows), 1)] * len(rows)
        weights, stream = len(inputs) * torch.tensor(shares), derive_seed(seed, round_number)
        (tuned,) = minimise(
            [checkpoints.network], label_loss(labels), inputs, weights, schedule, stream
        ).stacks
        votes = predict(tuned, target)
        vote = votes.mode(0).values
        overruled = torch.nonzero(vote != decisions).flatten()
    return Finding(
        len(overruled) / len(target),
        _ASSUMPTION,
        row_risk=(votes != decisions).double().mean(0).numpy(),
    )


@remembered
def _pretrained(shift: Shift, seed: int) -> tuple[algorithm.Domains, Classifier]:
    """A DANN's last epochs. It is trained once for any number of candidates."""
    source = shift.source
    assert source.features is not None and shift.target_features is not None
    cut = 0 if source.train else round(0.7 * min(len(source.labels), _MAX_ROWS))
    inputs, labels = source.train or (source.features[:cut], source.labels[:cut])
    train = Labelled(torch.from_numpy(inputs[:_MAX_ROWS]), torch.from_numpy(labels[:_MAX_ROWS]))
    validation = Labelled(
        *(torch.from_numpy(a[cut : cut + _MAX_ROWS]) for a in (source.features, source.labels))
    )
    target = torch.from_numpy(shift.target_features)
    domains = algorithm.Domains(
        train, Unlabelled(target[:_MAX_ROWS]), validation, Unlabelled(target)
    )

    epochs = max(_STEPS // -(-len(train) // 128), 2 * _ENSEMBLE)
    schedule = InvariantSchedule(epochs=epochs, learning_rate=1e-3, precision="float32")
    with seeded(seed):
        # Without the normalisation, encodings run away from the discriminator instead of aligning.
        encoder = [
            nn.Linear(target.shape[1], _WIDTH),
            nn.ReLU(),
            nn.LayerNorm(_WIDTH, elementwise_affine=False),
        ]
        network = Stack.of(Network(encoder, [nn.Linear(_WIDTH, source.classes)]))
    start = with_discriminator(network, target, seed, width=_WIDTH, depth=2)
    last = range(epochs - _ENSEMBLE + 1, epochs + 1)
    return domains, train_invariant(
        start, train, validation, domains.target, _ALPHA, schedule, seed, last
    )
