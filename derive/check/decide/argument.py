"""The methods of proof, cheapest first. Each shows that a claim cannot fail, at any size."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from sympy import Basic, Expr, Mul, Symbol, Tuple

from derive.algebra.expr import (
    Absolute,
    AllOf,
    Compare,
    Condition,
    Entry,
    Exists,
    Holds,
    Index,
    Maximum,
    Total,
    free_indices,
)
from derive.algebra.normal import TooLarge, normal, vanishes
from derive.algebra.quantity import Quantities
from derive.check.decide import smt
from derive.check.decide.abstraction import Abstraction
from derive.check.decide.logic import (
    Claim,
    all_of,
    conjuncts,
    defined,
    is_guarded,
    is_partial,
    settled,
    somewhere,
    taken,
)
from derive.check.decide.multiples import cleared, multiples, reduces_to_zero
from derive.check.decide.sampler import labels_among, sampler_for
from derive.check.decide.setting import Setting, Unsupported
from derive.check.decide.sum_laws import as_single_sums, bound_by_extremes, bound_inner_products
from derive.check.decide.theory import Theory, theory_of, tidied
from derive.check.decide.trial import trial_of

MOST_SUMS = 6


class Argument(NamedTuple):
    method: str
    both_labels: bool = False  # whether it needs each label to occur


def argument_for(claim: Claim, setting: Setting) -> Argument | None:
    with suppress(TooLarge, Unsupported):
        return next(_arguments(claim, setting), None)
    return None


def _arguments(claim: Claim, setting: Setting) -> Iterator[Argument]:
    if _is_identity(claim.conclusion, setting.symbols):
        yield Argument("algebra")
    general = tuple(premise for premise in claim.premises if not free_indices(premise))
    theory = theory_of(Setting(setting.quantities, setting.hypotheses + general) if general else setting)
    premises = tuple(premise for premise in claim.premises if premise not in general)
    plain = _simplified(Tuple(claim.conclusion, *premises), setting)
    conclusion, *premises = theory.rewritten(plain).args
    if _is_identity(conclusion, theory.quantities):
        yield Argument("substitution")
    denial = settled(conclusion, False)
    if isinstance(conclusion, Compare) and conclusion.sign == "=" and not is_guarded(conclusion):
        difference = cleared(conclusion.left - conclusion.right, theory.quantities)
        if not premises and reduces_to_zero(difference, theory):
            yield Argument("row reduction")
        denial = all_of(defined(conclusion), Compare(difference, "!=", 0))
    failure = somewhere(tidied(all_of(*(settled(premise, True) for premise in premises), denial)))
    for laws in (_no_laws, _laws_of_the_goal, _laws_of_each_sum):
        if _impossible(failure, theory, laws):
            yield Argument("cases" if laws is _no_laws else "cases and bounds on sums")
    if labels := labels_among(sampler_for(setting).arrays):
        entries = [Entry(label.name, Index("@label", label.axes[0])) for label in labels]
        present = [Exists(Compare(entry, "=", sign), *entry.indices) for entry in entries for sign in (1, -1)]
        if _impossible(AllOf(failure, *present), theory, _laws_of_each_sum):
            yield Argument("cases and bounds on sums", both_labels=True)


def _is_identity(condition: Condition, quantities: Quantities) -> bool:
    if not isinstance(condition, Compare) or condition.sign not in ("=", "<=", ">="):
        return False
    difference = condition.left - condition.right
    return normal(difference, quantities) == 0 if is_guarded(condition) else vanishes(difference, quantities)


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
    return _impossible(theory.rewritten(claim.failure), theory, _no_laws)


Laws = Callable[[Abstraction, Theory], bool]  # tells the abstraction more, and says whether there was any more


@lru_cache(maxsize=1024)
def _impossible(failure: Condition, theory: Theory, laws: Laws) -> bool:
    abstraction = Abstraction(theory.quantities)
    try:
        abstraction.require(abstraction.formula(failure))
        if not laws(abstraction, theory):
            return False
        for fact in theory.facts:
            for part in conjuncts(settled(fact, True)):
                abstraction.assume(part, *free_indices(part))
        return smt.impossible(abstraction.finish())
    except (TooLarge, Unsupported):
        return False


def _no_laws(abstraction: Abstraction, theory: Theory) -> bool:
    return True


def _laws_of_the_goal(abstraction: Abstraction, theory: Theory) -> bool:
    """Each comparison is read as one sum, and is related to the multiples of the facts that share its terms."""
    differences = list(dict.fromkeys(c.left - c.right for c in abstraction.comparisons if c.has(Total)))
    for difference in differences[:MOST_SUMS]:
        for summand, index in as_single_sums(difference, theory.quantities):
            bound_by_extremes(abstraction, summand, index, _is_counted(difference, index.size, theory))
    _relate(abstraction, theory)
    return bool(differences)


def _laws_of_each_sum(abstraction: Abstraction, theory: Theory) -> bool:
    """Each sum of the goal, and of the facts that have no free index, is bounded by its own terms."""
    general = [fact for fact in theory.facts if isinstance(fact, Compare) and not free_indices(fact)]
    for fact in general:
        abstraction.value(fact.left - fact.right)
    goal = Tuple(*abstraction.comparisons)
    sums = list(abstraction.sums)
    for total in sums[-MOST_SUMS:]:
        summand, index = max(as_single_sums(total, theory.quantities), key=lambda s: _facts_over(s[1].size, theory))
        bound_by_extremes(abstraction, summand, index, _is_counted(goal, index.size, theory))
    _relate(abstraction, theory)
    return bool(sums)


def _relate(abstraction: Abstraction, theory: Theory) -> None:
    sums = [total for total in abstraction.sums if not is_partial(total)]
    for total in sums[:MOST_SUMS]:
        for comparison, _ in multiples(total, theory, ("=", ">=")):
            abstraction.assume(comparison)
    bound_inner_products(abstraction, sums)


def _facts_over(size: Symbol, theory: Theory) -> int:
    return sum(index.size == size for fact in theory.facts for index in free_indices(fact))


def _is_counted(goal: Expr, size: Symbol, theory: Theory) -> bool:
    """Whether the number of terms can matter. If not, leaving it out keeps the question linear."""
    return size.name.isdigit() or Tuple(goal, *theory.facts).has(size)
