"""Slips of the pen that show whatever the symbols mean: each gets a warning, and the right notes get none."""

import pytest

from tests.check.notes import HARD, findings, notes

SUMS = r"$$s = \sum_{i=1}^n a_i$$ $$t = \sum_{i=1}^n a_i^2$$ $$u = \sum_{i=1}^n a_i^3$$"
KERNELS = r"$$s = K(u, v)$$ $$t = K(v, u)$$ $$r = K(u, u)$$"
BOUNDS = r"$$a_i \le C$$ $$b_i \le C$$ $$d_i \le C$$"

SLIPS = {
    "one sum starts elsewhere": (SUMS, r"$$v = \sum_{i=?}^n a_i^4$$", "1", "0", "a sum from 0 here"),
    "a kernel loses its comma": (KERNELS, "$$q = K(v? v)$$", ",", "", "one argument here"),
    "a constant changes its case": (BOUNDS, r"$$e_i \le ?$$", "C", "c", "c here, and C everywhere else"),
    "one index is another": (HARD, r"$$y_? (w^T x_i + b) \ge 1 - \xi_i$$", "i", "k", "one symbol has the index k"),
    "the range is for another index": ("", r"$$\xi_i \ge 0, \quad ? = 1, \dots, N$$", "i", "n", "range beside it"),
    "the condition of a sum": ("", r"$$s = \sum_{i : a_? > 0} a_i b_i$$", "i", "j", "its condition is on the index j"),
}


def warnings(text):
    return [finding.message for finding in findings(text) if finding.verdict == "warning"]


@pytest.mark.parametrize(("before", "formula", "right", "slipped", "words"), SLIPS.values(), ids=SLIPS)
def test_only_the_slip_is_warned_of(before, formula, right, slipped, words):
    assert warnings(notes(before, formula.replace("?", right))) == []
    (message,) = warnings(notes(before, formula.replace("?", slipped)))
    assert words in message
