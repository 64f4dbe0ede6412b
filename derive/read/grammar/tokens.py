"""Tokens, the invisible wrappers around them, and the spans that follow from both."""

from collections.abc import Collection, Sequence

MAX_LENGTH = 20_000
MAX_DEPTH = 40
TOO_DEEP = f"it is nested more than {MAX_DEPTH} levels deep"

# Horizontal space, in eighteenths of an em.
WORD_SPACE = 4
WIDE_SPACE = 9
GAP_SPACE = 16

SCRIPTS = frozenset({"sub", "sup"})
ATOMS = frozenset({"letter", "number", "group", "brace", "fraction", "root", "binomial", "matrix", "cases", "special"})
PREFIXES = frozenset({"big", "function", "nabla", "partial"})
OPERAND_STARTS = ATOMS | PREFIXES
OPERAND_ENDS = ATOMS | SCRIPTS | {"close", "dots", "postfix"}
OPERATORS = frozenset({"sign", "joint", "slash", "relation", "set", "infix"})
BLANKS = frozenset({"gap", "row"})
SEPARATORS = BLANKS | {"comma", "stop", "words", "link", "range"}
_EXTREMA = frozenset({"min", "max", "inf", "sup", "argmin", "argmax"})


class Scope:
    """Braces, a font, a colour or an environment: a stretch of source that a span may not cut in two."""

    __slots__ = ("depth", "end", "first", "last", "parent", "plain", "start", "styled")

    def __init__(self, parent: "Scope | None", start: int) -> None:
        self.parent: Scope = parent or self
        self.depth: int = parent.depth + 1 if parent else 0
        self.start = self.end = start
        self.first: Token | None = None
        self.last: Token | None = None
        self.plain = False  # bare braces
        self.styled = False  # a font or an accent, which belongs to the node that fills it


class Token:
    """One sign of a formula. A command's arguments, and what stands between brackets, are in `args`."""

    __slots__ = ("args", "end", "font", "head", "hint", "kind", "marks", "scope", "space", "start", "tail", "text")

    def __init__(self, kind: str, text: str, start: int, end: int, scope: Scope) -> None:
        self.kind = kind
        self.text = text
        self.start = start
        self.end = end
        self.scope = scope
        self.font = ""
        self.marks: tuple[str, ...] = ()
        self.args: Sequence[list[Token]] = ()
        self.space = 0  # typeset space before it
        self.hint = ""
        # The first and last tokens of the source that this one stands for.
        self.head = self.tail = self

    def is_a(self, kind: str, *texts: str) -> bool:
        return self.kind == kind and self.text in texts


Part = list[Token] | Token  # a statement, or the words, link or range between two
NOTHING = Token("nothing", "", 0, 0, Scope(None, 0))


class Rejected(Exception):
    """The statement cannot be read."""

    def __init__(self, reason: str, token: Token = NOTHING) -> None:
        super().__init__(reason)
        self.reason = reason
        self.token = token


def at(tokens: Sequence[Token], position: int) -> Token:
    return tokens[position] if 0 <= position < len(tokens) else NOTHING


def merged(kind: str, text: str, first: Token, last: Token | None = None, *args: list[Token]) -> Token:
    """A new token that stands for the source from `first` to `last`."""
    last = last or first
    token = Token(kind, text, first.start, last.end, first.scope)
    token.head, token.tail, token.space, token.args = first.head, last.tail, first.space, args
    return token


def span(first: Token, last: Token) -> tuple[int, int]:
    """The shortest stretch of source that holds both tokens and cuts no scope."""
    first, last = first.head, last.tail
    start, end = min(first.start, last.start), max(first.end, last.end)
    scope, other = first.scope, last.scope
    while scope is not other and (scope.depth or other.depth):
        if scope.depth < other.depth:
            scope, other = other, scope
        start, end, scope = min(start, scope.start), max(end, scope.end), scope.parent
    while scope.depth and scope.first is first and scope.last is last:
        if scope.styled:
            start, end = scope.start, scope.end
        scope = scope.parent
    return start, end


def split(tokens: Sequence[Token], kinds: Collection[str]) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.kind in kinds:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def visible(tokens: Sequence[Token]) -> list[Token]:
    return [token for token in tokens if token.kind not in BLANKS]


def holds(tokens: Sequence[Token], kind: str) -> bool:
    return any(token.kind == kind for token in tokens)


def after_scripts(tokens: Sequence[Token], position: int) -> int:
    while at(tokens, position).kind in SCRIPTS:
        position += 1
    return position


def last_base(tokens: Sequence[Token]) -> Token:
    """The last token that is not a script."""
    return next((token for token in reversed(tokens) if token.kind not in SCRIPTS), NOTHING)


def is_name(tokens: Sequence[Token]) -> bool:
    return at(tokens, 0).kind == "letter" and after_scripts(tokens, 1) == len(tokens)


def is_number(tokens: Sequence[Token]) -> bool:
    return [token.kind for token in tokens[:3]] in (["number"], ["sign", "number"])


def is_extremum(token: Token) -> bool:
    return token.kind == "big" and token.text in _EXTREMA


def is_argument_list(token: Token) -> bool:
    """Whether round brackets hold what looks like the arguments of a function."""
    if not token.is_a("group", "()"):
        return False
    parts = split(visible(token.args[0]), {"comma"})
    return len(parts) > 1 or is_name(parts[0])
