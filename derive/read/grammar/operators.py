"""Operators that stand before what they act on: sums, extrema, functions and derivatives."""

from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

from derive.read import tree
from derive.read.grammar import bounds, opaque, scripts
from derive.read.grammar.brackets import nest
from derive.read.grammar.tokens import (
    NOTHING,
    OPERAND_STARTS,
    PREFIXES,
    SCRIPTS,
    Rejected,
    Token,
    after_scripts,
    at,
    holds,
    is_argument_list,
    is_extremum,
    span,
    split,
    visible,
)
from derive.read.grammar.vocabulary import INDEX_LETTERS
from derive.read.tree import Name, Node

if TYPE_CHECKING:
    from derive.read.grammar.expressions import Reader

_ENDS_ARGUMENT = frozenset({"function", "big", "nabla", "partial"})
_ENDS_DERIVATIVE = frozenset({"nabla", "partial"})
_LETTERS_AS_SIGNS = {"Sigma": "sum", "Pi": "prod"}
_MAY_OPERATE = PREFIXES | {"fraction"}
_LETTERS_THAT_MAY_OPERATE = frozenset({*_LETTERS_AS_SIGNS, "d", "E", "P", "Pr", "D", "KL"})


def prefixed(reader: "Reader") -> Node | None:
    """The operator that comes next with its operand, or None if no operator does."""
    token = reader.peek()
    if token.kind not in _MAY_OPERATE and token.text not in _LETTERS_THAT_MAY_OPERATE:
        return None
    if token.is_a("big", "inf") and reader.peek(1) is NOTHING and reader.peek(-1).kind == "sign":  # for `\infty`
        return tree.Special("infinity", span=span(token, reader.take()))
    if token.kind == "function" or (is_extremum(token) and is_call(reader, 0)):
        read = _function
    elif token.kind == "big" and token.text in opaque.OPERATORS:
        read = opaque.operator
    elif opaque.is_average(reader):
        read = opaque.average
    elif opaque.divergence_length(reader):
        read = opaque.divergence
    elif token.kind == "big" or _is_letter_as_sign(reader):
        read = _big
    elif token.kind in ("nabla", "partial"):
        read = _gradient
    elif token.kind == "fraction" and _is_derivative(token):
        read = _derivative_fraction
    elif _is_slashed_derivative(reader):
        read = _slashed_derivative
    else:
        return None
    reader.descend()
    return read(reader)


def is_call(reader: "Reader", ahead: int) -> bool:
    """Whether the min or max there picks among listed values."""
    group = reader.peek(ahead + 1)
    if reader.peek(ahead).text not in ("min", "max") or not group.is_a("group", "()", "{}", "[]"):
        return False
    return holds(group.args[0], "comma") and not holds(group.args[0], "relation") and not holds(group.args[0], "mid")


def _is_running_index(script: Token) -> bool:
    return script.kind == "sub" and [token.text for token in script.args[0]] in (["i"], ["j"], ["n"])


def _is_letter_as_sign(reader: "Reader") -> bool:
    r"""`\Sigma_{i=1}^n` is a sum, and so are `\Sigma_i a_i` and `\Sigma a_i y_i`."""
    token = reader.peek()
    if token.kind != "letter" or token.text not in _LETTERS_AS_SIGNS or token.marks:
        return False
    end = after_scripts(reader.tokens, reader.position + 1)
    below = [t for script in reader.tokens[reader.position + 1 : end] if script.kind == "sub" for t in script.args[0]]
    if holds(below, "relation"):
        return True
    if end == reader.position + 1 and token.text == "Sigma":
        factors = [[at(reader.tokens, end + k) for k in pair] for pair in ((0, 1), (2, 3))]
        return all(base.kind == "letter" and _is_running_index(script) for base, script in factors)
    indexed = bool(below) and all(t.text in "ij" or t.kind == "comma" for t in below) and token.text == "Sigma"
    return indexed and end == reader.position + 2 and at(reader.tokens, end).kind in OPERAND_STARTS


def _big(reader: "Reader") -> Node:
    start, token = reader.position, reader.take()
    limits, top = bounds.take(reader)
    body = reader.terms(within_extremum=True) if is_extremum(token) else reader.signed()
    return tree.Big(_LETTERS_AS_SIGNS.get(token.text, token.text), limits, top, body, span=reader.since(start))


def is_postfix_extremum(reader: "Reader", sign: Token) -> bool:
    """Whether a min or max ends the statement. After `=`, one with limits has lost its objective."""
    end = reader.position + 1 if sign.text == "=" else after_scripts(reader.tokens, reader.position + 1)
    return is_extremum(reader.peek()) and end == len(reader.tokens)


def postfix_extremum(reader: "Reader", body: Node, *, whole: bool) -> Node:
    r"""`f \to \min_w`. In `L = f \to \min_w` it goes on the first side, as in `\min_w L = f`."""
    operator = reader.take().text
    limits, top = bounds.take(reader)
    return tree.Big(operator, limits, top, body, span=reader.since(0) if whole else body.span)


def _function(reader: "Reader") -> Node:
    start, token = reader.position, reader.take()
    below, above = bounds.take_scripts(reader)
    name, base = token.text, [other.text for other in below]
    if name == "log" and base in (["2"], ["10"]):
        name += base[0]
    elif (base and (name, base) != ("log", ["e"])) or (above and [other.kind for other in above] != ["number"]):
        raise Rejected(f"unknown script on {name}", token)
    if reader.peek().is_a("group", "()", "[]", "{}"):
        arguments = tuple(reader.read(part) for part in split(reader.take().args[0], {"comma"}))
    else:
        arguments = (_unbracketed(reader.braced()) or reader.signed(_ENDS_ARGUMENT),)
    call: Node = tree.Call(name, arguments, span=reader.since(start))
    if name == "abs" and len(arguments) == 1:
        call = tree.Norm(arguments[0], single=True, span=call.span)
    if above:
        call = tree.Power(call, reader.read(above), span=call.span)
    return scripts.attach(reader, call, start)


def _unbracketed(node: Node | None) -> Node | None:
    return node.items[0] if isinstance(node, tree.Group) and len(node.items) == 1 else node


def _gradient(reader: "Reader") -> Node:
    start, token = reader.position, reader.take()
    below, above = bounds.take_scripts(reader)
    if above and (token.kind != "nabla" or [other.text for other in above] != ["2"]):
        raise Rejected("a derivative is of higher order", token)
    by = reader.read(below) if visible(below) else None
    if above and isinstance(by, tree.Product) and by.factors == (by.factors[0],) * 2:  # ∇²_{xx}
        by = by.factors[0]
    call = after_scripts(reader.tokens, reader.position + 1)
    called = token.kind == "nabla" and reader.peek().kind == "letter" and is_argument_list(at(reader.tokens, call))
    if called and (by is None or at(reader.tokens, call + 1).kind == "sup"):
        # In `\nabla f(x)^T d` the gradient ends with the arguments.
        body = reader.read(reader.tokens[reader.position : call + 1])
        reader.position = call + 1
        return scripts.attach(reader, _derivative(body, by, reader.since(start), bool(above)), start)
    body = reader.signed(_ENDS_DERIVATIVE)
    if token.kind == "partial" and by is None:
        if reader.peek().kind != "slash" or reader.peek(1).kind != "partial":
            return tree.Call("subdifferential", (body,), span=reader.since(start))
        reader.position += 2
        by = reader.factor()
    return _derivative(body, by, reader.since(start), bool(above))


def _derivative(body: Node, by: Node | None, where: tuple[int, int], twice: bool) -> Node:
    r"""In `\nabla L_w` the variable hangs on the function; in `\nabla f_i` and `\nabla L_P` it does not."""
    head = body.factors[0] if isinstance(body, tree.Product) else body
    if by is None and isinstance(head, Name) and head.letter in ("L", "J", "Lambda") and len(head.below) == 1:
        variable = head.below[0]
        if isinstance(variable, Name) and variable.font != "text" and variable.letter not in {*INDEX_LETTERS, *"PDpd"}:
            head = replace(head, below=())
            body = replace(body, factors=(head, *body.factors[1:])) if isinstance(body, tree.Product) else head
            by = variable
    first = tree.Derivative(body, by, span=where)
    return tree.Derivative(first, by, span=where) if twice else first


def _is_derivative(fraction: Token) -> bool:
    top, bottom = map(visible, fraction.args)
    if at(top, 0).kind == "partial":
        return not any(left.kind == "slash" and right.kind == "partial" for left, right in pairwise(top))
    sign = at(top, 0)
    if not (sign.is_a("letter", "d", "delta") or sign.kind == "nabla") or not at(bottom, 0).is_a(sign.kind, sign.text):
        return False
    return (_is_squared(at(top, 1)) or at(top, 1).kind not in (*SCRIPTS, "sign")) and at(bottom, 1).kind == "letter"


def _is_squared(script: Token) -> bool:
    return script.kind == "sup" and [token.text for token in script.args[0]] == ["2"]


def _differentiated_by(reader: "Reader", fraction: Token, twice: bool) -> list[Node]:
    """The variables under the bar: x for ∂x, and two of them for ∂x² and ∂x ∂y."""
    top, bottom = (visible(nest(part)) for part in fraction.args)
    if not at(bottom, 0).is_a(top[0].kind, top[0].text):
        raise Rejected(r"a derivative lacks its second \partial", fraction)
    parts = split(bottom[1:], {"partial"})
    if twice and len(parts) == 1 and _is_squared(bottom[-1]):
        parts = [bottom[1:-1]] * 2
    if len(parts) != 1 + twice or (not twice and at(top, 1).kind in SCRIPTS):
        raise Rejected("a derivative is of higher order", fraction)
    return [reader.read(part) for part in parts]


def _derivative_fraction(reader: "Reader") -> Node:
    start, token = reader.position, reader.take()
    top = visible(nest(token.args[0]))
    twice = _is_squared(at(top, 1))
    variables, inside = _differentiated_by(reader, token, twice), top[1 + twice :]
    node = reader.read(inside) if inside else reader.signed(_ENDS_DERIVATIVE)
    for by in variables:
        node = tree.Derivative(node, by, span=reader.since(start))
    return scripts.attach(reader, node, start) if inside else node


def _is_slashed_derivative(reader: "Reader") -> bool:
    """dL/dw."""
    if not reader.peek().is_a("letter", "d") or reader.peek(1).kind != "letter":
        return False
    slash, sign, by = (at(reader.tokens, after_scripts(reader.tokens, reader.position + 2) + k) for k in range(3))
    return slash.kind == "slash" and sign.is_a("letter", "d") and by.kind == "letter"


def _slashed_derivative(reader: "Reader") -> Node:
    start = reader.position
    reader.take()
    body = reader.factor()
    reader.position += 2
    return tree.Derivative(body, reader.factor(), span=reader.since(start))
