"""The SymPy nodes from which every formula is built.

Every expression is a scalar; a vector is an expression with a free Index. SymPy's own Sum, Indexed and relations
capture indices and simplify on construction, so these inert nodes stand in for them. Beside them go SymPy's Add,
Mul, Pow, Rational, log, exp, tanh and sign.
"""

from functools import lru_cache
from itertools import count
from typing import Any

from sympy import Basic, Expr, Mul, Symbol, Tuple, sign, sympify
from sympy.core.expr import AtomicExpr
from sympy.core.symbol import Str


def size(name: str) -> Symbol:
    """A symbolic size such as n. One named in digits, such as "2", is fixed at that value."""
    return Symbol(name, positive=True, integer=True)


class Index(AtomicExpr):
    """An index that runs from 1 to `size`."""

    __slots__ = ("name", "size")
    is_commutative = True
    is_integer = True
    is_positive = True
    is_number = False
    name: str
    size: Symbol

    def __new__(cls, name: str, size: Symbol) -> "Index":
        index = super().__new__(cls)
        index.name, index.size = name, size
        return index

    def __getnewargs__(self) -> tuple[str, Symbol]:
        return self.name, self.size

    def _hashable_content(self) -> tuple[str, str]:
        return self.name, self.size.name

    def _sympystr(self, printer: Any) -> str:
        return self.name


_serial = count()


def fresh(size: Symbol) -> Index:
    """An index that occurs nowhere yet."""
    return Index(f"#{next(_serial)}", size)


class Real(Expr):
    """Base of the nodes that stand for a real number."""

    is_commutative = True
    is_real = True
    is_number = False

    def _eval_derivative(self, entry: "Entry") -> Expr:
        from derive.algebra.derivative import chain_rule

        return chain_rule(self, entry)


class Entry(Real):
    """One entry of a named array, with an index for each of its axes: b, w[k], x[i, k]."""

    # With these, `sympy.diff` takes an entry as it takes an Indexed, and leaves the other entries to the nodes.
    _diff_wrt = True
    is_symbol = True

    def __new__(cls, name: str | Str, *indices: Index) -> "Entry":
        return super().__new__(cls, Str(name) if isinstance(name, str) else name, *indices)

    @property
    def name(self) -> str:
        return self.args[0].name

    @property
    def indices(self) -> tuple[Index, ...]:
        return self.args[1:]

    def _sympystr(self, printer: Any) -> str:
        return self.name + (f"[{', '.join(map(str, self.indices))}]" if self.indices else "")


class Inverse(Entry):
    """An entry of the inverse of the named matrix."""

    @property
    def matrix(self) -> "Array":
        indices = [Index(f"#m{place}", index.size) for place, index in enumerate(self.indices)]
        return Array(Entry(self.name, *indices), *indices)

    def _sympystr(self, printer: Any) -> str:
        return f"inv({self.name})[{', '.join(map(str, self.indices))}]"


class OfMatrix(Real):
    """Base of the nodes whose first argument is a square Array."""

    @property
    def matrix(self) -> "Array":
        return self.args[0]


class Inverted(OfMatrix):
    """Inverted(matrix, row, column): an entry of the inverse of any square Array."""


class Determinant(OfMatrix):
    """Determinant(matrix)."""


class Apply(Real):
    """Apply(head, arguments, by): an unspecified function such as f_i(Ax), or a derivative of it.

    The head is an Entry. Each argument is a scalar, an Array, or the name (Str) of a whole array. Each derivative is
    a Tuple of an argument's position and indices into that argument.
    """

    @property
    def head(self) -> Entry:
        return self.args[0]

    @property
    def arguments(self) -> Tuple:
        return self.args[1]

    @property
    def by(self) -> Tuple:
        return self.args[2]


class Conjugate(Apply):
    """The convex conjugate of the function that the head names."""


class Norm(Apply):
    """An unspecified norm."""


class DualNorm(Apply):
    """The dual of that norm."""


class Opaque(Real):
    """An unspecified function of whole named arrays, such as f_i(x), or a derivative of it.

    Arguments: its name and indices as an Entry, a Tuple of the names (Str) of the variables that it depends on,
    and a Tuple of the Entries by which it has been differentiated.
    """

    def __new__(cls, head: Entry, of: Tuple, by: Tuple | None = None) -> "Opaque":
        return super().__new__(cls, head, of, by or Tuple())

    def as_apply(self) -> Apply:
        head, of, by = self.args
        return Apply(head, of, Tuple(*(Tuple(of.index(entry.args[0]), *entry.indices) for entry in by)))


class Indicator(Expr):
    """0 where its Condition holds, and +∞ elsewhere."""

    is_commutative = True
    is_number = False
    _eval_derivative = Real._eval_derivative


class Total(Real):
    """The sum of `body` over the whole range of each of `indices`."""

    def __new__(cls, body: Expr, *indices: Index) -> Expr:
        body = sympify(body, strict=True)
        return super().__new__(cls, body, *indices) if indices else body

    @property
    def body(self) -> Expr:
        return self.args[0]

    @property
    def indices(self) -> tuple[Index, ...]:
        return self.args[1:]


class Delta(Real):
    """Kronecker's delta of two indices."""


class Absolute(Real):
    """|t|."""

    def fdiff(self, argindex: int = 1) -> Expr:
        return sign(self.args[0])


class Maximum(Real):
    """The largest of its arguments."""

    def fdiff(self, argindex: int = 1) -> Expr:
        """A tie goes to the first of the largest."""
        own, others = self.args[argindex - 1], [pair for pair in enumerate(self.args, 1) if pair[0] != argindex]
        return Mul(*(Holds(Compare(own, ">" if place < argindex else ">=", other)) for place, other in others))


class Holds(Real):
    """1 where its Condition holds, else 0: how a sum runs over a subset."""


class Greatest(Real):
    """Greatest(body, condition, index): the largest body over the indices that meet the condition.

    It is undefined where none does. The least is -Greatest(-body, ...).
    """


class Array(Basic):
    """Array(body, *indices): the whole vector or matrix with these entries, as the argument of another node."""

    def __new__(cls, body: Expr, *indices: Index) -> "Array":
        return super().__new__(cls, sympify(body, strict=True), *indices)

    @property
    def body(self) -> Expr:
        return self.args[0]

    @property
    def indices(self) -> tuple[Index, ...]:
        return self.args[1:]


class Condition(Basic):
    """Base of the nodes that are true or false. In a hypothesis or a goal, free indices mean "for all"."""


class Compare(Condition):
    """Compare(left, sign, right), where the sign is "=", "!=", "<", "<=", ">" or ">="."""

    def __new__(cls, left: Expr, sign: str | Str, right: Expr) -> "Compare":
        sign = Str(sign) if isinstance(sign, str) else sign
        return super().__new__(cls, sympify(left, strict=True), sign, sympify(right, strict=True))

    @property
    def left(self) -> Expr:
        return self.args[0]

    @property
    def sign(self) -> str:
        return self.args[1].name

    @property
    def right(self) -> Expr:
        return self.args[2]

    def _sympystr(self, printer: Any) -> str:
        return f"{self.left} {self.sign} {self.right}"


class Within(Condition):
    """Within(array, cone): the Array lies in a cone, which an Entry names. The C_i of a family has an index."""

    @property
    def array(self) -> Array:
        return self.args[0]

    @property
    def cone(self) -> Entry:
        return self.args[1]

    @property
    def is_matrix_inequality(self) -> bool:
        return self.cone in (SEMIDEFINITE, DEFINITE)


# Any other cone is unspecified, and the dual of K is named K*.
SEMIDEFINITE, DEFINITE = Entry("⪰"), Entry("≻")


class AllOf(Condition):
    """Every argument holds. With none, it is true."""


class AnyOf(Condition):
    """Some argument holds. With none, it is false."""


class Implies(Condition):
    """Implies(premise, conclusion)."""


class Exists(Condition):
    """Exists(condition, index)."""


class ForAll(Condition):
    """ForAll(condition, index)."""


def bound_by(node: Basic) -> tuple[Index, ...]:
    """The indices that this very node binds."""
    if isinstance(node, Total | Array):
        return node.indices
    return (node.args[-1],) if isinstance(node, Greatest | Exists | ForAll) else ()


@lru_cache(1 << 15)
def free_indices(node: Basic) -> tuple[Index, ...]:
    """The indices that nothing binds, in order of first occurrence."""
    if isinstance(node, Index):
        return (node,)
    bound = bound_by(node)
    return tuple(dict.fromkeys(i for part in node.args for i in free_indices(part) if i not in bound))


def names_in(node: Basic) -> set[str]:
    """The names of the arrays and the unspecified functions that occur."""
    return set(_names(node))


@lru_cache(1 << 15)
def _names(node: Basic) -> frozenset[str]:
    if isinstance(node, Entry | Str):
        return frozenset([node.name])
    if isinstance(node, Compare):
        return _names(node.left) | _names(node.right)
    if isinstance(node, Within | Norm | DualNorm):
        return _names(node.array if isinstance(node, Within) else node.arguments)
    return frozenset().union(*map(_names, node.args))
