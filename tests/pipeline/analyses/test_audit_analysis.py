from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from studies import run_here, tiny

from shiftbound.evaluation.audit.rehearsal import uniform_score


def test_uniform_sampling_is_scored_by_its_exact_expectation():
    wrong = np.arange(9) < 3
    errors = [abs(wrong[[*rows]].mean() - 1 / 3) for rows in combinations(range(9), 4)]
    assert uniform_score(3, 9, 4, 0.05).absolute_error == pytest.approx(np.mean(errors))


@pytest.mark.full
def test_the_analysis_scores_both_ways_of_sampling(tmp_path):
    config = tiny(tmp_path, {"max_rows": 160}, analyses=["audit", "estimates"], estimators=["auto"])
    run_here(config, report=True)
    rows, estimates = (
        pd.read_csv(tmp_path / f"tiny/tables/{name}.csv") for name in ("audit", "estimates")
    )
    truth, estimate = estimates.loc[0, ["target_error", "estimate"]]
    assert rows.target_error.unique() == pytest.approx([truth])
    assert rows.label_free_error.unique() == pytest.approx([abs(estimate - truth)])
    audit = rows.query("sampling == 'audit'").set_index("labels")
    assert [*audit.index] == [*rows.query("sampling == 'uniform'").labels] == [20, 40]
    assert audit.width[20] > audit.width[40] == 0  # the target has 40 rows
    assert audit.absolute_error[40] == pytest.approx(0) and audit.coverage.min() >= 0.8
    assert (tmp_path / "tiny/figures/audit.png").exists()
