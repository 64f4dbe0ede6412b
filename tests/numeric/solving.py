from functools import cache

import numpy as np

from derive.catalogue import load_problem, names
from derive.duality.dualise import dualise
from derive.numeric.run import solve_dual
from tests.catalogue.notes import problem_from

FIVE = {"x": [[1, 3], [3, 3], [4, 4], [2, 1], [5, 2]], "y": [1, 1, 1, -1, -1]}


@cache
def derived(name_or_notes):
    return dualise(load_problem(name_or_notes) if name_or_notes in names() else problem_from(name_or_notes))


def solved(name_or_notes, data, **options):
    return solve_dual(derived(name_or_notes), data, **options)


def overlapping(count, features, seed=0):
    random = np.random.default_rng(seed)
    y = np.array([1, -1, *random.choice([-1, 1], count - 2)])
    return {"x": (random.normal(size=(count, features)) + y[:, None] / 2).round(3), "y": y}
