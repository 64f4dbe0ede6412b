"""The proofreading report as one offline page."""

import re
from collections.abc import Sequence
from importlib.resources import files
from itertools import count

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup, escape

from derive.check.finding import FileReport, Finding, Place
from derive.report.findings import digest
from derive.report.findings.difference import changed_characters, changed_tokens, runs
from derive.report.mathml import mathml
from derive.report.page import page
from derive.report.plain import printable

# A symbol in MathML that we serialised ourselves: its tag, its attributes and its escaped text.
SYMBOL = re.compile(r"<(mi|mo|mn|mtext)((?: [^>]*)?)>([^<]+)(?=</)")
# An index or a power in a message, as in α_i, Q_ij, w^2 or x^(i).
SCRIPT = re.compile(r"(?<=[^\s_^])([_^])(\(\w\)|[^\W_]{1,2}(?![^\W_])|\*)")


def findings_html(reports: Sequence[FileReport]) -> str:
    """The errata of every file, and then all formulas in order."""
    folder = files("derive.report.findings")
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters["scripted"] = _scripted
    template = environment.from_string(folder.joinpath("report.html").read_text(encoding="utf-8"))
    body = template.render(
        reports=reports,
        digest=digest,
        mathml=mathml,
        typeset_pair=_typeset_pair,
        source_pair=_source_pair,
        anchor_of=_anchor,
    )
    subject = reports[0].path if len(reports) == 1 else digest.plural(len(reports), "file")
    style = folder.joinpath("report.css").read_text(encoding="utf-8")
    return printable(page(f"Proofreading report: {subject}", Markup(body.replace("\r\n", "\n")), style))


def _anchor(file: int, place: Place) -> str:
    return f"at-{file}-{place.cell or 0}-{place.line}-{place.column}"


def _scripted(text: str) -> Markup:
    """Plain text, with its indices lowered and its powers raised."""

    def placed(script: re.Match[str]) -> str:
        tag = "sub" if script[1] == "_" else "sup"
        return f"<{tag}>{script[2]}</{tag}>"

    return Markup(SCRIPT.sub(placed, str(escape(text))))


def _source_pair(finding: Finding) -> tuple[Markup, Markup]:
    """The source and its fix, with what goes and what comes marked."""
    source, fix = finding.source, finding.fix or ""
    removed, added = changed_characters(source, fix)
    return _marked_source(source, removed, "del"), _marked_source(fix, added, "ins")


def _marked_source(text: str, marked: set[int], tag: str) -> Markup:
    wrapper = Markup(f"<{tag}>{{}}</{tag}>")
    return Markup().join(wrapper.format(part) if is_marked else part for part, is_marked in runs(text, marked))


def _typeset_pair(finding: Finding) -> tuple[Markup, Markup]:
    """The written and the corrected formula, with the symbols in which they differ marked."""
    written = mathml(finding.written_latex or finding.source, display=True)
    correct = mathml(finding.fix_latex or finding.fix or "", display=True)
    removed, added = changed_tokens(_symbols(written), _symbols(correct))
    return _marked_symbols(written, removed), _marked_symbols(correct, added)


def _symbols(formula: Markup) -> list[str]:
    return [symbol[3] for symbol in SYMBOL.finditer(str(formula))]


def _marked_symbols(formula: Markup, marked: set[int]) -> Markup:
    if len(marked) == len(_symbols(formula)):  # a wholly new formula: marks would single out nothing
        return formula
    numbers = count()

    def mark(symbol: re.Match[str]) -> str:
        return f'<{symbol[1]} class="changed"{symbol[2]}>{symbol[3]}' if next(numbers) in marked else symbol[0]

    return Markup(SYMBOL.sub(mark, str(formula)))
