"""Run every property that applies to a problem on random instances, and shrink what fails."""

import json
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

import hypothesis
from hypothesis.configuration import set_hypothesis_home_dir, storage_directory
from hypothesis.errors import NoSuchExample

from derive.duality.derivation import Derivation
from derive.duality.dualise import dualise
from derive.duality.kernels import decision_function, kernelise
from derive.duality.problem import Problem
from derive.errors import InputError
from derive.numeric.computable import computable
from derive.numeric.data import parse_number
from derive.numeric.kernels import make_kernel
from derive.properties import strategies
from derive.properties.abstract import is_abstract, made_concrete
from derive.properties.duality import duality_properties
from derive.properties.kernels import feature_note, kernel_properties, mercer_outcome
from derive.properties.margin import find_margin, margin_properties
from derive.properties.outcome import Failure, Outcome, Verification
from derive.properties.recovery import recovery_properties
from derive.properties.symmetry import symmetry_properties
from derive.properties.trial import KernelChoice, Property, Trial, Violation

MOST_EXAMPLES = 100_000
SHRINKING_TRIALS = 200


def verify(
    problem: Problem | Derivation,
    *,
    examples: int = 100,
    seed: int = 0,
    kernel: str | None = None,
    settings: Mapping[str, Any] | None = None,
    progress: Callable[[str], None] | None = None,
) -> Verification:
    """Test a problem's derivation on random data. `settings` fix scalars of the problem, or the kernel's parameters."""
    if not 1 <= examples <= MOST_EXAMPLES:
        raise InputError(f"the number of examples must be from 1 to {MOST_EXAMPLES}, and is {examples}")
    derivation = problem if isinstance(problem, Derivation) else dualise(problem)
    title, notes, outcomes = derivation.problem.title, [], []
    if is_abstract(derivation):
        derivation = made_concrete(derivation)
        notes.append("The unspecified functions were drawn too: a strictly convex objective and affine constraints.")
    derivation = computable(derivation)
    if derivation.dual is None:
        notes.append(f"The dual has no closed form to test. {derivation.obstacle}")
    if derivation.strength.kind == "weak":
        notes.append("The problem was not shown to be convex, so nothing is claimed of its optimum.")

    scalars = [q.name for q in derivation.problem.quantities if q.role == "data" and not q.axes]
    fixed = {name: parse_number(str(value)) for name, value in (settings or {}).items() if name in scalars}
    # As in `solve`, "kernel.gamma" reaches the kernel where the problem has a gamma of its own.
    rest = {name.removeprefix("kernel."): value for name, value in (settings or {}).items() if name not in fixed}
    function = make_kernel(kernel, rest) if kernel else None
    if unknown := sorted(rest.keys() - (function.parameters if function else {}).keys()):
        known = f"; the problem's are {', '.join(scalars)}" if scalars else ""
        raise InputError(f"{unknown[0]} is neither a scalar of the problem nor a parameter of the kernel{known}")

    choice = None
    properties = properties_of(derivation, linear=not kernel)
    if kernel and function:
        choice = KernelChoice(kernel, rest, kernelise(derivation))
        outcome, note = mercer_outcome(function)
        if outcome.failure:
            return Verification(title, seed, 0, "Only the kernel was tried.", {}, (outcome,))
        outcomes.append(outcome)
        notes += [note, feature_note(function)]
        properties += kernel_properties(function, predicts=choice.form.decision is not None)

    tally = _Tally(derivation, choice, properties, examples, progress)
    _search(strategies.instances(derivation.problem, fixed), tally, seed)
    if tally.refusal and set(tally.statuses) == {"refused"} and not tally.failures:
        raise tally.refusal
    if tally.refusal:
        notes.append(f"Some instances were refused: {tally.refusal}.")
    outcomes += [Outcome(p.name, p.statement, tally.checked[p.name], tally.failures.get(p.name)) for p in properties]
    statuses = dict(tally.statuses.most_common())
    return Verification(
        title, seed, tally.statuses.total(), _tried(derivation), statuses, tuple(outcomes), tuple(filter(None, notes))
    )


def properties_of(derivation: Derivation, *, linear: bool = True) -> list[Property]:
    """The properties that the problem's structure calls for."""
    found = duality_properties(derivation)
    if derivation.strength.kind != "weak":
        found += recovery_properties(derivation)
        margin = find_margin(derivation)
        found += margin_properties(margin, linear=linear) if margin else []
        found += symmetry_properties(derivation, margin) if linear else []
    return found


def _tried(derivation: Derivation) -> str:
    if not any(quantity.role == "data" for quantity in derivation.problem.quantities):
        return "The problem has no data, so only its sizes could vary."
    decision = decision_function(derivation)
    if decision and decision.labels:
        return (
            f"Separable and non-separable sets of up to {strategies.MOST_POINTS} points in up to "
            f"{strategies.MOST_FEATURES} dimensions, with duplicates, ties, collinear points and unbalanced classes."
        )
    return f"Data drawn from the declarations, with sizes up to {strategies.LONGEST_AXIS}."


class _Enough(BaseException):
    """Ends the search. Hypothesis would take an Exception for a failure."""


@dataclass
class _Tally:
    """Counts what happens until the first failure, and from then on keeps the smallest instance of each."""

    derivation: Derivation
    choice: KernelChoice | None
    properties: list[Property]
    examples: int
    progress: Callable[[str], None] | None
    statuses: Counter[str] = field(default_factory=Counter)
    checked: Counter[str] = field(default_factory=Counter)
    failures: dict[str, Failure] = field(default_factory=dict)
    seen: dict[str, bool] = field(default_factory=dict)
    refusal: InputError | None = None

    def fails(self, data: dict[str, Any]) -> bool:
        if len(self.seen) == self.examples and not self.failures:
            raise _Enough
        key = json.dumps(data)
        if key not in self.seen:
            if self.failures and len(self.seen) >= self.statuses.total() + SHRINKING_TRIALS:
                return False
            if self.progress:
                self.progress("shrinking a failure" if self.failures else f"instance {len(self.seen) + 1}")
            self.seen[key] = self._run(Trial(self.derivation, data, self.choice))
        return self.seen[key]

    def _run(self, trial: Trial) -> bool:
        counting, failed = not self.failures, False
        self.statuses.update([trial.status] * counting)
        for each in self.properties:
            if each.at_optimum and trial.status != "optimal":
                continue
            try:
                applied = each.check(trial)
            except InputError as refusal:
                applied, self.refusal = False, self.refusal or refusal
            except Violation as violation:
                applied = failed = True
                before = self.failures.get(each.name)
                if before is None or _weight(trial.data) <= _weight(before.data):
                    self.failures[each.name] = Failure(str(violation), trial.data)
            self.checked[each.name] += counting and applied
        return failed


def _weight(data: Mapping[str, Any]) -> tuple[int, int]:
    written = json.dumps(data)
    return written.count(","), len(written)


def _search(instances: hypothesis.strategies.SearchStrategy[strategies.Data], tally: _Tally, seed: int) -> None:
    limits = hypothesis.settings(
        max_examples=2 * tally.examples + 10,  # it counts repeats, and the tally does not
        database=None,
        deadline=None,
        phases=(hypothesis.Phase.generate, hypothesis.Phase.shrink),
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    # Hypothesis keeps caches in the working folder, which is the user's.
    home = storage_directory(intent_to_write=False)
    with TemporaryDirectory() as scratch, suppress(NoSuchExample, _Enough):
        set_hypothesis_home_dir(scratch)
        try:
            hypothesis.find(instances, tally.fails, settings=limits, random=Random(seed))
        finally:
            set_hypothesis_home_dir(home if isinstance(home, Path) else home.path)
