"""Variables and multipliers found together: roughly by Clarabel, and to the last digit by Newton's method."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from derive.numeric.conic_program import conic_optima
from derive.numeric.dual_program import dual_bounds, dual_of
from derive.numeric.epigraphs import NoCone
from derive.numeric.kinks import guesses_at_kinks
from derive.numeric.kkt import refinements
from derive.numeric.model import Model, Point, flat
from derive.numeric.narrowing import Narrowed, narrowed
from derive.numeric.nonconvex import semidefinite_dual_optima
from derive.numeric.recovery import Recovered, Recovery
from derive.numeric.residuals import Judged, judged
from derive.numeric.structure import is_rational
from solve.conic import MOST_ORDER
from solve.program import Progress, Region, TooLarge

MOST_SHORTER_SIDE = 5000  # of a matrix of data; the factorisation fills in its square


@dataclass(frozen=True)
class PrimalDual:
    model: Model
    with_features: Callable[[], Model] | None
    progress: Progress

    def from_scratch(self) -> Iterator[tuple[str, Judged]]:
        """Candidates, each with the method that gave it."""
        working = self._working.model
        if working.has_matrices and working.derivation.strength.kind == "weak":
            yield from (("clarabel", verdict) for verdict in self._bounds_from_below())
            return
        if working.equalities.all() and not working.has_kinks:  # nothing to guess about what binds
            zero = working.multipliers.zeros()
            yield from (("newton", verdict) for verdict in self._polished(working.origin() | zero))
        with suppress(NoCone):
            for guess in conic_optima(working, self.progress):
                yield from (("clarabel", verdict) for verdict in self._polished(guess))
                if not all(is_rational(known.expression) for known in working.derivation.minimisers):
                    # Under a logarithm a variable near zero is needed to many digits, which only its formula gives.
                    again = guess | Recovery(working).from_stationarity(guess)
                    yield from (("clarabel", verdict) for verdict in self._polished(again))
                yield "clarabel", self._judged(self._working.widened(guess))

    def from_dual(self, rough: Point) -> Iterator[Judged]:
        model = self._working.model
        rough, recovery = self._working.narrow(rough), Recovery(model)
        guess = model.variables.split(np.ones(model.variables.size)) | recovery.from_stationarity(rough)
        if recovery.is_cheap and np.isfinite(flat(guess.values(), model.like)).all():
            guess = recovery.recover(rough).point
        yield from self._polished(guess)

    def _bounds_from_below(self) -> Iterator[Judged]:
        """Newton's method finds a local optimum, whose multipliers bound nothing unless they are dual feasible."""
        for guess in semidefinite_dual_optima(self._working.model, self.progress):
            whole = self._working.widened(guess)
            prices = {name: whole[name] for name in self.model.multipliers.shapes}
            for local in self._polished(guess):
                yield local if local.residuals.small else self._judged(local.found.point | prices)
            yield self._judged(whole)

    @cached_property
    def _working(self) -> Narrowed:
        working = narrowed(self.with_features() if self.with_features else self.model)
        side = max((min(array.shape) for array in working.model.data.values() if np.ndim(array) == 2), default=0)
        if side > MOST_SHORTER_SIDE:
            raise TooLarge("Clarabel", "rows or else columns in a matrix", side, MOST_SHORTER_SIDE)
        for layout in (working.model.variables, working.model.multipliers):
            for name in layout.symmetric:
                # The cone for log det has twice the order of its matrix.
                most = MOST_ORDER // (2 if working.model.derivation.standard.symbols[name].definite else 1)
                if layout.order(name) > most:
                    raise TooLarge("Clarabel", f"rows in the matrix {name}", layout.order(name), most)
        return working

    @cached_property
    def _bounds(self) -> Region:
        return dual_bounds(self.model)

    def _polished(self, guess: Point) -> Iterator[Judged]:
        working = self._working
        for start, held in guesses_at_kinks(working.model, guess):
            with suppress(np.linalg.LinAlgError):
                for point in refinements(working.model, start, held, self.progress):
                    yield self._judged(working.widened(point))

    def _judged(self, point: Point) -> Judged:
        model = self.model
        if model.derivation.dual is not None:
            layout = dual_of(model)[1]
            point = point | layout.split(self._bounds.clip(layout.join(point)))
        point = {name: point[name] for name in (*model.variables.shapes, *model.multipliers.shapes)}
        verdict, recovery = judged(model, Recovered(point)), Recovery(model)
        if verdict.residuals.small and recovery.has_scalars and recovery.is_cheap:
            found = recovery.completed(point)
            central = judged(model, found)
            return central if central.residuals.small else judged(model, Recovered(point, found.intervals))
        return verdict
