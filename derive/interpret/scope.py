"""What the symbols mean around one problem, and the record of reading one formula there."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from itertools import count

from sympy import Expr

from derive.algebra.expr import Condition, Entry, Index
from derive.algebra.quantity import Quantity
from derive.interpret.definitions import Definition, Definitions
from derive.interpret.statements import Statement
from derive.interpret.tensor import Dim, Slot, Tensor
from derive.read.tree import Name, Node


@dataclass(frozen=True)
class Scope:
    definitions: Definitions
    quantities: Mapping[str, Quantity] = field(default_factory=dict)
    sizes: frozenset[str] = frozenset()  # the letters that the author uses for sizes
    aliases: Mapping[str, str] = field(default_factory=dict)  # names that drifted, to the names that they stand for
    heads: Mapping[str, Expr] = field(default_factory=dict)  # the letters for the Lagrangian and the dual function
    # The author's "support vector", as a condition on a sample's index, given the letter of the set.
    support: Callable[[Index, str], Condition] | None = None
    # Symbols that stand for a function of the entry behind them: R for the root of R², α_i for α_i y_i.
    meanings: Mapping[str, Callable[[Entry], Expr]] = field(default_factory=dict)
    other_way_round: bool = False  # x_i is a row vector, or a column of X

    @property
    def samples(self) -> Quantity | None:
        """The data that holds one vector for each sample."""
        arrays = [q for q in self.quantities.values() if q.role == "data" and len(q.axes) == 2 and not q.symmetric]
        return arrays[0] if len(arrays) == 1 else None

    @property
    def labels(self) -> Quantity | None:
        return next((q for q in self.quantities.values() if q.signs and len(q.axes) == 1), None)


@dataclass(frozen=True)
class Env:
    """What is bound at one place in a formula."""

    slots: Mapping[str, Slot] = field(default_factory=dict)
    parameters: Mapping[str, Tensor] = field(default_factory=dict)
    expanding: tuple[Definition, ...] = ()
    mapped: bool = False  # inside a feature map or a kernel

    def binding(self, slots: Mapping[str, Slot]) -> "Env":
        return replace(self, slots={**self.slots, **slots})


@dataclass(frozen=True)
class Slip:
    """A liberty that the reading took. The cheapest reading of a problem's shapes wins."""

    kind: str  # "transpose", "spread", "scalar" or "range"
    node: Node
    cost: float


@dataclass
class Opened:
    """A symbol that the scope does not know and this reading introduces."""

    name: Name
    dims: tuple[Dim, ...]
    function: bool = False


@dataclass(frozen=True)
class Limit:
    slot: Slot
    first: Node | None
    last: Node | None
    node: Node


class Context:
    """Everything that one reading finds out along the way."""

    def __init__(
        self,
        scope: Scope,
        statement: Statement,
        lower: "Callable[[Context, Node, Env], Tensor]",
        ranks: Mapping[str, int] | None = None,
    ) -> None:
        self.scope = scope
        self.statement = statement
        self.source = statement.math.text  # of the formula being read
        self._lower = lower
        self.ranks = ranks or {}  # the symbols that may be opened, with their numbers of axes
        self.variables: frozenset[str] | None = None  # set while a primal is read, when functions may be opened
        self.opened: dict[str, Opened] = {}
        self.extra: dict[str, Quantity] = {}  # such as a new point to classify
        self.free: dict[str, Slot] = {}
        self.outer_letters: set[str] = set()  # indices that occur outside every sum
        self.limits: list[Limit] = []
        self.guards: list[Callable[[], Condition]] = []  # conditions that the notation itself puts on free indices
        self.slips: list[Slip] = []
        self.used: dict[str, Name] = {}
        self.definitions: list[Definition] = []
        self.assuming: list[str] = []
        self.sets: set[str] = set()  # the letters of undefined sets, which are taken to hold support vectors
        self.traits: set[str] = set()  # "optimum", "mapped", "raw", "outer", "bars"
        self._serial = count()

    def value(self, node: Node, env: Env) -> Tensor:
        return self._lower(self, node, env)

    def hidden(self, dim: Dim | None = None) -> Slot:
        """An index that the author does not write."""
        slot = Slot(f"#h{next(self._serial)}")
        if dim:
            slot.dim.merge(dim)
        return slot

    def slot(self, letter: str, env: Env) -> Slot:
        if letter in env.slots:
            return env.slots[letter]
        return self.free.setdefault(letter, Slot(letter))

    def slip(self, kind: str, node: Node, cost: float) -> None:
        self.slips.append(Slip(kind, node, cost))

    def assume(self, text: str) -> None:
        if text not in self.assuming:
            self.assuming.append(text)

    @property
    def quantities(self) -> dict[str, Quantity]:
        return {**self.scope.quantities, **self.extra}
