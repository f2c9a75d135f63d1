import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from shiftbound.features.feature_map import MAX_COLUMNS, FeatureMap
from shiftbound.features.standardising import Standardiser
from shiftbound.features.tabular import table_features

TABLE = pd.DataFrame(
    {
        "age": [20, 30, np.nan, 40, 50, 30],
        "job": pd.Categorical(["a b", "c", None, "a b", "c", None]),
        "note": pd.array(["Paid late!", "paid", None, "late, late", "晚了", "太晚"], dtype="str"),
    }
)


def test_a_table_gives_numbers_gaps_categories_and_words():
    features = FeatureMap(TABLE)
    matrix = features(TABLE)
    assert features.columns == ["age"] * 2 + ["job"] * 4 + ["note"] * 4
    assert (matrix.shape, matrix.dtype) == ((6, features.width), np.float32)
    assert matrix[:, 1].tolist() == [0, 0, 1, 0, 0, 0]
    assert matrix[:, 2:6].argmax(1).tolist() == [1, 2, 3, 1, 2, 3]
    assert [np.flatnonzero(row).tolist() for row in matrix[:, 6:]] == [
        *([1, 2], [1], [], [2], [3], [3])
    ]


def test_categories_match_by_value_and_new_ones_share_a_column():
    target = TABLE.assign(job=pd.Categorical(["c", "new", "c", "a b", "z", None]))
    assert FeatureMap(TABLE)(target)[:, 2:6].argmax(1).tolist() == [2, 0, 2, 1, 0, 3]


@pytest.mark.parametrize(
    "features", [lambda rows: FeatureMap(rows)(rows), lambda rows: table_features(rows)[0]]
)
def test_the_names_of_columns_have_no_effect(features):
    np.testing.assert_array_equal(features(TABLE), features(TABLE.set_axis([*"zyx"], axis=1)))


def test_unfitted_features_of_a_row_ignore_the_other_rows():
    matrix, numeric = table_features(TABLE)
    alone = [table_features(TABLE.iloc[[row]])[0][0] for row in range(len(TABLE))]
    np.testing.assert_array_equal(matrix, alone)
    assert numeric == 1
    assert np.square(matrix[:, 1:]).sum(1) == pytest.approx(2)


def test_wide_sparse_rows_keep_the_columns_that_vary():
    rows = sparse.random_array((300, 20 * MAX_COLUMNS), density=1e-5, rng=0, format="csr")
    features = FeatureMap(rows)
    assert features.columns == np.unique(rows.indices).tolist()
    assert np.count_nonzero(features(rows)) == rows.nnz


@pytest.mark.parametrize("width", [3, 99, 100, 300])
def test_units_have_no_effect_at_any_width(width):
    rows = np.random.default_rng(0).normal(size=(200, width))
    other = rows * np.geomspace(0.1, 10, width) + 1.7e9
    np.testing.assert_allclose(Standardiser(rows)(rows), Standardiser(other)(other), atol=1e-4)


@pytest.mark.parametrize("outlier", [999999, -1e30])
def test_one_outlying_cell_changes_little_on_either_side(outlier):
    clean = np.random.default_rng(0).normal(size=(400, 2))
    dirty = clean.copy()
    dirty[0, 0] = outlier
    scaled = Standardiser(dirty)(dirty)
    np.testing.assert_allclose(scaled[1:], Standardiser(clean)(clean)[1:], atol=0.1)
    assert 4 < abs(scaled[0, 0]) < 25


def test_faint_noise_on_a_nearly_blank_pixel_stays_faint():
    pixel = np.where(np.arange(1000) < 3, 100.0, 0)[:, None]
    assert Standardiser(pixel)(np.array([[2.0]])) == pytest.approx(0.02)
