"""Each gradient that the API gives, against SymPy's own derivative of the Lagrangian that it gives."""

from itertools import product
from random import Random

import pytest
import sympy
from sympy import Idx, Indexed, Rational, Symbol

import derive
from derive.catalogue import names


def at_size_two(expr, places):
    sizes = {symbol: 2 for symbol in expr.atoms(Symbol) if symbol.is_integer and symbol.is_positive}
    return expr.xreplace(places).xreplace(sizes).doit()


@pytest.mark.parametrize("name", [name for name in names() if name != "abstract"])
def test_sympy_finds_the_same_gradients(name):
    derivation, random = derive.dualise(name), Random(0)
    written_out = at_size_two(derivation.lagrangian, {})
    unknowns = written_out.atoms(Indexed) | {s for s in written_out.free_symbols if isinstance(s, Symbol)}
    labels = {entry.base.label for entry in written_out.atoms(Indexed)}
    # Entries of 1 would hide a wrong power, but labels must be ±1.
    values = {
        entry: random.choice((1, -1)) if str(entry).startswith("y[") else Rational(random.randint(2, 9), 11)
        for entry in sorted(unknowns - labels, key=str)
    }
    values |= {entry: values[entry.base[2, 1]] for entry in values if str(entry) == "P[1, 2]"}  # declared symmetric
    for key, gradient in derivation.gradients.items():
        indices = sorted(key.atoms(Idx), key=str)
        general = sympy.diff(derivation.lagrangian, key)
        for place in product((1, 2), repeat=len(indices)):
            places = dict(zip(indices, map(sympy.Integer, place), strict=True))
            ours = float(at_size_two(gradient, places).xreplace(values))
            assert float(at_size_two(general, places).xreplace(values)) == pytest.approx(ours)
            assert float(sympy.diff(written_out, key.xreplace(places)).xreplace(values)) == pytest.approx(ours)
