"""Gives a statement its role in one world, by its form alone, and so its steps."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from derive.discourse.sketches import Sketch
from derive.discourse.stances import is_simple
from derive.elaborate.calls import is_conjugate
from derive.notation import names
from derive.notation.binding import EQUALS, free_letters, sides_of, unwrapped
from derive.notation.declarations import is_membership
from derive.problems.parts import is_conic
from derive.read import tree
from derive.read.tree import Name, Node
from derive.roles.assertion import force_of
from derive.roles.case import Case, is_lagrangian_letter
from derive.roles.chains import Chain, chain_of, stacked
from derive.roles.claims import first_readable, is_worked_out, relation_step
from derive.roles.decisions import decision_ways, is_decision
from derive.roles.declarations import declaration_steps
from derive.roles.duals import domain_steps
from derive.roles.gradients import gradient_ways, is_derivative, is_of_lagrangian
from derive.roles.relations import relation_ways
from derive.roles.sides import side_of
from derive.roles.smo import smo_steps
from derive.roles.steps import Claim, Loose, Malformed, NoClaim, Step, Unread, Way, Ways
from derive.roles.values import spelt_out, value_steps

_DECLARING = ("to", "mapsto", "subset", "gets", "sim", ":", "notin", "supset", "ni")


def _unreadable(case: Case, node: tree.Unreadable) -> list[Step]:
    statement = case.statement
    text = statement.math.text[slice(*node.span)]
    # Where one bracket has lost its partner in a formula of several statements, the reader may have cut it wrongly.
    siblings = [s for s in case.notes.flow.around(statement, 3, 3) if s.math is statement.math and s is not statement]
    is_alone = not any(isinstance(other.node, tree.Unreadable) for other in siblings)
    is_unpaired = node.unbalanced and is_alone and "=" in text and _is_unbalanced(statement.math.text)
    if is_unpaired and statement.stands_out:
        return [Malformed(statement, node, "unbalanced-brackets", node.reason)]
    unread = Unread(statement, node, "unreadable", f"could not be read: {node.reason}")
    # Within a sentence, the partner may stand in the prose.
    return [unread, Loose(statement, node, "loose-notation", node.reason)] if is_unpaired else [unread]


def _is_unbalanced(text: str) -> bool:
    opened = sum(map(text.count, ("(", "[", r"\{")))
    return opened != sum(map(text.count, (")", "]", r"\}"))) or (text.count(r"\|") % 2 == 1 and r"\|^" in text)


def _is_new_name(case: Case, side: Node) -> bool:
    """Whether a side of an equation is a letter being defined, rather than a value."""
    side = side.base if isinstance(side, tree.Transpose) else side
    head = names.head(side)
    if head is None:
        is_call = isinstance(side, tree.Product) and len(side.factors) == 2 and isinstance(side.factors[1], tree.Group)
        name = side.factors[0] if isinstance(side, tree.Product) and is_call else None
        is_word = isinstance(name, Name) and not names.indices(name) and not case.known_in(name)
        return (
            is_word
            and isinstance(name, Name)
            and not case.notes.definitions.named(names.key(name), case.statement)
            and not case.known_in(side) & case.world.named
        )
    if is_conjugate(case.notes, case.statement, head[0]) and not any(
        unwrapped(other)[0] for other in sides_of(case.statement.node)
    ):
        return False
    if "star" in head[0].marks and head[1] is None and case.known_in(replace(head[0], marks=())):
        return False  # data has no optimum, so this is a slip for some unknown
    known = case.known_in(head[0])
    if known:  # y(x), or a label that is predicted
        quantity = case.world.quantities[min(known)]
        return quantity.role == "data" and not names.places(head[0]) and (head[1] is not None or quantity.signs)
    return any(d.name == head[0] for d in case.notes.definitions.made_by(case.statement)) or (
        head[1] is not None and not case.notes.definitions.named(names.key(head[0]), case.statement)
    )


def _gradient_steps(case: Case, chain: Chain, at: int) -> list[Step]:
    statement, derivative, steps = case.statement, chain.sides[at], list[Step]()
    for k in range(chain.first, len(chain.sides)):
        side, between = chain.sides[k], chain.sides[min(at, k) + 1 : max(at, k)]
        is_zero = names.number(side) == 0
        if k == at or (
            not is_zero and isinstance(names.bare(side), tree.Matrix) and any(map(names.is_dots, tree.walk(side)))
        ):
            continue
        if is_zero or any(names.number(other) == 0 for other in between):
            # Past a zero the chain states the stationarity condition, and no longer the derivative.
            node = tree.Relation((side, derivative if is_zero else tree.Number(Fraction(0))), ("=",))
            is_claimed = (
                case.world.posed
                and case.stance.mood != "supposed"
                and (not is_zero or case.world.named or case.world.is_abstract)
            )
            shown = replace(node, sides=node.sides[::-1]) if is_zero else node
            imposed = NoClaim(statement, side, "condition", "sets a derivative to zero")
            ways: Iterator[Way] = (replace(way, fault=None) if is_zero else way for way in relation_ways(case, node))
            step: Step = (
                Claim(statement, side, force_of(case), Ways(ways), imposed, read_as=shown) if is_claimed else imposed
            )
        else:
            is_sure = case.world.is_confirmed and not case.strangers_in(side) and is_of_lagrangian(case, derivative)
            ways = gradient_ways(case, derivative, side)
            if case.world.posed and not is_of_lagrangian(case, derivative):
                ways = first_readable(ways, gradient_ways(case.alone, derivative, side))
            step = Claim(statement, side, force_of(case, "anchored"), Ways(ways), has_sure_shapes=is_sure)
        whole = (chain.sides[chain.first].span[0], chain.sides[max(k, at)].span[1])
        steps.append(step if steps else replace(step, span=whole))
    return steps


def _completed(case: Case, node: Node) -> list[Step]:
    """An expression alone claims nothing, but for complementary slackness that is displayed without its "= 0"."""
    statement, known = case.statement, case.known_in(node)
    mention = NoClaim(statement, node, "mention", "an expression, which claims nothing")
    is_product = isinstance(node, tree.Product) and free_letters(node) and statement.stands_out
    if not (
        is_product and known & case.world.named and known & case.world.variables and "result" in statement.features
    ):
        return [mention]
    zero = tree.Relation((node, tree.Number(Fraction(0))), ("=",), span=node.span)
    return [Loose(statement, node, "loose-notation", "read as equal to zero"), relation_step(case, zero, [], False)]


def identity_steps(case: Case, node: Node) -> list[Step]:
    chain = chain_of(case, node)
    return _chain_steps(case.alone, chain, node) if chain else []


def _chain_steps(case: Case, chain: Chain, whole: Node) -> list[Step]:
    statement, sides, signs = case.statement, list(chain.sides), list(chain.signs)
    if (
        len(sides) > 2
        and set(signs) == {"="}
        and names.number(sides[-1]) is not None
        and all(isinstance(s, Name) for s in sides[:-1])
    ):
        each = (tree.Relation((side, sides[-1]), ("=",), span=side.span) for side in sides[:-1])
        return [relation_step(case, relation, [], False) for relation in each]  # α_1 = α_2 = 1/4
    ends = [k for k in dict.fromkeys((0, len(sides) - 1)) if signs and signs[-bool(k)] in EQUALS]
    named = [k for k in ends if _is_new_name(case, sides[k])][: len(sides) - 1]
    values = [k for k in range(len(sides)) if k not in named]
    steps: list[Step] = []
    if values[0] >= chain.first and (named or len(sides) == 1):
        node, name = sides[values[0]], sides[named[0]] if named else None
        span = whole.span if len(values) == 1 else (whole.span[0], node.span[1])
        if case.world.posed and is_decision(case, node, name):
            steps.append(
                Claim(
                    statement, node, force_of(case, "anchored"), Ways(decision_ways(case, node)), None, True, span=span
                )
            )
        elif len(values) == 1:
            return [_definition(case, whole, name)] if name else _completed(case, node)
    is_chain = len(values) > 2 or bool(named) or chain.first > 0
    for before, k in pairwise(values):
        if k < chain.first:
            continue
        sign, curly = signs[k - 1], getattr(whole, "curly", False)
        link = tree.Relation((sides[before], sides[k]), ("=" if sign == "approx" else sign,), curly, span=whole.span)
        back = [replace(link, sides=(sides[values[0]], sides[k]))] * (
            before != values[0] and set(signs[:k]) <= set(EQUALS)
        )
        is_step = (is_chain and not (is_simple(whole) and len(sides) == 3)) or is_worked_out(case, sides[before])
        step = relation_step(case, link, list(back), is_step)
        if sign == "approx" and isinstance(step, Claim):
            step = replace(step, force="denied")
        span = (whole.span[0], sides[k].span[1]) if not steps else sides[k].span
        steps.append(replace(step, node=whole if len(sides) == 2 else sides[k], span=span))
    return steps


def _definition(case: Case, whole: Node, name: Node) -> Step:
    """A Lagrangian or a dual function is never a mere definition."""
    statement = case.statement
    letter, arguments = names.head(name) or (None, None)
    weights = [argument for argument in arguments or () if argument.letter in ("alpha", "lambda", "mu", "nu")]
    is_lettered = letter is not None and is_lagrangian_letter(letter) and bool(weights)
    is_called_so = ("lagrangian" in statement.features or "dual" in statement.features) and statement.stands_out
    if is_lettered or (
        is_called_so and case.stance.mood != "stipulated" and isinstance(sides_of(whole)[-1], tree.Terms)
    ):
        return Unread(statement, whole, "no-problem", "it was not matched to any primal problem")
    return NoClaim(statement, whole, "definition", "a definition")


def steps_of(case: Case, is_first: bool = False) -> list[Step]:
    """`is_first` marks the Lagrangian from which the world has its multipliers."""
    statement, node, world = case.statement, case.statement.node, case.world
    if isinstance(node, tree.Unreadable):
        return _unreadable(case, node)
    if statement.is_mention:
        return [NoClaim(statement, node, "mention", "an expression, which claims nothing")]
    if isinstance(node, tree.Relation):
        if any(sign.startswith("?") for sign in node.signs):
            return [NoClaim(statement, node, "condition", "a question")]
        if (
            is_membership(node)
            and not isinstance(node.sides[-1], tree.SetOf)
            and not (world.posed and is_conic(case.notes, node))
        ):
            return declaration_steps(case, node)
        if node.signs[-1] in _DECLARING or (node.signs[0] in _DECLARING and node.signs[0] != ":"):
            return [NoClaim(statement, node, "declaration", "a declaration")]
        if node.signs[-1] == "in" and _is_new_name(case, sides_of(node)[0]):
            return [NoClaim(statement, node, "declaration", "a declaration")]
    if rows := stacked(node):
        return [step for row in rows for step in _steps(case, row, False)]
    return _steps(case, node, is_first)


def _steps(case: Case, node: Node, is_first: bool) -> list[Step]:
    chain = chain_of(case, node)
    if chain is None:
        return [Unread(case.statement, node, "unreadable", "it continues a formula that could not be read")]
    at = next((k for k, side in enumerate(chain.sides) if is_derivative(case, side)), None)
    if at is not None and len(chain.sides) > 1 and set(chain.signs) <= set(EQUALS):
        return _gradient_steps(case, chain, at)
    has_derivative = any(isinstance(part, tree.Derivative) for part in tree.walk(node))
    is_placed = case.world.posed is not None and not has_derivative
    if is_placed and (steps := smo_steps(case, chain) or value_steps(case, chain, is_first=is_first)):
        return steps
    if isinstance(node, tree.Relation) and is_simple(node) and not set(node.signs) <= {*EQUALS, "approx"}:
        return [relation_step(case, node, [], False)]  # 0 ≤ α_i ≤ C is one claim
    return _chain_steps(case, chain, node)


def dual_steps(case: Case, sketch: Sketch) -> list[Step]:
    """A dual problem as a whole: its objective, each constraint, and that none is missing."""
    world, statement = case.world, case.statement
    chain = chain_of(case, statement.node)
    if chain is None:
        return steps_of(case)
    constrains = any(case.at(s).known_in(s.node) & world.named for s in sketch.constraints)
    steps = value_steps(case, chain, sketch) or [] if sketch.sense or constrains else steps_of(case)
    objective = side_of(case, sketch.objective)
    is_wolfe = objective.kind == "lagrangian"
    kind = (
        objective.kind
        if is_wolfe
        else "dual"
        if objective.is_formula or spelt_out(case, objective).is_formula
        else "tied"
    )
    if not names.symbols(sketch.objective) or (is_wolfe and not constrains) or (not sketch.sense and not constrains):
        return steps + [step for other in sketch.constraints for step in steps_of(case.at(other))]
    # Formulas that recover the variables often follow the constraints with no word between.
    recoveries = [s for s in sketch.constraints if not is_wolfe and case.at(s).known_in(s.node) & world.variables]
    end = next((s.number for s in recoveries if s.math is not statement.math), None)
    constraints = [s for s in sketch.constraints if s not in recoveries and (end is None or s.number < end)]
    relations = [*sketch.domain, *((other, other.node) for other in constraints)]
    last = (constraints or [statement])[-1] if sketch.sense else None
    steps += domain_steps(case, relations, statement.node, last, kind)
    return steps + [
        step for other in sketch.constraints if other not in constraints for step in steps_of(case.at(other))
    ]
