from fractions import Fraction

import numpy as np
import pytest

from derive.errors import InputError
from derive.numeric.data import load_data, parse_number


def read(path):
    return {name: reader() for name, reader in load_data(path).readers.items()}


def test_json_keeps_every_digit(tmp_path):
    path = tmp_path / "data.json"
    path.write_text('{"x": [[0.1, "1/3"]], "C": 1.00000000000000000001}')
    values = read(path)
    assert values["x"].floats.tolist() == [[0.1, 1 / 3]]
    assert values["x"].exact.tolist() == [[Fraction(1, 10), Fraction(1, 3)]]
    assert values["C"].exact[()] == 1 + Fraction(1, 10**20)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"x": [[1, 2], [3, NaN]]}', "'x', row 2, column 2: 'NaN'"),
        ('{"x": [[1, 2], [3]]}', "'x', entry 2: a list of 2"),
        ('{"x": [1, [2]]}', "'x', entry 2"),
        ('{"x": null}', "'x': 'null'"),
        ('{"x": []}', "empty list"),
        ('{"x": 1, "x": 2}', "given twice"),
        ("[1]", "must map symbols"),
        ("{", "line 1, column 2"),
    ],
)
def test_bad_json_is_refused_with_its_place(tmp_path, text, message):
    path = tmp_path / "data.json"
    path.write_text(text)
    with pytest.raises(InputError, match=message):
        read(path)


def test_npz_floats_stand_for_their_shortest_decimal(tmp_path):
    np.savez(tmp_path / "data.npz", x=np.array([0.1], dtype=np.float32), C=0.1, y=[1])
    values = read(tmp_path / "data.npz")
    assert values["x"].floats.tolist() == [0.1]
    assert [values[name].exact.tolist() for name in "xCy"] == [[Fraction(1, 10)], Fraction(1, 10), [1]]


@pytest.mark.parametrize(
    ("array", "message"),
    [(np.array([{}]), "pickled"), (np.array([1, np.inf]), "entry 2: inf"), (np.array([1j]), "real numbers")],
)
def test_npz_holds_only_finite_reals(tmp_path, array, message):
    np.savez(tmp_path / "data.npz", x=array)
    with pytest.raises(InputError, match=message):
        read(tmp_path / "data.npz")


def test_a_file_that_is_no_npz_is_refused(tmp_path):
    (tmp_path / "data.npz").write_text("1,2")
    with pytest.raises(InputError, match="not an NPZ"):
        read(tmp_path / "data.npz")


@pytest.mark.parametrize("text", ["", "nan", "1/0", "1e999", "1e-99999999", "1_0"])
def test_only_finite_numbers_parse(text):
    with pytest.raises(InputError):
        parse_number(text)
