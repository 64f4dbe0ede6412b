"""Decide, for each row and each stretch between separators, whether it goes on with a statement or starts one."""

import re
from dataclasses import dataclass, field

from derive.read.grammar.tokens import (
    NOTHING,
    OPERATORS,
    PREFIXES,
    SEPARATORS,
    Part,
    Token,
    at,
    holds,
    is_extremum,
    is_name,
    is_number,
    last_base,
    merged,
    split,
)
from derive.read.grammar.vocabulary import INEQUALITIES
from derive.read.grammar.words import is_condition

_ASIDE = re.compile(r"\(?(?:where|with|since|because|for|using|given|as)\b", re.IGNORECASE)
_MOST_CELLS = 12  # searched for the condition of a row
_LONGEST_SUBJECT = 40  # tokens
_PLAIN = frozenset({"letter", "number", "sub", "sup"})

Piece = tuple[list[Token], list[Token]]  # a run of separators, and the tokens after it


@dataclass
class _Statement:
    tokens: list[Token] = field(default_factory=list)
    relates: bool = False
    optimises: bool = False
    conditional: bool = False  # an "if" follows, so the next row may be another branch
    side: int = 0  # where its last side starts
    serves: str = ""  # as a "constraint", an "aside" or a "consequence" of an earlier statement
    follows_extremum: bool = False  # an earlier statement of the formula has one

    def extend(self, tokens: list[Token]) -> None:
        last = at(self.tokens, len(self.tokens) - 1)
        # Some styles repeat the sign on both sides of a row break.
        repeated = last.kind in OPERATORS and tokens[0].is_a(last.kind, last.text)
        for token in tokens[repeated:]:
            self.tokens.append(token)
            self.optimises |= is_extremum(token)
            if token.kind == "relation":
                self.relates, self.side = True, len(self.tokens)

    @property
    def is_complete(self) -> bool:
        return self.relates or self.optimises

    @property
    def ends_in_number(self) -> bool:
        return self.relates and is_number(self.tokens[self.side : self.side + 3])

    @property
    def last_sign(self) -> Token:
        return at(self.tokens, self.side - 1)

    @property
    def subject(self) -> list[Token]:
        return split(self.tokens[:_LONGEST_SUBJECT], {"relation"})[0]

    @property
    def ends_as_constraint(self) -> bool:
        """Whether it has the look of one row of a system, with nothing on its right that would need a second row."""
        if not self.relates or self.ends_in_number:
            return self.relates
        right = self.tokens[self.side : self.side + 5]
        is_short = len(right) < 5 and all(token.kind in _PLAIN for token in right[1:]) and not holds(right, "big")
        is_row = self.last_sign.text in INEQUALITIES or holds(self.subject, "sign")
        return (is_short and is_row) or (self.serves == "constraint" and not holds(self.tokens[self.side :], "big"))

    @property
    def is_open(self) -> bool:
        base = last_base(self.tokens[-4:])
        if is_extremum(base) and any(token.is_a("relation", "to") for token in self.tokens[-4:]):
            return False
        if [token.text for token in self.tokens[-2:]] == ["-", "inf"]:
            return False
        return base.kind in OPERATORS | PREFIXES or _is_derivative_sign(base)


def _is_derivative_sign(token: Token) -> bool:
    return token.kind == "fraction" and [top.kind for top in token.args[0]] == ["partial"]


def _pieces(tokens: list[Token]) -> list[Piece]:
    """Gaps and commas before a relation sign do not divide, and nor do the columns of a row that opens with a sign."""
    pieces: list[Piece] = [([], [])]
    is_led = False  # the last piece opens its row with a sign, and has no relation after that
    for token in tokens:
        separators, body = pieces[-1]
        if token.kind in SEPARATORS:
            if body:
                pieces.append(([], []))
            pieces[-1][0].append(token)
            continue
        if not body and len(pieces) > 1 and token.kind == "relation" and _is_padding(separators):
            pieces.pop()
            token = merged("relation", token.text, token)
            token.hint = "aligned"
        elif not body and is_led and _is_next_term(pieces[-2][1][-1], separators, token):
            pieces.pop()
        separators, body = pieces[-1]
        if body:
            is_led &= token.kind != "relation"
        else:
            is_led = token.kind in ("sign", "relation") and holds(separators, "row")
        body.append(token)
    return pieces


def _is_next_term(previous: Token, separators: list[Token], token: Token) -> bool:
    if any(separator.kind != "gap" or separator.text == "remark" for separator in separators):
        return False
    return previous.kind in OPERATORS or (token.kind == "sign" and any(gap.text == "&" for gap in separators))


def _is_padding(separators: list[Token]) -> bool:
    return all(token.kind in ("gap", "comma") and token.text != "remark" for token in separators)


def join_rows(tokens: list[Token]) -> list[Part]:
    pieces = _pieces(tokens)
    parts: list[Part] = []
    last: _Statement | None = None
    anchor: _Statement | None = None  # the statement that a later row may continue, past any remarks on it
    row_has_statement = has_extremum = False
    serves = ""
    for place, (separators, body) in enumerate(pieces):
        kinds = {separator.kind for separator in separators}
        said = [separator.text for separator in separators if separator.kind == "words"]
        if "row" in kinds:
            row_has_statement = False
        if "link" in kinds or "s.t." in said:
            serves = "" if not last else "constraint" if "s.t." in said else "consequence"
            anchor, row_has_statement = None, False
        if anchor and any(map(is_condition, said)):
            anchor.conditional = True
        if not body:
            parts += separators
            continue
        own = _own_statement(anchor, pieces, place) if anchor and "row" in kinds and not anchor.is_open else None
        following = at(pieces[place + 1][1], 0) if place + 1 < len(pieces) else NOTHING
        blank = kinds <= {"gap", "row"} and not any(_is_border(separator, last, body) for separator in separators)
        adjacent = last is anchor or "row" not in kinds
        if (
            not own
            and last
            and blank
            and (last.is_open or (adjacent and _continues(last, separators, body, following)))
        ):
            last.extend(body)
        elif not own and anchor and _resumes(anchor, separators, body):
            anchor.extend(body)
            parts += [separator for separator in separators if separator.kind in ("words", "range")]
            last = anchor
        else:
            is_aside = anchor is not None and any(map(_ASIDE.match, said))
            last = _Statement(follows_extremum=has_extremum)
            last.extend(own or body)
            if own or (is_extremum(body[0]) and "s.t." not in said):
                serves = ""
            last.serves = serves or ("aside" if is_aside else "")
            parts += [*separators, last.tokens]
            if not (row_has_statement and anchor and anchor.is_complete) or _is_listed(anchor, kinds, last):
                anchor = last
        row_has_statement = True
        has_extremum |= last.optimises
    return parts


def _is_listed(anchor: _Statement, kinds: set[str], statement: _Statement) -> bool:
    """Whether an equation after a comma is the next of a list, and no side condition of the one that is aligned."""
    is_equation = any(token.is_a("relation", "=") for token in statement.tokens)
    is_beside = anchor.last_sign.hint == "aligned" and statement.last_sign.hint != "aligned"
    return "comma" in kinds and kinds <= {"comma", "gap"} and is_equation and not is_beside


def _own_statement(above: _Statement, pieces: list[Piece], place: int) -> list[Token] | None:
    """The statement that a row makes although it looks like the rest of the one above, if it makes one."""
    row = pieces[place][1]
    if not above.relates:
        return None
    opens_with_sign = row[0].kind == "relation"
    if above.conditional and _has_condition(pieces, place) and 0 < len(above.subject) < _LONGEST_SUBJECT:
        if opens_with_sign:  # the next branch of a definition by cases that has no brace
            return [*above.subject, *row]
        if not holds(row, "relation") and not any(map(_is_said, pieces[place][0][-1:])):
            return [*above.subject, above.last_sign, *row]
    if not opens_with_sign:
        return None
    if above.tokens[0].is_a("sign", "+") and row[0].text == "=" and holds(row[1:], "relation"):
        return row[1:]  # the total of rows that are added up
    return row if _returns_to_chain(above, row) else None


def _is_said(separator: Token) -> bool:
    return separator.kind == "words"


def _has_condition(pieces: list[Piece], place: int) -> bool:
    for separators, _ in pieces[place + 1 : place + _MOST_CELLS]:
        for separator in separators:
            if separator.kind == "row" or _is_said(separator):
                return is_condition(separator.text)
    return False


def _returns_to_chain(above: _Statement, row: list[Token]) -> bool:
    """Whether a row that opens with a relation sign passes over the statement above, to the one that that serves."""
    if not above.serves:
        return False
    if at(row, 1).is_a("big", "min", "max", "inf", "sup") and above.follows_extremum and not above.optimises:
        return True
    if above.serves == "aside":
        return above.ends_in_number or (above.last_sign.hint != "aligned" and above.last_sign.text != "=")
    return above.serves == "constraint" and (above.ends_in_number or above.last_sign.hint != "aligned")


def _is_border(separator: Token, left: _Statement | None, right: list[Token]) -> bool:
    """A remark's brackets end a statement, and so does a brace around rows, unless it holds an objective."""
    objective = left and left.is_open and (is_extremum(right[0]) or is_extremum(last_base(left.tokens[-4:])))
    return separator.text == "remark" or (separator.text == "brace" and not objective)


def _resumes(anchor: _Statement, separators: list[Token], body: list[Token]) -> bool:
    """Whether a row goes on with a statement that was followed by a remark or a comma."""
    shown = [separator for separator in separators if separator.kind != "gap" and separator.hint != "aside"]
    if not shown or shown[-1].kind != "row" or shown[-1].text == "brace":
        return False
    if body[0].kind == "relation" or anchor.is_open:
        return True
    goes_on = body[0].kind in OPERATORS and not holds(body, "relation")
    return goes_on and anchor.is_complete and not anchor.conditional


def _continues(left: _Statement, separators: list[Token], right: list[Token], following: Token) -> bool:
    """Whether `right` goes on with `left`, when only space or a row break lies between them."""
    first, relates = right[0], holds(right, "relation")
    if first.kind == "sign" and relates and left.is_complete:
        return not left.ends_as_constraint and (first.text == "+" or _is_chain_step(left, right))
    if first.kind in OPERATORS | {"sub", "sup", "mid", "at"} or (first.kind == "stray" and first.hint == "close"):
        return True
    if is_extremum(first):
        return False
    in_row = not holds(separators, "row")
    touching = all(separator.hint == "touching" for separator in separators)
    if not left.is_complete:
        return touching or (in_row and (holds(left.tokens[-40:], "big") or _is_bracketed_sum(first)))
    last_term = split(left.tokens[max(left.side, len(left.tokens) - 40) :], {"sign"})[-1]
    summing = any(token.is_a("big", "sum") for token in last_term)
    if left.ends_in_number:
        return False
    if relates:  # a column mark that only lines up the last factor of a sum
        factor, *rest = split(right, {"relation"})
        return (
            touching
            and summing
            and is_name(factor)
            and len(factor) > 1
            and right[len(factor)].text == "="
            and is_number(rest[0])
        )
    if _is_bracketed_sum(first):
        return following.text not in INEQUALITIES
    if first.kind == "group" or (following.kind == "relation" and not in_row):
        return False
    if first.kind == "big":
        return in_row or summing or _is_coefficient(last_term)
    if in_row and not is_name(right):
        return summing or holds(right, "sign") or left.optimises
    return summing and len(right) > 1


def _is_coefficient(term: list[Token]) -> bool:
    return len(term) == 1 and (term[0].kind in ("number", "fraction") or term[0].text in ("C", "lambda"))


def _is_bracketed_sum(token: Token) -> bool:
    return token.is_a("group", "()", "[]", "{}") and holds(token.args[0], "sign")


def _is_chain_step(left: _Statement, right: list[Token]) -> bool:
    """Whether a row such as `- b = c` ends a long side and takes the next step, or is an equation of its own."""
    place = next(place for place, token in enumerate(right) if token.kind == "relation")
    if right[place].text in INEQUALITIES:
        return False
    if place == len(right) - 1:
        return True
    subject = split(left.tokens[: place + 1], {"relation"})[0]
    if _spelling(subject) == _spelling(right[1:place]):  # `b = ...`, then `-b = ...`
        return False
    bounded = left.last_sign.text in INEQUALITIES
    return not bounded and right[place].hint != "aligned" and len(right) - place > 4


def _spelling(tokens: list[Token]) -> list[tuple]:
    return [(token.kind, token.text, token.marks, list(map(_spelling, token.args))) for token in tokens]
