import numpy as np
import pytest

from derive.properties.feasible import project

NONE = np.empty(0)


def test_projection_onto_the_simplex():
    point = project(lambda p: (np.array([p.sum() - 1]), -p), np.array([2.0, 1.5, -1.0]))
    assert point == pytest.approx([0.75, 0.25, 0], abs=1e-10)


def test_a_curved_set_is_reached():
    point = project(lambda p: (NONE, np.array([p @ p - 1])), np.array([3.0, 4.0]))
    assert point == pytest.approx([0.6, 0.8])


def test_a_set_with_no_interior_is_reached_but_has_no_room():
    def pinched(p):
        return NONE, np.array([p[0] - 1, 1 - p[0]])

    assert project(pinched, np.array([5.0])) == pytest.approx([1])
    assert project(pinched, np.array([5.0]), room=0.01) is None


def test_an_empty_set_gives_no_point():
    assert project(lambda p: (np.array([p.sum() + 1]), -p), np.ones(2)) is None
