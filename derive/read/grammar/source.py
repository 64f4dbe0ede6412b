"""A position in LaTeX source, with the scopes open there and the tokens read so far."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from derive.read.grammar.tokens import GAP_SPACE, MAX_DEPTH, TOO_DEEP, Rejected, Scope, Token

_STRUCTURE = re.compile(r"\\(begin|end)\s*\{[a-zA-Z*]*\}|\\.|[{}]", re.DOTALL)
_BLANK = re.compile(r"\s*")


def _partners(text: str, *, doubled: bool) -> dict[int, tuple[int, int]]:
    r"""For each `{` and `\begin` that is closed, where its closer starts and ends."""
    partners = {}
    stack: list[tuple[int, bool]] = []
    environments = 0
    for found in _STRUCTURE.finditer(text):
        if doubled and found[0] in "{}" and text.endswith("\\\\", 0, found.start()):
            continue
        if found[0] == "{" or found[1] == "begin":
            stack.append((found.start(), found[0] == "{"))
            environments += found[0] != "{"
        elif found[0] == "}" and stack and stack[-1][1]:
            partners[stack.pop()[0]] = found.span()
        elif found[1] == "end" and environments:
            while stack[-1][1]:
                stack.pop()
            partners[stack.pop()[0]] = found.span()
            environments -= 1
    return partners


class Source:
    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0
        self.stop = len(text)
        # Markdown writers double the backslash of `\{`, `\}` and `\|` to get it past their renderer.
        self.doubled = (r"\\}" in text or r"\\|" in text) and any(
            len(re.findall(rf"(?<!\\)\\\\{sign}", text)) >= 2 for sign in (r"\|", "[{}]")
        )
        self.partners = _partners(text, doubled=self.doubled)
        self.scope = Scope(None, 0)
        self.font = ""
        self.space = 0
        self.tokens: list[Token] = []

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        found = pattern.match(self.text, self.position, self.stop)
        if found:
            self.position = found.end()
        return found

    def sees(self, pattern: re.Pattern[str]) -> bool:
        return pattern.match(self.text, self.position, self.stop) is not None

    def braces(self) -> tuple[int, int] | None:
        """The inside of the braces that come next, if any do."""
        self.take(_BLANK)
        if self.position < self.stop and self.text[self.position] == "{" and self.position in self.partners:
            closer = self.partners[self.position][0]
            if closer < self.stop:
                return self.position + 1, closer
        return None

    def emit(self, kind: str, text: str, start: int, *args: list[Token]) -> Token:
        if self.space >= GAP_SPACE and kind not in ("sub", "sup"):
            self.tokens.append(Token("gap", "", start, start, self.scope))
        token = Token(kind, text, start, self.position, self.scope)
        token.space, token.args, self.space = self.space, args, 0
        self.tokens.append(token)
        return token

    @contextmanager
    def scoped(self, start: int, font: str | None = None) -> Iterator[Scope]:
        """Tokens read here stay in the run, but remember what wraps them."""
        scope, outer_font, count = Scope(self.scope, start), self.font, len(self.tokens)
        if scope.depth > MAX_DEPTH:
            raise Rejected(TOO_DEEP)
        self.scope, self.font = scope, outer_font if font is None else font
        yield scope
        scope.end = self.position
        inside = [token for token in self.tokens[count:] if token.kind != "gap"]
        if inside:
            scope.first, scope.last = inside[0].head, inside[-1].tail
        self.scope, self.font = scope.parent, outer_font

    @contextmanager
    def apart(self, font: str | None = None) -> Iterator[list[Token]]:
        """Tokens read here form a run of their own."""
        outer, space = self.tokens, self.space
        self.tokens, self.space = [], 0
        with self.scoped(self.position, font) as scope:
            yield self.tokens
        scope.first = scope.last = None
        self.tokens, self.space = outer, space
