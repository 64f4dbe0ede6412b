"""A formula up for judgement, and the verdict on it before it is given a place and a fix."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from sympy import Expr

from derive.algebra.expr import Condition
from derive.check.finding import Verdict
from derive.check.frame import Frame, Head, Level
from derive.interpret.notes import Notes
from derive.interpret.scope import Context
from derive.interpret.sketches import Sketch
from derive.interpret.statements import Statement
from derive.prove import Proved, Refuted, Setting, Tested, plausible, prove, refute
from derive.read.tree import Node

Span = tuple[int, int]


@dataclass(frozen=True)
class History:
    """What has gone before under one problem."""

    stationary: bool = False  # the derivation has reached its gradients
    dual_stated: bool = False
    last: Statement | None = None  # the latest formula that spoke of the multipliers
    in_value_chain: bool = False  # that formula was a form of the Lagrangian or the dual
    mistakes: "tuple[Judgement, ...]" = ()


@dataclass(frozen=True)
class Case:
    notes: Notes
    frame: Frame
    statement: Statement
    history: History = History()
    sketch: Sketch | None = None  # the dual problem that the statement opens
    of_fix: bool = False  # only a proof counts, so no counterexample is searched for
    sifting: bool = False  # sample points stand in for proofs: only for weeding out candidates


@dataclass(frozen=True, eq=False)
class Judgement:
    statement: Statement
    node: Node  # the part judged: a whole statement, or one side of a chain
    verdict: Verdict
    code: str
    message: str
    span: Span | None = None  # where to point, if not at `node`
    until: Statement | None = None  # the end of a finding that spans a whole problem
    assuming: tuple[str, ...] = ()
    goal: Condition | None = None
    setting: Setting | None = None  # in which a wrong goal fails
    written: Expr | None = None
    correct: Expr | Condition | None = None  # what should stand there, where that is known
    follows: "Judgement | None" = None
    case: Case | None = None
    reading: Context | None = None
    heads: Mapping[str, Head] = field(default_factory=dict)  # letters that the formula introduces
    aliases: Mapping[str, str] = field(default_factory=dict)

    @property
    def passed(self) -> bool:
        return self.verdict in ("proved", "tested")


def given(statement: Statement, code: str, message: str, node: Node | None = None) -> Judgement:
    return Judgement(statement, node or statement.node, "given", code, message)


def unchecked(statement: Statement, code: str, message: str, node: Node | None = None) -> Judgement:
    return Judgement(statement, node or statement.node, "unchecked", code, message)


def all_well(judgements: Iterable[Judgement]) -> bool:
    verdicts = {judgement.verdict for judgement in judgements}
    return bool(verdicts & {"proved", "tested"}) and not verdicts & {"wrong", "unchecked"}


_LEVEL_CODES = ("identity", "stationarity", "optimum")
_LEVEL_WORDS = ("holds for all values", "holds wherever the Lagrangian is stationary", "holds at every optimum")


def _assumed(case: Case, level: Level) -> list[str]:
    found = list(case.frame.assuming)
    if level == Level.STATIONARY:
        found.append("stationarity, and the multipliers' signs")
        if case.frame.derivation.strength.kind == "weak":
            found.append("the Lagrangian is least where it is stationary")
    if level == Level.OPTIMUM:
        hard = case.frame.scope.labels and len(case.frame.problem.constraints) == 1
        found.append("the KKT conditions" + (", so separable data" if hard else " hold: an optimum exists"))
    return found


def proved(case: Case, ctx: Context, node: Node, goal: Condition, levels: Iterable[Level]) -> Judgement | None:
    """The proof in the most demanding of the levels that allows one."""
    for level in levels:
        setting = case.frame.setting(level, ctx.extra)
        if not plausible(goal, setting):
            continue
        proof = Proved if case.sifting else prove(goal, setting)
        if proof:
            assuming = (*_assumed(case, level), *ctx.assuming, *(() if case.sifting else proof.assuming))
            code, message = _LEVEL_CODES[level], _LEVEL_WORDS[level]
            return Judgement(
                case.statement, node, "proved", code, message, None, None, assuming, goal, setting, reading=ctx
            )
    return None


def judged(case: Case, ctx: Context, node: Node, goal: Condition, levels: tuple[Level, ...]) -> Judgement:
    """Proved at one of the levels; else wrong, tested or undecided at the last of them."""
    if found := proved(case, ctx, node, goal, levels):
        return found
    level = levels[-1]
    setting = case.frame.setting(level, ctx.extra)
    assuming = (*_assumed(case, level), *ctx.assuming)
    wrong = Judgement(case.statement, node, "wrong", "false-claim", "", None, None, assuming, goal, setting)
    wrong = replace(wrong, case=case, reading=ctx)
    outcome = refute(goal, setting) if not case.of_fix and plausible(goal, setting) else None
    if outcome is None or isinstance(outcome, Refuted):
        if level == Level.OPTIMUM and case.frame.derivation.strength.kind == "weak" and not case.frame.abstract:
            return unchecked(case.statement, "undecided", "fails at a KKT point, which need not be an optimum", node)
        if "superseded" in ctx.traits:
            return unchecked(case.statement, "undecided", "the latest definition of a symbol could not be read", node)
        return wrong
    if isinstance(outcome, Tested):
        message = f"not proved, but true on all {outcome.instances} instances tried"
        return replace(wrong, verdict="tested", code=_LEVEL_CODES[level], message=message)
    return unchecked(case.statement, "undecided", f"neither proved nor refuted: {outcome.reason}", node)


def worded(judgement: Judgement, right: tuple[str, str], wrong: tuple[str, str]) -> Judgement:
    """The judgement with the code and message that its role gives it."""
    if judgement.verdict == "proved":
        return replace(judgement, code=right[0], message=right[1])
    if judgement.verdict == "tested":
        return replace(judgement, code=right[0])
    return replace(judgement, code=wrong[0], message=wrong[1]) if judgement.verdict == "wrong" else judgement
