"""Each gradient that the API gives, against SymPy's own derivative of the Lagrangian that it gives."""

from itertools import product
from random import Random

import pytest
import sympy
from sympy import Determinant, Idx, Indexed, Matrix, Rational, Symbol

import derive
from derive.catalogue import load_problem, names

UNSPECIFIED = ("abstract", "norm-minimisation")


def at_size_two(expr, places):
    sizes = {symbol: 2 for symbol in expr.atoms(Symbol) if symbol.is_integer and symbol.is_positive}
    small = expr.xreplace(places).xreplace(sizes)
    return small.replace(Determinant, lambda matrix: matrix.as_explicit().det()).doit()


def random_point(written_out, symmetric):
    """A value for each entry. The symmetric matrices are definite, and their inverses have values too."""
    random, entries = Random(0), written_out.atoms(Indexed)
    scalars = {s for s in written_out.free_symbols if isinstance(s, Symbol)} - {entry.base.label for entry in entries}
    # Entries of 1 would hide a wrong power, but labels must be ±1.
    values = {
        entry: random.choice((1, -1)) if str(entry).startswith("y[") else Rational(random.randint(2, 9), 11)
        for entry in sorted(entries | scalars, key=str)
    }
    for entry in (entry for entry in entries if entry.base.name in symmetric):
        *family, row, column = entry.indices
        if row >= column:
            values[entry] += 2 * (row == column)
            values[entry.base[(*family, column, row)]] = values[entry]
    for base in {entry.base for entry in entries if entry.base.name in symmetric and entry.rank == 2}:
        inverse = Matrix([[values[base[row, column]] for column in (1, 2)] for row in (1, 2)]).inv()
        name = sympy.IndexedBase(f"{base.name}_inverse", real=True)
        values |= {name[row + 1, column + 1]: inverse[row, column] for row, column in product((0, 1), repeat=2)}
    return values


@pytest.mark.parametrize("name", [name for name in names() if name not in UNSPECIFIED])
def test_sympy_finds_the_same_gradients(name):
    derivation = derive.dualise(name)
    written_out = at_size_two(derivation.lagrangian, {})
    symmetric = {q.name for q in load_problem(name).quantities if q.symmetric}
    # Y is the dualiser's name for the matrix under a determinant, and Z for the multiplier of a matrix.
    values = random_point(written_out, symmetric | {"Y", "Z"})
    for key, gradient in derivation.gradients.items():
        indices = sorted(key.atoms(Idx), key=str)
        general = sympy.diff(derivation.lagrangian, key)
        for place in product((1, 2), repeat=len(indices)):
            places = dict(zip(indices, map(sympy.Integer, place), strict=True))
            ours = float(at_size_two(gradient, places).xreplace(values))
            assert float(at_size_two(general, places).xreplace(values)) == pytest.approx(ours)
            assert float(sympy.diff(written_out, key.xreplace(places)).xreplace(values)) == pytest.approx(ours)
