"""The methods of proof, cheapest first. Each shows that a claim cannot fail, at any size."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from sympy import Basic, Expr, Function, Mul, Pow, Tuple, preorder_traversal

from derive.algebra.expr import (
    Absolute,
    AllOf,
    Compare,
    Condition,
    Entry,
    Exists,
    Greatest,
    Holds,
    Index,
    Maximum,
    Total,
    Within,
    free_indices,
)
from derive.algebra.normal import TooLarge, normal, vanishes
from derive.algebra.quantity import Quantities
from derive.algebra.substitute import apart, entry_of
from derive.prove.contradiction import BY_EACH_SUM, BY_THE_GOAL, is_impossible
from derive.prove.inverses import multiplied_through
from derive.prove.logic import (
    Claim,
    all_of,
    claims_of,
    defined,
    is_guarded,
    is_partial,
    prepared,
    settled,
    somewhere,
    taken,
)
from derive.prove.multiples import cleared, reduces_to_zero
from derive.prove.ranges import without_ranges
from derive.prove.sampler import labels_among, sampler_for
from derive.prove.setting import Setting, Unsupported
from derive.prove.sum_laws import as_single_sums
from derive.prove.theory import Theory, theory_of, tidied
from derive.prove.trial import trial_of

MOST_ARGUMENTS = 6


class Argument(NamedTuple):
    method: str
    both_labels: bool = False  # whether it needs each label to occur


def argument_for(claim: Claim, setting: Setting, thorough: bool = True) -> Argument | None:
    """A comparison of values that may be infinite falls into several claims, and each needs its own."""
    arguments = []
    with suppress(TooLarge, Unsupported):
        conclusion, *premises = prepared(Tuple(claim.conclusion, *claim.premises), setting.symbols)
        for part in claims_of(conclusion, tuple(premises)):
            if (argument := next(_arguments(part, setting, thorough), None)) is None:
                return None
            arguments.append(argument)
        methods = ", ".join(dict.fromkeys(argument.method for argument in arguments))
        return Argument(methods, any(argument.both_labels for argument in arguments))
    return None


def _arguments(claim: Claim, setting: Setting, thorough: bool) -> Iterator[Argument]:
    if _is_identity(claim.conclusion, setting.symbols):
        yield Argument("algebra")
    general = tuple(premise for premise in claim.premises if not free_indices(premise))
    theory = theory_of(Setting(setting.quantities, setting.hypotheses + general) if general else setting)
    plain = _simplified(Tuple(claim.conclusion, *(p for p in claim.premises if p not in general)), setting)
    conclusion, *premises = _unified(theory.rewritten(plain), theory).args
    if _is_identity(conclusion, theory.quantities) or theory.states(conclusion):
        yield Argument("substitution")
    if isinstance(conclusion, Within) and _is_known_member(conclusion, theory):
        yield Argument("row reduction")
    difference, denial = None, settled(conclusion, False)
    if isinstance(conclusion, Compare) and conclusion.sign == "=" and not is_guarded(conclusion):
        difference = cleared(conclusion.left - conclusion.right, theory.quantities)
        denial = all_of(defined(conclusion), Compare(difference, "!=", 0))
    failure = somewhere(tidied(all_of(*(settled(premise, True) for premise in premises), denial)))
    # Row reduction is slow to give up, so it goes first only where there are no cases to tell apart.
    has_cases = isinstance(failure, Exists) or failure.has(Holds, Greatest, Maximum, Absolute)
    if difference is not None and not has_cases and reduces_to_zero(difference, theory):
        yield Argument("row reduction")
    for product in multiplied_through(difference, theory.quantities) if difference is not None else ():
        if vanishes(product, theory.quantities) or reduces_to_zero(cleared(product, theory.quantities), theory):
            yield Argument("multiplying through")
    if is_impossible(failure, theory, ()):
        yield Argument("cases")
    if difference is not None and _vanishes_termwise(difference, premises, theory):
        yield Argument("cases")
    if is_impossible(failure, theory, (BY_EACH_SUM if failure.has(Greatest) else BY_THE_GOAL)[0]):
        yield Argument("bounds on sums")
    if not thorough or trial_of(claim, setting).plain_failure:
        return
    if difference is not None and has_cases and reduces_to_zero(difference, theory):
        yield Argument("row reduction")
    if any(is_impossible(failure, theory, laws) for laws in BY_THE_GOAL + BY_EACH_SUM):
        yield Argument("bounds on sums")
    if labels := labels_among(sampler_for(setting).arrays):
        entries = [Entry(label.name, Index("@label", label.axes[0])) for label in labels]
        present = [Exists(Compare(entry, "=", sign), *entry.indices) for entry in entries for sign in (1, -1)]
        if any(is_impossible(AllOf(failure, *present), theory, laws) for laws in BY_EACH_SUM):
            yield Argument("bounds on sums", both_labels=True)


def _is_identity(condition: Condition, quantities: Quantities) -> bool:
    if not isinstance(condition, Compare) or condition.sign not in ("=", "<=", ">="):
        return False
    difference = condition.left - condition.right
    if is_guarded(condition):
        return normal(difference, quantities) == 0
    return vanishes(difference, quantities) or (
        difference.has(Holds) and vanishes(without_ranges(difference, quantities), quantities)
    )


def _is_known_member(membership: Within, theory: Theory) -> bool:
    """Whether the equations make its array one that a fact puts in the same cone."""
    ours = tidied(membership)
    for fact in theory.facts if not is_guarded(ours) else ():
        if isinstance(fact, Within) and (fact := tidied(fact)).cone == ours.cone:
            indices = apart(ours.array.indices, Tuple(ours, fact))
            if [index.size for index in indices] == [index.size for index in fact.array.indices]:
                gap = entry_of(ours.array, *indices) - entry_of(fact.array, *indices)
                if reduces_to_zero(gap, theory):
                    return True
    return False


def _vanishes_termwise(difference: Expr, premises: list[Condition], theory: Theory) -> bool:
    """Whether it is one sum over a subset, of terms that are each zero: a mean of equal numbers, say."""
    for summand, index in as_single_sums(difference, theory.quantities) if difference.has(Holds) else ():
        if normal(difference - Total(summand, index), theory.quantities) == 0:
            failure = all_of(*(settled(premise, True) for premise in premises), Compare(summand, "!=", 0))
            return is_impossible(somewhere(tidied(failure)), theory, ())
    return False


def _unified(node: Basic, theory: Theory) -> Basic:
    """Spell alike the arguments of roots and other functions that the equations make equal."""
    calls = [part for part in preorder_traversal(node) if isinstance(part, Function | Pow | Absolute)]
    arguments = [call.args[0] for call in calls if not (call.is_Pow and call.exp.is_Integer and call.exp > 0)]
    arguments = [part for part in dict.fromkeys(arguments) if part.has(Total) and not is_partial(part)]
    for first, second in combinations(arguments[:MOST_ARGUMENTS], 2):
        if set(free_indices(first)) == set(free_indices(second)) and reduces_to_zero(first - second, theory):
            node = node.xreplace({second: first})
    return node


def _simplified(node: Basic, setting: Setting) -> Basic:
    """Drop a restriction to a subset outside which the terms vanish, and name a kink that equals a variable."""
    if not setting.hypotheses or not node.has(Holds, Maximum, Absolute):
        return node
    node = node.func(*(_simplified(part, setting) for part in node.args))
    if is_partial(node):
        return node
    if isinstance(node, Maximum | Absolute):
        indices = free_indices(node)
        unknowns = [q for q in sampler_for(setting).arrays.values() if q.role == "variable"]
        entries = [Entry(q.name, *indices) for q in unknowns if q.axes == tuple(index.size for index in indices)]
        return next((entry for entry in entries if _is_lemma(tidied(Compare(node, "=", entry)), setting)), node)
    for guard in (factor for factor in node.args if node.is_Mul and isinstance(factor, Holds)):
        rest = [factor for factor in node.args if factor != guard]
        near = [factor for factor in rest if set(free_indices(factor)) & set(free_indices(guard))]
        for part in dict.fromkeys([*near, Mul(*near)]):
            if _is_lemma(tidied(Tuple(taken(guard.args[0], False), Compare(part, "=", 0))), setting):
                return _simplified(Mul(*rest), setting)
    return node


@lru_cache(maxsize=1024)
def _is_lemma(statement: Basic, setting: Setting) -> bool:
    """Whether a comparison, or a pair of premise and comparison, holds index by index."""
    claim = Claim((statement[0],), statement[1]) if isinstance(statement, Tuple) else Claim((), statement)
    if trial_of(claim, setting).quick_failure:
        return False
    theory = theory_of(setting)
    return is_impossible(theory.rewritten(claim.failure), theory, ())
