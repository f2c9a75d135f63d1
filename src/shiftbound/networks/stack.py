"""Many networks of one architecture, run together."""

import copy
from collections.abc import Iterator, Sequence
from typing import Self

import torch
from torch import Tensor, nn

from shiftbound.networks.affine import affine
from shiftbound.networks.initialisation import is_frozen, reinitialise
from shiftbound.networks.network import Network
from shiftbound.networks.randomness import Share, half_dropout_mask, own_noise, seeded

Layer = tuple[str, nn.Module]
"""A module, after the prefix of its entries in the state."""
_EVALUATION_ELEMENTS = 2**14


class Stack:
    """Each tensor in `state` has one leading entry per member, and so has each activation.

    Linear layers, ReLU and dropout run for all members at once. Any other module runs member by
    member, so every `nn.Module` can be stacked. A leading size of 1 means "the same for all".
    Hooks run, tied weights stay tied, and a parameter with `requires_grad=False` is never trained.

    Parameters
    ----------
    template : torch.nn.Module
        The architecture. Its own weights are not used.
    state : dict of Tensor
        Each parameter and buffer, by name. `Stack.of` makes both from ordinary modules.

    Examples
    --------
    >>> stack = Stack.of(nn.Linear(5, 2), nn.Linear(5, 2))
    >>> tuple(stack.evaluate(torch.zeros(7, 5)).shape)
    (2, 7, 2)
    """

    def __init__(self, template: nn.Module, state: dict[str, Tensor]) -> None:
        self.template, self.state = template, state
        self.layers = list(_layers("", template))
        self.parameter_names = [n for n, p in template.named_parameters() if p.requires_grad]
        self.tied = _tied_names(template)
        """For each further name of a tied tensor, the one that it has in `state`."""
        self._own_names = {prefix: [*_tensors(module)] for prefix, module in self.layers}
        self._parts: dict[str, Stack] = {}

    @classmethod
    def of(cls, *networks: nn.Module) -> Self:
        """A copy of the networks' weights. The networks are never changed."""
        return cls(copy.deepcopy(networks[0]), _stacked([_state(n) for n in networks]))

    def __len__(self) -> int:
        return len(next(iter(self.state.values())))

    @property
    def device(self) -> torch.device:
        return next(iter(self.state.values())).device

    @property
    def parameters_per_member(self) -> int:
        return sum(self.state[name][0].numel() for name in self.parameter_names)

    def with_state(self, state: dict[str, Tensor]) -> Stack:
        other = object.__new__(Stack)  # this runs at every step, where copy.copy would show
        other.__dict__.update(self.__dict__, state=state)
        return other

    def to(self, device: torch.device | str) -> Stack:
        return self.with_state({name: value.to(device) for name, value in self.state.items()})

    def members(self, index: Sequence[int]) -> Stack:
        """A copy of the given members; one may be named several times."""
        return self.with_state({n: value.detach()[list(index)] for n, value in self.state.items()})

    def split(self, counts: Sequence[int]) -> list[Stack]:
        """Views of so many members each: the inverse of `joined`."""
        parts = zip(*(value.split([*counts]) for value in self.state.values()), strict=True)
        return [self.with_state(dict(zip(self.state, part, strict=True))) for part in parts]

    def reinitialised(self, members: int, seed: int) -> Stack:
        """Untrained networks of the same architecture. Frozen parameters keep their values."""
        network, states = self.network().cpu(), []
        with seeded(seed):
            for _ in range(members):
                reinitialise(network)
                states.append(_state(network))
        return self.with_state(_stacked(states)).to(self.device)

    def part(self, name: str) -> Stack:
        """The `encoder` or the `predictor` of a `Network`, sharing this stack's tensors."""
        prefix = name + "."
        if name not in self._parts:
            self._parts[name] = Stack(self.template.get_submodule(name), {})
            self._own_names[prefix] = [*_tensors(self._parts[name].template)]
        return self._parts[name].with_state(self._state_of(prefix))

    def network(self, member: int = 0) -> nn.Module:
        """One member, as an ordinary module in evaluation mode."""
        network = copy.deepcopy(self.template).to(self.device)
        network.load_state_dict({n: value[member] for n, value in self.state.items()}, strict=False)
        return network.eval()

    @torch.no_grad()
    def evaluate(self, inputs: Tensor) -> Tensor:
        """Outputs in evaluation mode, as (members, rows, ...), a block of rows at a time."""
        block = min(max(_EVALUATION_ELEMENTS // len(self), 250), 2000)
        return torch.cat([self.run(rows[None], training=False) for rows in inputs.split(block)], 1)

    def run(
        self,
        activations: Tensor,
        training: bool,
        start: int = 0,
        stop: int | None = None,
        shares: Sequence[Share] = (),
    ) -> Tensor:
        """Take (1 or members, rows, ...) through the layers from `start` to before `stop`.

        With `shares`, dropout draws from each fit's own stream.
        """
        pending = self.layers[start:stop]
        while pending:
            prefix, module = pending.pop(0)
            if has_hooks(module):
                activations = self._each_member(prefix, _in_mode(module, training), activations)
            elif is_linear(module) and activations.dim() == 3:
                weight, bias = self.affine_of(prefix)
                # Nothing lies between adjacent linear layers, so one narrower product does both.
                while pending and is_linear(pending[0][1]):
                    outer, outer_bias = self.affine_of(pending.pop(0)[0])
                    weight = affine(weight.mT, outer, torch.zeros_like(outer_bias)).mT
                    bias = affine(bias.unsqueeze(1), outer, outer_bias).squeeze(1)
                activations = affine(activations, weight, bias)
            elif type(module) is nn.ReLU:
                activations = activations.relu()
            elif flattens_rows(module):
                activations = activations.flatten(2)
            elif type(module) is nn.Dropout:
                activations = _dropout(activations, module.p, shares) if training else activations
            else:
                activations = self._each_member(prefix, _in_mode(module, training), activations)
        return activations.float()

    def affine_of(self, prefix: str) -> tuple[Tensor, Tensor]:
        """The weight and the bias of a linear layer."""
        state = self._state_of(prefix)
        weight, bias = state["weight"], state.get("bias")
        return weight, weight.new_zeros(weight.shape[:2]) if bias is None else bias

    def _state_of(self, prefix: str) -> dict[str, Tensor]:
        """A layer's or a part's tensors, under the names that it gives them."""
        return {
            name: self.state[self.tied.get(prefix + name, prefix + name)]
            for name in self._own_names[prefix]
        }

    def _each_member(self, prefix: str, module: nn.Module, activations: Tensor) -> Tensor:
        state = self._state_of(prefix)
        if len(self) == 1:  # squeezing is free in the backward pass, where indexing copies
            single = {name: value.squeeze(0) for name, value in state.items()}
            output: Tensor = torch.func.functional_call(module, single, activations.squeeze(0))
            return output.unsqueeze(0)
        inputs = activations.expand(len(self), *activations.shape[1:]).unbind()
        states = [{name: value[i] for name, value in state.items()} for i in range(len(self))]
        return torch.stack(
            [torch.func.functional_call(module, s, x) for s, x in zip(states, inputs, strict=True)]
        )


def interleaved(first: Stack, *others: Stack) -> Stack:
    """Each member of `first`, followed by its share of the members of each other stack."""
    return first.with_state(
        {
            name: torch.cat(
                [s.state[name].unflatten(0, (len(first), -1)) for s in (first, *others)], 1
            ).flatten(0, 1)
            for name in first.state
        }
    )


def joined(stacks: Sequence[Stack]) -> Stack:
    """The members of each stack, one stack after another."""
    first = stacks[0]
    return first.with_state({n: torch.cat([s.state[n] for s in stacks]) for n in first.state})


def is_linear(module: nn.Module) -> bool:
    """Whether it is a product with its `weight` and no more."""
    is_plain = "weight" in module._parameters and not has_hooks(module)
    return type(module).forward is nn.Linear.forward and is_plain


def flattens_rows(module: nn.Module) -> bool:
    if type(module) is not nn.Flatten or has_hooks(module):
        return False
    return (module.start_dim, module.end_dim) == (1, -1)


def has_hooks(module: nn.Module) -> bool:
    forward = module._forward_hooks or module._forward_pre_hooks
    return bool(forward or module._backward_hooks or module._backward_pre_hooks)


def _in_mode(module: nn.Module, training: bool) -> nn.Module:
    """A frozen batch norm keeps its statistics too."""
    module.train(training)
    for part in module.modules() if training else ():
        if getattr(part, "track_running_stats", False) and is_frozen(part):
            part.eval()
    return module


def _dropout(activations: Tensor, rate: float, shares: Sequence[Share]) -> Tensor:
    if shares and rate < 1:
        return activations * (own_noise(torch.rand, activations, shares) >= rate) / (1 - rate)
    if rate != 0.5 or not activations.is_cpu:
        return nn.functional.dropout(activations, rate)
    mask = half_dropout_mask(activations.numel(), activations.dtype)
    layout = torch.empty_like(activations, device="meta").stride()
    return activations * mask.as_strided(activations.shape, layout)


def _layers(prefix: str, module: nn.Module) -> Iterator[Layer]:
    if type(module) in (nn.Sequential, Network) and not has_hooks(module):
        # named_children() would skip a module that is used twice.
        for name, child in module._modules.items():
            assert child is not None
            yield from _layers(f"{prefix}{name}.", child)
    else:
        yield prefix, module


def _tensors(network: nn.Module, once: bool = True) -> dict[str, Tensor]:
    """With `once`, a tied tensor has only its first name."""
    parameters = network.named_parameters(remove_duplicate=once)
    return dict([*parameters, *network.named_buffers(remove_duplicate=once)])


def _tied_names(network: nn.Module) -> dict[str, str]:
    first = {id(tensor): name for name, tensor in _tensors(network).items()}
    names = {name: first[id(tensor)] for name, tensor in _tensors(network, once=False).items()}
    return {name: kept for name, kept in names.items() if name != kept}


def _state(network: nn.Module) -> dict[str, Tensor]:
    return {name: tensor.detach().clone() for name, tensor in _tensors(network).items()}


def _stacked(states: list[dict[str, Tensor]]) -> dict[str, Tensor]:
    return {name: torch.stack([state[name] for state in states]) for name in states[0]}
