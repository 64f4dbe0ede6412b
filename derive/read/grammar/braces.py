"""Tell a piecewise value from a brace that only gathers rows of statements."""

from derive.read.grammar.brackets import nest
from derive.read.grammar.tokens import (
    BLANKS,
    NOTHING,
    OPERATORS,
    PREFIXES,
    SEPARATORS,
    Token,
    at,
    holds,
    is_extremum,
    last_base,
    merged,
    split,
    visible,
)
from derive.read.grammar.words import is_condition

_LONGEST_SUBJECT = 40  # tokens
_MOST_BRANCHES = 8


def piecewise_rows(body: list[Token]) -> list[tuple[list[Token], list[Token]]]:
    """The value and the condition in each row of a `cases` token."""
    rows: list[tuple[list[Token], list[Token]]] = []
    for row in split(nest(body), {"row"}):
        start = next((place for place, token in enumerate(row) if token.kind != "gap"), None)
        if start is None:
            continue
        if rows and _says_when(row[start:]) and not visible(rows[-1][1]):  # a condition under its value
            rows[-1] = rows[-1][0], row[start:]
            continue
        end = next((place for place in range(start + 1, len(row)) if _ends_value(row, place)), len(row))
        rows.append((row[start:end], row[end:]))
    return rows


def _says_when(tokens: list[Token]) -> bool:
    first = at(visible(tokens), 0)
    return first.kind == "words" and is_condition(first.text)


def _ends_value(row: list[Token], place: int) -> bool:
    token = row[place]
    if token.kind == "gap" and token.text != "&":
        before = last_base(row[max(0, place - 4) : place])
        return at(row, place + 1).kind not in OPERATORS and before.kind not in OPERATORS | PREFIXES
    return token.kind in SEPARATORS or token.kind == "forall" or token.is_a("relation", ":")


def unfold_braces(tokens: list[Token]) -> list[Token]:
    """Replace each `cases` that is not a piecewise value by its rows."""
    output: list[Token] = []
    previous = NOTHING
    for token in tokens:
        if token.kind == "cases" and not _is_value(token, previous):
            rows = _with_subject(unfold_braces(token.args[0]), output, token)
            output += [merged("row", "brace", token), *rows, merged("row", "brace", token)]
        else:
            output.append(token)
        if token.kind not in BLANKS and token.kind not in ("sub", "sup"):
            previous = token
    return output


def _with_subject(body: list[Token], before: list[Token], brace: Token) -> list[Token]:
    """Where every row starts with a relation sign, what stands `before` the brace moves to the start of each."""
    rows = piecewise_rows(body)
    if not rows or any(value[0].kind != "relation" for value, _ in rows):
        return body
    while before and before[-1].kind == "gap":
        before.pop()
    subject = split(before[-_LONGEST_SUBJECT:], {"row", "link", "words"})[-1]
    if not subject or len(subject) == _LONGEST_SUBJECT or holds(subject, "relation") or len(rows) > _MOST_BRANCHES:
        return [merged("bad", "rows of relations have no common left side", brace)]
    del before[-len(subject) :]
    unfolded = []
    for value, condition in rows:
        unsaid = holds(condition, "relation") and not holds(condition, "words")
        condition = [merged("words", "if", condition[0]), *condition[1:]] if unsaid else condition
        unfolded += [*subject, *value, *condition, merged("row", "brace", brace)]
    return unfolded


def _is_value(cases: Token, previous: Token) -> bool:
    rows = piecewise_rows(cases.args[0])
    values = [value for value, _ in rows]
    if is_extremum(previous) and rows and all(_says_when(condition) for _, condition in rows):
        return True
    if not rows or any(_is_statement(value) for value in values):
        return False
    conditions = [visible(condition) for _, condition in rows]
    if any(at(c, 0).kind == "relation" and c[0].text != ":" for c in conditions):
        return False  # rows aligned at their relation signs
    if is_extremum(previous) and not any(conditions):
        return False  # one long objective
    if previous.kind in OPERATORS | PREFIXES | {"open"} and not previous.is_a("relation", ":", "to"):
        return True
    if all(at(condition, 0).is_a("relation", ":") for condition in conditions):
        return False  # each row has a label
    return all(visible(condition) and not is_extremum(value[0]) for value, condition in rows)


def _is_statement(value: list[Token]) -> bool:
    bare_extremum = is_extremum(value[0]) and last_base(value) is value[0]
    return bare_extremum or holds(value, "relation") or value[0].is_a("words", "s.t.")
