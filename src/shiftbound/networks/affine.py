"""A linear layer for all the members of a stack."""

from typing import Any

import torch
from torch import Tensor

from shiftbound.networks.products import product_dtype


def affine(activations: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """(1 or members, rows, inputs) to (members, rows, outputs).

    In memory the result has its rows last, so that softmax and its kin vectorise over them.
    """
    outputs: Tensor = _Affine.apply(activations, weight, bias)
    return outputs


class _Affine(torch.autograd.Function):
    """Gives each gradient the layout of its tensor. Mixed layouts are many times slower."""

    @staticmethod
    def forward(context: Any, activations: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        dtype = product_dtype(weight)
        inputs, weight, bias = activations.to(dtype), weight.to(dtype), bias.to(dtype)
        context.save_for_backward(inputs, weight)
        if len(inputs) > 1:
            return torch.baddbmm(bias.unsqueeze(2), weight, inputs.mT).mT
        outputs = torch.addmm(bias.reshape(-1, 1), weight.flatten(0, 1), inputs[0].T)
        return outputs.view(*weight.shape[:2], -1).mT

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        inputs, weight = context.saved_tensors
        of_outputs, wanted = gradients[0].mT, context.needs_input_grad
        of_inputs = of_weight = of_bias = None
        if wanted[2]:
            of_bias = of_outputs.sum(2)
        shape = weight.shape
        if len(inputs) < len(weight):
            of_outputs, weight = of_outputs.flatten(0, 1)[None], weight.flatten(0, 1)[None]
        if wanted[1]:
            of_weight = torch.bmm(of_outputs, inputs).view(shape)
        if wanted[0]:
            rows_last = inputs.stride(1) == 1
            of_inputs = (weight.mT @ of_outputs).mT if rows_last else of_outputs.mT @ weight
        return of_inputs, of_weight, of_bias
