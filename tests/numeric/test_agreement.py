"""SMO against SLSQP, and both against scikit-learn."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import datasets, svm
from sklearn.preprocessing import scale

from derive.numeric import run
from derive.numeric.predict import predict
from tests.numeric.solving import overlapping, solved

MACHINES = ["soft-margin", "weighted-svm", "no-bias-svm", "squared-slack", "svr", "one-class", "svdd"]


@settings(max_examples=30, derandomize=True, database=None, deadline=None)
@given(
    st.sampled_from(MACHINES),
    st.sampled_from([None, "rbf"]),
    st.integers(4, 30),
    st.sampled_from([0.3, 1, 50]),
    st.integers(0, 1000),
)
def test_smo_and_slsqp_agree(name, kernel, count, cost, seed):
    data = overlapping(count, 2, seed) | {"C": cost, "c": cost + np.arange(count) % 3, "nu": 0.4, "varepsilon": 0.1}
    data["x"] += 2
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(run, "_SMALL_DUAL", 0)  # fractions would make any two agree
        first, second = (solved(name, data, method=method, kernel=kernel) for method in ("smo", "slsqp"))
    assert (first.status, first.method, second.status, second.method) == ("optimal", "smo", "optimal", "slsqp")
    assert first.primal_value == pytest.approx(second.primal_value, rel=1e-8)
    assert predict(first, data["x"]).decision == pytest.approx(predict(second, data["x"]).decision, abs=1e-6)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_the_whole_breast_cancer_data(kernel):
    x, y = datasets.load_breast_cancer(return_X_y=True)
    x = scale(x)
    result, reference = solved("soft-margin", {"x": x, "y": y, "C": 1}, kernel=kernel), svm.SVC(kernel=kernel, tol=1e-8)
    prediction = predict(result, x)
    assert prediction.decision == pytest.approx(reference.fit(x, y).decision_function(x), abs=1e-4)
    assert list(map(int, prediction.labels)) == reference.predict(x).tolist()
    assert result.support.tolist() == sorted(reference.support_)


@pytest.mark.parametrize(("wanted", "method"), [(None, "clarabel"), ("smo", "smo")])
def test_unscaled_data_that_would_stall_smo(wanted, method):
    x, y = datasets.load_breast_cancer(return_X_y=True)
    result = solved("soft-margin", {"x": x, "y": y, "C": 1}, method=wanted)
    assert (result.status, result.method) == ("optimal", method)
    assert result.primal_value == pytest.approx(48.8757257)


def test_a_gram_matrix_that_is_never_held_whole():
    data = overlapping(1500, 10) | {"C": 1}
    result, reference = solved("soft-margin", data, kernel="rbf"), svm.SVC(tol=1e-8).fit(data["x"], data["y"])
    assert result.status == "optimal"
    assert predict(result, data["x"]).decision == pytest.approx(reference.decision_function(data["x"]), abs=1e-4)


@pytest.mark.parametrize("name", ["soft-margin", "squared-slack"])
def test_the_linear_kernel_forms_no_gram_matrix(name):
    data = overlapping(3000, 3) | {"C": 1}
    solved(name, overlapping(5, 3) | {"C": 1})
    tracemalloc.start()
    try:
        assert solved(name, data).status == "optimal"
        assert tracemalloc.get_traced_memory()[1] < 3000**2 * 8 / 4
    finally:
        tracemalloc.stop()
