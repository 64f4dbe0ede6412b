"""Rows and columns of an environment, put in reading order."""

from derive.read.grammar.tokens import NOTHING, OPERATORS, PREFIXES, Token, is_extremum, last_base, merged, visible

Row = list[list[Token]]  # its cells; each but the first starts with its `&`


def flatten(tokens: list[Token], *, paired: bool) -> list[Token]:
    """Turn the environment's own `\\\\` into rows and its `&` into gaps. `paired` columns touch, as in `align`."""
    if all(token.kind not in ("newline", "amp") for token in tokens):
        return tokens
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
    if len(rows) == 1:
        return tokens
    if all(len(row) == 1 for row in rows):
        rows = _spaced_columns(rows)
    column = _second_problem(rows) or _second_chain(rows)
    if not column:
        return tokens
    left, right = [row[:column] for row in rows], [row[column:] for row in rows]
    arrows = [row.pop() for row in left if len(row) == column and [t.kind for t in visible(row[-1])] == ["link"]]
    ordered = []
    for part in [*left, arrows, *right]:
        ordered += [token for cell in part for token in cell]
        ordered.append(merged("row", "", tokens[0]))
    return ordered


def _spaced_columns(rows: list[Row]) -> list[Row]:
    """Two columns that only space sets apart, if one row says "s.t." twice and every row shows where to cut."""
    if not any(sum(map(_is_keyword, row[0])) == 2 for row in rows):
        return rows
    columns = []
    for (cell,) in rows:
        places = [k for k, token in enumerate(cell) if is_extremum(token) or _is_keyword(token)]
        if len(places) != 2:
            places = [0, *(k for k, token in enumerate(cell) if k and token.kind == "gap")]
        if len(places) != 2 and visible(cell):
            return rows
        columns.append([cell[: places[-1]], cell[places[-1] :]])
    return columns


def _second_problem(rows: list[Row]) -> int:
    """The column at which a second problem starts beside the first, or 0."""
    for number, row in enumerate(rows):
        starts, previous = [], NOTHING
        for column, cell in enumerate(map(visible, row)):
            if any(map(is_extremum, cell[:5])) and previous.kind not in OPERATORS | PREFIXES:
                starts.append(column)
            previous = last_base(cell) if cell else previous
        if len(starts) == 2:
            later = rows[number + 1 :]
            keywords = [k for other in later for k, cell in enumerate(other) if any(map(_is_keyword, cell))]
            column = min([starts[1], *(k for k in keywords if k > starts[0] + 1)])
            return column if any(_constrains(other[:column]) and _constrains(other[column:]) for other in later) else 0
    return 0


def _is_keyword(token: Token) -> bool:
    return token.is_a("words", "s.t.")


def _constrains(cells: Row) -> bool:
    return any(token.kind == "relation" for cell in cells for token in cell)


def _second_chain(rows: list[Row]) -> int:
    """The column at which a second chain of equations runs beside the first, or 0."""
    shapes = [[_shape(cell) for cell in row[:4]] for row in rows]
    heads = ["operand", "relation", "operand", "relation"] in shapes
    return 2 if heads and any(shape[2:] == ["empty", "relation"] for shape in shapes) else 0


def _shape(cell: list[Token]) -> str:
    shown = visible(cell)
    return "empty" if not shown else "relation" if shown[0].kind == "relation" else "operand"
