"""What stands beside the statements of a formula: labels, bracketed remarks, and braces that only gather rows."""

import re

from derive.read.grammar.brackets import nest
from derive.read.grammar.tokens import (
    BLANKS,
    NOTHING,
    OPERAND_ENDS,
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
from derive.read.grammar.words import is_cue

_NUMBERING = re.compile(r"\d[\d.\-]*[a-z]?|(?:star)+|i{1,3}|iv|vi{0,3}|[a-f]")
_TITLE = re.compile(r"[A-Z]{1,5}[\d']?")


def piecewise_rows(body: list[Token]) -> list[tuple[list[Token], list[Token]]]:
    """The value and the condition in each row of a `cases` token."""
    rows = []
    for row in split(nest(body), {"row"}):
        start = next((place for place, token in enumerate(row) if token.kind != "gap"), None)
        if start is None:
            continue
        end = next((place for place in range(start + 1, len(row)) if _ends_value(row, place)), len(row))
        rows.append((row[start:end], row[end:]))
    return rows


def _ends_value(row: list[Token], place: int) -> bool:
    token = row[place]
    if token.kind == "gap" and token.text != "&":
        return at(row, place + 1).kind not in OPERATORS and last_base(row[:place]).kind not in OPERATORS | PREFIXES
    return token.kind in SEPARATORS or token.kind == "forall" or token.is_a("relation", ":")


def unfold_braces(tokens: list[Token]) -> list[Token]:
    """Replace each `cases` that is not a piecewise value by its rows."""
    output: list[Token] = []
    previous = NOTHING
    for token in tokens:
        if token.kind == "cases" and not _is_value(token, previous):
            output += [merged("row", "brace", token), *unfold_braces(token.args[0]), merged("row", "brace", token)]
        else:
            output.append(token)
        if token.kind not in BLANKS and token.kind not in ("sub", "sup"):
            previous = token
    return output


def _is_value(cases: Token, previous: Token) -> bool:
    rows = piecewise_rows(cases.args[0])
    values = [value for value, _ in rows]
    if not rows or all(holds(value, "relation") for value in values) or values[0][0].kind == "words":
        return False
    if previous.kind in OPERATORS | PREFIXES | {"open"} and not previous.is_a("relation", ":", "to"):
        return True
    plain = not any(holds(value, "relation") or is_extremum(value[0]) for value in values)
    return plain and all(visible(condition) for _, condition in rows)


def drop_labels(tokens: list[Token]) -> list[Token]:
    """Drop equation numbers, make words of labels such as (P), and take the brackets off remarks."""
    output: list[Token] = []
    position = 0
    while position < len(tokens):
        token = tokens[position]
        position += 1
        previous = last_base([other for other in output[-8:] if other.kind != "gap"])
        if previous.kind in ("nothing", "row") and _is_item_number(token, tokens, position):
            position += 1
        elif token.is_a("group", "()", "[]") and previous.kind not in OPERATORS | PREFIXES:
            _place_group(token, output, at(tokens, position), alone=len(tokens) == 1)
        else:
            output.append(token)
    return output


def _is_item_number(token: Token, tokens: list[Token], position: int) -> bool:
    mark, following = at(tokens, position), at(tokens, position + 1)
    if following is NOTHING or following.kind in ("row", "relation", "sub", "sup"):
        return False
    if token.kind == "number" and mark.kind == "stop":
        return True
    return token.kind in ("number", "letter") and mark.is_a("stray", ")") and following.kind != "sign"


def _place_group(group: Token, output: list[Token], following: Token, *, alone: bool) -> None:
    previous = at(output, len(output) - 1)
    inner = visible(group.args[0])
    opens = previous is NOTHING or previous.kind in SEPARATORS
    closes = following is NOTHING or following.kind in SEPARATORS or following.is_a("relation", ":")
    trails = closes and (
        group.space > 0 or previous.kind == "dots" or (previous.kind == "number" and not previous.font)
    )
    leads = opens and (closes or is_extremum(following) or (following.space > 0 and following.kind not in OPERATORS))
    written = "".join(token.text + "".join(t.text for arg in token.args for t in arg[:2]) for token in inner[:8])
    numbered = _NUMBERING.fullmatch(written) and (opens or not written.isalpha() or written.startswith("star"))
    if group.text == "()" and numbered and (leads or trails) and not alone:
        while output and output[-1].kind == "dots":
            output.pop()
        output.append(merged("gap", "", group))
    elif group.text == "()" and leads and _TITLE.fullmatch(written):
        output.append(merged("words", f"({written})", group))
    elif inner and all(token.kind == "words" for token in inner) and (leads or trails or _is_prose(inner)):
        output.append(merged("words", "(" + " ".join(token.text for token in inner) + ")", group))
    elif ((opens and closes) or trails) and _is_remark(inner):
        output += [merged("gap", "remark", group), *group.args[0], merged("gap", "", group)]
    elif closes and previous.kind in OPERAND_ENDS and at(inner, 0).kind == "words" and is_cue(inner[0].text):
        output += [merged("gap", "remark", group), *group.args[0], merged("gap", "", group)]
    else:
        output.append(group)


def _is_prose(tokens: list[Token]) -> bool:
    return len(tokens) > 1 or " " in tokens[0].text or not tokens[0].text.isascii()


def _is_remark(tokens: list[Token]) -> bool:
    return any(
        token.kind in ("relation", "forall", "link") or (token.kind == "words" and token.hint != "word")
        for token in tokens
    ) or (at(tokens, 0).kind == "words" and is_cue(tokens[0].text))
