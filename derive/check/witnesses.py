"""A counterexample in the author's own symbols."""

from fractions import Fraction
from typing import Any

from derive.algebra.evaluate import evaluate
from derive.algebra.expr import Compare, Implies, Index, names_in
from derive.check.finding import Counterexample
from derive.check.verdicts import Witness
from derive.notation import names
from derive.roles.world import OURS, World


def _as_text(value: Any, factor: Any = 1) -> Any:
    return [_as_text(entry, factor) for entry in value] if isinstance(value, list | tuple) else str(value * factor)


def counterexample(witness: Witness, world: World) -> Counterexample:
    point, values = witness.point, dict[str, Any]()
    for key, value in point.values.items():
        ours, _, place = key.partition(OURS)
        naming = next((n for n in world.namings if n.ours == ours + OURS), None) if key != ours else None
        is_known = naming and not naming.factor.has(Index) and names_in(naming.factor) <= point.values.keys()
        if naming and is_known:
            factor = evaluate(naming.factor, point.sizes, point.values) if naming.factor != 1 else Fraction(1)
            values[names.key(naming.name) + place] = _as_text(value, factor)
        else:
            name = key.replace(OURS, "")
            values[name + "'" * (key != ours and any(names.key(n.name) == name for n in world.namings))] = _as_text(
                value
            )
    places = {index.name if index.name[0].isalpha() else "component": k + 1 for index, k in point.at.items()}
    goal, sides = witness.sequent.goal, (point.left, point.right)
    claim = goal.args[1] if isinstance(goal, Implies) else goal
    # In x = 2, what the author wrote is the number.
    is_answer = (
        witness.way.written is None and isinstance(claim, Compare) and claim.sign == "=" and claim.right.is_number
    )
    is_answer = is_answer and claim.args[2] != 0 and not claim.args[0].is_number
    return Counterexample({**places, **point.sizes, **values}, *(sides[::-1] if is_answer else sides))
