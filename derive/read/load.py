"""Files of notes to Documents."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from derive.errors import InputError
from derive.read.document import Directive, Document, Heading, Math, Part, Prose
from derive.read.files import check_size, decode, read_bytes
from derive.read.formats.brackets import without_brackets_of_prose
from derive.read.formats.includes import Includes
from derive.read.formats.latex import read_latex
from derive.read.formats.markdown import read_markdown
from derive.read.formats.notebook import read_notebook
from derive.read.formats.pieces import Piece
from derive.read.formats.rst import read_rst
from derive.read.limits import NOTEBOOK_BYTES, TEXT_BYTES, Budget
from derive.read.macros.table import Macros

_LATEX = (".tex", ".ltx", ".rnw")
SUFFIXES = (*_LATEX, ".md", ".markdown", ".mdx", ".qmd", ".rmd", ".txt", ".rst", ".ipynb")
_NOTICES = 20


def load(
    path: Path, *, encoding: str = "utf-8-sig", preambles: Iterable[Path] = (), content: bytes | None = None
) -> Document:
    """Reads a file by its suffix; an unknown one means Markdown. `content` stands in for its bytes."""
    suffix = path.suffix.lower()
    data = read_bytes(path, _limit(suffix)) if content is None else content
    check_size(len(data), _limit(suffix), str(path))
    text = decode(data, encoding, str(path))
    return _read(text, suffix, str(path), path, encoding, preambles)


def from_bytes(
    data: bytes, suffix: str = ".md", path: str = "-", *, encoding: str = "utf-8-sig", preambles: Iterable[Path] = ()
) -> Document:
    check_size(len(data), _limit(suffix.lower()), path)
    return _read(decode(data, encoding, path), suffix.lower(), path, None, encoding, preambles)


def from_text(text: str, suffix: str = ".md", path: str = "-", preambles: Iterable[Path] = ()) -> Document:
    """Reads text that belongs to no folder, so that no file but the preambles is opened."""
    check_size(len(text), _limit(suffix.lower()), path)
    return _read(text.removeprefix("\ufeff"), suffix.lower(), path, None, "utf-8-sig", preambles)


def _limit(suffix: str) -> int:
    return NOTEBOOK_BYTES if suffix == ".ipynb" else TEXT_BYTES


def _read(text: str, suffix: str, name: str, path: Path | None, encoding: str, preambles: Iterable[Path]) -> Document:
    includes = Includes(path, encoding, Macros(Budget(min(len(text), TEXT_BYTES))))
    for preamble in preambles:
        includes.preamble(Path(preamble))
    try:
        pieces = _pieces(text, suffix, includes)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    notices = list(dict.fromkeys(includes.notices))
    if len(notices) > _NOTICES:
        notices[_NOTICES:] = [f"and {len(notices) - _NOTICES} more"]
    return _document(name, pieces, notices)


def _document(name: str, pieces: list[Piece], notices: list[str]) -> Document:
    content: list[Prose | Math | Directive] = []
    headings: list[Heading] = []
    for piece in without_brackets_of_prose(pieces):
        if not isinstance(piece, Heading):
            content.append(piece)
        else:
            headings.append(replace(piece, piece=len(content)))
    return Document(name, tuple(content), tuple(notices), tuple(headings))


def _pieces(text: str, suffix: str, includes: Includes) -> list[Piece]:
    whole_article = text.lstrip().startswith("\\documentclass")
    if suffix in _LATEX or whole_article:
        return read_latex(Part(text), includes)
    includes.site(text)
    if suffix == ".ipynb":
        return read_notebook(text, includes)
    if suffix == ".rst":
        return read_rst(Part(text), includes)
    return read_markdown(Part(text), includes, indented_code=suffix != ".txt")
