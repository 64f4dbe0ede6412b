from fractions import Fraction
from math import comb

import pytest
from sympy import Rational, expand, sqrt, symbols

from derive.duality.kernel_features import feature_map
from derive.errors import InputError


def test_the_quadratic_map_of_the_plane():
    found = feature_map(2, 2)
    a, b = found.coordinates
    assert found.features == (1, sqrt(2) * a, sqrt(2) * b, a**2, sqrt(2) * a * b, b**2)
    assert found.formula == "C(4, 2)"


@pytest.mark.parametrize("dimension", [1, 3])
@pytest.mark.parametrize("degree", [1, 4])
@pytest.mark.parametrize("constant", [0, Fraction(3, 2)])
def test_the_map_gives_the_kernel_in_the_stated_dimension(dimension, degree, constant):
    found = feature_map(dimension, degree, constant, gamma=0.1)
    other = dict(zip(found.coordinates, symbols(f"z:{dimension}"), strict=True))
    kernel = (sum(a * b for a, b in other.items()) / 10 + Rational(constant)) ** degree
    assert expand(sum(f * f.xreplace(other) for f in found.features) - kernel) == 0
    assert found.proved
    assert found.dimension == comb(dimension + degree - (constant == 0), degree)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((2, 2, -1), "negative"),
        ((0, 2), "dimension"),
        ((2, 1.5), "degree"),
        ((50, 50), r"C\(100, 50\)"),
        ((2, 2, float("nan")), "finite"),
    ],
)
def test_refusals(arguments, cause):
    with pytest.raises(InputError, match=cause):
        feature_map(*arguments)
