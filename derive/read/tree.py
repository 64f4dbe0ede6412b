"""A formula as its author wrote it. Nothing here is simplified, and no letter has a meaning yet."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from fractions import Fraction
from functools import wraps
from typing import Any, TypeVar


@dataclass(frozen=True)
class Node:
    span: tuple[int, int] = field(default=(0, 0), compare=False, repr=False, kw_only=True)  # within `Math.text`


@dataclass(frozen=True)
class Number(Node):
    value: Fraction
    bold: bool = False  # a vector of ones or of zeros


@dataclass(frozen=True)
class Name(Node):
    r"""A symbol with all that hangs on it. `\hat\alpha_i`, `\hat{\alpha_i}` and `{\hat α}_i` are equal."""

    letter: str  # "w", "alpha", "varepsilon", "ell"; a word only where it is set as one: `\mathrm{SV}`
    font: str = ""  # "", "bold" (arrows too), "cal", "bb", "text", or "unknown" for a command with no definition
    marks: tuple[str, ...] = ()  # sorted, of "bar", "hat", "minus", "plus", "prime", "star", "tilde", "dot", ...
    below: tuple[Node, ...] = ()  # `K_{ij}` and `K_{i,j}` both give (i, j); `\theta_0` gives (0,)
    above: tuple[Node, ...] = ()  # `x^{(i)}` gives (i,); `x^i` is a Power


@dataclass(frozen=True)
class Special(Node):
    kind: str  # "dots", "infinity" or "placeholder" (the dot in `k(\cdot, x)`)


@dataclass(frozen=True)
class Signed(Node):
    """A term with its sign written out. The span starts at the sign."""

    sign: str  # "+", "-" or "±"
    term: Node


@dataclass(frozen=True)
class Terms(Node):
    """Two or more terms. All but the first are Signed."""

    terms: tuple[Node, ...]


@dataclass(frozen=True)
class Product(Node):
    """Two or more factors. `f(x)` is a Product too, since only the meaning of f tells it from a call."""

    factors: tuple[Node, ...]
    joints: tuple[str, ...]  # between the factors: "", "dot", "bullet", "times", "star" or "elementwise"


@dataclass(frozen=True)
class Quotient(Node):
    top: Node
    bottom: Node


@dataclass(frozen=True)
class Power(Node):
    r"""Also `\mathbb{R}^{m \times n}`, `P^{-1}` and roots. In `\alpha_i^2` the base is the Name with its index."""

    base: Node
    exponent: Node


@dataclass(frozen=True)
class Transpose(Node):
    base: Node


@dataclass(frozen=True)
class Subscript(Node):
    """An index on anything but a Name: `(Ax)_i`."""

    base: Node
    indices: tuple[Node, ...]


@dataclass(frozen=True)
class Group(Node):
    """Visible brackets around one item, or around a list: arguments, an interval, a set."""

    items: tuple[Node, ...]
    brackets: str = "()"  # "()", "[]", "{}", "(]" or "[)"


@dataclass(frozen=True)
class SetOf(Node):
    element: Node
    conditions: tuple[Node, ...]


@dataclass(frozen=True)
class Norm(Node):
    body: Node
    order: str = ""  # "", "1", "2", "infinity", or any other subscript as written
    single: bool = False  # |x|


@dataclass(frozen=True)
class Inner(Node):
    left: Node
    right: Node


@dataclass(frozen=True)
class Call(Node):
    """A standard function: "log", "exp", "max", "min", "sign", "tanh", "diag", "trace", ... `(t)_+` is max(0, t).

    Also whatever has no algebraic rule, with all that is written among its arguments. An operator with limits ("int",
    "lim", "expectation", "at", ...) has its body and then what stands below it; with an upper limit, that comes last
    and the name ends in "_to". In `p(a | s)` the second item of the Group is "given", which holds s.
    """

    function: str
    arguments: tuple[Node, ...]


@dataclass(frozen=True)
class Big(Node):
    r"""A sum, product or extremum with its limits.

    `below` is what stands under the sign, cut at commas and rows: `i,j=1` gives (i, j = 1), `w \in R^d, b` gives
    (w ∈ R^d, b), and `j=1,\dots,n` gives one Range. The body of a sum or product is the product that follows it;
    the body of an extremum runs to the next relation or closing bracket, or to a later term that starts with
    another extremum.
    """

    operator: str  # "sum", "prod", "min", "max", "inf", "sup", "argmin" or "argmax"
    below: tuple[Node, ...]
    above: Node | None
    body: Node


@dataclass(frozen=True)
class Derivative(Node):
    r"""`\nabla_w L(w, b)`, `\partial L / \partial w`, `\nabla L_w`. `by` is None for a bare `\nabla L`."""

    body: Node
    by: Node | None


@dataclass(frozen=True)
class Cases(Node):
    """A piecewise value. Each condition is a run of Items, since it mixes words and formulas."""

    values: tuple[Node, ...]
    conditions: "tuple[tuple[Item, ...], ...]"


@dataclass(frozen=True)
class Matrix(Node):
    rows: tuple[tuple[Node, ...], ...]


@dataclass(frozen=True)
class Listing(Node):
    r"""Several things that share one side of a relation: `\xi_i, \xi_i^* \ge 0`."""

    items: tuple[Node, ...]


@dataclass(frozen=True)
class Relation(Node):
    """A chain of relations, with its continuation rows. The first side is None where a formula starts with `=`."""

    sides: tuple[Node | None, ...]
    signs: tuple[str, ...]  # "=", ":=", "=:", "!=", "<", "<=", ">", ">=", "in", "notin", "subset", "succ", ...
    curly: bool = False  # its inequalities are written ⪯ or ⪰, which between matrices is the semidefinite order


@dataclass(frozen=True)
class Range(Node):
    r"""Indices and where they run: `i = 1, \dots, n`, `\forall i`, `\forall i \in S`, `i \in [n]`."""

    indices: tuple[Name, ...]
    first: Node | None = None
    last: Node | None = None
    within: Node | None = None


@dataclass(frozen=True)
class Words(Node):
    r"""Text inside a formula, such as "s.t." or "for all"."""

    text: str


@dataclass(frozen=True)
class Link(Node):
    kind: str  # "implies", "iff", "row" (a new row that continues no statement), "comma", "gap", "or" or "exists"


@dataclass(frozen=True)
class Unreadable(Node):
    """A whole statement that the grammar rejects."""

    reason: str
    unbalanced: bool = False  # its brackets certainly do not match
    fragment: bool = False  # a sign or a scrap that states nothing, as prose quotes them: `\le`, `k <`, `(a`
    fault: tuple[int, int] = field(default=(0, 0), compare=False, repr=False, kw_only=True)  # where reading failed


# A formula is a run of items: statements (any expression or Relation), Range, Words, Link and Unreadable.
Item = Node


Answer = TypeVar("Answer")


def remembered(question: Callable[[Any], Answer]) -> Callable[[Any], Answer]:
    """Keeps the answer on the node itself: trees never change, and hashing one would cost as much as the answer."""
    slot = "_" + question.__name__

    @wraps(question)
    def answer(node: Node) -> Answer:
        if slot not in node.__dict__:
            node.__dict__[slot] = question(node)
        return node.__dict__[slot]

    return answer


@remembered
def children(node: Node) -> tuple[Node, ...]:
    found = []
    pending = [getattr(node, f.name) for f in reversed(fields(node)) if f.name != "span"]
    while pending:
        value = pending.pop()
        if isinstance(value, Node):
            found.append(value)
        elif isinstance(value, tuple):
            pending.extend(reversed(value))
    return tuple(found)


@remembered
def walk(node: Node) -> tuple[Node, ...]:
    """The node and all below it, in reading order."""
    return (node, *(part for child in children(node) for part in walk(child)))
