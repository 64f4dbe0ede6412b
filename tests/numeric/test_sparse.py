"""Sparse data give the answers of the same data filled in, and are never refused for their empty cells."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from derive.errors import InputError
from derive.numeric.columns import new_samples
from derive.numeric.data import load_data
from derive.numeric.predict import predict
from tests.numeric.solving import solved

ROWS, USED, WIDTH = 160, 60, 200_000
SETTINGS = {"C": 0.5, "lambda": 0.5, "nu": 0.6, "gamma": 0.2}


def samples():
    random = np.random.default_rng(0)
    narrow = random.integers(1, 4, (ROWS, USED)) * (random.random((ROWS, USED)) < 0.1)
    labels = np.where(narrow @ random.normal(size=USED) + random.normal(size=ROWS) > 0, 1, -1)
    rows, columns = np.nonzero(narrow)
    places = np.linspace(0, WIDTH - 1, USED).astype(int)
    return narrow, csr_array((narrow[rows, columns], (rows, places[columns])), shape=(ROWS, WIDTH)), labels


@pytest.mark.parametrize("name", ["soft-margin", "nu-svm", "svdd", "ridge", "lasso", "logistic"])
def test_empty_columns_change_nothing(name):
    narrow, wide, labels = samples()
    filled, sparse = (solved(name, {"x": x, "X": x, "y": labels} | SETTINGS) for x in (narrow, wide))
    assert (sparse.status, sparse.primal_value) == ("optimal", pytest.approx(filled.primal_value))


@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly"])
def test_a_libsvm_file_is_fitted_and_predicted(tmp_path, kernel):
    narrow, wide, labels = samples()
    rows = (zip(row.indices, row.data, strict=True) for row in (wide[[k]] for k in range(ROWS)))
    lines = [
        " ".join([str(label), *(f"{k + 1}:{value}" for k, value in row)])
        for label, row in zip(labels, rows, strict=True)
    ]
    (path := tmp_path / "wide.svm").write_text("\n".join(lines))
    table, options = load_data(path), {"settings": {"C": 1, "gamma": 0.2}, "kernel": kernel}
    expected = predict(solved("soft-margin", {"x": narrow, "y": labels}, **options), narrow).decision
    new = new_samples(table, table, "x", WIDTH)
    assert predict(solved("soft-margin", table, **options), new).decision == pytest.approx(expected, abs=1e-6)


def test_the_default_gamma_counts_the_empty_cells():
    _, wide, labels = samples()
    variance = (wide.data**2).sum() / (ROWS * WIDTH) - wide.mean() ** 2
    kernel = solved("soft-margin", {"x": wide, "y": labels, "C": 1}, kernel="rbf").kernel
    assert float(kernel.parameters["gamma"]) == pytest.approx(1 / (WIDTH * variance))


def test_a_kernel_that_reads_every_cell_is_refused_past_the_limit():
    _, wide, labels = samples()
    with pytest.raises(InputError, match="every cell of a 160 by 200,000 matrix"):
        solved("soft-margin", {"x": wide, "y": labels, "C": 1}, kernel=r"\exp(-\|x - x'\|_1)")
