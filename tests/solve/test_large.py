"""The parts that large problems need, on sizes that reach them."""

import numpy as np
import pytest

from solve import smo
from solve.attempts import by_smo
from solve.faces import settle_face
from solve.gram import Gram
from solve.program import Program, Region


def ignore(_):
    pass


def gaussian(right):
    return lambda left: np.exp(-((left[:, None] - right) ** 2).sum(axis=-1) / 4)


def box_program(hessian, signs, cap, factored=False):
    count = len(signs)
    region = Region(np.zeros(count), np.full(count, cap), signs[None], np.zeros(1), np.ones(1, dtype=bool))
    return Program(
        lambda z: z @ hessian @ z / 2 - z.sum(),
        lambda z: hessian @ z - 1,
        region,
        lambda rows, columns: hessian[np.ix_(rows, columns)],
        factored,
    )


def kernel_program(count, factored=False):
    random = np.random.default_rng(0)
    samples, signs = random.normal(size=(count, 8)), random.choice([-1.0, 1.0], count)
    return box_program(gaussian(samples)(samples) * signs * signs[:, None], signs, 2.0, factored)


def violation(program, stop):
    slopes = program.gradient(stop.point) + stop.prices @ program.region.rows
    return max(program.region.descent(stop.point, slopes).max(), abs(program.region.excess(stop.point)).max())


@pytest.mark.parametrize("factored", [False, True])
def test_hundreds_of_free_variables_are_settled_from_a_rough_start(factored):
    program = kernel_program(600, factored)
    stop = settle_face(program, smo.Smo(program, ignore, ignore).run(0.1, 100).point, ignore)
    assert stop.reason == "optimal" and violation(program, stop) < 1e-11


def test_a_cache_that_must_evict_still_gives_the_right_sums(monkeypatch):
    monkeypatch.setattr(smo, "_CACHE_BYTES", 0)
    program, random = kernel_program(700), np.random.default_rng(1)
    active = np.arange(50, 700)
    cache = smo.RowCache(program.hessian, active)
    for _ in range(8):
        places, weights = np.sort(random.permutation(650)[:200]), random.normal(size=200)
        assert cache.combine(places, weights) == pytest.approx(weights @ program.hessian(active[places], active))
    assert len(cache.table) < len(active)


def test_a_lazy_gram_matrix_computes_only_the_rows_that_changed():
    samples, rows_asked = np.random.default_rng(2).normal(size=(1100, 2)), []

    def counting(right):
        return lambda left: (rows_asked.append(len(left) * len(right)), gaussian(right)(left))[1]

    gram, whole = Gram(samples, counting, np.ones(1100)), gaussian(samples)(samples)
    vector = np.where(np.arange(1100) % 4, 0, 1.0)
    assert gram @ vector == pytest.approx(whole @ vector)
    vector[1] = 3
    assert vector @ gram == pytest.approx(whole @ vector)
    assert sum(rows_asked) == (275 + 1) * 1100


def test_one_point_with_both_signs_is_a_ray_and_not_a_huge_step():
    signs = np.array([1.0, -1.0])
    stop = next(by_smo(box_program(np.outer(signs, signs), signs, np.inf), ignore, ignore))
    assert stop.reason == "unbounded" and stop.ray[0] == pytest.approx(stop.ray[1])
