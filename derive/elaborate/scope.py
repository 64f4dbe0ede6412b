"""What the symbols mean in one passage, and the record of reading one formula there."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from typing import NamedTuple

from sympy import Expr

from derive.algebra.expr import Condition, Entry, Index
from derive.algebra.quantity import Quantity
from derive.discourse.definitions import Definition, Definitions
from derive.discourse.notes import Notes
from derive.discourse.statements import Statement
from derive.elaborate.tensor import Dim, Slot, Tensor, Unlowerable
from derive.notation.binding import free_letters
from derive.read.tree import Name, Node

Pending = Callable[[], Condition]  # a condition that can be built once the sizes are known
_MOST_WORK = 5000


class Head(NamedTuple):
    """What a letter such as L or g stands for, and the symbols that its arguments replace."""

    value: Expr
    parameters: tuple[str, ...] = ()


@dataclass(frozen=True)
class Scope:
    notes: Notes
    quantities: Mapping[str, Quantity] = field(default_factory=dict)
    sizes: frozenset[str] = frozenset()  # the letters that the author uses for sizes
    aliases: Mapping[str, str] = field(default_factory=dict)  # written names, to the names that they stand for
    heads: Mapping[str, Head] = field(default_factory=dict)
    # Symbols that stand for a function of the entry behind them: R for the root of R².
    meanings: Mapping[str, Callable[[Entry], Expr]] = field(default_factory=dict)
    generic: frozenset[str] = frozenset()  # unknowns that, without a star, stand for some other point than the optimum
    # The habits of a field: the value of a symbol, and the members of a set, that the notes never define.
    supply: "Callable[[Context, Name, Env], Tensor | None] | None" = None
    members: "Callable[[Context, Slot, Node], Pending | None] | None" = None
    other_way_round: bool = False  # x_i is a row vector, or a column of X
    unreadable: set[Definition] = field(default_factory=set, init=False, compare=False)  # whatever the shapes
    behind: dict[Name, list[str]] = field(default_factory=dict, init=False, compare=False)  # remembers `symbols_behind`

    @property
    def definitions(self) -> Definitions:
        return self.notes.definitions

    @cached_property
    def samples(self) -> Quantity | None:
        """The data that holds one vector for each sample."""
        arrays = [q for q in self.quantities.values() if q.role == "data" and len(q.axes) == 2 and not q.symmetric]
        return arrays[0] if len(arrays) == 1 else None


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
    """A liberty with the notation. The shapes that need the fewest are the ones read."""

    kind: str  # "transpose", "spread", "scalar", "row", "range", "open range" or "index"
    node: Node
    cost: float


@dataclass
class Opened:
    """A symbol that the scope does not know and this reading introduces."""

    name: Name
    dims: tuple[Dim, ...]
    function: bool = False
    picks: tuple[tuple[Dim, ...], int] | None = None  # as in a Quantity
    classes_of: str = ""


@dataclass(frozen=True)
class Limit:
    slot: Slot
    first: Node | None
    last: Node | None
    node: Node


class Knob(NamedTuple):
    """A place in a formula at which a coefficient could be changed, to see whether that mends it."""

    rest: int  # its value for the formula as written
    definition: Definition | None  # in which it lies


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
        self._lower = lower
        self.ranks = ranks or {}  # the symbols that may be opened, with their numbers of axes
        self.variables: frozenset[str] | None = None  # set while a primal is read
        self.literal = False  # whether that primal is a problem file's
        self.partitions: dict[int, list[str]] = {}  # matrices with so many rows of blocks in one formula share these
        self.families: frozenset[str] = frozenset()  # opened symbols of which x_1 is an entry
        self.protected: frozenset[str] = frozenset()  # symbols that no definition may replace
        self.opened: dict[str, Opened] = {}
        self.extra: dict[str, Quantity] = {}  # such as a new point to classify
        self.opaque: dict[str, frozenset[str]] = {}  # terms that have no rule, with the symbols in them
        self.free: dict[str, Slot] = {}
        self.outer_letters = set(free_letters(statement.node))  # indices that occur outside every sum
        self.limits: list[Limit] = []
        self.dims: list[Dim] = []  # every axis of an array that is written out, or of a new index
        self.guards: list[Pending] = []  # conditions that the notation itself puts on the formula
        self.facts: list[Pending] = []  # what holds of the symbols that the reading brought in
        self.slips: list[Slip] = []
        self.used: dict[str, Name] = {}
        self.definitions: list[Definition] = []
        self.choices: dict[str, str] = {}  # each liberty in words, with its kind in the table of costs
        self.traits: set[str] = set()  # "optimum", "mapped", "raw", "outer", "bars", "sets"
        self.knobs: dict[str, Knob] = {}
        self.shows_knobs = False  # they are built into the formula as unknown numbers
        self.work = 0  # parts of formulas that were read
        self._serial = count()

    def value(self, node: Node, env: Env) -> Tensor:
        self.work += 1
        if self.work > _MOST_WORK:
            raise Unlowerable("its definitions are nested too deeply", node)
        return self._lower(self, node, env)

    def dim(self, name: str = "") -> Dim:
        self.dims.append(Dim(name))
        return self.dims[-1]

    def hidden(self, dim: Dim | None = None) -> Slot:
        """An index that the author does not write."""
        slot = Slot(f"#h{next(self._serial)}")
        slot.dim.merge(dim or self.dim())
        return slot

    def slot(self, letter: str, env: Env) -> Slot:
        """A running index, or a fixed position if the letter is a number."""
        if letter.isdigit():
            return Slot(letter)
        if letter in env.slots:
            return env.slots[letter]
        return self.free.setdefault(letter, Slot(letter))

    def knob(self, value: Tensor, env: Env, other: Callable[..., Expr] | None = None) -> Tensor:
        """The value with a factor that can be turned. With `other`, which gets its indices, it switches to that."""
        name = f"#c{len(self.knobs)}"
        self.knobs[name] = Knob(int(other is None), env.expanding[-1] if env.expanding else None)

        def at(*where: Index) -> Expr:
            own = value.at(*where)
            if not self.shows_knobs:
                return own
            return own + Entry(name) * (other(*where) - own) if other else Entry(name) * own

        return replace(value, at=at)

    def slip(self, kind: str, node: Node, cost: float) -> None:
        self.slips.append(Slip(kind, node, cost))

    def assume(self, text: str, kind: str = "habit") -> None:
        self.choices.setdefault(text, kind)

    @property
    def quantities(self) -> dict[str, Quantity]:
        return {**self.scope.quantities, **self.extra}
