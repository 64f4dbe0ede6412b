"""The proofreading report as one offline page: coverage, errata, and the notes with a verdict on each formula."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from derive.check.finding import Finding, Place
from derive.report.findings import digest, marking, typesetting
from derive.report.findings.manuscript import Display, Manuscript, Row, Title, rows_in
from derive.report.findings.proofread import Proofread
from derive.report.page import page
from derive.report.plain import printable

_WORST_FIRST = ("wrong", "doubtful", "warning", "unchecked", "tested", "proved", "given")
_PUNCTUATION = re.compile(r"[,.;:!?)\]。，]*")


class Sheet:
    """One file's part of the page."""

    def __init__(self, report: Proofread, number: int) -> None:
        self.report, self.anchor = report, f"file-{number}"
        self._anchors = {id(row): f"at-{number}-{k}" for k, row in enumerate(rows_in(report.notes), 1)}
        self._rows = {finding.place: row for row in rows_in(report.notes) for finding in row.findings}

    def anchor_of(self, row: Row) -> str:
        return self._anchors[id(row)]

    def anchor_at(self, place: Place | None) -> str | None:
        """None for a place that has no finding left, as under `ignore`."""
        return self.anchor_of(self._rows[place]) if place in self._rows else None


class Inline(NamedTuple):
    """A formula among words, with the punctuation that must stay on its line."""

    row: Row
    punctuation: str


def findings_html(reports: Sequence[Proofread]) -> str:
    environment = Environment(
        loader=PackageLoader("derive.report.findings"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"digest": digest, "marking": marking, "typesetting": typesetting}
    environment.filters |= {
        "scripted": typesetting.scripted,
        "label": digest.label_of,
        "labels": _labels,
        "shown": _shown,
    }
    environment.filters |= {"runs": _runs, "title_levels": _title_levels}
    environment.tests |= {
        "title": lambda block: isinstance(block, Title),
        "marked": lambda row: bool(_shown(row)),
        "display": lambda block: isinstance(block, Display),
    }
    body = environment.get_template("report.html").render(
        reports=reports,
        sheets=[Sheet(report, number) for number, report in enumerate(reports, 1)],
        question=next((report.question for report in reports if report.question), ()),
    )
    subject = reports[0].path if len(reports) == 1 else digest.plural(len(reports), "file")
    style = environment.get_template("report.css").render()
    return printable(page(f"Proofreading report: {subject}", Markup(body.replace("\r\n", "\n")), style))


def _shown(row: Row) -> list[Finding]:
    """A symbol that is only mentioned is part of the prose, and has nothing to open to."""
    return [finding for finding in row.findings if finding.code != "mention"]


def _labels(findings: Sequence[Finding]) -> list[str]:
    """The worst first. What else holds of a false formula is said only when it is opened."""
    labels = sorted(set(map(digest.label_of, findings)), key=_WORST_FIRST.index)
    if labels[0] in ("wrong", "doubtful", "given"):
        return labels[:1]
    return [label for label in labels if label != "given"]


def _runs(content: Sequence[str | Row]) -> Iterator[str | Inline]:
    taken = 0
    for part, following in zip(content, [*content[1:], ""], strict=False):
        if isinstance(part, str):
            yield part[taken:]
            taken = 0
        else:
            found = _PUNCTUATION.match(following) if isinstance(following, str) else None
            taken = found.end() if found else 0
            yield Inline(part, found[0] if found else "")


def _title_levels(notes: Manuscript) -> dict[int, int]:
    """The depth of each level of heading that the notes use, from 0."""
    return {level: depth for depth, level in enumerate(sorted({b.level for b in notes if isinstance(b, Title)}))}
