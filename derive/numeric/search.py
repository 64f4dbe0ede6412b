"""The order in which methods are tried. Each proposes points, and the residuals decide."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from sympy import Pow

from derive.errors import InputError
from derive.numeric.dual_program import dual_of, dual_program, is_quadratic
from derive.numeric.model import Model, Point, flat
from derive.numeric.recovery import COARSE, FINE, Recovered, Recovery
from derive.numeric.residuals import Judged, judged, judged_exactly
from derive.numeric.structure import mentions
from solve import newton
from solve.active_set import Stop
from solve.attempts import by_slsqp, by_smo
from solve.polish import certify
from solve.program import Program, Progress
from solve.slsqp import check_size, slsqp
from solve.smo import fits_smo

SMO_FROM = 150  # multipliers


@dataclass
class Search:
    """One solve in floats, and all that it has seen."""

    model: Model
    method: str
    progress: Progress
    iterates: list[Point] = field(default_factory=list)
    best: Judged | None = None
    stop: Stop | None = None  # how the last solve of a quadratic dual ended

    @cached_property
    def program(self) -> Program:
        return dual_program(self.model)

    @cached_property
    def recovery(self) -> Recovery:
        return Recovery(self.model)

    @cached_property
    def is_quadratic(self) -> bool:
        return self.model.derivation.dual is not None and is_quadratic(self.model) and self.recovery.is_possible

    @property
    def settled(self) -> bool:
        return self.best is not None and self.best.residuals.small

    def run(self) -> None:
        fits = self.is_quadratic and fits_smo(self.program)
        if self.method == "smo" and not fits:
            raise InputError("SMO needs a quadratic dual with only bounds and at most one equality; use SLSQP")
        if self.method == "auto":
            self.method = "smo" if fits and self.program.region.size >= SMO_FROM else "slsqp"
        if self.is_quadratic:
            self.stop = Stop("budget", np.zeros(self.program.region.size), np.zeros(len(self.program.region.limits)))
        # Overflow ends a search in floats, and leaves the rest to exact arithmetic.
        with suppress(np.linalg.LinAlgError):
            for verdict in self._quadratic() if self.is_quadratic else self._smooth():
                if self.best is None or verdict.residuals.worst <= self.best.residuals.worst:
                    self.best = verdict
                if self.settled:
                    return

    def certified(self, exact: Model) -> Judged | None:
        """The optimum in fractions, starting from what floats found."""
        assert self.stop is not None
        stop = certify(dual_program(exact), self.program.region, self.stop, self.progress)
        if stop.reason != "optimal":
            self.stop = stop if stop.reason != "budget" else self.stop
            return None
        return judged_exactly(exact, Recovery(exact).recover(self._named(stop.point)))

    def suspects(self) -> np.ndarray | None:
        """For each constraint of the primal, whether the ray on which the dual is unbounded may weigh it."""
        if self.stop is None or self.stop.ray is None:
            return None
        moving = self._named(self.stop.ray.astype(bool))
        shapes = self.model.multipliers.shapes
        return flat([moving.get(name, np.ones(shape)) for name, shape in shapes.items()], self.model.like) != 0

    def _named(self, vector: np.ndarray) -> Point:
        return dual_of(self.model)[1].split(vector)

    def _watch(self, vector: np.ndarray) -> None:
        self.iterates.append(self._named(vector.copy()))
        if self.method == "slsqp":
            self.progress(f"SLSQP: iteration {len(self.iterates)}")

    def _quadratic(self) -> Iterator[Judged]:
        for stop in (by_smo if self.method == "smo" else by_slsqp)(self.program, self.progress, self._watch):
            self.stop = stop
            for rounding in (FINE, COARSE):
                yield judged(self.model, self.recovery.recover(self._named(stop.point), rounding))
            # SLSQP can run far along a ray, to where rounding hides the slope. Its second attempt is cheap.
            if stop.reason != "budget" and (stop.reason, self.method) != ("optimal", "slsqp"):
                return

    def _smooth(self) -> Iterator[Judged]:
        model = self.model
        if model.derivation.dual is not None:
            check_size(dual_of(model)[1].size, 0)
        newton.check_size(model.variables.size + model.multipliers.size)
        guess = None
        if model.derivation.dual is None:
            self.method = "newton"
        else:
            rough = self._named(slsqp(self.program, self._watch))
            guess = model.variables.split(np.ones(model.variables.size)) | self.recovery.from_stationarity(rough)
            if self.recovery.is_possible and np.isfinite(flat(guess.values(), model.like)).all():
                guess = self.recovery.recover(rough).point
        yield from self._by_newton(model, guess, {})
        for pinned, zero in _at_kinks(model):
            yield from self._by_newton(pinned, guess, zero)

    def _by_newton(self, model: Model, guess: Point | None, fixed: Point) -> Iterator[Judged]:
        variables, multipliers = model.variables, model.multipliers
        start = None if guess is None else (variables.join(guess), multipliers.join(guess))
        for count, (position, prices) in enumerate(newton.refinements(_kkt_system(model), start, variables.size)):
            self.progress(f"Newton's method: candidate {count + 1}")
            point = variables.split(position) | multipliers.split(prices) | fixed
            if model.derivation.dual is not None:
                point |= self._named(self.program.region.clip(dual_of(model)[1].join(point)))
            yield judged(model, Recovered(point))


def _at_kinks(model: Model) -> Iterator[tuple[Model, Point]]:
    """The problem with a variable under an unsquared norm held at zero, where the norm has no gradient.

    That variable's stationarity goes unchecked. A zero gap to a feasible point of the dual proves optimality alone.
    """
    derivation, standard = model.derivation, model.derivation.standard
    roots = [power for power in derivation.lagrangian.atoms(Pow) if not power.exp.is_Integer]
    for name in model.variables.shapes if derivation.dual and len(standard.variables) > 1 else ():
        if mentions(roots, [name]):
            zero = model.layout([name]).zeros()
            quantities = tuple(replace(q, role="data") if q.name == name else q for q in standard.quantities)
            pinned = replace(
                derivation,
                standard=replace(standard, quantities=quantities),
                gradients=tuple(gradient for gradient in derivation.gradients if gradient.entry.name != name),
                strength=replace(derivation.strength, kind="weak"),
            )
            yield Model(pinned, {**model.data, **zero}), zero


def _kkt_system(model: Model) -> newton.Smooth:
    variables, multipliers = model.variables, model.multipliers
    by_name = {g.entry.name: (g.expression, g.entry.indices) for g in model.derivation.gradients}
    slopes = [by_name[name] for name in variables.shapes]
    constraints, gradient = model.compile(model.constraints), model.compile(slopes)
    jacobian, coupling = (model.jacobian(model.constraints, layout) for layout in (variables, multipliers))
    hessian = model.jacobian(slopes, variables)
    everything = model.compile([(model.derivation.standard.objective, ()), *model.constraints, *slopes])

    def at(position: np.ndarray, prices: np.ndarray) -> Point:
        return variables.split(position) | multipliers.split(prices)

    return newton.Smooth(
        constraints=lambda *pair: flat(constraints(at(*pair)), model.like),
        jacobian=lambda *pair: jacobian(at(*pair)),
        coupling=lambda *pair: coupling(at(*pair)),
        gradient=lambda *pair: flat(gradient(at(*pair)), model.like),
        hessian=lambda *pair: hessian(at(*pair)),
        defined=lambda x: bool(np.isfinite(flat(everything(at(x, np.ones(multipliers.size))), model.like)).all()),
        equal=model.equalities,
    )
