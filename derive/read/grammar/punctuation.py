"""Settle the signs that either separate statements or belong to one: words, stops, colons, arrows and spaces."""

import re

from derive.read.grammar.tokens import (
    BLANKS,
    NOTHING,
    OPERAND_ENDS,
    OPERAND_STARTS,
    OPERATORS,
    PREFIXES,
    SCRIPTS,
    SEPARATORS,
    WIDE_SPACE,
    WORD_SPACE,
    Token,
    after_scripts,
    at,
    is_extremum,
    is_name,
    merged,
)
from derive.read.grammar.vocabulary import INDEX_LETTERS, INEQUALITIES
from derive.read.grammar.words import is_cue, open_brackets

_LEADING_GROUP = re.compile(r"[1-9]\d?(?:\d{3}){0,4}")
_THOUSANDS = re.compile(r"\d{3}(?:\.\d+)?")
_CLAUSE_ENDS = (SEPARATORS - {"gap", "stop"}) | {"connective"}


class _Clause:
    """What has been seen since the last separator."""

    def __init__(self) -> None:
        self.first = self.base = NOTHING  # its first token, and its last that is not a script
        self.signs: list[str] = []
        self.side: list[Token] = []
        self.optimises = False

    def add(self, token: Token) -> None:
        if self.first is NOTHING:
            self.first = token
        if token.kind not in SCRIPTS:
            self.base = token
        if token.kind == "relation":
            self.signs.append(token.text)
            self.side = []
        else:
            self.side.append(token)
        self.optimises |= is_extremum(token)

    @property
    def is_open(self) -> bool:
        postfix = self.signs[-1:] == ["to"] and is_extremum(self.base)
        return self.base.kind in OPERATORS | PREFIXES and not postfix


def punctuate(tokens: list[Token]) -> list[Token]:
    tokens = _with_thousands(tokens)
    ahead = _signs_ahead(tokens)
    output: list[Token] = []
    clause = _Clause()
    for position, token in enumerate(tokens):
        previous = at(output, len(output) - 1)
        if token.is_a("words", "and") and not clause.signs and is_name(clause.side) and ahead[position]:
            token = merged("comma", ",", token)
        elif token.kind == "words" and _is_operand(tokens, position, clause):
            token = merged("letter", token.text, token)
            token.font = "text"
        elif token.kind == "comma" and _is_decimal_comma(tokens, position, clause, ahead):
            token = merged("bad", "a comma may be a decimal point", token)
        elif token.kind == "stop":
            token = _stop(tokens, position, clause, ahead[position])
        elif token.is_a("relation", ":"):
            token = _colon(tokens, position, clause, ahead[position])
        elif token.is_a("relation", "to") and _is_inference(tokens, position, clause, ahead[position]):
            token = merged("link", "implies", token)
        elif token.kind == "connective" and (clause.signs or clause.first is NOTHING) and ahead[position]:
            token = merged("link" if token.text == "or" else "words", token.text, token)
        elif clause.signs and _opens_margin_note(tokens, position):
            token = merged("words", "|", token)
        elif previous.kind != "gap" and _starts_anew(tokens, position, clause, ahead[position]):
            output.append(merged("gap", "", token))
            clause = _Clause()
        output.append(token)
        if token.kind not in SEPARATORS:
            clause.add(token)
        elif token.kind not in BLANKS or not _runs_on(tokens, position, clause):
            clause = _Clause()
    return output


def _with_thousands(tokens: list[Token]) -> list[Token]:
    """Outside brackets and ranges, `1,500` is one number."""
    output: list[Token] = []
    for token in tokens:
        if token.kind == "number" and len(output) > 1 and output[-1].text == ",":
            head = output[-2]
            is_grouped = head.kind == "number" and head.end + 1 == token.start and _THOUSANDS.fullmatch(token.text)
            is_listed = at(output, len(output) - 3).kind == "comma" and at(output, len(output) - 4).kind == "number"
            if is_grouped and not is_listed and _LEADING_GROUP.fullmatch(head.text):
                output[-2:] = [merged("number", head.text + token.text, head, token)]
                continue
        output.append(token)
    return output


def _runs_on(tokens: list[Token], position: int, clause: _Clause) -> bool:
    """Whether the clause goes on after this gap or row break."""
    following = _next_shown(tokens, position)
    if tokens[position].kind == "gap" and (following.kind in ("connective", "mid") or following.text == "to"):
        return True
    return clause.is_open or (following.kind in OPERATORS and not following.is_a("relation", "to"))


def _opens_margin_note(tokens: list[Token], position: int) -> bool:
    r"""A bar or an arrow that sets a note beside an equation: `2x = 4 \quad | \cdot 3`."""
    previous, token, following = (at(tokens, position + step) for step in (-1, 0, 1))
    if token.kind == "mid":
        return previous.kind == "gap" or following.kind in ("joint", "sign") or following.is_a("relation", ":")
    spaced = previous.kind == "gap" and at(tokens, position - 2).kind != "row"
    return token.is_a("relation", "gets") and (spaced or following.kind == "words")


def _signs_ahead(tokens: list[Token]) -> list[str]:
    """For each token, the next relation sign after it in its clause, or ""."""
    ahead, sign = [], ""
    for token in reversed(tokens):
        ahead.append(sign)
        if token.kind in _CLAUSE_ENDS:
            sign = ""
        elif token.kind == "relation":
            sign = token.text
    return ahead[::-1]


def _next_shown(tokens: list[Token], position: int) -> Token:
    return next((token for token in tokens[position + 1 : position + 8] if token.kind not in ("gap", "row")), NOTHING)


def _is_operand(tokens: list[Token], position: int, clause: _Clause) -> bool:
    """Whether words name a quantity, as in `margin = 2 / |w|`."""
    token, following = tokens[position], at(tokens, position + 1)
    if token.text == "s.t." or token.hint == "aside" or open_brackets(token.text):
        return False
    shown = _next_shown(tokens, position)
    called = token.hint == "word" and following.is_a("group", "()", "[]") and not following.space
    if clause.is_open:
        leads = is_cue(token.text) or (shown.kind in OPERAND_STARTS and not called)
        return not (is_extremum(clause.base) and leads)
    if is_cue(token.text) or token.text.startswith("("):
        return False
    if next((other for other in tokens[position + 1 : position + 5] if other.kind != "gap"), NOTHING).kind == "row":
        return token.hint == "word" and not token.space and at(tokens, position - 1).kind in OPERAND_ENDS
    if shown.kind == "relation" and shown.text not in (":", "to"):
        return True
    if following.kind in SCRIPTS or following.kind in ("joint", "slash") or following.is_a("sign", "+"):
        return True
    touches = at(tokens, position - 1).kind in OPERAND_ENDS and token.space < WORD_SPACE
    return called or (touches and token.hint == "word")


def _is_decimal_comma(tokens: list[Token], position: int, clause: _Clause, ahead: list[str]) -> bool:
    """`L = 0,5 w^2` is not the two statements `L = 0` and `5 w^2`."""
    before, digits, after = (at(tokens, position + step) for step in (-1, 1, 2))
    if not before.is_a("number", "0") or digits.kind != "number" or digits.start != before.end + 1:
        return False
    goes_on = after.kind in OPERAND_STARTS | {"joint"}
    return goes_on and not (len(clause.side) == 1 and clause.signs and ahead[position + 1])


def _stop(tokens: list[Token], position: int, clause: _Clause, ahead: str) -> Token:
    """A full stop between two factors is a product."""
    token, previous, following = tokens[position], at(tokens, position - 1), at(tokens, position + 1)
    if is_extremum(clause.base):
        return merged("gap", "", token)
    if previous.kind not in OPERAND_ENDS or following.kind not in OPERAND_STARTS or is_extremum(following):
        return token
    apart = following.space > 0 or previous.kind == "number" or (following.start > token.end == previous.end + 1)
    return token if clause.signs and ahead and apart else merged("joint", "dot", token)


def _colon(tokens: list[Token], position: int, clause: _Clause, ahead: str) -> Token:
    token, following = tokens[position], _next_shown(tokens, position)
    if is_extremum(clause.base) or clause.first is NOTHING:
        return merged("gap", "", token)
    ends = following is NOTHING or following.kind in SEPARATORS or at(tokens, position + 1).kind == "row"
    if ends or is_extremum(following) or clause.signs or clause.optimises:
        return merged("stop", ":", token)
    return token


def _is_inference(tokens: list[Token], position: int, clause: _Clause, ahead: str) -> bool:
    following = _next_shown(tokens, position)
    if is_extremum(following) and clause.first is not NOTHING:
        after = at(tokens, after_scripts(tokens, tokens.index(following, position) + 1))
        return after.kind in OPERAND_STARTS and after.space < WORD_SPACE
    if clause.first is NOTHING or following is NOTHING or following.kind in SEPARATORS:
        return True
    if ":" in clause.signs or "to" in clause.signs:
        return False
    stated = bool(clause.signs) or clause.first.kind in ("nabla", "partial", "fraction")
    return stated and (ahead not in ("", "to") or at(tokens, position + 1).kind == "row")


def _starts_anew(tokens: list[Token], position: int, clause: _Clause, ahead: str) -> bool:
    r"""Whether a statement starts here although little or no space comes first: `a \ge 0 \; b \ge 0`."""
    token, following = tokens[position], at(tokens, position + 1)
    if token.kind not in OPERAND_STARTS or clause.is_open or clause.first is NOTHING:
        return False
    after_number = len(clause.side) == 1 and clause.side[0].kind == "number" and not clause.side[0].font
    if not ahead:  # only a multiplier in brackets, beside its constraint
        noted = (
            token.is_a("group", "()", "[]") and is_name(token.args[0]) and following.kind in SEPARATORS | {"nothing"}
        )
        return noted and bool(clause.signs) and token.space >= (WORD_SPACE if after_number else WIDE_SPACE)
    if not clause.signs:
        return clause.optimises and token.space >= WIDE_SPACE
    if token.kind == "letter" and token.text in INDEX_LETTERS and following.is_a("relation", "in", "notin", "!="):
        return True
    if after_number:
        return clause.side[0].text == "0" or token.space >= WORD_SPACE
    lower_bound = len(clause.signs) == 1 and clause.first.kind == "number"
    bounded = clause.signs[-1] in INEQUALITIES | {"in"} and not lower_bound and "=" not in clause.signs
    return token.space >= (WORD_SPACE + 1 if bounded else WIDE_SPACE)
