"""Learns the multipliers' names, signs and scales from the author's Lagrangian."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import permutations

from sympy import Add, Expr, Integer, Pow, S, log

from derive.algebra.derivative import derivative
from derive.algebra.expr import Compare, Entry, Total, free_indices, names_in
from derive.algebra.normal import is_positive, normal, vanishes
from derive.algebra.quantity import Bound, Quantities
from derive.algebra.substitute import substitute
from derive.duality.problem import Constraint
from derive.elaborate.scope import Context
from derive.elaborate.tensor import Unlowerable
from derive.elaborate.unfold import Unfolding, has_positions
from derive.notation import names
from derive.notation.binding import is_equation, sides_of, unwrapped, variables_under
from derive.notation.letters import FUNCTION_LETTERS
from derive.prove import Setting, plausible
from derive.read import tree
from derive.read.tree import Name, Node
from derive.roles.case import Case, could_be_multiplier, is_lagrangian_letter
from derive.roles.grounds import Grounded, ground, number_job
from derive.roles.steps import Choice
from derive.roles.world import Naming, World, entry_of, posed

_ALIKE = 0.45  # with no letter or word to call it a Lagrangian, its multipliers must fit this well


@dataclass(frozen=True)
class Written:
    """A formula in the form of a Lagrangian."""

    body: Node
    letter: str
    arguments: tuple[Name, ...]
    is_called_so: bool


def as_lagrangian(case: Case) -> Written | None:
    node, statement = case.statement.node, case.statement
    if isinstance(node, tree.Unreadable) or (isinstance(node, tree.Relation) and node.sides[0] is None):
        return None
    if any(isinstance(part, tree.Derivative) for part in tree.walk(node)) or case.stance.mood == "supposed":
        return None
    cores = [unwrapped(side) for side in sides_of(node)]
    is_defined = isinstance(node, tree.Relation) and node.signs[-1] in (":=", "=:", "mapsto")
    bodies = [core for _, core in cores if isinstance(names.bare(core), tree.Terms)]
    if not bodies or (isinstance(node, tree.Relation) and not is_equation(node) and not is_defined):
        return None
    heads = [head for _, core in cores if (head := names.head(core)) and not case.known_in(head[0])]
    head = next((h for h in heads if is_lagrangian_letter(h[0])), heads[0] if heads else None)
    bound = tuple(name for wrappers, _ in cores for big in wrappers for name in variables_under(big.below))
    is_saddle = any(len(wrappers) > 1 for wrappers, _ in cores)
    is_called_so = "lagrangian" in statement.features or is_saddle or bool(head and is_lagrangian_letter(head[0]))
    if not (is_called_so or (head and head[1])) or (
        head and names.indices(head[0]) and not head[1] and not is_lagrangian_letter(head[0])
    ):
        return None
    letter = names.whole_key(head[0]) if head else "L"
    return Written(bodies[-1 if is_defined else 0], letter, (head[1] or () if head else ()) or bound, is_called_so)


def candidates_in(case: Case, written: Written) -> list[Name]:
    """The symbols that could be multipliers."""
    listed = set(map(names.key, written.arguments)) | {names.key(names.stem(n)) for n in written.arguments}
    factors = (name for name, group in names.applications(written.body) if len(group.items) == 1)
    factors = (n for n in factors if names.key(n) in listed or n.letter not in FUNCTION_LETTERS)
    found = {names.key(name): name for name in (*factors, *case.strangers_in(written.body)) if not case.known_in(name)}

    def is_defined(name: Name) -> bool:
        defined = case.notes.definitions.named(names.key(name), case.statement)[:1]
        is_near = any(
            d.statement is not case.statement and abs(d.statement.sentence - case.statement.sentence) < 8
            for d in defined
        )
        is_usual = name.letter in ("I", "e", "K", "Y", "X", "Phi", "phi", "varphi") or name.font == "text"
        is_listed = names.key(names.stem(name)) in listed
        has_parameters = any(d.parameters for d in defined)
        return not is_listed and (is_usual or has_parameters or (is_near and not could_be_multiplier(name)))

    return [name for name in found.values() if not is_defined(name)]


def read_with(case: Case, node: Node, unknown: list[Name]) -> Grounded[Expr]:
    """The formula with these symbols as new ones, whatever else the notes say of them."""

    def job(ctx: Context) -> Callable[[], Expr]:
        ctx.protected |= set(map(names.key, unknown))
        return number_job(node)(ctx)

    found = ground(case, [node], job)
    if not has_positions(found.built):
        return found
    return replace(found, built=Unfolding([found.built], found.quantities, found.read.lengths).value(found.built))


def _terms(expression: Expr) -> dict[Expr, Expr]:
    return {term: number for number, term in (part.as_coeff_Mul() for part in Add.make_args(expression))}


def _match(world: World, coefficient: Expr, constraint: Constraint, negative: bool) -> tuple[float, Expr]:
    """How like the constraint a multiplier's coefficient is, and the scale between them."""
    symbols = world.quantities
    wanted = normal(constraint.expression, symbols)
    mine, theirs = _terms(coefficient), _terms(wanted)
    first, either_sign = next(iter(theirs)), constraint.is_equality
    for term, number in mine.items():
        scale = number * term / (theirs[first] * first)
        is_constant = (
            not free_indices(scale) and not scale.has(Total) and names_in(scale) <= symbols.keys() - world.variables
        )
        is_allowed = either_sign or (scale.as_coeff_Mul()[0] > 0) != negative
        if (
            scale != 0
            and is_constant
            and is_allowed
            and not world.has_variables(scale)
            and vanishes(coefficient - scale * wanted, symbols)
        ):
            return 1.0, scale
    shared = mine.keys() & theirs.keys()
    agreement = sum(1 if mine[term] * theirs[term] > 0 else -1 for term in shared)
    same_symbols = len(names_in(coefficient) & names_in(wanted)) / max(1, len(names_in(coefficient) | names_in(wanted)))
    likeness = 0.5 * len(shared) / len(mine.keys() | theirs.keys()) + 0.4 * same_symbols + 0.01 * min(5, abs(agreement))
    return likeness, Integer(-1 if (either_sign and agreement < 0) or negative else 1)


def is_declared_negative(case: Case, name: Name) -> bool:
    declared = case.notes.declarations(names.key(name), case.statement, within=30)
    return any(d.high and d.high.value == 0 for d in declared) and not any(d.low for d in declared)


def _assigned(case: Case, found: Grounded[Expr], written: Expr, unknown: list[Name]) -> list[tuple[float, Naming]]:
    """Each multiplier gets the constraint that its coefficient is most like."""
    world, options = case.world, []
    for order, name in enumerate(unknown):
        key = names.key(name)
        axes = found.quantities[key].axes if key in found.read.opened else None
        for k, constraint in enumerate(world.constraints):
            fitting = (p for p in permutations(constraint.indices) if tuple(i.size for i in p) == axes)
            for indices in fitting:
                coefficient = derivative(written, Entry(key, *indices), found.quantities)
                matches = [_match(world, coefficient, constraint, False)]
                matches += (
                    [m for m in [_match(world, coefficient, constraint, True)] if m[0] == 1]
                    if is_declared_negative(case, name)
                    else []
                )
                likeness, scale = max(matches, key=lambda pair: pair[0])
                naming = Naming(name, constraint.multiplier, 1 / scale, indices != constraint.indices)
                options.append((likeness, -abs(k - order), naming))
    chosen: list[tuple[float, Naming]] = []
    for likeness, _, naming in sorted(options, key=lambda option: option[:2], reverse=True):
        if likeness > 0.1 and all(naming.name != n.name and naming.ours != n.ours for _, n in chosen):
            chosen.append((likeness, naming))
    return chosen


def _objectives(world: World, mine: Expr, quantities: Quantities) -> Iterator[tuple[Expr, str]]:
    """The objectives with the same minimisers that an author may carry into the Lagrangian."""
    theirs, symbols = world.stated.objective, world.quantities
    first = Add.make_args(normal(theirs, symbols))[0]
    for ratio in (term / first for term in Add.make_args(normal(mine, quantities))):
        is_constant = not ratio.has(Total) and not world.has_variables(ratio) and names_in(ratio) <= symbols.keys()
        is_telling = theirs.is_Add or (theirs.has(Pow) and (ratio * theirs).as_coeff_Mul()[0] == S.Half)
        if ratio != 1 and is_constant and is_telling and is_positive(ratio, symbols):
            yield (
                Add(*(ratio * term for term in Add.make_args(theirs))),
                "the objective is rescaled as in the Lagrangian",
            )
    if mine.has(log) and not theirs.has(log) and world.stated.sign < 0:
        yield (
            mine if plausible(Compare(mine, "=", -log(-theirs)), Setting(tuple(quantities.values()))) else theirs,
            "the objective is replaced by its logarithm",
        )


def _penalised(world: World, mine: Expr, quantities: Quantities) -> World | None:
    """The augmented Lagrangian adds a multiple of the squared equalities, which changes no solution."""
    squares = Add(*(Total(c.expression**2, *c.indices) for c in world.constraints if c.is_equality))
    weights = [
        q for key, q in quantities.items() if key in names_in(mine) and key not in world.quantities and not q.axes
    ]
    for weight in weights if len(weights) == 1 and squares != 0 else ():
        for factor in (Entry(weight.name) / 2, Entry(weight.name), 1 / (2 * Entry(weight.name))):
            if vanishes(mine - world.stated.objective - factor * squares, quantities):
                primal = world.stated.primal
                problem = replace(
                    primal.problem,
                    quantities=(*primal.problem.quantities, replace(weight, low=Bound(Fraction(0), strict=True))),
                )
                choice = Choice("usual", "the objective is augmented by the squared equalities")
                return World(
                    world.notes,
                    posed(replace(primal, problem=problem), world.stated.objective + factor * squares, (choice,)),
                )
    return None


def _as_carried(world: World, part: Expr, quantities: Quantities) -> World:
    """The world with the sign and the objective that the part without multipliers shows."""
    theirs = world.stated.objective
    if vanishes(part - theirs, quantities):
        return replace(world, flipped=world.stated.sign < 0)
    mine = world.stated.sign * part
    if vanishes(mine - theirs, quantities) or world.stated.own != len(world.problem.constraints):
        return world
    for objective, reason in _objectives(world, mine, quantities):
        if objective != theirs and vanishes(mine - objective, quantities):
            changed = posed(world.stated.primal, objective, (Choice("usual", reason),))
            return replace(world, posed=replace(changed, origin=world.stated.origin, title=world.stated.title))
    return _penalised(world, mine, quantities) or world


def _by_order(case: Case, written: Written, unknown: list[Name]) -> list[tuple[float, Naming]]:
    """For a formula that has no meaning as a whole: the multipliers whose own terms add up to a constraint."""
    chosen: list[tuple[float, Naming]] = []
    body = names.bare(written.body)
    for name in unknown if isinstance(body, tree.Terms) else ():
        terms = tuple(term for term in getattr(body, "terms", ()) if names.key(name) in names.keys(term))
        with suppress(Unlowerable):
            found = read_with(case, tree.Terms(terms) if terms[1:] else terms[0], unknown)
            exact = (pair for pair in _assigned(case, found, case.world.sign * found.built, [name]) if pair[0] == 1)
            chosen += [pair for pair in exact if all(pair[1].ours != naming.ours for _, naming in chosen)]
    return chosen


def adopted(case: Case, written: Written) -> World | None:
    """The case's problem under the conventions of this formula; None where it cannot be its Lagrangian."""
    world = World(case.notes, case.world.posed, aliases=case.world.aliases)
    case = Case(world, case.statement, case.notes)
    unknown, reached = candidates_in(case, written), case.reached_by(written.body)
    functions = {quantity.name for quantity in world.problem.quantities if quantity.role == "function"}
    if not unknown or not world.stated.own or len(reached & world.variables) < max(1, len(world.variables) - 1):
        return None
    if functions and not functions & reached:
        return None
    try:
        found = read_with(case, written.body, unknown)
        if any(
            derivative(derivative(found.built, e, found.quantities), e, found.quantities) != 0
            for e in _unlisted(found, written, unknown)
        ):
            return None  # such a stranger is a variable of some other problem
        part, linear = found.built, [n for _, n in _assigned(case, found, world.sign * found.built, unknown)]
        for naming in linear:
            part = substitute(part, entry_of(found.quantities[names.key(naming.name)]), 0)
        world = _as_carried(world, part, found.quantities)
        chosen = _assigned(Case(world, case.statement, case.notes), found, world.sign * found.built, unknown)
    except Unlowerable:
        chosen = _by_order(case, written, unknown)
    likeness = sum(own for own, _ in chosen) / max(1, len(chosen))
    if not written.is_called_so and likeness < _ALIKE:
        return None
    namings = [naming for _, naming in chosen]
    listed = [name for name in written.arguments if not case.known_in(name) and names.key(name) not in case.drift]
    listed = [n for n in listed if all(names.key(n) != names.key(names.stem(u)) or names.stem(u) is u for u in unknown)]
    places = {names.key(name): k for k, name in enumerate(listed)}
    spare = {names.key(n): n for n in (*listed, *unknown) if all(names.key(n) != names.key(m.name) for m in namings)}
    spare = {
        k: n
        for k, n in spare.items()
        if not case.known_in(n) and k not in world.quantities and (k in places or could_be_multiplier(n))
    }
    left_out = [c.multiplier for c in world.constraints if all(c.multiplier != naming.ours for naming in namings)]
    namings += map(Naming, sorted(spare.values(), key=lambda n: places.get(names.key(n), len(places))), left_out)
    omitted = frozenset(left_out[len(spare) :])
    if not namings:
        return None
    choices = (Choice("usual", "the constraints left out of the Lagrangian are kept as its domain"),) * bool(omitted)
    is_exact = likeness == 1 and len(chosen) == len(namings)
    world = replace(
        world, namings=tuple(namings), letter=written.letter, omitted=omitted, choices=choices, is_confirmed=is_exact
    )
    known = Case(world, case.statement, case.notes)
    return replace(world, arguments=tuple(min(known.known_in(name), default="") for name in written.arguments))


def _unlisted(found: Grounded[Expr], written: Written, unknown: list[Name]) -> list[Entry]:
    listed = set(map(names.key, written.arguments))
    keys = (names.key(name) for name in unknown if not could_be_multiplier(name) and names.key(name) not in listed)
    return [entry_of(found.quantities[key]) for key in keys if key in found.read.opened and key[0] in "xyzw"]
