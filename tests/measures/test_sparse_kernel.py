import numpy as np

from shiftbound.measures import check_model


def test_mostly_constant_rows_get_the_scores_of_the_dense_kernel(monkeypatch):
    generator = np.random.default_rng(0)
    rows = ((generator.random((400, 600)) < 0.01) + generator.normal(size=600)).astype("f4")
    model = check_model.SourceModel(rows[:100], generator.integers(3, size=100), 3)
    arguments = rows[100:], model.centre + 0.01, model.rows, model.weights
    with monkeypatch.context() as patch:
        patch.delattr(check_model, "_kernel")  # so that only the sparse product can answer
        quick = model.scores(*arguments)
    monkeypatch.setattr(check_model, "_SPARSE_SHARE", 0)
    np.testing.assert_allclose(quick, model.scores(*arguments), atol=1e-4)
    assert quick.std(0).min() > 0.01
