"""The cells of a matrix, with those that are left blank or starred, and of a row that only spaces divide."""

from fractions import Fraction
from typing import TYPE_CHECKING

from derive.read import tree
from derive.read.grammar.brackets import nest
from derive.read.grammar.tokens import (
    ATOMS,
    OPERAND_ENDS,
    SCRIPTS,
    WIDE_SPACE,
    WORD_SPACE,
    Rejected,
    Token,
    after_scripts,
    span,
    split,
    visible,
)
from derive.read.tree import Node

if TYPE_CHECKING:
    from derive.read.grammar.expressions import Reader

Cell = list[Token]


def read(reader: "Reader", token: Token) -> Node:
    where = span(token, token)
    rows = [_cells(row) for row in split(nest(token.args[0]), {"row"}) if visible(row)]
    if not rows:
        raise Rejected("a matrix is empty", token)
    if len(rows) > 1 and all(len(row) == len(rows) for row in rows):
        matrix = tree.Matrix(_square(reader, rows, where), span=where)
    else:
        matrix = tree.Matrix(tuple(tuple(map(reader.read, row)) for row in rows), span=where)
    if token.text == "|":
        return tree.Call("det", (matrix,), span=where)
    return tree.Norm(matrix, span=where) if token.text == "||" else matrix


def _cells(row: list[Token]) -> list[Cell]:
    cells: list[Cell] = [[]]
    after_comma = False
    for token in row:
        if token.kind == "comma" or (token.is_a("gap", "&") and not after_comma):
            cells.append([])
        elif token.kind != "gap":
            cells[-1].append(token)
        after_comma = token.kind == "comma"
    return cells


def _is_star(cell: Cell) -> bool:
    return len(cell) == 1 and cell[0].is_a("joint", "star")


def _square(reader: "Reader", rows: list[list[Cell]], where: tuple[int, int]) -> tuple[tuple[Node, ...], ...]:
    """A blank off the diagonal is zero. Stars that fill one triangle mirror the other."""
    above = [(i, j) for j in range(len(rows)) for i in range(j)]
    mirrors = all(_is_star(rows[j][i]) for i, j in above) or all(_is_star(rows[i][j]) for i, j in above)

    def entry(i: int, j: int) -> Node:
        cell = rows[i][j]
        if mirrors and _is_star(cell):
            twin = reader.read(rows[j][i])
            return twin if isinstance(twin, tree.Number) else tree.Transpose(twin, span=span(cell[0], cell[0]))
        return reader.read(cell) if cell or i == j else tree.Number(Fraction(0), span=where)

    return tuple(tuple(entry(i, j) for j in range(len(rows))) for i in range(len(rows)))


def spaced_cells(reader: "Reader", group: Token) -> list[Cell]:
    r"""The entries of `[a \; -b]`, which the reader has just taken. Nothing if those brackets may hold a product."""
    if group.text not in ("[]", "()"):
        return []
    is_factor = reader.peek(-2).kind in OPERAND_ENDS | {"big"}
    least = WORD_SPACE if group.text == "[]" and not is_factor else WIDE_SPACE
    cells: list[Cell] = []
    after_gap = False
    for token in group.args[0]:
        if token.kind != "gap":
            if not cells or after_gap or (token.space >= least and token.kind not in SCRIPTS):
                cells.append([])
            cells[-1].append(token)
        after_gap = token.is_a("gap", "")
    return cells if len(cells) > 1 and all(map(_is_entry, cells)) else []


def _is_entry(cell: Cell) -> bool:
    start = int(cell[0].kind == "sign")
    return start < len(cell) and cell[start].kind in ATOMS | {"dots"} and after_scripts(cell, start + 1) == len(cell)
