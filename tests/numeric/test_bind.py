import pytest

from derive.errors import InputError
from derive.numeric.bind import bind
from derive.numeric.data import load_data
from tests.numeric.solving import FIVE, derived

QP = {"P": [[2, 1], [1, 2]], "q": [0, 0], "A": [[1, 0]], "b": [1]}


def from_csv(tmp_path, problem, text, **settings):
    (path := tmp_path / "data.csv").write_text(text)
    return bind(derived(problem).problem, load_data(path), settings)


@pytest.mark.parametrize(
    ("problem", "data", "message"),
    [
        ("soft-margin", FIVE, "no C: give it with --set C=VALUE"),
        ("soft-margin", FIVE | {"C": 0}, "C must be greater than 0, but it is 0"),
        ("soft-margin", FIVE | {"C": "much"}, "C: 'much' is not a finite number"),
        ("soft-margin", FIVE | {"C": [1, 2]}, "C must be one number, but has 2 entries"),
        ("nu-svm", FIVE | {"nu": 1.5}, "nu must be at most 1"),
        ("hard-margin", {"X": FIVE["x"], "y": FIVE["y"]}, "no x: .* does not use 'X'"),
        ("hard-margin", FIVE | {"y": [1, -1]}, "shapes disagree: .*y"),
        ("hard-margin", FIVE | {"y": [1, -1, 2, 1, 1]}, r"y must be -1 or \+1, but its entry 3 is 2"),
        ("hard-margin", {"x": [[1], [float("nan")]], "y": [1, -1]}, "x must be a finite number .* entry 2, 1"),
        ("hard-margin", {"x": [[1], [1, 2]], "y": [1, -1]}, "x is not a rectangular array"),
        ("hard-margin", {"x": [], "y": []}, "is empty"),
        (
            "quadratic-program",
            QP | {"P": [[1, 2], [2, 1]]},
            "P must be positive definite, but it has the eigenvalue -1",
        ),
        ("quadratic-program", QP | {"P": [[1, 1], [1, 1]]}, "P must be positive definite, but it is singular"),
        ("quadratic-program", QP | {"P": [[2, 1], [0, 2]]}, "P must be symmetric"),
    ],
)
def test_the_message_names_the_symbol(problem, data, message):
    with pytest.raises(InputError, match=message):
        bind(derived(problem).problem, data)


def test_a_setting_must_name_a_symbol_and_overrides_the_data():
    problem = derived("soft-margin").problem
    assert bind(problem, FIVE | {"C": 1}, {"C": "1/4"}).values["C"] == 0.25
    with pytest.raises(InputError, match="no data named 'c'"):
        bind(problem, FIVE, {"c": 1})


def test_a_size_that_no_array_shows():
    problem = derived(r"$$\min_{p \in \mathbb{R}^n} \sum_{i=1}^n p_i^2 \text{ s.t. } \sum_{i=1}^n p_i = 1$$").problem
    assert list(bind(problem, {}, {"n": "4"}).sizes.values()) == [4]
    with pytest.raises(InputError, match="--set n=VALUE"):
        bind(problem, {})


def test_any_two_numbers_are_labels_and_a_column_is_a_vector():
    instance = bind(derived("hard-margin").problem, {"x": [5, 6, 7], "y": [[2], [0], [2]]})
    assert instance.values["y"].tolist() == [1, -1, 1] and instance.labels == ("0", "2")
    assert instance.values["x"].shape == (3, 1)


def test_a_table_binds_by_shape_whatever_the_letters(tmp_path):
    notes = r"Given $Z \in \mathbb{R}^{p \times m}$, $t \in \mathbb{R}^m$: $$\min_u \|Z^T u - t\|^2 + \|u\|^2$$"
    values = from_csv(tmp_path, notes, "1,2,0.5\n3,4,1.5\n5,6,2.5\n").values
    assert values["Z"].tolist() == [[1, 3, 5], [2, 4, 6]] and values["t"].tolist() == [0.5, 1.5, 2.5]


def test_a_second_value_per_sample_comes_from_its_column_or_a_setting(tmp_path):
    instance = from_csv(tmp_path, "weighted-svm", "u,c,v,kind\n1,2,3,no\n4,5,6,yes\n")
    assert instance.values["c"].tolist() == [2, 5] and instance.values["x"].tolist() == [[1, 3], [4, 6]]
    assert instance.labels == ("no", "yes")
    assert from_csv(tmp_path, "weighted-svm", "1,0\n2,1\n", c=3).values["c"].tolist() == [3, 3]
    with pytest.raises(InputError, match="no column is headed c"):
        from_csv(tmp_path, "weighted-svm", "1,0\n2,1\n")


def test_a_table_that_cannot_hold_the_data(tmp_path):
    with pytest.raises(InputError, match="one table cannot give"):
        from_csv(tmp_path, "linear-program", "1,0\n2,1\n")
    with pytest.raises(InputError, match="3 columns"):
        from_csv(tmp_path, "water-filling", "1,2,3\n2,1,3\n")
