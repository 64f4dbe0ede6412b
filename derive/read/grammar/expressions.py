"""Recursive descent over the tokens of one statement."""

from dataclasses import dataclass
from fractions import Fraction

from derive.read import tree
from derive.read.grammar import enclosures, opaque, operators, scripts, unknown
from derive.read.grammar.brackets import nest
from derive.read.grammar.tokens import (
    MAX_DEPTH,
    NOTHING,
    OPERAND_STARTS,
    SCRIPTS,
    TOO_DEEP,
    Rejected,
    Token,
    after_scripts,
    is_argument_list,
    is_extremum,
    merged,
    span,
    visible,
)
from derive.read.grammar.vocabulary import CURLY
from derive.read.grammar.words import is_cue
from derive.read.tree import Node

_FACTOR_STARTS = OPERAND_STARTS | {"dots", "words"}


@dataclass(frozen=True)
class Context:
    text: str
    t_is_index: bool  # t counts something in the formula, so `x^t` is no transpose


def _is_zero(node: Node) -> bool:
    return isinstance(node, tree.Number) and node.value == 0


def _is_abbreviation(left: Token, right: Token) -> bool:
    return left.end == right.start and left.kind == right.kind == "letter" and (left.text + right.text).isupper()


class Reader:
    """Reads a run of tokens whose brackets are already paired."""

    def __init__(self, tokens: list[Token], context: Context, depth: int = 0) -> None:
        self.tokens = visible(tokens)
        self.context = context
        self.position = 0
        self.depth = depth
        self.descend()

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise Rejected(TOO_DEEP)

    def peek(self, ahead: int = 0) -> Token:
        place = self.position + ahead
        return self.tokens[place] if 0 <= place < len(self.tokens) else NOTHING

    def take(self) -> Token:
        self.position += 1
        return self.tokens[self.position - 1]

    def since(self, start: int) -> tuple[int, int]:
        return span(self.tokens[start], self.tokens[self.position - 1])

    def child(self, tokens: list[Token]) -> "Reader":
        return Reader(tokens, self.context, self.depth)

    def read(self, tokens: list[Token]) -> Node:
        """All of a nested run, as one expression or relation."""
        child = self.child(tokens)
        if len(tokens) == 1 and tokens[0].kind in ("letter", "number"):  # most scripts
            return child._atom()
        return child.whole()

    def argument(self, tokens: list[Token]) -> Node:
        return self.read(nest(tokens))

    def unexpected(self) -> Rejected:
        token = self.peek()
        if token.kind == "bad":
            return Rejected(token.text, token)
        if token.kind == "stray":
            return Rejected(f"{self.written(token)} has no partner", token)
        if token is not NOTHING:
            return Rejected(f"unexpected {self.written(token)}", token)
        if not self.tokens:
            return Rejected("a part of it is empty")
        return Rejected(f"nothing follows {self.written(self.tokens[-1])}", self.tokens[-1])

    def written(self, token: Token) -> str:
        text = " ".join(self.context.text[token.start : token.end].split()) or token.text
        return text if len(text) <= 30 else text[:27] + "..."

    def whole(self, *, statement: bool = False) -> Node:
        if self.peek().kind == "range" and len(self.tokens) == 1:
            return enclosures.index_range(self, self.take())
        node = self._relation(statement)
        if self.peek() is not NOTHING:
            raise self.unexpected()
        return node

    def _relation(self, statement: bool) -> Node:
        sides: list[Node | None] = [None if statement and self.peek().kind == "relation" else self._side()]
        signs: list[str] = []
        curly = False
        while self.peek().kind == "relation" or (self.peek().kind == "mid" and (not statement or self._has_law())):
            token = self.take()
            curly |= token.text in ("<=", ">=") and self.written(token) in CURLY
            if self.peek().kind == "sub" and token.text in ("<=", ">=") and sides[0] and not signs:
                return self._in_cone(sides[0], token)
            if self.peek().kind == "sup" or (self.peek().kind == "sub" and token.text in ("=", "to")):
                self.position = after_scripts(self.tokens, self.position)  # a note on the sign
            if token.text in ("<", ">") and self.peek().is_a("relation", "="):  # `> =`
                token = merged("relation", token.text + "=", token, self.take())
            if token.text in ("to", "=") and sides[0] and operators.is_postfix_extremum(self, token):
                sides[0] = operators.postfix_extremum(self, sides[0], whole=len(sides) == 1)
            elif not (statement and signs and token.text == "=" and self.peek() is NOTHING):
                signs.append("mid" if token.kind == "mid" else token.text)
                sides.append(self._side())
        if not signs and sides[0]:
            return sides[0]
        return tree.Relation(tuple(sides), tuple(signs), curly, span=self.since(0))

    def _has_law(self) -> bool:
        r"""Whether a bar at the top of a statement conditions it: `x | y \sim N(0, 1)`."""
        return any(token.is_a("relation", "sim") for token in self.tokens[self.position : self.position + 12])

    def _in_cone(self, left: Node, sign: Token) -> Node:
        r"""`a \succeq_K b` says that a - b lies in K."""
        cone, right = self.argument(self.take().args[0]), self._side()
        larger, smaller = (left, right) if sign.text == ">=" else (right, left)
        where = self.since(0)
        negated = tree.Signed("-", smaller, span=smaller.span)
        difference = tree.Terms((larger, negated), span=where)
        member = larger if _is_zero(smaller) else negated if _is_zero(larger) else difference
        return tree.Relation((member, cone), ("in",), span=where)

    def _side(self) -> Node:
        start = self.position
        items = [self._sets()]
        while self.peek().kind == "comma":
            self.take()
            items.append(self._sets())
        return items[0] if len(items) == 1 else tree.Listing(tuple(items), span=self.since(start))

    def _sets(self) -> Node:
        start, depth = self.position, self.depth
        node = self.terms()
        while self.peek().kind == "set":
            self.descend()
            node = tree.Call(self.take().text, (node, self.terms()), span=self.since(start))
        self.depth = depth
        return node

    def terms(self, *, within_extremum: bool = False) -> Node:
        start = self.position
        terms = [self.signed()]
        while self.peek().kind == "sign":
            if within_extremum and is_extremum(self.peek(1)) and not operators.is_call(self, 1):
                break
            terms.append(self.signed())
        return terms[0] if len(terms) == 1 else tree.Terms(tuple(terms), span=self.since(start))

    def signed(self, stops: frozenset[str] = frozenset()) -> Node:
        """A product with any signs before it. It ends before a later factor of a kind in `stops`."""
        start, depth = self.position, self.depth
        if self.peek().kind != "sign":
            return self._product(stops)
        self.descend()
        sign, term = self.take().text, self.signed(stops)
        self.depth = depth
        return tree.Signed(sign, term, span=self.since(start))

    def _product(self, stops: frozenset[str]) -> Node:
        start, depth = self.position, self.depth
        factors = [self.factor()]
        joints: list[str] = []

        def so_far() -> Node:
            if len(factors) == 1:
                return factors[0]
            return tree.Product(tuple(factors), tuple(joints), span=self.since(start))

        while True:
            token = self.peek()
            if self.peek(token.kind in ("joint", "stop", "slash")).kind in stops:
                break
            if token.kind == "slash":
                self.descend()
                top = so_far()
                self.take()
                factors, joints = [tree.Quotient(top, self._divisor(top), span=self.since(start))], []
            elif token.kind == "infix":
                self.descend()
                left = so_far()
                call = tree.Call(self.take().text, (left, self.signed(stops)), span=self.since(start))
                factors, joints = [call], []
            elif token.kind == "at":
                self.descend()
                factors, joints = [opaque.evaluated(self, so_far(), start)], []
            elif token.kind == "joint" or (token.kind == "stop" and self.peek(1).kind in OPERAND_STARTS):
                if self.peek(1).kind == "number" and self.written(token) == "." and self._follows_digit():
                    raise Rejected("two numbers stand side by side", token)
                joints.append("dot" if self.take().kind == "stop" else token.text)
                factors.append(self.signed(stops) if self.peek().kind == "sign" else self.factor())
            elif token.kind in _FACTOR_STARTS:
                if token.kind == "number" and not token.font and self._follows_digit():
                    raise Rejected("two numbers stand side by side", token)
                joints.append("")
                factors.append(self.factor())
            else:
                break
        self.depth = depth
        return so_far()

    def _follows_digit(self) -> bool:
        previous = self.peek(-1)
        unbraced_script = previous.kind in ("sub", "sup") and self.context.text[previous.end - 1].isdigit()
        return (previous.kind == "number" and self.peek().text != "1") or (
            unbraced_script and previous.end == self.peek().start
        )

    def _divisor(self, top: Node) -> Node:
        """One factor, or as much as was plainly meant as one: `{2n}`, `f(x)`, `MPK`, `2C` after a long numerator."""
        if braced := self.braced():
            return braced
        start, token = self.position, self.peek()
        first = self.factor()
        following = self.peek()
        called = isinstance(first, tree.Name) and is_argument_list(following)
        scaled = (
            token.kind == "number"
            and following.kind == "letter"
            and following.start == token.end
            and isinstance(top, tree.Power | tree.Norm | tree.Group | tree.Product)
        )
        factors = [first, self.factor()] if called or scaled else [first]
        while not isinstance(top, tree.Number) and _is_abbreviation(self.peek(-1), self.peek()):
            factors.append(self.factor())
        if len(factors) == 1:
            return first
        return tree.Product(tuple(factors), ("",) * (len(factors) - 1), span=self.since(start))

    def braced(self) -> Node | None:
        """What bare braces hold, if they open here and carry no script."""
        scope, outermost = self.peek().head.scope, None
        while scope.depth and scope.first is self.peek().head:
            outermost, scope = scope if scope.plain else outermost, scope.parent
        if outermost is None:
            return None
        end = self.position
        while end < len(self.tokens) and self.tokens[end].start < outermost.end:
            end += 1
        if end == self.position or after_scripts(self.tokens, end) > end or self.tokens[end - 1].end > outermost.end:
            return None
        start, self.position = self.position, end
        return self.read(self.tokens[start:end])

    def factor(self) -> Node:
        start, depth, token = self.position, self.depth, self.peek()
        if token.kind in ("joint", "stop") and self._is_placeholder():
            return tree.Special("placeholder", span=span(token, self.take()))
        if token.is_a("set", "union", "intersection") and self.peek(1).kind == "sub":
            token = self.tokens[start] = merged("big", "bigcup" if token.text == "union" else "bigcap", token)
        if token.kind not in _FACTOR_STARTS or (token.kind == "words" and is_cue(token.text)):
            raise self.unexpected()
        node = operators.prefixed(self) or scripts.attach(self, self._atom(), start)
        while self.peek().kind == "postfix":
            self.descend()
            name, where = self.take().text, self.since(start)
            if name == "percent":
                node = tree.Quotient(node, tree.Number(Fraction(100), span=where), span=where)
            else:
                node = scripts.attach(self, tree.Call(name, (node,), span=where), start)
        self.depth = depth
        return node

    def _is_placeholder(self) -> bool:
        alone = self.position == 0 and self.peek(1).kind in ("nothing", "mid")
        return alone and self.peek().text not in ("star", "times")

    def _atom(self) -> Node:
        token = self.take()
        where = span(token, token)
        match token.kind:
            case "letter":
                if token.font == "unknown" and unknown.may_be_sign(self.tokens, self.position - 1):
                    raise Rejected(f"unknown command \\{token.text}", token)
                return tree.Name(token.text, token.font, tuple(sorted(token.marks)), span=where)
            case "words":
                return tree.Name(token.text, "text", span=where)
            case "number":
                alone = token.scope.first is token and (token.scope.last is token or self.peek().kind in SCRIPTS)
                bold = token.font in ("bold", "bb") and token.text in ("0", "1") and (alone or not token.scope.styled)
                return tree.Number(Fraction(token.text), bold, span=where)
            case "dots" | "special":
                return tree.Special(token.text or "dots", span=where)
            case "fraction":
                return tree.Quotient(self.argument(token.args[0]), self.argument(token.args[1]), span=where)
            case "binomial":
                return tree.Call("binomial", tuple(map(self.argument, token.args)), span=where)
            case "root":
                degree = self.argument(token.args[1]) if token.args[1] else tree.Number(Fraction(2), span=where)
                exponent = tree.Quotient(tree.Number(Fraction(1), span=where), degree, span=where)
                return tree.Power(self.argument(token.args[0]), exponent, span=where)
            case "brace":
                return self.argument(token.args[0])
        return enclosures.read(self, token)
