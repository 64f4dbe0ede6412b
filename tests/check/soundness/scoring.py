"""Compares the checker's verdicts on a lecture with the truth."""

from dataclasses import dataclass

from derive.check.finding import Finding
from derive.check.run import check_document
from derive.read.load import from_text
from tests.check.soundness.mutation import Mutant
from tests.check.soundness.truth import Truth
from tests.check.soundness.writing import Written


def findings(written: Written) -> tuple[Finding, ...]:
    return check_document(from_text(written.text, written.suffix)).findings


def covers(finding: Finding, place) -> bool:
    cell, line = place
    return finding.place.cell == cell and finding.place.line <= line <= finding.place.end_line


def verdicts(found, place) -> set[str]:
    """On one row, leaving out the conditions and mentions that stand beside a claim."""
    return {finding.verdict for finding in found if covers(finding, place)} - {"given"} or {"given"}


def describe(finding: Finding) -> str:
    return f"line {finding.place.line}: {finding.verdict} [{finding.code}] {finding.source[:100]!r}: {finding.message}"


@dataclass(frozen=True)
class Score:
    false: bool
    caught: bool  # a `wrong` finding covers the changed row
    false_proof: bool
    false_alarms: tuple[str, ...]
    said: tuple[str, ...]  # the findings on the changed row


def score(mutant: Mutant) -> Score:
    found, place = findings(mutant.written), mutant.written.places[mutant.number]
    own = [finding for finding in found if covers(finding, place)]
    claimed = verdicts(own, place) - {"warning"}
    false = mutant.truth in (Truth.FALSE, Truth.LOOSER)
    suspects = {Truth.TRUE: found, Truth.RESCALED: own}.get(mutant.truth, [f for f in found if f not in own])
    return Score(
        false=false,
        caught="wrong" in claimed,
        false_proof=false and claimed == {"proved"},
        false_alarms=tuple(describe(finding) for finding in suspects if finding.verdict == "wrong"),
        said=tuple(map(describe, own)),
    )
