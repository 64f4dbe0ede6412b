"""Rows and columns of an environment, put in reading order."""

from derive.read.grammar.tokens import NOTHING, OPERATORS, Token, is_extremum, merged, visible

Row = list[list[Token]]  # its cells; each but the first starts with its `&`


def flatten(tokens: list[Token], *, paired: bool) -> list[Token]:
    """Turn the environment's own `\\\\` into rows and its `&` into gaps. `paired` columns touch, as in `align`."""
    rows: list[Row] = [[[]]]
    for token in tokens:
        if token.kind == "newline":
            token.kind = "row"
            rows[-1][-1].append(token)
            rows.append([[]])
        elif token.kind == "amp":
            token.kind = "gap"
            token.hint = "touching" if paired and len(rows[-1]) % 2 else ""
            rows[-1].append([token])
        else:
            rows[-1][-1].append(token)
    column = _second_problem(rows) or _second_chain(rows)
    if not column:
        return tokens
    ordered = []
    for part in [row[:column] for row in rows] + [row[column:] for row in rows]:
        ordered += [token for cell in part for token in cell]
        ordered.append(merged("row", "", tokens[0]))
    return ordered


def _second_problem(rows: list[Row]) -> int:
    """The column at which a second problem starts beside the first, or 0."""
    if not any(sum(token.is_a("words", "s.t.") for cell in row for token in cell) == 2 for row in rows):
        return 0
    for row in rows:
        starts, previous = [], NOTHING
        for column, cell in enumerate(map(visible, row)):
            if any(map(is_extremum, cell[:5])) and previous.kind not in OPERATORS:
                starts.append(column)
            previous = cell[-1] if cell else previous
        if len(starts) == 2:
            keywords = [k for other in rows for k, cell in enumerate(other) if _has_keyword(cell) and k > starts[0] + 1]
            return min([starts[1], *keywords])
    return 0


def _has_keyword(cell: list[Token]) -> bool:
    return any(token.is_a("words", "s.t.") for token in cell)


def _second_chain(rows: list[Row]) -> int:
    """The column at which a second chain of equations runs beside the first, or 0."""
    shapes = [[_shape(cell) for cell in row[:4]] for row in rows]
    heads = ["operand", "relation", "operand", "relation"] in shapes
    return 2 if heads and any(shape[2:] == ["empty", "relation"] for shape in shapes) else 0


def _shape(cell: list[Token]) -> str:
    shown = visible(cell)
    return "empty" if not shown else "relation" if shown[0].kind == "relation" else "operand"
