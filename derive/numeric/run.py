"""Solve a derived dual on data, recover the primal, and say no more of either than was verified."""

from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache, partial

import numpy as np

from derive.duality.derivation import Derivation
from derive.duality.kernels import decision_function, kernelise
from derive.errors import InputError
from derive.numeric import predict
from derive.numeric.bind import Data, Instance, Settings, bind, settable
from derive.numeric.centring import Centred, centred
from derive.numeric.computable import computable, on_data
from derive.numeric.data import Table
from derive.numeric.data.numbers import MOST_EXACT_ENTRIES
from derive.numeric.dual_program import MOST_MATRIX_ENTRIES, fits_in_arrays
from derive.numeric.history import history
from derive.numeric.kernel_model import Kernelised
from derive.numeric.kernels import make_kernel
from derive.numeric.model import Model, Point
from derive.numeric.recovery import Recovered
from derive.numeric.residuals import Judged, objectives
from derive.numeric.result import DecisionFunction, Exact, Result, Witness
from derive.numeric.search import Search
from derive.numeric.structure import is_rational
from derive.numeric.witness import infeasibility, unboundedness, with_common_point
from solve.arithmetic import fractions, is_exact, rational
from solve.polish import MOST_EXACT_FREE
from solve.program import Progress, TooLarge
from solve.solution import DEGENERATE_TOLERANCE, TOLERANCE

# Up to these sizes fractions cost little, and rounding can hide nothing from them.
_SMALL_DUAL, _SMALL_PROBLEM = 64, 400

_METHODS = ("auto", "slsqp", "smo", "clarabel")
_ENDLESS = {"empty": "has no feasible point", "unbounded": "is unbounded"}
_FOR_KERNEL = "kernel."

_decision_function = lru_cache(maxsize=64)(decision_function)
_kernelise = lru_cache(maxsize=64)(kernelise)


def solve_dual(
    derivation: Derivation,
    data: Data,
    *,
    settings: Settings | None = None,
    method: str | None = "auto",
    exact: bool = False,
    kernel: str | None = None,
    progress: Progress | None = None,
) -> Result:
    """`settings` give single symbols, and the kernel's parameters. Data that cannot be used raises InputError."""
    method = method or "auto"
    if method not in _METHODS:
        raise InputError(f"the method must be one of {', '.join(_METHODS)}")
    derivation = computable(derivation)
    _check_solvable(derivation)
    settings, own = dict(settings or {}), settable(derivation.problem)
    for_kernel = {name: settings.pop(name) for name in list(settings) if kernel and name not in own}
    instance = bind(derivation.problem, data, settings)
    try:
        with np.errstate(all="ignore"):
            derivation = on_data(Model(derivation, {**instance.values, **instance.sizes}))
            _check_solvable(derivation)
            job = _Job(derivation, instance, _kernelised(derivation, instance, kernel, for_kernel))
            result = job.solve(method, exact, progress or (lambda status: None))
            return replace(result, notices=data.notices) if isinstance(data, Table) else result
    except TooLarge as error:
        if method == "slsqp":
            raise InputError(f"{error}; leave out --method") from None
        counted = error.size
        size, length = min(instance.sizes.items(), key=lambda pair: abs(pair[1] - counted))
        raise InputError(f"{error}; about {size.name} = {length * error.limit // error.size:,} would fit") from None
    except OverflowError:
        raise InputError("the answer is too large for floating point; rescale the data") from None
    except ZeroDivisionError:
        raise InputError("the problem or its dual divides by zero on these data") from None


def _is_small(search: Search) -> bool:
    unknowns = search.model.variables.size + search.model.multipliers.size
    return unknowns <= _SMALL_PROBLEM and search.program.region.size <= _SMALL_DUAL


def _check_solvable(derivation: Derivation) -> None:
    if derivation.dual is None and derivation.strength.kind == "weak":
        raise InputError(
            f"the problem is not known to be convex, and its dual has no closed form: {derivation.obstacle}"
        )


def _kernelised(derivation: Derivation, instance: Instance, spec: str | None, settings: Settings) -> Kernelised | None:
    if not spec:
        return None
    form = _kernelise(derivation)
    samples = instance.values[form.samples]
    parameters = {name.removeprefix(_FOR_KERNEL): value for name, value in settings.items()}
    kernel = make_kernel(spec, parameters, samples)
    if unused := sorted(parameters.keys() - kernel.parameters.keys() - {"gamma", "degree", "coef0"}):
        raise InputError(f"neither the problem nor the kernel has a parameter named {unused[0]!r}")
    if kernel.name == "linear":
        return None
    kernelised = Kernelised(form, kernel)
    kernelised.check_mercer(samples)
    return kernelised


@dataclass(frozen=True)
class _Job:
    derivation: Derivation
    instance: Instance
    kernelised: Kernelised | None

    @cached_property
    def plain(self) -> Model:
        return Model(self.derivation, {**self.instance.values, **self.instance.sizes})

    @cached_property
    def plain_exact(self) -> Model:
        data = {name: rational(numbers.exact) for name, numbers in self.instance.numbers.items()}
        for quantity in self.derivation.problem.quantities:
            if quantity.name in data and (quantity.symmetric or quantity.definite):
                data[quantity.name] = (data[quantity.name] + data[quantity.name].swapaxes(-1, -2)) / 2
        return Model(self.derivation, {**data, **self.instance.sizes}, exact=True)

    @cached_property
    def working(self) -> Centred:
        return Centred(self.kernelised.model(self.plain)) if self.kernelised else centred(self.plain)

    def solve(self, wanted: str, exact: bool, progress: Progress) -> Result:
        with_features = partial(self.kernelised.on_features, self.plain) if self.kernelised else None
        search = Search(self.working.model, progress, with_features)
        first, *others = search.methods(wanted, exact)
        obstacle = self._obstacle_to_fractions(search)
        if exact and obstacle:
            raise InputError(f"there is no exact answer in fractions: {obstacle}")
        search.run(first)
        is_small = not obstacle and _is_small(search)
        if is_small and (proved := self._proved(search, exact, in_fractions=True)):
            return proved
        while not search.settled:
            if not is_small and (proved := self._witnessed(search, thorough=False)):
                return proved
            if not others:
                break
            with suppress(TooLarge):
                search.run(others.pop(0))
        needs_proof = not is_small and (exact or not search.settled)
        if needs_proof and (proved := self._proved(search, exact, in_fractions=not obstacle)):
            return proved
        blank = self._blank(search)
        if exact and search.settled:
            raise InputError(
                f"exact arithmetic reached its limit of work; it takes at most {MOST_EXACT_FREE} multipliers "
                "that are not at a bound"
            )
        if search.best is None or np.isnan(search.best.primal):
            return replace(blank, message=self._why_inaccurate(search))
        stop = search.stop
        if search.settled and stop and is_exact(stop.point) and stop.reason in _ENDLESS:
            message = "This is optimal within rounding. Taken as exact decimals the data have no optimum: see --exact."
            blank = replace(blank, message=message)
        return self._result(blank, search, search.best, self.working.restore(search.best.found))

    def _blank(self, search: Search) -> Result:
        instance, kernel = self.instance, self.kernelised.kernel if self.kernelised else None
        blank = Result(self.derivation, instance.values, "inaccurate", search.method, kernel=kernel)
        return replace(blank, labels=instance.labels, label_column=instance.label_column, classes=instance.classes)

    def _proved(self, search: Search, exact: bool, in_fractions: bool) -> Result | None:
        """The optimum in fractions, or a witness that there is none."""
        if in_fractions:
            if search.suspects() is not None and (proved := self._witnessed(search, thorough=True)):
                return proved
            model = self.kernelised.model(self.plain_exact) if self.kernelised else self.plain_exact
            if certified := search.certified(model):
                result = self._result(self._blank(search), search, certified, _rounded(certified.found))
                return replace(result, exact=_exact(model, certified)) if exact else result
        return self._witnessed(search, thorough=True) if exact or not search.settled else None

    def _obstacle_to_fractions(self, search: Search) -> str:
        model = search.model
        if not search.is_quadratic:
            return "the dual is not a linear or quadratic program"
        formulas = [*objectives(model), *model.constraints]
        if search.recovery.squared or not all(is_rational(expression) for expression, _ in formulas):
            return "the solution involves a root, a logarithm or an exponential"
        if self.kernelised and not self.kernelised.is_rational:
            return "the kernel's values are irrational"
        if sum(array.size for array in self.instance.values.values()) > MOST_EXACT_ENTRIES:
            return f"the data have more than {MOST_EXACT_ENTRIES:,} entries"
        if not fits_in_arrays(model):
            return f"the dual's constraints have more than {MOST_MATRIX_ENTRIES:,} coefficients"
        return ""

    def _result(self, blank: Result, search: Search, verdict: Judged, found: Recovered) -> Result:
        model, values = search.model, (float(verdict.primal), float(verdict.dual))
        result = replace(
            blank,
            primal_value=values[0],
            dual_value=values[1],
            variables={name: found.point[name] + 0.0 for name in model.variables.shapes},
            multipliers={name: found.point[name] + 0.0 for name in model.multipliers.shapes},
            residuals=verdict.residuals,
            trace=partial(history, model, search.iterates, values),
        )
        if verdict.residuals.worst > self._tolerance:
            return replace(result, message=self._why_inaccurate(search))
        remarks = [result.message]
        if not verdict.residuals.small:
            remarks.append(f"The residuals are within {self._tolerance:g}, the tolerance for a matrix inequality.")
        if self.derivation.dual is None:
            remarks.append("The dual has no closed form: its value is the Lagrangian at its minimum.")
        result = replace(result, message=" ".join(remarks).strip())
        return self._with_decision(replace(result, status="optimal", intervals=found.intervals), found.point)

    @property
    def _tolerance(self) -> float:
        return DEGENERATE_TOLERANCE if self.plain.matrix_inequalities else TOLERANCE

    def _why_inaccurate(self, search: Search) -> str:
        """No cause is named that was not shown."""
        from derive.numeric.slater import slater_failure

        cause = "Strong duality is not known to hold here." if self.derivation.strength.kind == "weak" else ""
        if cause and search.best and search.best.residuals.dual <= TOLERANCE and np.isfinite(search.best.dual):
            cause += " The multipliers are dual feasible, so the dual value is a bound on the optimum."
        if (
            search.stop
            and search.stop.reason in _ENDLESS
            and not all(is_rational(c) for c, _ in search.model.constraints)
        ):
            cause = f"In floating point the dual {_ENDLESS[search.stop.reason]}. A witness needs rational coefficients."
        with suppress(TooLarge):
            cause = cause or ("" if self.kernelised else slater_failure(search.model, search.progress))
        return f"No point was found with all residuals within {self._tolerance:g}. {cause}".strip()

    def _with_decision(self, result: Result, point: Point) -> Result:
        decision = _decision_function(self.derivation)
        if decision is None or (self.kernelised and self.kernelised.form.decision is None):
            return result
        if self.kernelised:
            fitted = predict.kernel_function(self.working.model, self.kernelised, point)
        else:
            fitted = predict.linear_function(self.plain, decision, point)
        axes = self.derivation.standard.symbols[decision.samples].axes
        vectors = [self.derivation.standard.symbols[name] for name in self.instance.numbers]
        regression = not decision.labels and any(q.axes == axes[:1] and not q.low for q in vectors)
        level = predict.margin_level(self.plain, decision, point) if decision.labels else None
        return replace(
            result,
            decision=DecisionFunction(fitted.values, self.instance.sizes[axes[1]], classifies=not regression),
            support=predict.support_vectors(self.plain, decision, point),
            margin=level / fitted.norm if level is not None and fitted.norm else None,
        )

    def _witnessed(self, search: Search, thorough: bool) -> Result | None:
        if sum(array.size for array in self.instance.values.values()) > MOST_EXACT_ENTRIES:
            return None
        suspects, blank = search.suspects(), self._blank(search)
        with_cones = thorough and not self.kernelised and not search.is_quadratic
        if with_cones:  # SMO should not wait for SciPy's sparse matrices
            from derive.numeric.cone_witness import conic_infeasibility, conic_unboundedness
        witness = self._infeasibility(suspects, thorough)
        if witness := witness or (conic_infeasibility(self.plain_exact, search.progress) if with_cones else None):
            return replace(blank, status="infeasible", witness=witness, message=self._why_infeasible(witness))
        if suspects is not None:
            return None
        model = self.kernelised.at_origin(self.plain_exact) if self.kernelised else self.plain_exact
        witness = unboundedness(model, thorough) if model else None
        if witness := witness or (conic_unboundedness(self.plain_exact, search.progress) if with_cones else None):
            message = "From the feasible point given, the objective improves without end along the direction given."
            return replace(blank, status="unbounded", witness=witness, message=message)
        return None

    def _infeasibility(self, suspects: np.ndarray | None, thorough: bool) -> Witness | None:
        model, decision = self.plain_exact, _decision_function(self.derivation)
        if self.kernelised:
            if suspects is None or suspects.shape != self.plain.data[self.kernelised.form.samples].shape[:1]:
                return None
            return infeasibility(self.kernelised.with_features(model, np.flatnonzero(suspects)), suspects, thorough)
        witness = infeasibility(model, suspects, thorough)
        if witness and decision and decision.labels:
            numbers = self.instance.numbers
            return with_common_point(witness, numbers[decision.samples].exact, numbers[decision.labels].floats)
        return witness

    def _why_infeasible(self, witness: Witness) -> str:
        decision = _decision_function(self.derivation)
        advice = " The soft margin allows for overlap: solve soft-margin with --set C=1."
        if witness.point is not None:
            point = ", ".join(map(_short, witness.point[:8])) + (", …" if len(witness.point) > 8 else "")
            return f"No hyperplane separates the classes: the point ({point}) lies in the convex hull of both.{advice}"
        message = "No point meets the constraints: weighted as the witness says, they add up to a contradiction."
        return message + advice if decision and decision.labels else message


def _short(number: Fraction) -> str:
    return str(number) if max(abs(number.numerator), number.denominator) < 10**9 else f"{float(number):.10g}"


def _rounded(found: Recovered) -> Recovered:
    return replace(found, point={name: np.asarray(array).astype(float) for name, array in found.point.items()})


def _exact(model: Model, verdict: Judged) -> Exact:
    variables, multipliers = (
        {name: fractions(verdict.found.point[name]) for name in layout.shapes}
        for layout in (model.variables, model.multipliers)
    )
    return Exact(fractions(verdict.primal).item(), variables, multipliers)
