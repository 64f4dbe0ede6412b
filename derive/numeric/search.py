"""The order in which methods are tried. Each proposes points, and the residuals decide."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import astuple, dataclass, field
from functools import cached_property

import numpy as np

from derive.errors import InputError
from derive.numeric.dual_program import dual_of, dual_program, dual_size, fits_in_arrays, is_quadratic
from derive.numeric.model import Model, Point, flat
from derive.numeric.recovery import COARSE, FINE, Recovery
from derive.numeric.residuals import Judged, judged, judged_exactly
from solve.active_set import Stop
from solve.attempts import by_slsqp, by_smo, is_easy_for_smo
from solve.polish import certify
from solve.program import Program, Progress
from solve.slsqp import check_size, slsqp
from solve.smo import fits_smo

SMALL_BELOW = 150  # multipliers
_FEW_ROWS = 1000  # dual constraints besides bounds
_BROAD, _EVEN = 200, 10  # columns, and how many times the usual one the longest may be


@dataclass
class Search:
    """One solve in floats, and all that it has seen."""

    model: Model
    progress: Progress
    with_features: Callable[[], Model] | None = None  # for a kernel: the plain problem on samples in feature space
    method: str = ""  # that which gave the best point, or a ray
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

    def methods(self, wanted: str, exact: bool) -> list[str]:
        """Those that suit the dual's structure and size, the likeliest first."""
        if self.model.has_matrices and wanted == "slsqp":
            raise InputError("SLSQP takes no matrix inequality and no symmetric matrix; leave out --method")
        if (self.model.derivation.dual is None or self.model.has_matrices) and wanted != "smo":
            return ["clarabel"]
        fits = self.is_quadratic and dual_size(self.model)[1] <= 2 and fits_in_arrays(self.model)
        fits = fits and fits_smo(self.program)
        if wanted == "smo" and not fits:
            raise InputError(
                "SMO needs a quadratic dual with bounds, one equality and one more row at most; leave out --method"
            )
        if wanted != "auto":
            return [wanted]
        size, rows = dual_size(self.model)
        # Under a norm the dual's solution gives only the direction of a variable.
        if size < SMALL_BELOW and rows <= _FEW_ROWS and not self.model.has_kinks:
            return ["slsqp", "clarabel"]
        if not fits:
            return ["clarabel", "slsqp"]
        # Fractions need few free multipliers, and where the optimum is not unique only SMO ends at such a one.
        is_broad = self.program.region.floored.any() and any(map(_is_broad_and_even, self.model.data.values()))
        smo_first = exact or self.with_features or self.model.sparse or is_broad or is_easy_for_smo(self.program)
        return ["smo", "clarabel"] if smo_first else ["clarabel", "smo"]

    def run(self, method: str) -> None:
        self.method, iterates = self.method or method, list[Point]()
        # Overflow ends a search in floats, and leaves the rest to exact arithmetic.
        with suppress(np.linalg.LinAlgError):
            for name, verdict in self._candidates(method, iterates):
                if self.best is None or _error(verdict) <= _error(self.best):
                    self.best, self.method, self.iterates = verdict, name, iterates
                if self.settled:
                    return
        if self.suspects() is not None and method != "clarabel":
            self.method = method

    def certified(self, exact: Model) -> Judged | None:
        """The optimum in fractions, starting from what floats found."""
        stop = certify(dual_program(exact), self.program.region, self._last_stop(), self.progress)
        if stop.reason != "optimal":
            self.stop = stop if stop.reason != "budget" else self.stop
            return None
        return judged_exactly(exact, Recovery(exact).recover(self._named(stop.point)))

    def suspects(self) -> np.ndarray | None:
        """For each constraint of the primal, whether the ray on which the dual is unbounded may weigh it."""
        if self.stop is None or self.stop.ray is None or self.settled_by_engine:
            return None
        moving = self._named(self.stop.ray.astype(bool))
        shapes = self.model.multipliers.shapes
        return flat([moving.get(name, np.ones(shape)) for name, shape in shapes.items()], self.model.like) != 0

    @property
    def settled_by_engine(self) -> bool:
        return self.settled and self.method in ("clarabel", "newton")

    def _last_stop(self) -> Stop:
        region = self.program.region
        if self.best and self.settled_by_engine:
            point = dual_of(self.model)[1].join(self.best.found.point)
            return Stop("optimal", region.snap(point, COARSE * np.abs(point).max()), np.zeros(len(region.limits)))
        return self.stop or Stop("budget", np.zeros(region.size), np.zeros(len(region.limits)))

    def _named(self, vector: np.ndarray) -> Point:
        return dual_of(self.model)[1].split(vector)

    def _candidates(self, method: str, iterates: list[Point]) -> Iterator[tuple[str, Judged]]:
        def watch(vector: np.ndarray) -> None:
            iterates.append(self._named(vector.copy()))
            if method == "slsqp":
                self.progress(f"SLSQP: iteration {len(iterates)}")

        if method == "slsqp":
            check_size(*dual_size(self.model))
        if method != "clarabel" and self.is_quadratic:
            yield from ((method, verdict) for verdict in self._quadratic(method, watch))
            return
        from derive.numeric.primal_dual import PrimalDual  # SMO should not wait for SciPy's sparse matrices

        both = PrimalDual(self.model, self.with_features, self.progress)
        if method == "clarabel":
            yield from both.from_scratch()
        else:
            yield from ((method, verdict) for verdict in both.from_dual(self._named(slsqp(self.program, watch))))

    def _quadratic(self, method: str, watch: Callable[[np.ndarray], None]) -> Iterator[Judged]:
        for stop in (by_smo if method == "smo" else by_slsqp)(self.program, self.progress, watch):
            self.stop = stop
            for rounding in (FINE, COARSE):
                yield judged(self.model, self.recovery.recover(self._named(stop.point), rounding))
            # SLSQP can run far along a ray, to where rounding hides the slope. Its second attempt is cheap.
            if stop.reason != "budget" and (stop.reason, method) != ("optimal", "slsqp"):
                return


def _is_broad_and_even(array: object) -> bool:
    """Clarabel's work grows as the square of the columns, and SMO's with the spread of their scales."""
    if not isinstance(array, np.ndarray) or array.ndim != 2 or min(array.shape) <= _BROAD:
        return False
    lengths = np.linalg.norm(array, axis=0)
    return bool(lengths.max() <= _EVEN * np.quantile(lengths, 0.25))


def _error(verdict: Judged) -> list[float]:
    """The worst residual decides, and then the next."""
    return sorted(astuple(verdict.residuals), reverse=True)
