from dataclasses import replace

import numpy as np
import pytest
import torch
from speed.agreement import disagreements
from speed.cases import CASES, Place, config_of
from speed.ours import time_tasks
from speed.products import ProductCounter
from speed.theirs import time_baseline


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


def test_both_sides_of_a_small_case_run_and_agree(tmp_path):
    digits = {"benchmark": "packaged_digits", "domains": ["mnist", "sklearn"], "max_rows": 400}
    case = replace(
        CASES["linear"], datasets={"digits": CASES["linear"].datasets["amazon"] | digits}
    )
    config = config_of(case, "float32", Place(str(tmp_path), str(tmp_path)))
    _, ours = time_tasks(case, config)
    with torch.random.fork_rng([]):
        _, _, theirs = time_baseline("linear", case, config)
    assert len(ours) == 10
    assert disagreements(ours, theirs) == []
