"""Right notes and their twins, each of which has one slip.

Notes mark a slip as `«right → slipped»`. Its line must hold in the right notes, and be `wrong` in the twin. With `⇢`
for the arrow the twin may be merely doubtful, and with `↛` it must only not hold or pass as given.
"""

import re
from dataclasses import dataclass
from textwrap import dedent

import pytest

from tests.check.notes import findings

_MARK = re.compile(r"«(.*?) ?([→⇢↛]) ?(.*?)»")


def on_line(text, line):
    return [f for f in findings(text) if f.place.line <= line <= f.place.end_line]


def verdicts_on(text, line):
    """With `doubtful` as a verdict of its own. `given` counts only where there is nothing else."""
    return {"doubtful" if f.code == "doubtful" else f.verdict for f in on_line(text, line)} - {"given"} or {"given"}


def holds(text, line):
    return verdicts_on(text, line) <= {"proved", "tested"}


def complaints(text):
    found = (f for f in findings(text) if f.verdict in ("wrong", "warning") or f.code == "doubtful")
    return [(f.place.line, f.code, f.message) for f in found]


def fixed(text, finding):
    start = sum(map(len, text.splitlines(keepends=True)[: finding.place.line - 1])) + finding.place.column - 1
    return text[:start] + finding.fix + text[start + len(finding.source) :]


@dataclass(frozen=True)
class Twins:
    marked: str

    @property
    def marks(self):
        return list(_MARK.finditer(dedent(self.marked).strip()))

    def text(self, slip=None):
        """The right notes, or those with this slip."""
        at = None if slip is None else self.marks[slip].start()
        return _MARK.sub(lambda mark: mark[3 if mark.start() == at else 1], dedent(self.marked).strip())

    def line(self, slip):
        mark = self.marks[slip]
        return mark.string.count("\n", 0, mark.start()) + 1

    def assert_right(self):
        text, lines = self.text(), [self.line(slip) for slip in range(len(self.marks))]
        assert complaints(text) == []
        assert [line for line in lines if not holds(text, line)] == [], "a right line is not confirmed"

    def assert_caught(self, slip):
        text, line = self.text(slip), self.line(slip)
        enough = {"→": {"wrong"}, "⇢": {"wrong", "doubtful"}, "↛": {"wrong", "doubtful", "unchecked"}}
        assert verdicts_on(text, line) & enough[self.marks[slip][2]], f"line {line} is {verdicts_on(text, line)}"
        own = on_line(text, line)
        blamed = [f for f in findings(text) if f.verdict == "wrong" and f.follows_from is None]
        assert [(f.place.line, f.code) for f in blamed if f not in own] == [], "a right line is blamed"
        for finding in (f for f in findings(text) if f.fix is not None):
            assert finding in own, "a right line is rewritten"
            assert complaints(fixed(text, finding)) == [], "the fix leaves a fault"
            assert holds(fixed(text, finding), line)


def each_right(documents):
    return pytest.mark.parametrize("twins", [pytest.param(Twins(text), id=name) for name, text in documents.items()])


def each_slip(documents):
    pairs = [(name, Twins(text)) for name, text in documents.items()]
    cases = [pytest.param(twins, k, id=f"{name}-{k}") for name, twins in pairs for k in range(len(twins.marks))]
    return pytest.mark.parametrize(("twins", "slip"), cases)
