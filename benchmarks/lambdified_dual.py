"""The lambdified soft-margin dual and its gradient, beside the same two written by hand in NumPy."""

import argparse
import timeit

import numpy as np

from derive.algebra.derivative import derivative
from derive.algebra.expr import Entry, fresh
from derive.algebra.lambdify import vectorise_all
from derive.catalogue import load_problem
from derive.duality.dualise import dualise


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=2000, help="samples")
    parser.add_argument("--features", type=int, default=50)
    options = parser.parse_args()
    random = np.random.default_rng(0)
    x = random.normal(size=(options.size, options.features))
    y, alpha = random.choice([-1.0, 1.0], options.size), random.random(options.size)

    derivation = dualise(load_problem("soft-margin"))
    symbols, objective = derivation.standard.symbols, derivation.dual.objective
    index = fresh(symbols["alpha"].axes[0])
    gradient = derivative(objective, Entry("alpha", index), symbols)
    compiled = vectorise_all([(objective, ()), (gradient, (index,))], symbols)

    def lambdified() -> list[np.ndarray]:
        return compiled({"x": x, "y": y, "alpha": alpha})

    def by_hand() -> list[np.ndarray]:
        w = (alpha * y) @ x
        return [alpha.sum() - w @ w / 2, 1 - y * (x @ w)]

    assert all(map(np.allclose, lambdified(), by_hand()))
    ours, theirs = (min(timeit.repeat(function, number=200, repeat=20)) / 200 for function in (lambdified, by_hand))
    print(f"n = {options.size}, d = {options.features}: lambdified {ours * 1e6:.0f} µs, by hand {theirs * 1e6:.0f} µs")
    print(f"ratio {ours / theirs:.2f}")


if __name__ == "__main__":
    main()
