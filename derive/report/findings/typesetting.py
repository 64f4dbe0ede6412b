"""A finding's formulas and words as HTML, with what an edit changes marked."""

import re
from itertools import count

from markupsafe import Markup, escape

from derive.algebra.printing import plain, spell
from derive.check.finding import Finding
from derive.report.findings.difference import changed_characters, changed_tokens, runs
from derive.report.findings.digest import edit_of
from derive.report.layout import Line, lines_of
from derive.report.mathml import mathml_pieces

# A symbol in MathML that we serialised ourselves: its tag, its attributes and its escaped text.
_SYMBOL = re.compile(r"<(mi|mo|mn|mtext)((?: [^>]*)?)>([^<]+)(?=</)")
# An index or a power in a message, as in α_i, Q_ij, w^2 or x^(i).
_SCRIPT = re.compile(r"(?<=[^\s_^])([_^])(\(\w\)|[^\W_ᵀ²]{1,2}(?![^\W_ᵀ²])|\*)")


def scripted(text: str) -> Markup:
    """Plain text, with its indices lowered and its powers raised."""

    def placed(script: re.Match[str]) -> str:
        tag = "sub" if script[1] == "_" else "sup"
        return f"<{tag}>{script[2]}</{tag}>"

    return Markup(_SCRIPT.sub(placed, str(escape(text))))


def in_symbols(assignment: str) -> str:
    """`α* = 1` for `alpha_star = 1`."""
    return re.sub(r"^\w+(?= = )", lambda name: plain(spell(name[0])), assignment)


def inline_pieces(line: Line) -> list[Markup]:
    return mathml_pieces(f"{line.left} {line.right}")


def sides(line: Line) -> tuple[Markup, Markup]:
    """What stands on each side of the point at which lines are aligned."""
    # After `a &` a sign is between two terms; after `\\min \\quad &` it starts the first.
    continues = not line.left.endswith("quad") and (bool(line.left) or line.start > 0)
    left = mathml_pieces(line.left, large=True) if line.left else ()
    return Markup().join(left), Markup().join(
        mathml_pieces(line.right, large=True, continues=continues) if line.right else ()
    )


def typeset(latex: str) -> Markup:
    """A formula of any number of lines, each of which wraps."""
    lines = (Markup().join(sides(line)) for line in lines_of(latex))
    return Markup().join(Markup('<span class="flow">{}</span>').format(line) for line in lines)


def typeset_pair(finding: Finding) -> tuple[Markup, Markup]:
    """The written and the mended formula, with the symbols in which they differ marked."""
    written = typeset(finding.written_latex or finding.source)
    mended = typeset(finding.fix_latex or edit_of(finding) or "")
    removed, added = changed_tokens(_symbols(written), _symbols(mended))
    return _marked_symbols(written, removed), _marked_symbols(mended, added)


def source_pair(finding: Finding) -> tuple[Markup, Markup]:
    """The source and its edit, with what goes and what comes marked."""
    source, edit = finding.source, edit_of(finding) or ""
    removed, added = changed_characters(source, edit)
    return _marked_source(source, removed, "del"), _marked_source(edit, added, "ins")


def _marked_source(text: str, marked: set[int], tag: str) -> Markup:
    wrapper = Markup(f"<{tag}>{{}}</{tag}>")
    return Markup().join(wrapper.format(part) if is_marked else part for part, is_marked in runs(text, marked))


def _symbols(formula: Markup) -> list[str]:
    return [symbol[3] for symbol in _SYMBOL.finditer(str(formula))]


def _marked_symbols(formula: Markup, marked: set[int]) -> Markup:
    if len(marked) == len(_symbols(formula)):  # a wholly new formula: marks would single out nothing
        return formula
    numbers = count()

    def mark(symbol: re.Match[str]) -> str:
        return f'<{symbol[1]} class="changed"{symbol[2]}>{symbol[3]}' if next(numbers) in marked else symbol[0]

    return Markup(_SYMBOL.sub(mark, str(formula)))
