"""The Python API, which `derive` exports. SciPy, Hypothesis and the checker are imported only when needed."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from sympy import Basic, Expr, IndexedBase, Symbol, Tuple

from derive import catalogue
from derive.algebra.stock import to_sympy
from derive.duality import derivation as inner_derivation
from derive.duality import problem as inner_problem
from derive.duality.dualise import dualise as dualise_inner
from derive.duality.from_sympy import from_sympy
from derive.duality.kernel_features import feature_map as feature_map
from derive.duality.naming import dualise_with
from derive.errors import InputError as InputError
from derive.numeric.kernel_mercer import mercer as mercer
from derive.numeric.kernels import make_kernel as make_kernel
from derive.read.load import SUFFIXES, from_text

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy
    from numpy.typing import ArrayLike

    from derive.numeric.predict import Prediction
    from derive.numeric.result import Result
    from derive.properties.outcome import Verification
    from derive.report.findings.notebook import Report
    from derive.report.findings.proofread import Proofread
    from derive.workspace.question import Question

FilePath: TypeAlias = str | PathLike[str]
REPORT_FORMATS = ("text", "markdown", "latex", "html")
DELIMITER = re.compile(r"\$|(?<!\\)\\[\[(]|\\begin\{(equation|align|gather|multline|eqnarray|mini|maxi)[*!]?\}")


@dataclass(frozen=True)
class Problem:
    """A primal problem. Jupyter typesets it."""

    _inner: inner_problem.Problem = field(repr=False)

    def _repr_markdown_(self) -> str:
        from derive.report.derivation import notebook_markdown

        return notebook_markdown(self._inner)


@dataclass(frozen=True)
class Derivation:
    """All that follows from a primal problem, in SymPy's own terms. Jupyter typesets it."""

    _inner: inner_derivation.Derivation = field(repr=False)

    @property
    def lagrangian(self) -> Expr:
        return to_sympy(self._inner.lagrangian)

    @property
    def gradients(self) -> dict[Expr, Expr]:
        """The derivative of the Lagrangian by an entry of each variable."""
        return _by_entry(self._inner.gradients, self.lagrangian)

    @property
    def minimisers(self) -> dict[Expr, Expr]:
        """The entries that stationarity gives in terms of the multipliers."""
        return _by_entry(self._inner.minimisers, self.lagrangian)

    @property
    def dual_objective(self) -> Expr:
        """What the dual maximises."""
        return to_sympy(self._dual().objective)

    @property
    def dual_constraints(self) -> tuple[Basic, ...]:
        return tuple(map(to_sympy, self._dual().constraints))

    @property
    def kkt(self) -> dict[str, tuple[Basic, ...]]:
        """The conditions under `primal`, `dual`, `slackness` and `stationarity`."""
        conditions = self._inner.kkt
        return {kind.name: tuple(map(to_sympy, getattr(conditions, kind.name))) for kind in fields(conditions)}

    def render(self, format: str = "text", sections: Iterable[str] | str = ()) -> str:
        """The report that `dualcheck derive` writes, or only these sections of it."""
        from derive.report.derivation import render

        if format not in REPORT_FORMATS:
            raise InputError(f"the format must be one of {', '.join(REPORT_FORMATS)}, not {format!r}")
        return render(self._inner, format, _words(sections))

    def __str__(self) -> str:
        return self.render()

    def _repr_markdown_(self) -> str:
        from derive.report.derivation import notebook_markdown

        return notebook_markdown(self._inner)

    def _dual(self) -> inner_derivation.Dual:
        if self._inner.dual is None:
            raise InputError(f"the dual has no closed form: {self._inner.obstacle}")
        return self._inner.dual


AnyProblem: TypeAlias = Problem | Derivation | FilePath


def _by_entry(equations: Iterable[inner_derivation.Equation], lagrangian: Expr) -> dict[Expr, Expr]:
    # Both sides are converted at once, so that they get the same indices. `sympy.diff` would let a Sum of the
    # Lagrangian capture an index of the same name.
    taken = [symbol.name for symbol in lagrangian.atoms(Symbol)]
    return dict(to_sympy(Tuple(equation.entry, equation.expression), taken) for equation in equations)


def _words(given: Iterable[str] | str) -> tuple[str, ...]:
    """A list, or one string with commas, as a flag takes it."""
    return tuple(word.strip() for word in (given.split(",") if isinstance(given, str) else given))


def _derived(problem: AnyProblem) -> inner_derivation.Derivation:
    if isinstance(problem, Derivation):
        return problem._inner
    return dualise_inner((problem if isinstance(problem, Problem) else load_problem(problem))._inner)


def load_problem(name_or_path: FilePath, *, at: int | str | None = None) -> Problem:
    """The problem of this name in the catalogue, or one that a file of notes states. `at` is its line, or CELL:LINE."""
    return Problem(catalogue.load_problem(name_or_path, None if at is None else str(at)))


def problem_from_latex(text: str) -> Problem:
    """The problem that the text states: one bare formula, or sentences with formulas between dollars."""
    from derive.problems.reading import read_problem

    notes = text if DELIMITER.search(text) else f"$${text.strip()}$$"
    return Problem(read_problem(from_text(notes, ".txt", "the text")))


def problem_from_sympy(
    objective: Expr,
    constraints: Iterable[Basic] = (),
    *,
    variables: Iterable[Symbol | IndexedBase],
    sense: Literal["min", "max"] = "min",
    signs: Iterable[IndexedBase] = (),
    definite: Iterable[IndexedBase] = (),
) -> Problem:
    """All that is not in `variables` is data. Arrays in `signs` hold ±1; those in `definite` are positive definite."""
    return Problem(from_sympy(objective, constraints, variables=variables, sense=sense, signs=signs, definite=definite))


def dualise(problem: AnyProblem, *, multipliers: Iterable[str] | str = ()) -> Derivation:
    """Derive the Lagrangian, the dual and the KKT conditions. `multipliers` names them, constraint by constraint."""
    derivation, names = _derived(problem), _words(multipliers)
    return Derivation(dualise_with(derivation.problem, names) if names else derivation)


def solve(
    problem: AnyProblem,
    data: Mapping[str, Any] | FilePath | None = None,
    *,
    settings: Mapping[str, Any] | None = None,
    label: str | None = None,
    exact: bool = False,
    kernel: str | None = None,
    method: Literal["slsqp", "smo", "clarabel"] | None = None,
) -> Result:
    """Solve the dual, recover the primal and certify both. `data` maps symbols to arrays, or names a file."""
    from derive.numeric.data import load_data
    from derive.numeric.run import solve_dual
    from derive.report.derivation.notebook import Solution

    if isinstance(data, str | PathLike):
        arrays: Any = load_data(Path(data), label)
    elif data is None or isinstance(data, Mapping):
        arrays = data or {}
    else:
        raise InputError('the data must be a path, or map symbols to arrays as in {"x": samples, "y": labels}')
    result = solve_dual(_derived(problem), arrays, settings=settings, method=method, exact=exact, kernel=kernel)
    return Solution.of(result)


def predict(result: Result, samples: ArrayLike) -> Prediction:
    """The decision value and the class of each row of `samples`."""
    from derive.numeric import predict as prediction

    return prediction.predict(result, samples)


def verify(
    problem: AnyProblem,
    *,
    examples: int = 100,
    seed: int = 0,
    kernel: str | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Verification:
    """Test duality, the KKT conditions and the margin's properties on generated data."""
    from derive.properties import run

    return run.verify(_derived(problem), examples=examples, seed=seed, kernel=kernel, settings=settings)


def separable(**limits: int) -> SearchStrategy[dict[str, Any]]:
    """Samples `x` and labels `y` that a hyperplane separates. The limits are `max_points` and `max_features`."""
    from derive.properties import strategies

    return strategies.separable(**limits)


def non_separable(**limits: int) -> SearchStrategy[dict[str, Any]]:
    """Samples `x` and labels `y` that no hyperplane separates. The limits are `max_points` and `max_features`."""
    from derive.properties import strategies

    return strategies.non_separable(**limits)


def instances(problem: AnyProblem) -> SearchStrategy[dict[str, Any]]:
    """Data that meet the problem's declarations."""
    from derive.properties import strategies

    return strategies.instances(_derived(problem).problem)


def check_notes(*paths: FilePath, problem: AnyProblem | None = None) -> list[Report]:
    """A report for each file, and for each file of notes below a folder. With `problem`, all are held to its primal."""
    from derive.report.findings.notebook import Report, Reports

    return Reports(Report(**vars(report)) for report, _ in _checked(paths, problem, strict=False))


def check_text(text: str, suffix: str = ".md", *, problem: AnyProblem | None = None) -> Report:
    """The report on notes in a string, read as a file with this suffix would be."""
    from derive.check.run import check_document
    from derive.report.findings.notebook import Report
    from derive.report.findings.proofread import proofread

    if suffix.lower() not in SUFFIXES:
        raise InputError(f"the suffix must be one of {', '.join(SUFFIXES)}, not {suffix!r}")
    document, posed = from_text(text, suffix), None if problem is None else _question(problem).read()
    return Report(**vars(proofread(check_document(document, (), posed), document, posed)))


def assert_correct(*paths: FilePath, strict: bool = False, problem: AnyProblem | None = None) -> None:
    """Fail a test wherever `dualcheck check` would fail, and also if the paths hold no notes."""
    __tracebackhide__ = True  # pytest then shows the caller's line
    from derive.report.findings.digest import FAULTS, STRICT_FAULTS
    from derive.report.findings.proofread import failing
    from derive.report.findings.terminal import findings_text

    checked = _checked(paths, problem, strict=strict)
    if not checked:
        raise AssertionError(f"no notes found in {', '.join(map(str, paths)) or 'an empty list of paths'}")
    reports = [report for report, _ in checked]
    errors = "".join(f"{report.error}\n" for report in reports if report.error)
    if errors or any(failing(report, strict=is_strict) for report, is_strict in checked):
        verdicts = STRICT_FAULTS if any(is_strict for _, is_strict in checked) else FAULTS
        raise AssertionError(errors + findings_text(reports, verdicts))


def _question(problem: AnyProblem) -> Question:
    from derive.report.derivation import primal_as_notes
    from derive.workspace.question import Question, find_question

    if isinstance(problem, str | PathLike):
        return find_question(problem)
    return Question(None, primal_as_notes(_derived(problem)).encode())


def _checked(paths: Iterable[FilePath], problem: AnyProblem | None, *, strict: bool) -> list[tuple[Proofread, bool]]:
    """Each file's report, and whether its settings are strict."""
    from derive.workspace.job import plan_jobs, run_job

    # To a program `-` is a file's name, and not standard input.
    names = ["./-" if fspath(path) == "-" else fspath(path) for path in paths]
    jobs = plan_jobs(names, strict=strict, question=None if problem is None else _question(problem))
    return [(run_job(job).report, job.settings.strict) for job in jobs]
