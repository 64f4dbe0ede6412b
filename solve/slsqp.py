"""SciPy's SLSQP on a scaled copy of the program. Its answer is a starting point, and its verdict is ignored."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from solve.arithmetic import or_one
from solve.program import Program, Region, TooLarge

MOST_VARIABLES = 1000
MOST_ROWS = 5000

_WORK = 5e8  # multiplications; an iteration costs about the cube of the size
_MARGIN = 1e-10  # how far inside its bounds a logarithm is kept


def check_size(variables: int, rows: int) -> None:
    """Its workspace grows as the square of the size, and its work as the cube."""
    if variables > MOST_VARIABLES:
        raise TooLarge("SLSQP", "multipliers", variables, MOST_VARIABLES)
    if rows > MOST_ROWS:
        raise TooLarge("SLSQP", "dual constraints", rows, MOST_ROWS)


def slsqp(program: Program, watch: Callable[[np.ndarray], None]) -> np.ndarray:
    """A point near the optimum. `watch` sees every iterate."""
    from scipy.optimize import Bounds, minimize

    region = program.region
    if program.hessian is None:
        start, units = _interior_start(region)
    else:
        start, units = region.clip(np.zeros(region.size)), _quadratic_units(program)
    if not region.size or region.has_empty_box:
        return start
    margin = 0 if program.hessian else np.where(region.lower < region.upper, _MARGIN, 0)
    bounds = Bounds(region.lower / units + margin, region.upper / units - margin)
    worth = float(or_one(np.abs(program.gradient(start) * units).max()))
    if program.hessian:
        worth = max(
            worth, float(or_one(np.abs((program.gradient(start + units) - program.gradient(start)) * units).mean()))
        )

    def objective(scaled: np.ndarray) -> float:
        value = float(program.objective(scaled * units)) / worth
        return value if np.isfinite(value) else 1e30  # outside the domain: the line search backs off

    effort = region.size**2 * (region.size + len(region.limits))
    watch(start)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        found = minimize(
            objective,
            start / units,
            jac=lambda scaled: _finite(program.gradient(scaled * units) * units / worth),
            bounds=bounds,
            constraints=_constraints(program, units),
            method="SLSQP",
            callback=lambda scaled: watch(scaled * units),
            options={"ftol": 1e-12, "maxiter": int(np.clip(_WORK / effort, 5, 100 + 3 * region.size))},
        ).x
    if not np.isfinite(found).all():
        return start
    point = region.clip(found * units)
    return region.snap(point, 1e-10 * min(1, np.abs(found).max()) * units) if program.hessian else point


def _constraints(program: Program, units: np.ndarray) -> list[dict[str, Any]]:
    region = program.region
    lengths = np.abs(region.rows * units).max(axis=1, initial=0)
    rows, limits = region.rows * units / or_one(lengths)[:, None], region.limits / or_one(lengths)

    def affine(kind: str, chosen: np.ndarray) -> dict[str, Any]:
        matrix, offset = _finite(-rows[chosen]), limits[chosen]
        return {"type": kind, "fun": lambda scaled: matrix @ scaled + offset, "jac": lambda scaled: matrix}

    kinds = {"eq": _independent(rows, region.equal), "ineq": np.flatnonzero(~region.equal & (lengths > 0))}
    constraints = [affine(kind, chosen) for kind, chosen in kinds.items() if len(chosen)]
    if curved := program.curved:
        constraints.append({
            "type": "ineq",
            "fun": lambda scaled: _finite(-curved.values(scaled * units)),
            "jac": lambda scaled: _finite(-curved.jacobian(scaled * units) * units),
        })  # fmt: skip
    return constraints


def _independent(rows: np.ndarray, among: np.ndarray) -> np.ndarray:
    """SLSQP gives up on equalities that repeat one another."""
    from scipy.linalg import qr

    numbers = np.flatnonzero(among)
    if not len(numbers):
        return numbers
    triangle, order = qr(rows[numbers].T, mode="r", pivoting=True)
    return numbers[order[: (np.abs(np.diag(triangle)) > 1e-11).sum()]]


def _finite(array: np.ndarray) -> np.ndarray:
    # SLSQP misreads an array that is not contiguous, and says nothing.
    return np.ascontiguousarray(np.nan_to_num(array, nan=0, posinf=1e30, neginf=-1e30), dtype=float)


def _row_units(region: Region) -> float:
    """The size that the rows ask of the variables, or 0 where they ask for none."""
    reach = np.abs(region.rows).sum(axis=1)
    asking = (reach > 0) & (region.limits != 0)
    return float(np.median(np.abs(region.limits[asking]) / reach[asking])) if asking.any() else 0.0


def _quadratic_units(program: Program) -> np.ndarray:
    """For each variable, about how far it will move."""
    assert program.hessian is not None
    region = program.region
    every = np.arange(region.size)
    curvatures = np.diag(program.hessian(every, every))
    curved = curvatures > 0
    units = np.full(region.size, _row_units(region))
    if curved.any():
        # A sample at the centre has next to no curvature, yet moves no further than the others.
        lengths = np.sqrt(np.maximum(curvatures, 1e-2 * np.median(curvatures[curved])))
        pull = np.abs(program.gradient(np.zeros(region.size)) / lengths)
        units = np.maximum(units if region.equal.any() else 0, np.sqrt(np.mean(pull**2)) / lengths)
    return or_one(np.minimum(np.where(units > 0, units, np.inf), region.upper - region.lower))


def _interior_start(region: Region) -> tuple[np.ndarray, np.ndarray]:
    """A point where logarithms of the distances to the bounds and rows are defined, and units to match."""
    from scipy.optimize import linprog

    units = np.where(region.floored & region.capped, or_one(region.upper - region.lower), _row_units(region) or 1.0)
    start = np.where(region.floored, region.lower + units / 2, np.where(region.capped, region.upper - units / 2, 0))
    loose = ~region.equal
    if (region.excess(start)[loose] < 0).all():
        return start, units
    # Maximise the distance from the nearest inequality, up to half a unit.
    identity = np.eye(region.size)
    rows = np.vstack([region.rows[loose], identity[region.capped], -identity[region.floored]])
    limits = np.concatenate([region.limits[loose], region.upper[region.capped], -region.lower[region.floored]])
    widened = np.column_stack([rows, np.abs(rows * units).max(axis=1)])
    cost = np.append(np.zeros(region.size), -1)
    centre = linprog(cost, widened, limits, bounds=[(None, None)] * region.size + [(0, 0.5)]).x
    return start if centre is None else centre[:-1], units
