"""The order in which methods are tried. Each proposes points, and the residuals decide."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from derive.errors import InputError
from derive.numeric.dual_program import dual_of, dual_program, is_quadratic
from derive.numeric.model import Model, Point, flat
from derive.numeric.recovery import Recovered, Recovery
from derive.numeric.residuals import Judged, judged, judged_exactly
from solve import newton
from solve.active_set import Stop
from solve.attempts import by_slsqp, by_smo
from solve.polish import certify
from solve.program import Program, Progress
from solve.slsqp import slsqp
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
            for found in self._quadratic() if self.is_quadratic else self._smooth():
                verdict = judged(self.model, found)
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

    def _quadratic(self) -> Iterator[Recovered]:
        for stop in (by_smo if self.method == "smo" else by_slsqp)(self.program, self.progress, self._watch):
            self.stop = stop
            yield self.recovery.recover(self._named(stop.point))
            if stop.reason != "budget":
                return

    def _smooth(self) -> Iterator[Recovered]:
        model = self.model
        variables, multipliers = model.variables, model.multipliers
        newton.check_size(variables.size + multipliers.size)
        guess = None
        if model.derivation.dual is None:
            self.method = "newton"
        else:
            rough = self._named(slsqp(self.program, self._watch))
            point = variables.split(np.ones(variables.size)) | self.recovery.from_stationarity(rough)
            if self.recovery.is_possible and np.isfinite(flat(point.values(), model.like)).all():
                point = self.recovery.recover(rough).point
            guess = variables.join(point), multipliers.join(point)
        for count, (position, prices) in enumerate(newton.refinements(_kkt_system(model), guess, variables.size)):
            self.progress(f"Newton's method: candidate {count + 1}")
            point = variables.split(position) | multipliers.split(prices)
            if model.derivation.dual is not None:
                point |= self._named(self.program.region.clip(dual_of(model)[1].join(point)))
            yield Recovered(point)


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
