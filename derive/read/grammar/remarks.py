"""What stands beside the statements of a formula: labels, the dots that lead to them, and bracketed remarks."""

import re

from derive.read.grammar.tokens import (
    NOTHING,
    OPERAND_ENDS,
    OPERATORS,
    PREFIXES,
    SCRIPTS,
    SEPARATORS,
    WORD_SPACE,
    Token,
    at,
    is_extremum,
    merged,
    visible,
)
from derive.read.grammar.words import is_cue, open_brackets

_NUMBERING = re.compile(r"(?:[A-Z]\.)?\d[\d.\-]*[a-z]?|(?:star|dagger)+|i{1,3}|iv|vi{0,3}|[a-f]")
_MAY_BE_BESIDE = SCRIPTS | {"letter", "number", "group", "words", "dots", "stray", "joint"}
_TITLE = re.compile(r"[A-Z]{1,5}[\d']?")


def drop_labels(tokens: list[Token]) -> list[Token]:
    """Drop equation numbers, make words of labels such as (P), and take the brackets off remarks."""
    tokens = _without_brackets_of_words(tokens)
    output: list[Token] = []
    position = 0
    while position < len(tokens):
        token, following = tokens[position], at(tokens, position + 1)
        position += 1
        if token.kind not in _MAY_BE_BESIDE:
            output.append(token)
            continue
        previous = _last_shown(output)
        starts_row = previous.kind in ("nothing", "row")
        if starts_row and _is_item_number(token, tokens, position):
            position += 1
        elif _is_ornament(token, following, starts_row=starts_row):
            continue
        elif token.text == "s" and [other.text for other in tokens[position : position + 3]] == [".", "t", "."]:
            position += 3
            output.append(merged("words", "s.t.", token, tokens[position - 1]))
        elif starts_row and token.is_a("letter", "P", "D") and _heads_problem(tokens, position):
            output.append(merged("words", f"({token.text})", token))
        elif token.is_a("group", "()", "[]") and (previous.kind not in OPERATORS | PREFIXES or _is_leader(output)):
            _place_group(token, output, following, alone=len(tokens) == 1)
        elif token.kind == "words" and output and _is_one_phrase(output[-1], token):
            output[-1] = merged("words", f"{output[-1].text} {token.text}", output[-1], token)
        elif token.kind == "dots" and _only_leads(token, output, previous, following):
            _drop_leader(output)
        elif token.kind in SCRIPTS and previous.kind == "link" and previous.text != "exists":
            continue  # a note on an arrow
        else:
            output.append(token)
    return output


def _last_shown(tokens: list[Token]) -> Token:
    return next((token for token in reversed(tokens[-8:]) if token.kind not in ("gap", "sub", "sup")), NOTHING)


def _without_brackets_of_words(tokens: list[Token]) -> list[Token]:
    r"""In `\text{(for } x_1)` the bracket after the formula has its partner among the words."""
    opened: list[int] = []
    dropped = set()
    for place, token in enumerate(tokens):
        surplus = open_brackets(token.text) if token.kind in ("words", "stray") else 0
        if surplus > 0:
            opened.append(place)
        elif surplus < 0 and opened:
            dropped |= {end for end in (opened.pop(), place) if tokens[end].kind == "stray"}
    return [token for place, token in enumerate(tokens) if place not in dropped] if dropped else tokens


def _only_leads(dots: Token, before: list[Token], previous: Token, following: Token) -> bool:
    """Whether dots only lead the eye between a statement and its label or a remark."""
    last = at(before, len(before) - 1)
    if last.is_a("gap", "label") and previous.kind in ("nothing", "row"):
        return following.kind not in OPERATORS
    ends_row = following.kind in ("nothing", "row")
    if ends_row and _is_leader([last, dots]):
        return True
    is_noted = following.kind == "words" or following.is_a("gap", "label")
    return previous.kind in OPERAND_ENDS and (is_noted or (ends_row and last.kind == "gap"))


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
    is_plain = not written.isalpha() or written.startswith(("star", "dagger"))
    numbered = _NUMBERING.fullmatch(written) and (opens or is_plain or previous.kind == "dots")
    if numbered and (leads or trails) and not alone and (group.text == "()" or written.isdecimal()):
        _drop_leader(output)
        output.append(merged("gap", "label", group))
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
    plain = all(token.kind in ("letter", "number", "stop", "sign", "joint", "prime", "dagger") for token in tokens)
    return "".join(token.text for token in tokens) if plain else ""


def _is_prose(tokens: list[Token]) -> bool:
    return len(tokens) > 1 or " " in tokens[0].text or not tokens[0].text.isascii()


def _is_remark(tokens: list[Token], *, apart: bool) -> bool:
    """Whether brackets hold a statement. Unless they stand `apart`, that may be an argument: `I(y = 1)`."""
    if at(tokens, 0).kind == "words" and is_cue(tokens[0].text):
        return True
    kinds = {token.kind for token in tokens if token.hint != "word"}
    return apart and not kinds.isdisjoint({"relation", "forall", "link", "words"})
