"""The derived formula in place of a wrong one, or of just its wrong terms."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from sympy import Add, Expr

from derive.algebra.expr import AllOf, Compare, Condition, Entry, Index, free_indices, names_in
from derive.algebra.normal import normal
from derive.algebra.substitute import rename
from derive.algebra.tidy import tidy
from derive.check.frame import Frame
from derive.check.judgement import Judgement
from derive.check.reading import known_in, unknown_names
from derive.repair.probe import Probe
from derive.repair.spelling import Spelling
from derive.repair.splices import Edit, Splice, after, edit, instead
from derive.repair.terms import Term, dropped, start_of, terms_of
from derive.notation import names
from derive.elaborate.sums import free_letters
from derive.read import tree
from derive.read.tree import Node

_ALIKE = 0.5  # two formulas must have more than this share of their symbols in common for one to replace the other


@dataclass(frozen=True)
class Comparison:
    """A formula's terms against those of the correct one."""

    right: tuple[Term, ...]
    wrong: tuple[Term, ...]
    lacking: Expr  # the correct formula less the right terms


def compare(probe: Probe, correct: Expr, frame: Frame) -> Comparison:
    quantities = {**frame.quantities, **(probe.original.ctx.extra if probe.original else {})}

    def monomials(expr: Expr) -> set[Expr]:
        return set(Add.make_args(normal(expr, quantities)))

    remaining = monomials(correct)
    right, wrong, kept = [], [], []
    for term in terms_of(probe.node):
        reading = probe.lowered(term.node)
        if reading and reading.value is not None and (own := monomials(reading.value)) <= remaining:
            remaining -= own
            right.append(term)
            kept.append(reading.value)
        else:
            wrong.append(term)
    # Whole terms of the correct formula keep the shape that the derivation gave them.
    whole = [part for part in Add.make_args(correct) if monomials(part) <= remaining]
    rest = normal(correct - Add(*kept, *whole), quantities)
    return Comparison(tuple(right), tuple(wrong), Add(*whole, tidy(rest, quantities, frame.multipliers)))


def derived_values(probe: Probe, comparison: Comparison, correct: Expr, spelling: Spelling) -> Iterator[Edit]:
    text, extra = probe.text, probe.original.ctx.extra if probe.original else None
    if comparison.right and comparison.lacking != 0:
        lacking = spelling.printed(comparison.lacking, extra)
        signed = f"- {lacking[1:].lstrip()}" if lacking.startswith("-") else f"+ {lacking}"
        if not comparison.wrong:
            yield edit(0, after(probe.node, f" {signed}", printed=True))
        else:
            first, *others = comparison.wrong
            start = start_of(text, first.node)
            new = Splice(start, first.node.span[1], signed if first.previous else lacking, printed=True)
            yield edit(0, new, *filter(None, (dropped(text, term) for term in others)))
    elif comparison.right and comparison.wrong:
        yield edit(0, *filter(None, (dropped(text, term) for term in comparison.wrong)))
    yield edit(0, instead(probe.node, spelling.printed(correct, extra), printed=True))


def are_alike(mine: set[str], theirs: set[str]) -> bool:
    return len(mine & theirs) > _ALIKE * len(mine | theirs)


def is_like_a_constraint(claim: Condition, frame: Frame) -> bool:
    """Whether the dual has an equation, or an inequality, in just these symbols."""

    def outline(condition: Condition) -> tuple[bool, set[str]]:
        return isinstance(condition, Compare) and condition.sign == "=", names_in(condition)

    duals = filter(None, (frame.derivation.dual, frame.derivation.function))
    known = [*frame.derivation.kkt.dual, *frame.derivation.kkt.stationarity, *(c for d in duals for c in d.constraints)]
    return outline(claim) in map(outline, known)


def at_letters(condition: Condition, node: Node) -> Condition:
    """The condition with the free indices that the author's formula has."""
    letters = dict.fromkeys(free_letters(node))
    pairs = zip(free_indices(condition), letters, strict=False)
    return rename(condition, {index: Index(letter, index.size) for index, letter in pairs})


def _truths(frame: Frame, has_premises: bool) -> list[Condition]:
    derivation = frame.derivation
    found: list[Condition] = [Compare(rule.entry, "=", rule.expression) for rule in derivation.minimisers]
    found += [Compare(rule.entry, "=", rule.expression) for rule in derivation.recovery if rule.expression is not None]
    if has_premises:
        found += [part for table in derivation.cases for case in table.cases for part in case.consequences]
    else:
        found += [*(derivation.dual.constraints if derivation.dual else ()), *derivation.kkt.stationarity]
        found += [*derivation.kkt.slackness, *derivation.kkt.primal]
    return [truth for truth in found if names_in(truth) <= frame.scope.quantities.keys()]


def derived_relations(judgement: Judgement, node: tree.Relation, spelling: Spelling) -> Iterator[Edit]:
    """The true relations that are most like a false one. One that is solved for a symbol keeps its left side."""
    assert judgement.case is not None
    frame, left = judgement.case.frame, node.sides[0]
    written = known_in(frame, node) | set(map(names.key, unknown_names(spelling.scope, [node])))
    subject = spelling.quantity(left) if isinstance(left, tree.Name) else None
    is_equation = node.signs == ("=",)

    def solves(truth: Condition) -> bool:
        return subject is not None and getattr(truth.args[0], "name", "") == subject.name and is_equation

    def likeness(truth: Condition) -> float:
        same_kind = isinstance(truth, Compare) and (truth.sign == "=") == is_equation
        return solves(truth) + len(names_in(truth) & written) / len(names_in(truth) | written) if same_kind else 0

    def speaks_of_one(truth: Condition) -> bool:
        """Whether it is about a single sample or constraint."""
        return any(
            index in entry.indices[: spelling.quantities[entry.name].shown]
            for entry in truth.atoms(Entry)
            for index in free_indices(truth)
        )

    has_premises = judgement.goal is not None and not isinstance(judgement.goal, Compare | AllOf)
    truths = [truth for truth in _truths(frame, has_premises) if likeness(truth) > _ALIKE]
    truths = [truth for truth in truths if solves(truth) or speaks_of_one(truth) or not any(free_letters(node))]
    if subject is not None and subject.role == "variable" and is_equation:
        truths = list(filter(solves, truths))
    truths = sorted(truths, key=likeness, reverse=True)[:3]
    if isinstance(judgement.correct, AllOf):
        nearest = [part for part in judgement.correct.args if likeness(part)]
        truths = [AllOf(*nearest)] * (len(spelling.printer().statements(nearest)) == 1) + nearest
    for truth in (at_letters(truth, node) for truth in truths):
        last = node.sides[-1]
        if isinstance(truth, Compare) and solves(truth) and last and names.indices(left) == ():  # type: ignore[arg-type]
            yield edit(0, instead(last, spelling.printer().sides([truth.left, truth.right])[0][1], printed=True))
        elif left and last:
            whole = replace(node, span=(left.span[0], last.span[1]))
            yield edit(0, instead(whole, aligned_like(spelling.printed(truth), judgement, whole), printed=True))


def aligned_like(printed: str, judgement: Judgement, node: Node) -> str:
    """Gives a printed relation the alignment marks that the author's has at its relation."""
    marks = judgement.statement.math.text[slice(*node.span)].count("&")
    for sign in (r" \le ", r" \ge ", " = ", " < ", " > ") if marks in (1, 2) else ():
        if sign in printed:
            return printed.replace(sign, f" &{sign.strip()}{'&' * (marks - 1)} ", 1)
    return printed
