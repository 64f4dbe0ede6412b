"""Blames once: ties each error to the one that it follows from, or to a definition that it uses."""

from collections.abc import Callable
from dataclasses import replace

from derive.check.verdicts import Judgement, Malformation, Witness
from derive.discourse.definitions import Definition
from derive.roles.steps import Fault, NoClaim, Step


def _of_definition(user: Judgement, definition: Definition) -> Judgement:
    """The verdict on a definition whose first use fails."""
    step = Step(definition.statement, definition.statement.node)
    line = user.step.statement.line
    assert isinstance(user.evidence, Witness)
    fault = Fault(
        "definition-mismatch", lambda: f"the formula on line {line} that uses it is right only if this is changed"
    )
    evidence = replace(user.evidence, way=replace(user.evidence.way, fault=fault))
    return replace(user, step=step, evidence=evidence)


def with_origins(judgements: list[Judgement], weigh: Callable[[Judgement], Judgement]) -> list[Judgement]:
    """What follows from an error is as sure as that error is. A definition shares the fate of its first use."""
    by_step: dict[Step, Judgement] = {}
    blamed: dict[int, Judgement] = {}
    used: set[int] = set()
    for judgement in judgements:
        outcome, way = judgement.outcome, judgement.way
        origin = outcome.follows if outcome else None
        root = by_step.get(origin.step) if origin else None
        untried = [d for d in (way.definitions if way else ()) if d.statement.number not in used and not d.assumed]
        # A remark in passing weighs less than the definition that it uses.
        is_weighty = isinstance(judgement.evidence, Witness) and judgement.step.statement.stands_out
        if outcome and is_weighty and outcome.definition in untried and not root:
            blamed[outcome.definition.statement.number] = weigh(_of_definition(judgement, outcome.definition))
        at_fault = next(
            (blamed[n] for d in (way.definitions if way else ()) if (n := d.statement.number) in blamed), None
        )
        judgement, root = judgement if at_fault else weigh(judgement), root or at_fault
        if (
            root
            and isinstance(root.evidence, Witness | Malformation)
            and isinstance(judgement.evidence, Witness | Malformation)
        ):
            judgement = replace(judgement, follows=root.follows or root, margin=root.margin, excuse=root.excuse)
        used.update(definition.statement.number for definition in untried)
        by_step[judgement.step] = judgement
    # What a later reading says of a primal or a definition replaces its being given.
    judged = {
        j.step.statement.number
        for j in by_step.values()
        if j.way and j.way.fault and j.way.fault.code == "primal-mismatch"
    }
    kept = (
        j
        for j in by_step.values()
        if not (isinstance(j.evidence, NoClaim) and j.step.statement.number in {*blamed, *judged})
    )
    return [*kept, *blamed.values()]
