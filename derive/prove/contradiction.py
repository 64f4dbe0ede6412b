"""Proof by contradiction in z3, with more or fewer of the laws of sums."""

from collections.abc import Callable
from functools import lru_cache
from itertools import product

from sympy import Expr, Symbol, Tuple

from derive.algebra.expr import (
    Compare,
    Condition,
    Total,
    free_indices,
)
from derive.algebra.normal import TooLarge
from derive.algebra.substitute import rename
from derive.prove import smt
from derive.prove.abstraction import Abstraction
from derive.prove.logic import (
    conjuncts,
    is_partial,
    settled,
)
from derive.prove.multiples import multiples, row_of
from derive.prove.setting import Unsupported
from derive.prove.sum_laws import as_single_sums, bound_by_extremes, bound_inner_products
from derive.prove.theory import Theory

MOST_SUMS = 6

Laws = Callable[[Abstraction, Theory], bool]  # tells the abstraction more, and says whether there was any more


@lru_cache(maxsize=1024)
def is_impossible(failure: Condition, theory: Theory, laws: tuple[Laws, ...]) -> bool:
    """Whether z3 finds that the failure contradicts the facts and these laws."""
    abstraction = Abstraction(theory.quantities)
    try:
        abstraction.require(abstraction.formula(failure))
        if not all(law(abstraction, theory) for law in laws):
            return False
        for fact in theory.facts:
            for part in conjuncts(settled(fact, True)):
                abstraction.assume(part, *free_indices(part))
        return smt.impossible(abstraction.finish())
    except (TooLarge, Unsupported):
        return False


def _goal_as_one_sum(abstraction: Abstraction, theory: Theory) -> bool:
    """Each comparison is read as one sum, whose terms the facts may bound."""
    differences = list(dict.fromkeys(c.left - c.right for c in abstraction.comparisons if c.has(Total)))
    for difference in [_balanced(difference, theory) for difference in differences[:MOST_SUMS]]:
        for summand, index in as_single_sums(difference, theory.quantities):
            bound_by_extremes(abstraction, summand, index, _is_counted(difference, index.size, theory))
    return bool(differences)


def _balanced(difference: Expr, theory: Theory) -> Expr:
    """Trade the terms outside the sums for sums, by facts such as Σα ≥ ν."""
    for fact in theory.facts:
        if isinstance(fact, Compare) and not free_indices(fact) and fact.has(Total) and not is_partial(fact):
            side = fact.left - fact.right
            ours, theirs = row_of(difference, theory.quantities), row_of(side, theory.quantities)
            outside = [term for term in theirs if not term.bound]
            if outside and all(term in ours for term in outside):
                difference -= ours[outside[0]] / theirs[outside[0]] * side
    return difference


def _each_sum(abstraction: Abstraction, theory: Theory) -> bool:
    """Each sum is bounded by its own terms: those of the goal, and those of the facts at the goal's indices."""
    goal = Tuple(*abstraction.comparisons)
    facts = [fact for fact in theory.facts if isinstance(fact, Compare) and len(free_indices(fact)) < 2]
    for fact in sorted(facts, key=lambda fact: len(free_indices(fact))):
        indices = free_indices(fact)
        for names in product(*([name for name in abstraction.names if name.size == i.size] for i in indices)):
            abstraction.value(rename(fact.left - fact.right, dict(zip(indices, names, strict=True))))
    sums = list(abstraction.sums)
    for total in sums[:MOST_SUMS]:
        summand, index = max(as_single_sums(total, theory.quantities), key=lambda s: _facts_over(s[1].size, theory))
        bound_by_extremes(abstraction, summand, index, _is_counted(goal, index.size, theory))
    return bool(sums)


def _relations(abstraction: Abstraction, theory: Theory) -> bool:
    """The sums are related by the multiples of the facts that share them, and as inner products."""
    sums = [total for total in abstraction.sums if not is_partial(total)]
    for total in sums[:MOST_SUMS]:
        for comparison, _ in multiples(total, theory, ("=", ">="), rounds=2):
            abstraction.assume(comparison)
    bound_inner_products(abstraction, sums)
    return bool(sums)


def _facts_over(size: Symbol, theory: Theory) -> int:
    return sum(index.size == size for fact in theory.facts for index in free_indices(fact))


def _is_counted(goal: Expr, size: Symbol, theory: Theory) -> bool:
    """Whether the number of terms can matter. If not, leaving it out keeps the question linear."""
    return size.name.isdigit() or Tuple(goal, *theory.facts).has(size)


BY_THE_GOAL: list[tuple[Laws, ...]] = [(_goal_as_one_sum,), (_goal_as_one_sum, _relations)]
BY_EACH_SUM: list[tuple[Laws, ...]] = [(_each_sum,), (_each_sum, _relations)]
