"""What cannot be read as a problem is refused in one line that names the cause, never read in part."""

import pytest

from derive.errors import InputError
from tests.problems.problems import MATRICES, display, read

SQUARES = r"\min_x \sum_{i=1}^n x_i^2"
CASES = {
    "no formula": ("Only words.", "no primal problem"),
    "no problem": ("$$a + b = c$$", "no primal problem"),
    "an open bracket": (r"$$\min_x (x + 1$$", "cannot read"),
    "an unreadable constraint": (display(r"\min_x x^2", r"(x \ge 1"), "cannot read"),
    "index arithmetic": (display(SQUARES, r"x_i \le x_{i+1}"), "index"),
    "a sum from two": (r"$$\min_x \sum_{i=2}^n x_i^2$$", "part of a range"),
    "a constraint on all but the last": (display(SQUARES, r"x_i \ge 1, \; i = 1, \dots, n-1"), "part of a range"),
    "an unbound index": (r"$$\min_x x_i^2 + 1$$", "index i"),
    "a vector objective": (MATRICES + r"$$\min_x Ax - b$$", "not a number"),
    "shapes that disagree": (MATRICES + display(r"\min_x c^T x", r"Ax \le c"), "length"),
    "groups told apart by index": (display(r"\min_\xi \sum_i \xi_i + 2 \sum_l \xi_l", r"\xi_i \ge 0"), "groups"),
    "not equal": (display(r"\min_x x^2", r"x \ne 0"), "≠"),
    "an unknown set": (display(r"\min_x x^2", r"x \in \mathcal{C}"), "set"),
    "whole numbers": (display(r"\min_x (x - 0.5)^2", r"x \in \mathbb{Z}"), "set"),
    "zero or one": (display(SQUARES, r"x_i \in \{0, 1\}"), "set"),
    "a product over an index": (r"$$\min_x \prod_i x_i$$", "product"),
    "a function with no rule": (r"$$\min_x \sin(x)$$", "sin"),
    "an unknown norm": (r"$$\min_x \|x\|_0$$", "norm"),
    "plus or minus": (display(r"\min_x x^2", r"x \ge \pm 1"), "±"),
    "division by zero": (r"$$\min_x \frac{x}{0}$$", "zero"),
    "a huge power": (r"$$\min_x x^{1000}$$", "power"),
    "a derivative": (r"$$\min_x \frac{\partial x^2}{\partial x}$$", "derivative"),
    "no variable": (r"$$\min 1 + 2$$", "variables"),
    "a sum over nothing": (r"$$\min_x \sum x^2$$", "no index"),
    "a function never defined": (r"$$\min_x d(x, 1)$$", "no rule"),
    "a tower of powers": (r"$$\min_x x + 9^{9^{9}}$$", "power"),
    "an extremum over two indices": (r"$$\min_x \max_{i,j} x_i x_j$$", "two indices"),
}


@pytest.mark.parametrize("case", CASES)
def test_refusal(case):
    text, cause = CASES[case]
    with pytest.raises(InputError, match=cause) as refusal:
        read(text)
    assert "\n" not in str(refusal.value)


def test_a_refusal_gives_the_line():
    with pytest.raises(InputError, match=":3: "):
        read("Some words.\n\n" + CASES["not equal"][0])
