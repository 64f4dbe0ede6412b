"""Jupyter notebooks. Each cell is a part of its own, and offsets count in the cell's joined source."""

import json
import re
from typing import Any

from derive.errors import InputError
from derive.read.document import Part
from derive.read.formats.includes import Includes
from derive.read.formats.markdown import read_markdown
from derive.read.formats.pieces import Piece, holds_claims
from derive.read.limits import TEXT_BYTES
from derive.read.macros.expander import learn


def read_notebook(text: str, includes: Includes) -> list[Piece]:
    cells = [(cell.get("cell_type"), _source(cell, number)) for number, cell in enumerate(_cells(text), 1)]
    if sum(len(source) for _, source in cells) > TEXT_BYTES:
        raise InputError(f"its cells hold more than the limit of {TEXT_BYTES // 1_000_000} MB of text")
    pieces = []
    for number, (kind, source) in enumerate(cells, 1):
        if kind == "markdown" or (kind == "code" and source.startswith(("%%latex", "%%markdown"))):
            pieces += read_markdown(Part(source, number), includes)
        elif kind == "raw":
            learn(source, includes.macros)
            if holds_claims(source) and not re.search(r"\\(?:(?:re)?newcommand|def)\b", source):
                includes.notices.append(f"cell {number}: formulas in a raw cell are skipped")
    return pieces


def _cells(text: str) -> list[dict[str, Any]]:
    try:
        notebook = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not a notebook, since it is not valid JSON: {error}") from None
    cells = notebook.get("cells") if isinstance(notebook, dict) else None
    if not isinstance(cells, list) or not all(isinstance(cell, dict) for cell in cells):
        raise InputError("not a notebook of format 4: it has no list of cells (Jupyter converts older ones on saving)")
    return cells


def _source(cell: dict[str, Any], number: int) -> str:
    source = cell.get("source", "")
    if not isinstance(source, str | list) or not all(isinstance(line, str) for line in source):
        raise InputError(f"the source of cell {number} is not text")
    # JSON can spell half of a surrogate pair, which no output could hold.
    return "".join(source).encode("utf-8", "replace").decode("utf-8")
