import audit as benchmark
import pytest
from scipy.stats import binom
from studies import ROOT


def test_the_manual_gives_the_figures_of_the_committed_cases():
    manual = (ROOT / "docs/audit.md").read_text()
    assert [line for line in benchmark.summary_lines() if line not in manual] == []


def test_the_fixed_plan_is_the_textbook_one():
    assert benchmark.fixed_plan(0.0, 0.1) == 29  # the first n with 0.9 ** n under 0.05
    assert binom.cdf(0, 29, 0.1) < 0.05 < binom.cdf(0, 28, 0.1)
    normal = (1.645 * (0.25 * 0.75) ** 0.5 + 1.645 * (0.35 * 0.65) ** 0.5) ** 2 / 0.1**2
    assert benchmark.fixed_plan(0.25, 0.35) == pytest.approx(normal, rel=0.05)
