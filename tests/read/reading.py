"""Shorthands for what a text is read as."""

from derive.read.document import Directive, Document, Math, Prose
from derive.read.load import from_text


def maths(source: str | Document, suffix: str = ".md") -> list[Math]:
    document = from_text(source, suffix) if isinstance(source, str) else source
    return [piece for piece in document.pieces if isinstance(piece, Math)]


def formulas(source: str | Document, suffix: str = ".md") -> list[str]:
    return [" ".join(math.text.split()) for math in maths(source, suffix)]


def paragraphs(source: str, suffix: str = ".md") -> list[str]:
    """The prose, with each formula as ∎ and headings in capitals."""
    text = "".join(
        (piece.text.upper() if piece.heading else piece.text) if isinstance(piece, Prose) else "∎"
        for piece in from_text(source, suffix).pieces
        if not isinstance(piece, Directive)
    )
    return [" ".join(each.split()) for each in text.split("\n\n") if each.strip()]


def source_of(math: Math, fragment: str) -> str:
    start = math.text.index(fragment)
    first, last = math.source_span(start, start + len(fragment))
    return math.part.text[first:last]
