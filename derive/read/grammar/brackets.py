"""Pair visible brackets and bars into groups. One without a partner becomes a "stray" token."""

from dataclasses import dataclass, field

from derive.read.grammar.tokens import (
    BLANKS,
    NOTHING,
    OPERAND_ENDS,
    OPERAND_STARTS,
    SCRIPTS,
    SEPARATORS,
    Token,
    at,
    is_number,
    last_base,
    merged,
    split,
)

_PARTNER = {")": "(", "]": "[", "}": "{", ">": "<", "floor": "floor", "ceil": "ceil"}
_PAIRED = frozenset({"open", "close", "bar"})
_FUSED = {">=": "=", "gg": ">"}
_LOOKAHEAD = 60  # tokens searched for the other end of `<a, b>` or of `]0, 1[`
_SEARCHED = 8  # open brackets searched for a closer's partner


@dataclass
class _Open:
    token: Token
    start: int  # of its contents in the output
    commas: int = 0
    crossed_row: bool = False
    double_bars: bool = False  # it holds one that has no partner


@dataclass
class _Pairing:
    tokens: list[Token]
    output: list[Token] = field(default_factory=list)
    stack: list[_Open] = field(default_factory=list)

    @property
    def top(self) -> Token:
        return self.stack[-1].token if self.stack else NOTHING

    def open(self, token: Token) -> None:
        self.output.append(token)
        self.stack.append(_Open(token, len(self.output)))

    def close(self, closer: Token, brackets: str) -> None:
        entry = self.stack.pop()
        inside = self.output[entry.start :]
        if entry.double_bars and _names_divergence(self.output[max(0, entry.start - 4) : entry.start - 1]):
            inside = [merged("comma", ",", token) if token.is_a("stray", "||") else token for token in inside]
        group = merged("group", brackets, entry.token, closer, inside)
        self.output[entry.start - 1 :] = [group]

    def abandon(self) -> None:
        entry = self.stack.pop()
        self.output[entry.start - 1] = _stray(entry.token)
        if self.stack and entry.token.text == "||":
            self.stack[-1].double_bars = True

    def bracket(self, token: Token) -> None:
        while self.top.kind == "bar":
            self.abandon()
        wanted = _PARTNER[token.text]
        pair = self.top.text + token.text
        if self.top.text != wanted and pair in ("(]", "[)") and self.stack[-1].commas == 1:
            self.close(token, pair)
        elif any(entry.token.text == wanted for entry in self.stack[-_SEARCHED:]):
            while self.top.text != wanted:
                self.abandon()
            self.close(token, wanted if wanted == token.text else wanted + token.text)
        else:
            self.output.append(_stray(token))

    def bar(self, position: int) -> int:
        """Open or close with the bar here, or with it and the next. Returns how many were used."""
        token, following = self.tokens[position], at(self.tokens, position + 1)
        previous = last_base([t for t in self.output[-6:] if t.kind not in BLANKS])
        after_operand = previous.kind in OPERAND_ENDS or previous.kind in ("words", "bad") or self._holds_a_dot()
        may_close = self.top.kind == "bar" and after_operand and token.hint != "left"
        if token.hint == "opens" and self.top.hint == "opens" and following.kind in OPERAND_STARTS:
            may_close = False
        used = 1
        if token.text == "|" and following.is_a("bar", "|") and not (may_close and self.top.text == "|"):
            hint = token.hint
            token, used = merged("bar", "||", token, following), 2
            token.hint = hint
        if may_close and self.top.text == token.text:
            self.close(token, token.text)
        elif at(self.tokens, position + used).kind in SCRIPTS:  # it cannot open
            is_evaluation = token.text == "|" and following.kind == "sub"
            self.output.append(merged("at" if is_evaluation else "stray", token.text, token))
            self.output[-1].hint = "close"
        else:
            self.open(token)
        return used

    def _holds_a_dot(self) -> bool:
        only = self.stack and self.stack[-1].start == len(self.output) - 1
        return bool(only) and self.output[-1].kind in ("joint", "stop")

    def other(self, token: Token) -> None:
        if token.kind == "relation" or token.is_a("words", "s.t."):
            # No bracket but a set's holds a relation in a later row, and no bar holds one at all.
            while self.top.kind == "bar" or (self.stack and self.stack[-1].crossed_row and self.top.text != "{"):
                self.abandon()
        elif self.stack and token.kind == "comma":
            self.stack[-1].commas += 1
        elif token.kind == "row":
            for entry in self.stack[-_SEARCHED:]:
                entry.crossed_row = True
        self.output.append(token)


def _names_divergence(before: list[Token]) -> bool:
    name = last_base(before)
    return name.kind == "words" or name.font in ("text", "unknown") or name.is_a("letter", "B", "D", "d")


def _stray(token: Token) -> Token:
    stray = merged("mid" if token.is_a("bar", "|") else "stray", token.text, token)
    stray.hint = token.hint if token.hint == "lone" else token.kind
    return stray


def nest(tokens: list[Token]) -> list[Token]:
    if all(token.kind not in _PAIRED and token.text != "<" for token in tokens):
        return list(tokens)
    pairing = _Pairing(list(tokens))
    tokens, position = pairing.tokens, 0
    while position < len(tokens):
        if tokens[position].is_a("relation", "<"):
            _mark_angles(tokens, position, enclosed=bool(pairing.stack))
        elif tokens[position].is_a("relation", "in"):
            _mark_reversed_interval(tokens, position + 1)
        token = tokens[position]
        if token.kind == "bar":
            position += pairing.bar(position)
            continue
        if token.kind == "open":
            pairing.open(token)
        elif token.kind == "close":
            pairing.bracket(token)
        else:
            pairing.other(token)
        position += 1
    while pairing.stack:
        pairing.abandon()
    return pairing.output


def _mark_angles(tokens: list[Token], start: int, *, enclosed: bool) -> None:
    """Make brackets of the signs in `<a, b>`, but not of those in `a < 0, b > 0`."""
    depth, level = 0, []
    for end in range(start + 1, min(len(tokens), start + _LOOKAHEAD)):
        token = tokens[end]
        depth += (token.kind == "open") - (token.kind == "close")
        if depth < 0 or token.kind in ("relation", "row", "words", "link"):
            break
        if depth == 0:
            level.append(token)
    else:
        return
    # In `<a, b>=1` the closer has fused with the sign after it.
    fused = _FUSED.get(token.text) if token.kind == "relation" and token.end - token.start == 2 else None
    if depth or not (fused or token.is_a("relation", ">")):
        return
    parts = split(level, {"comma"})
    previous, following = at(tokens, start - 1), NOTHING if fused else at(tokens, end + 1)
    if previous.kind in OPERAND_ENDS or previous.kind in BLANKS:
        dotted = len(parts) == 1 and any(other.is_a("joint", "dot") for other in level)
        if not (len(parts) == 2 or dotted) or any(map(is_number, parts)) or following.kind == "number":
            return
        ambiguous = fused or following.kind in OPERAND_STARTS | {"gap"} or following.is_a("sign", "-")
        if ambiguous and not enclosed and not _within_equation(tokens, start, end):
            return
    tokens[start], tokens[end] = merged("open", "<", tokens[start]), merged("close", ">", token)
    if fused:
        closer = Token("close", ">", token.start, token.start + 1, token.scope)
        tokens[end : end + 1] = [closer, Token("relation", fused, token.start + 1, token.end, token.scope)]


def _within_equation(tokens: list[Token], start: int, end: int) -> bool:
    before = split(tokens[max(0, start - _LOOKAHEAD) : start], SEPARATORS - {"gap"})[-1]
    after = split(tokens[end + 1 : end + _LOOKAHEAD], SEPARATORS - {"gap"})[0]
    return (
        not before
        or any(token.kind == "big" or token.is_a("relation", "=", ":=") for token in before)
        or any(token.kind == "relation" for token in after)
    )


def _mark_reversed_interval(tokens: list[Token], start: int) -> None:
    """`]0, 1[` is the open interval."""
    if at(tokens, start).text not in ("[", "]"):
        return
    commas = 0
    for end in range(start + 1, min(len(tokens), start + _LOOKAHEAD)):
        commas += tokens[end].kind == "comma"
        if tokens[end].kind in ("open", "close"):
            if commas == 1 and tokens[start].text == "]":
                tokens[start] = merged("open", "(", tokens[start])
            if commas == 1 and tokens[end].text == "[" and at(tokens, end + 1).kind not in OPERAND_STARTS:
                tokens[end] = merged("close", ")", tokens[end])
            return
