"""The hand-over to Clarabel, on arrays."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from solve.conic import Cones, Conic, by_clarabel


@pytest.mark.parametrize("radius", [1e-6, 1, 1e8])
def test_a_cone_and_its_prices_come_back_in_the_callers_units(radius):
    ball = Cones("second-order", csr_array([[0.0, 0], [1e3, 0], [0, 1e-3]]), np.array([radius, 0, 0]), width=3)
    *_, answer = by_clarabel(Conic(csr_array((2, 2)), np.array([3e3, 4e-3]), [ball]), lambda status: None)
    assert answer.point / radius == pytest.approx([-0.6e-3, -0.8e3])
    assert answer.prices[0] == pytest.approx([5, 3, 4])
