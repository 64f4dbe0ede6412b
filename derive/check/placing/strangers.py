"""A symbol that nothing introduces, in a formula that is otherwise about the current problem."""

from collections.abc import Callable
from dataclasses import replace

from derive.algebra.printing import plain
from derive.check.judgement import Case, Judgement, all_well
from derive.check.placing.conventions import is_defined
from derive.check.reading import known_in, strangers_in
from derive.interpret import names
from derive.interpret.statements import Statement


def _is_proved(found: list[Judgement], statement: Statement) -> bool:
    """A guess at a letter and a test on top of it would be two doubts."""
    is_judged = any(judgement.statement == statement for judgement in found)
    return is_judged and all_well(found) and all(judgement.verdict != "tested" for judgement in found)


def with_stranger_read(case: Case, judge: Callable[[Case], list[Judgement]]) -> list[Judgement] | None:
    """The verdicts with the one unknown symbol read as a known one, where that makes the formula true."""
    frame, statement = case.frame, case.statement
    statements = [statement, *(case.sketch.constraints if case.sketch else ())]
    mentioned = {key for each in statements for key in known_in(frame, each.node)}
    strangers = {
        names.key(name): (each, name)
        for each in statements
        for name in strangers_in(frame, each.node)
        if not frame.definitions.of(names.key(name), None, each) and not is_defined(frame, each, name)
    }
    if len(strangers) != 1 or len(mentioned) < 2 or not mentioned & frame.named:
        return None
    ((key, (where, name)),) = strangers.items()
    if any(names.number(script) is not None for script in name.below + name.above):
        return None  # α_1 is one of the α_i, not a slip
    for quantity in frame.scope.quantities.values():
        if quantity.shown != len(names.indices(name)) or quantity.role == "function":
            continue
        renamed = replace(case, frame=replace(frame, aliases={**frame.aliases, key: quantity.name}))
        if all_well(judge(replace(renamed, sifting=True))) and _is_proved(found := judge(renamed), where):
            message = f"nothing introduces {plain(names.spelling(name))}: it is read as {plain(quantity.latex)}"
            warning = Judgement(where, name, "warning", "unknown-symbol", message)
            # Beside the known symbol itself, the stranger may well be meant as something else.
            return [warning, *(judge(case) if quantity.name in mentioned else found)]
    return None
