"""What every format says alike: counts, places, counterexamples and the grouping of repeats."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from derive.check.finding import Counterexample, FileReport, Finding, Place, Verdict

VERDICTS: tuple[Verdict, ...] = ("wrong", "warning", "unchecked", "proved", "tested", "given")
FAULTS: tuple[Verdict, ...] = ("wrong", "warning")
STRICT_FAULTS: tuple[Verdict, ...] = (*FAULTS, "unchecked")
CLAIMS: tuple[Verdict, ...] = ("proved", "tested", "wrong", "unchecked")
NO_FORMULA = "no formula was found, so nothing was checked; a formula needs delimiters, such as $...$"
SIGNS = {"wrong": "✗", "doubtful": "?", "warning": "!", "unchecked": "?", "proved": "✓", "tested": "≈", "given": "·"}
MEANINGS = {
    "wrong": "False, with a counterexample that was evaluated exactly, or meaningless as written.",
    "warning": "A slip in notation that has one evident reading.",
    "unchecked": "Could not be read or decided. A doubtful formula is false, unless it is meant another way.",
    "proved": "True for all sizes and all data, as read, under the assumptions shown.",
    "tested": "Not proved, but true on every instance tried.",
    "given": "A declaration, definition, condition or primal problem: it claims nothing.",
}


@dataclass(frozen=True)
class Group:
    """A finding, and those that repeat or inherit its error."""

    first: Finding
    repeats: tuple[Finding, ...] = ()

    @property
    def copies(self) -> list[Finding]:
        """The repeats that differ from the first only in spacing, and so need no second showing."""
        return [repeat for repeat in self.repeats if _unspaced(repeat) == _unspaced(self.first)]

    @property
    def consequences(self) -> list[Finding]:
        return [repeat for repeat in self.repeats if _unspaced(repeat) != _unspaced(self.first)]


def _unspaced(finding: Finding) -> list[str]:
    return ["".join(text.split()) for text in (finding.source, edit_of(finding) or "")]


def edit_of(finding: Finding) -> str | None:
    """The fix, or else the suggestion."""
    return finding.suggestion if finding.fix is None else finding.fix


def is_doubtful(finding: Finding) -> bool:
    return finding.code == "doubtful"


def label_of(finding: Finding) -> str:
    """The verdict, but for a doubtful formula, which deserves more notice than other unchecked ones."""
    return "doubtful" if is_doubtful(finding) else finding.verdict


def is_shown(finding: Finding, verdicts: Sequence[Verdict]) -> bool:
    """A doubtful formula may well be wrong, so every report shows it."""
    return finding.verdict in verdicts or is_doubtful(finding)


def holds_no_formula(report: FileReport) -> bool:
    return NO_FORMULA in report.notices


def faults_met(report: FileReport) -> list[str]:
    """The notices of dualcheck's own faults."""
    return [notice for notice in report.notices if "met a fault in dualcheck" in notice]


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def count_verdicts(reports: Iterable[FileReport]) -> dict[Verdict, int]:
    counts = Counter(finding.verdict for report in reports for finding in report.findings)
    return {verdict: counts[verdict] for verdict in VERDICTS}


def coverage(reports: Iterable[FileReport]) -> tuple[int, int]:
    """How many claims were decided, and how many there are."""
    counts = count_verdicts(reports)
    claims = sum(counts[verdict] for verdict in CLAIMS)
    return claims - counts["unchecked"], claims


def coverage_in_words(reports: Sequence[FileReport]) -> str:
    decided, claims = coverage(reports)
    if claims:
        return f"{decided} of {plural(claims, 'claim')} decided ({100 * decided // claims}%)"
    if reports and all(map(holds_no_formula, reports)):
        return "No formula was found, so nothing was checked"
    return "No claim was found, so nothing was checked"


def summary(reports: Sequence[FileReport]) -> str:
    """One line that counts every verdict."""
    counts = count_verdicts(reports)
    parts = [plural(n, verdict) if verdict == "warning" else f"{n} {verdict}" for verdict, n in counts.items()]
    return f"{', '.join(parts)} in {files_in_words(reports)}"


def files_in_words(reports: Sequence[FileReport]) -> str:
    """How many files were checked, and what kept any from it."""
    unread = sum(report.error is not None and not report.findings for report in reports)
    gaps = {
        "could not be checked": unread,
        "had no formula": sum(map(holds_no_formula, reports)),
        "met a fault in dualcheck": sum(bool(faults_met(report)) for report in reports),
    }
    line = plural(len(reports) - unread, "file")
    return "; ".join([line, *(f"{plural(count, 'file')} {what}" for what, count in gaps.items() if count)])


def grouped(findings: Sequence[Finding], verdicts: Sequence[Verdict]) -> list[Group]:
    """The findings that these verdicts show, each repeat placed under the error that it goes back to."""
    groups: list[list[Finding]] = []
    group_at: dict[Place | tuple[int | None, int], list[Finding]] = {}
    # Errors come first, so that a line with a warning too gathers its repeats under the error.
    chosen = [finding for finding in findings if is_shown(finding, verdicts)]
    for finding in sorted(chosen, key=lambda finding: VERDICTS.index(finding.verdict)):
        origin = finding.follows_from if finding.verdict in STRICT_FAULTS else None
        group = origin and (group_at.get(origin) or group_at.get((origin.cell, origin.line)))
        if group:
            group.append(finding)
        else:
            group = [finding]
            groups.append(group)
        group_at.setdefault(finding.place, group)
        group_at.setdefault((finding.place.cell, finding.place.line), group)
    groups.sort(key=lambda group: _position(group[0]))
    return [Group(first, tuple(sorted(repeats, key=_position))) for first, *repeats in groups]


def _position(finding: Finding) -> tuple[int, int, int]:
    return finding.place.cell or 0, finding.place.line, finding.place.column


def location(path: str, place: Place) -> str:
    """`notes.md:12:3`, or `notes.ipynb:cell 4:12:3`."""
    cell = "" if place.cell is None else f"cell {place.cell}:"
    return f"{path}:{cell}{place.line}:{place.column}"


def place_in_words(place: Place) -> str:
    """`line 12`, or `cell 4, line 12`."""
    return f"line {place.line}" if place.cell is None else f"cell {place.cell}, line {place.line}"


def assignments(counterexample: Counterexample) -> list[str]:
    """Each value of a counterexample, as `alpha = (1, 1/2)`."""
    return [f"{name} = {_value(value)}" for name, value in counterexample.values.items()]


def _value(value: Any) -> str:
    return f"({', '.join(map(_value, value))})" if isinstance(value, list | tuple) else str(value)


def outcome(counterexample: Counterexample) -> str:
    return f"as written: {counterexample.written}; correct: {counterexample.correct}"


def details(finding: Finding, *, fully: bool = False) -> list[tuple[str, str]]:
    """What a finding says beyond its message and its edit, as labelled lines of plain text."""
    lines = [("problem", finding.problem)] if fully and finding.problem else []
    if fully:
        lines += [("assuming", premise) for premise in finding.assuming]
    elif finding.assuming:
        lines.append(("assuming", "; ".join(finding.assuming)))
    if example := finding.counterexample:
        values = ", ".join(assignments(example))
        lines.append(("counterexample", f"{values}\n{outcome(example)}" if values else outcome(example)))
    if finding.follows_from:
        lines.append(("follows from", place_in_words(finding.follows_from)))
    return lines


def as_message(finding: Finding, *, fully: bool = False) -> str:
    """A finding as a few lines of plain text, for tools that show one message at one place."""
    cell = "" if finding.place.cell is None else f"{place_in_words(finding.place)}: "
    lines = [*details(finding, fully=fully), ("fix", finding.fix), ("suggestion", finding.suggestion)]
    return "\n".join([cell + finding.message, *(f"{label}: {text}" for label, text in lines if text is not None)])
