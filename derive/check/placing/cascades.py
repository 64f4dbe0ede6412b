"""When nearly everything fails under a problem, the likelier cause is that we misread the problem."""

from dataclasses import replace

from derive.check.judgement import Judgement, unchecked
from derive.check.placing.standards import is_standard
from derive.check.placing.threads import Thread

_FEWEST_ERRORS = 3  # separate ones
_CONFIRMING = ("dual-function", "gradient")


def _is_cascade(thread: Thread) -> bool:
    frame = thread.frame
    errors = {j.statement for j in thread.verdicts if j.verdict == "wrong" and j.follows is None}
    passed = [judgement.code for judgement in thread.verdicts if judgement.passed]
    if len(errors) < _FEWEST_ERRORS - frame.implied or ("lagrangian" in passed and not frame.implied):
        return False
    confirmed = passed.count("dual-function") if frame.implied else sum(map(passed.count, _CONFIRMING))
    return confirmed < len(errors) - 1 and not is_standard(frame)


def without_cascades(threads: list[Thread], judgements: list[Judgement]) -> list[Judgement]:
    doubted = {id(j) for thread in threads if _is_cascade(thread) for j in thread.verdicts if j.verdict == "wrong"}
    doubt = "it fails, like most formulas after this problem, so the problem itself may be mistyped or misread"
    return [
        replace(unchecked(j.statement, "no-problem", doubt, j.node), span=j.span) if id(j) in doubted else j
        for j in judgements
    ]
