import numpy as np
import pytest
import torch
from speed.agreement import disagreements
from speed.products import ProductCounter


@pytest.mark.parametrize(("offset", "problems"), [(0.0, 0), (0.1, 1)])
def test_a_bias_is_told_from_seed_noise(offset, problems):
    first, second = np.random.default_rng(0).normal(0.5, 0.03, (2, 12))
    ours, theirs = ({(i, "risk"): v for i, v in enumerate(row)} for row in (first + offset, second))
    assert len(disagreements(ours, theirs)) == problems


def test_features_must_point_the_same_way():
    rows = np.random.default_rng(0).normal(size=(20, 50))
    assert not disagreements({("a",): 3 * rows}, {("a",): rows})
    assert disagreements({("a",): rows[::-1]}, {("a",): rows})
    assert disagreements({("a",): rows}, {("b",): rows})


def test_products_are_counted_in_place_and_in_inference_mode():
    left, right, result = torch.ones(3, 4), torch.ones(5, 4), torch.ones(3, 5)
    with ProductCounter() as counter:
        result.addmm_(left, right.T)
        with torch.inference_mode():
            torch.nn.functional.linear(left, right)
    assert counter.operations == {torch.float32: 2 * (2 * 3 * 4 * 5)}
