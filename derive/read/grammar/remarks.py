"""What stands beside the statements of a formula: labels, bracketed remarks, and braces that only gather rows."""

import re

from derive.read.grammar.brackets import nest
from derive.read.grammar.tokens import (
    BLANKS,
    NOTHING,
    OPERATORS,
    PREFIXES,
    SCRIPTS,
    SEPARATORS,
    WORD_SPACE,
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
_LONGEST_SUBJECT = 40  # tokens
_MOST_BRANCHES = 8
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
    if not rows or any(_is_statement(value) for value in values):
        return False
    conditions = [visible(condition) for _, condition in rows]
    if any(at(c, 0).kind == "relation" and c[0].text != ":" for c in conditions):
        return False  # rows aligned at their relation signs
    if is_extremum(previous) and not any(conditions):
        return False  # one long objective
    if previous.kind in OPERATORS | PREFIXES | {"open"} and not previous.is_a("relation", ":", "to"):
        return True
    return all(visible(condition) and not is_extremum(value[0]) for value, condition in rows)


def _is_statement(value: list[Token]) -> bool:
    bare_extremum = is_extremum(value[0]) and last_base(value) is value[0]
    return bare_extremum or holds(value, "relation") or value[0].is_a("words", "s.t.")


def drop_labels(tokens: list[Token]) -> list[Token]:
    """Drop equation numbers, make words of labels such as (P), and take the brackets off remarks."""
    output: list[Token] = []
    position = 0
    while position < len(tokens):
        token, following = tokens[position], at(tokens, position + 1)
        position += 1
        previous = last_base([other for other in output[-8:] if other.kind != "gap"])
        starts_row = previous.kind in ("nothing", "row")
        if starts_row and _is_item_number(token, tokens, position):
            position += 1
        elif _is_ornament(token, following, starts_row=starts_row):
            continue
        elif [other.text for other in tokens[position - 1 : position + 3]] == ["s", ".", "t", "."]:
            position += 3
            output.append(merged("words", "s.t.", token, tokens[position - 1]))
        elif starts_row and token.is_a("letter", "P", "D") and _heads_problem(tokens, position):
            output.append(merged("words", f"({token.text})", token))
        elif token.is_a("group", "()", "[]") and (previous.kind not in OPERATORS | PREFIXES or _is_leader(output)):
            _place_group(token, output, following, alone=len(tokens) == 1)
        elif token.kind == "words" and output and _is_one_phrase(output[-1], token):
            output[-1] = merged("words", f"{output[-1].text} {token.text}", output[-1], token)
        elif token.kind == "dots" and following.kind in ("nothing", "row") and _is_leader([*output[-1:], token]):
            _drop_leader(output)
        else:
            output.append(token)
    return output


def _is_ornament(token: Token, following: Token, *, starts_row: bool) -> bool:
    """A bullet before a row, or a tall brace that only gathers the rows after it."""
    if token.is_a("stray", "{"):
        return following.kind == "row"
    return starts_row and token.is_a("joint", "bullet") and (following.space > 0 or following.kind == "gap")


def _heads_problem(tokens: list[Token], position: int) -> bool:
    following = [token for token in tokens[position : position + 5] if not token.is_a("relation", ":")]
    return is_extremum(at(visible(following), 0)) and at(tokens, position).kind in ("gap", "relation")


def _is_one_phrase(first: Token, second: Token) -> bool:
    short = first.kind == "words" and len(first.text) < 200
    return short and "s.t." not in (first.text, second.text) and not first.text.endswith((")", ":"))


def _is_leader(tokens: list[Token]) -> bool:
    """Whether the tokens end in a line of dots or dashes, such as leads to an equation's number."""
    return len(tokens) > 1 and all(token.kind == "dots" or token.is_a("sign", "-") for token in tokens[-2:])


def _drop_leader(output: list[Token]) -> None:
    while output and (output[-1].kind == "dots" or output[-1].is_a("sign", "-")):
        output.pop()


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
    called = previous.kind == "words" and previous.hint == "word" and not group.space and not is_cue(previous.text)
    opens = previous is NOTHING or (previous.kind in SEPARATORS and not called)
    closes = following is NOTHING or following.kind in SEPARATORS or following.is_a("relation", ":")
    led = previous.kind == "dots" or _is_leader(output) or previous.is_a("number", "0")
    trails = closes and (group.space >= WORD_SPACE or led)
    spaced = following.space >= WORD_SPACE and following.kind not in OPERATORS
    leads = opens and (closes or spaced or is_extremum(following))
    written = _label_text(inner)
    numbered = _NUMBERING.fullmatch(written) and (opens or not written.isalpha() or written.startswith("star"))
    if group.text == "()" and numbered and (leads or trails) and not alone:
        _drop_leader(output)
        output.append(merged("gap", "", group))
    elif group.text == "()" and leads and _TITLE.fullmatch(written):
        output.append(merged("words", f"({written})", group))
    elif inner and all(token.kind == "words" for token in inner) and (leads or trails or _is_prose(inner)):
        output.append(merged("words", "(" + " ".join(token.text for token in inner) + ")", group))
    elif closes and _is_remark(
        inner, apart=opens or group.space > 0 or (previous.kind == "number" and not previous.font)
    ):
        output += [merged("gap", "remark", group), *group.args[0], merged("gap", "", group)]
    else:
        output.append(group)


def _label_text(tokens: list[Token]) -> str:
    """The text of what may be a label, such as `2.1a` or `P_1`; "" for anything else."""
    if tokens and tokens[-1].kind in SCRIPTS and tokens[0].text.isupper():
        tokens = [*tokens[:-1], *tokens[-1].args[0]]
    plain = all(token.kind in ("letter", "number", "stop", "sign", "joint", "prime") for token in tokens)
    return "".join(token.text for token in tokens) if plain else ""


def _is_prose(tokens: list[Token]) -> bool:
    return len(tokens) > 1 or " " in tokens[0].text or not tokens[0].text.isascii()


def _is_remark(tokens: list[Token], *, apart: bool) -> bool:
    """Whether brackets hold a statement. Unless they stand `apart`, that may be an argument: `I(y = 1)`."""
    if at(tokens, 0).kind == "words" and is_cue(tokens[0].text):
        return True
    kinds = {token.kind for token in tokens if token.hint != "word"}
    return apart and not kinds.isdisjoint({"relation", "forall", "link", "words"})
