"""Writes replacements into a file's bytes, and leaves every other byte as it was."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from derive.errors import InputError
from derive.read.document import Part
from derive.read.files import decode

_Edit = tuple[int, int, str]
_JSON_SPACE = re.compile(r"[\s,:]*")
_JSON_CHARACTER = re.compile(r"\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u\w{4}|\\.|.", re.S)
_DECODER = json.JSONDecoder()


@dataclass(frozen=True)
class Replacement:
    """Lines, columns and cells count from 1, as `Part.position` gives them. The end is not included."""

    cell: int | None
    line: int
    column: int
    end_line: int
    end_column: int
    text: str


def rewrite(
    data: bytes, replacements: Iterable[Replacement], *, notebook: bool = False, encoding: str = "utf-8-sig"
) -> bytes:
    """Of replacements that overlap, only the one that starts first is made."""
    text = decode(data, encoding, "the file")
    edits = _notebook_edits(text, list(replacements)) if notebook else _edits(Part(text), replacements)
    return _splice(data, text, edits, encoding)


def _edits(part: Part, replacements: Iterable[Replacement]) -> list[_Edit]:
    line_end = match[0] if (match := re.search(r"\r\n?|\n", part.text)) else "\n"
    try:
        spans = [(part.offset(r.line, r.column), part.offset(r.end_line, r.end_column), r.text) for r in replacements]
    except IndexError:
        raise InputError("the file has changed since it was checked") from None
    edits: list[_Edit] = []
    for start, end, text in sorted(dict.fromkeys(spans), key=lambda span: span[0]):
        if not start <= end <= len(part.text):
            raise InputError("the file has changed since it was checked")
        if not edits or edits[-1][1] <= start:
            edits.append((start, end, re.sub(r"\r\n?|\n", line_end, text)))
    return edits


def _splice(data: bytes, text: str, edits: list[_Edit], encoding: str) -> bytes:
    codec = codecs.lookup(encoding).name.removesuffix("-sig")
    if codec in ("utf-16", "utf-32"):
        codec += "-be" if data.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)) else "-le"
    try:
        body = text.encode(codec)
        if not data.endswith(body):
            raise InputError(f"the file cannot be written back in {encoding} without changing other bytes")
        pieces, position = [], 0
        for start, end, new in edits:
            pieces += [text[position:start], new]
            position = end
        return data[: len(data) - len(body)] + "".join([*pieces, text[position:]]).encode(codec)
    except UnicodeEncodeError as error:
        raise InputError(f"{error.object[error.start]!r} cannot be written in {encoding}") from None


def _notebook_edits(text: str, replacements: list[Replacement]) -> list[_Edit]:
    try:
        cells = [start for _, start in _members(text, dict(_members(text, text.index("{")))["cells"])]
        return [
            edit
            for number in sorted({r.cell or 0 for r in replacements})
            for edit in _cell_edits(text, cells[number - 1], [r for r in replacements if r.cell == number])
        ]
    except (ValueError, LookupError):
        raise InputError("the notebook has changed since it was checked") from None


def _cell_edits(text: str, cell: int, replacements: list[Replacement]) -> Iterator[_Edit]:
    """Edits of the cell's joined source, as edits of the JSON text."""
    source = dict(_members(text, cell))["source"]
    strings = [start for _, start in _members(text, source)] if text[source] == "[" else [source]
    spans: list[tuple[int, int]] = []  # of each character of the source, as it is spelled in the file
    joined = ""
    for start in strings:
        value, end = _DECODER.raw_decode(text, start)
        joined += value
        spans += [match.span() for match in _JSON_CHARACTER.finditer(text, start + 1, end - 1)]
    between = text[_DECODER.raw_decode(text, strings[0])[1] : strings[1]] if len(strings) > 1 else ", "
    for start, end, new in _edits(Part(joined), replacements):
        spelled = [json.dumps(line, ensure_ascii=text.isascii())[1:-1] for line in re.split(r"(?<=\n)", new)]
        first = spans[start][0] if start < len(spans) else spans[-1][1]
        last = spans[end - 1][1] if end > start else first
        yield first, last, (f'"{between}"' if text[source] == "[" else "").join(spelled)


def _members(text: str, start: int) -> Iterator[tuple[str, int]]:
    """Where each value of the object or array at `start` begins, with its key."""
    position = _after_space(text, start + 1)
    while text[position] not in "]}":
        key = ""
        if text[start] == "{":
            key, position = _DECODER.raw_decode(text, position)
            position = _after_space(text, position)
        yield key, position
        position = _after_space(text, _DECODER.raw_decode(text, position)[1])


def _after_space(text: str, position: int) -> int:
    match = _JSON_SPACE.match(text, position)
    return match.end() if match else position
