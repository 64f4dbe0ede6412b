"""Learns the multipliers' names, signs and scales from the author's Lagrangian."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import permutations

from sympy import Add, Expr, Integer, log

from derive.algebra.derivative import derivative
from derive.algebra.expr import Entry, Total, free_indices, names_in
from derive.algebra.normal import normal, vanishes
from derive.algebra.quantity import Quantity
from derive.check.frame import Frame, with_multipliers
from derive.check.placing.scaling import as_scaled, sign_of
from derive.check.reading import could_be_multiplier, drifted, known_in, number_job, read, unknown_names
from derive.duality.problem import Constraint
from derive.interpret import names
from derive.interpret.cues import FUNCTION_LETTERS
from derive.interpret.ranks import cheapest, rank_costs
from derive.interpret.scope import Context, Env
from derive.interpret.statements import Statement
from derive.interpret.tensor import Unlowerable
from derive.read.tree import Name, Node, Terms

_MOST_MULTIPLIERS = 6


@dataclass(frozen=True)
class Adoption:
    frame: Frame
    likeness: float  # from 0 to 1: how much of the constraints the formula holds
    unused: tuple[Name, ...]  # arguments of L that its formula lacks


def multiplier_quantity(name: Name) -> Quantity:
    superscript = any(map(names.index_letter, name.above))
    return Quantity(names.key(name), (), "multiplier", names.spelling(name), len(names.indices(name)), superscript)


def _terms(expression: Expr) -> dict[Expr, Expr]:
    return {term: number for number, term in (part.as_coeff_Mul() for part in Add.make_args(expression))}


def _match(frame: Frame, coefficient: Expr, constraint: Constraint) -> tuple[float, Expr]:
    """How like the constraint a multiplier's coefficient is, and the scale between them."""
    symbols = frame.problem.symbols
    wanted = normal(constraint.expression, symbols)
    mine, theirs = _terms(coefficient), _terms(wanted)
    first = next(iter(theirs))
    for term, number in mine.items():
        scale = number * term / (theirs[first] * first)
        constant = not free_indices(scale) and not scale.has(Total) and not names_in(scale) & frame.variables
        allowed = constraint.is_equality or scale.as_coeff_Mul()[0] > 0
        if constant and allowed and vanishes(coefficient - scale * wanted, symbols):
            return 1.0, scale
    shared = mine.keys() & theirs.keys()
    agreement = sum(1 if mine[term] * theirs[term] > 0 else -1 for term in shared)
    same_symbols = len(names_in(coefficient) & names_in(wanted)) / max(1, len(names_in(coefficient) | names_in(wanted)))
    likeness = 0.5 * len(shared) / len(mine.keys() | theirs.keys()) + 0.4 * same_symbols + 0.01 * agreement
    return likeness, Integer(-1 if constraint.is_equality and agreement < 0 else 1)


def _as_written(frame: Frame, statement: Statement, body: Node, unknown: list[Name]) -> tuple[Context, Expr]:
    keys = set(map(names.key, unknown))
    costs = rank_costs([body], lambda name: names.key(name) in keys, {}, set())
    return cheapest(costs, lambda ranks: read(frame, statement, number_job(body), ranks=ranks))


def _is_bound(frame: Frame, constraint: Constraint) -> bool:
    return not constraint.is_equality and len(names_in(constraint.relation)) == 1 and not constraint.relation.has(Total)


def _matches(frame: Frame, written: Expr, ctx: Context) -> Iterator[tuple[Quantity, list[tuple[float, Expr]]]]:
    """Each multiplier, with its likeness and scale against every constraint."""
    opened = {
        key: replace(multiplier_quantity(o.name), axes=tuple(d.size for d in o.dims)) for key, o in ctx.opened.items()
    }
    symbols = {**frame.problem.symbols, **opened}
    for key, quantity in opened.items():
        row = [
            _match(frame, derivative(written, Entry(key, *constraint.indices), symbols), constraint)
            if quantity.axes == tuple(index.size for index in constraint.indices)
            else (0.0, Integer(1))
            for constraint in frame.problem.constraints[: frame.own]
        ]
        yield quantity, row


def _assignments(frame: Frame, written: Expr, ctx: Context) -> Iterator[tuple[float, dict[int, tuple[Quantity, Expr]]]]:
    matches = list(_matches(frame, written, ctx))
    for order in permutations(range(frame.own), len(matches)):
        picks = [(k, quantity, *row[k]) for k, (quantity, row) in zip(order, matches, strict=True)]
        yield (
            sum(likeness for _, _, likeness, _ in picks) / len(picks),
            {k: (quantity, scale) for k, quantity, _, scale in picks},
        )


def _from_sound_terms(
    frame: Frame, statement: Statement, body: Node, unknown: list[Name]
) -> dict[int, tuple[Quantity, Expr]]:
    """The multipliers whose terms, read without the rest, add up to a constraint."""
    chosen: dict[int, tuple[Quantity, Expr]] = {}
    if not isinstance(body, Terms):
        return chosen
    for key in map(names.key, unknown):
        # All of them together: in a margin that is multiplied out, -Σ α_i ξ_i alone looks like the bound on ξ.
        terms = tuple(term for term in body.terms if key in map(names.key, names.symbols(term)))
        with suppress(Unlowerable, ValueError):
            ctx, written = _as_written(frame, statement, replace(body, terms=terms) if terms[1:] else terms[0], unknown)
            exact = [
                (k, (quantity, scale))
                for quantity, row in _matches(frame, frame.sign * written, ctx)
                for k, (likeness, scale) in enumerate(row)
                if quantity.name == key and likeness == 1 and k not in chosen
            ]
            chosen.update(exact[:1])
    return chosen


def _factors_of_brackets(frame: Frame, statement: Statement, body: Node, listed: set[str]) -> set[str]:
    """The θ of θ(Σ p_i - 1), in whatever letter, which elsewhere would be taken for a function."""
    return {
        names.key(name)
        for name, group in names.applications(body)
        if len(group.items) == 1 and not frame.definitions.of(names.key(name), 1, statement)
        if names.key(name) in listed or (isinstance(group.items[0], Terms) and name.letter not in FUNCTION_LETTERS)
    }


def adopt(frame: Frame, statement: Statement, body: Node, arguments: tuple[Name, ...]) -> Adoption | None:
    """The frame under the conventions of a formula that is meant as its Lagrangian; None where it cannot be."""
    blank = replace(
        frame, named=frozenset(), omitted=frozenset(), absorbed=frozenset(), heads={}, guessed=False, declared=()
    )
    drift = drifted(blank.scope, statement.node)
    listed = set(map(names.key, arguments))
    spelt = unknown_names(blank.scope, [body], _factors_of_brackets(frame, statement, body, listed))
    spelt = [name for name in spelt if names.key(next(names.unmarked(name), name)) not in drift]
    unknown = [name for name in spelt if names.key(name) in listed or not is_defined(blank, statement, name)]
    mentioned = known_in(blank, statement.node)
    if not 0 < len(unknown) <= min(frame.own, _MOST_MULTIPLIERS) or frame.own > 8:
        return None
    functions = {quantity.name for quantity in frame.problem.quantities if quantity.role == "function"}
    if functions and not functions & mentioned:
        return None
    if not frame.variables <= mentioned | _through_definitions(blank, statement, body):
        return None
    unused = tuple(
        name for name in unknown_names(blank.scope, arguments) if names.key(name) not in map(names.key, spelt)
    )
    unused = tuple(name for name in unused if names.key(name) not in drift and not any(names.unmarked(name)))
    try:
        ctx, written = _as_written(blank, statement, body, unknown)
        if any(_is_squared(written, name) for name in unknown if names.key(name) not in listed):
            return None
        blank = blank if frame.named and not frame.guessed else as_scaled(blank, written, ctx)
        sign = sign_of(blank, written, ctx)
        likeness, chosen = max(_assignments(blank, sign * written, ctx), key=lambda pair: pair[0])
        candidates = list(unused)
    except (Unlowerable, ValueError):
        # Meaningless as written: multipliers that their own terms do not place go in the order of the constraints.
        sign, likeness = frame.sign, 0.5
        chosen = _from_sound_terms(blank, statement, body, unknown)
        places = {names.key(name): k for k, name in enumerate(arguments)}
        candidates = sorted([*unknown, *unused], key=lambda name: places.get(names.key(name), len(places)))
    left_out = [k for k in range(frame.own) if k not in chosen]
    spare = [name for name in candidates if names.key(name) not in (q.name for q, _ in chosen.values())]
    chosen |= {k: (multiplier_quantity(name), Integer(1)) for k, name in zip(left_out, spare, strict=False)}
    adopted = with_multipliers(replace(blank, sign=sign, declared=frame.declared), chosen)
    return Adoption(_without_bounds(adopted, [k for k in left_out if k not in chosen]), likeness, unused)


def _is_squared(written: Expr, name: Name) -> bool:
    """Such a stranger is a variable of some other problem."""
    return not could_be_multiplier(name) and written.has(Entry(names.key(name)) ** 2)


def is_defined(frame: Frame, statement: Statement, name: Name) -> bool:
    """Whether the name stands for something made of the problem's own symbols, such as e or Q."""
    if could_be_multiplier(name) and not name.marks:
        return False
    try:
        ctx, _ = read(frame, statement, lambda ctx: (ctx.value(name, Env()), lambda: None)[1])
    except Unlowerable:
        return False
    return not ctx.extra


def _through_definitions(frame: Frame, statement: Statement, body: Node, depth: int = 2) -> set[str]:
    found: set[str] = set()
    for name, arity in (*names.calls(body), *((name, None) for name in unknown_names(frame.scope, [body]))):
        for definition in frame.definitions.of(names.key(name), arity, statement):
            found |= known_in(frame, definition.body)
            found |= _through_definitions(frame, statement, definition.body, depth - 1) if depth > 1 else set()
    return found


def _without_bounds(frame: Frame, left_out: list[int]) -> Frame:
    """Bounds may stay out of a Lagrangian, as the domain of its variables. Under a logarithm they are idle."""
    constraints = frame.problem.constraints
    bounds = [constraints[k] for k in left_out if _is_bound(frame, constraints[k])]
    logged = {name for part in frame.unlifted.atoms(log) if isinstance(part.args[0], Entry) for name in names_in(part)}
    idle = [bound for bound in bounds if names_in(bound.relation) <= logged]
    dropped = {bound.multiplier for bound in idle}
    problem = replace(
        frame.problem,
        constraints=tuple(c for c in constraints if c not in idle),
        quantities=tuple(q for q in frame.problem.quantities if q.name not in dropped),
    )
    assuming = (*frame.assuming, *["the bounds left out of the Lagrangian are kept as its domain"] * bool(bounds))
    omitted = frozenset(bound.multiplier for bound in bounds) - dropped
    return replace(frame, problem=problem, own=frame.own - len(idle), omitted=omitted, assuming=assuming)
