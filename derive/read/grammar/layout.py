"""Cut a formula into statements, joining those that run over several rows."""

import re
from dataclasses import dataclass, field

from derive.read.grammar.brackets import nest
from derive.read.grammar.listings import join_listings
from derive.read.grammar.punctuation import punctuate
from derive.read.grammar.ranges import fold_ranges
from derive.read.grammar.remarks import drop_labels, unfold_braces
from derive.read.grammar.tokens import (
    NOTHING,
    OPERATORS,
    PREFIXES,
    SEPARATORS,
    Part,
    Token,
    after_scripts,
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

_CONDITION = re.compile(r"(?:if|when|otherwise|else)\b")
_STRENGTH = {"gap": 0, "comma": 1, "row": 2}


@dataclass
class _Statement:
    tokens: list[Token] = field(default_factory=list)
    relates: bool = False
    optimises: bool = False
    conditional: bool = False  # an "if" follows, so the next row may be another branch
    side: int = 0  # where its last side starts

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
    def is_open(self) -> bool:
        base = last_base(self.tokens[-4:])
        if is_extremum(base) and any(token.is_a("relation", "to") for token in self.tokens[-4:]):
            return False
        if [token.text for token in self.tokens[-2:]] == ["-", "inf"]:
            return False
        return base.kind in OPERATORS | PREFIXES or _is_derivative_sign(base)


def _is_derivative_sign(token: Token) -> bool:
    return token.kind == "fraction" and [top.kind for top in token.args[0]] == ["partial"]


def cut(tokens: list[Token]) -> list[Part]:
    tokens = punctuate(fold_ranges(drop_labels(nest(unfold_braces(tokens)))))
    return join_listings(_tidy_links(_join(_pieces(tokens))))


def _pieces(tokens: list[Token]) -> list[tuple[list[Token], list[Token]]]:
    """Each run of separators with the tokens after it. Gaps and commas before a relation sign do not count."""
    pieces: list[tuple[list[Token], list[Token]]] = [([], [])]
    for token in tokens:
        separators, body = pieces[-1]
        if token.kind in SEPARATORS:
            if body:
                pieces.append(([], []))
            pieces[-1][0].append(token)
        elif token.kind == "relation" and not body and len(pieces) > 1 and _is_padding(separators):
            pieces.pop()
            pieces[-1][1].append(aligned := merged("relation", token.text, token))
            aligned.hint = "aligned"
        else:
            body.append(token)
    return pieces


def _is_padding(separators: list[Token]) -> bool:
    return all(token.kind in ("gap", "comma") and token.text != "remark" for token in separators)


def _join(pieces: list[tuple[list[Token], list[Token]]]) -> list[Part]:
    parts: list[Part] = []
    last = anchor = None  # the anchor is the statement that a later row may continue, past any remarks on it
    row_has_statement = False
    for place, (separators, body) in enumerate(pieces):
        kinds = {separator.kind for separator in separators}
        if "row" in kinds:
            row_has_statement = False
        if "link" in kinds or any(separator.is_a("words", "s.t.") for separator in separators):
            anchor, row_has_statement = None, False
        if anchor and any(separator.kind == "words" and _CONDITION.match(separator.text) for separator in separators):
            anchor.conditional = True
        if not body:
            parts += separators
            continue
        following = at(pieces[place + 1][1], 0) if place + 1 < len(pieces) else NOTHING
        blank = kinds <= {"gap", "row"} and not any(_is_border(separator, last, body) for separator in separators)
        adjacent = last is anchor or "row" not in kinds
        if last and blank and (last.is_open or (adjacent and _continues(last, separators, body, following))):
            last.extend(body)
        elif anchor and _resumes(anchor, separators, body):
            anchor.extend(body)
            parts += [separator for separator in separators if separator.kind in ("words", "range")]
            last = anchor
        else:
            last = _Statement()
            last.extend(body)
            parts += [*separators, last.tokens]
            listed = "comma" in kinds and kinds <= {"comma", "gap"} and any(t.is_a("relation", "=") for t in body)
            if listed or not (row_has_statement and anchor and anchor.is_complete):
                anchor = last
        row_has_statement = True
    return parts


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
        return not left.ends_in_number and (first.text == "+" or _is_chain_step(left, right))
    if first.kind in OPERATORS | {"sub", "sup", "mid"} or (first.kind == "stray" and first.hint == "close"):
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
    bounded = at(left.tokens, left.side - 1).text in INEQUALITIES
    return not bounded and right[place].hint != "aligned" and len(right) - place > 4


def _spelling(tokens: list[Token]) -> list[tuple]:
    return [(token.kind, token.text, token.marks, list(map(_spelling, token.args))) for token in tokens]


def _tidy_links(parts: list[Part]) -> list[Part]:
    """Keep the strongest of neighbouring separators, and none where it says nothing."""
    tidy: list[Part] = []
    pending: Token | None = None
    for part in parts:
        if isinstance(part, list) and is_extremum(part[0]) and after_scripts(part, 1) == len(part):
            part = merged("words", part[0].text, part[0], part[-1])
        if isinstance(part, Token) and part.kind not in ("words", "range", "link"):
            kind = "gap" if part.kind == "stop" else part.kind
            if pending is None or _STRENGTH[kind] > _STRENGTH[pending.text]:
                pending = merged("link", kind, part)
                pending.hint = part.text
            continue
        neighbours = [other for other in (*tidy[-1:], part) if isinstance(other, Token)]
        if pending and tidy and not any(_absorbs(other, pending) for other in neighbours):
            tidy.append(pending)
        tidy.append(part)
        pending = None
    return tidy


def _absorbs(neighbour: Token, separator: Token) -> bool:
    if neighbour.kind == "link":
        return neighbour.text != "exists" or separator.text == "gap"
    return neighbour.kind == "words" and separator.text == "gap"
