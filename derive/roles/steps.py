"""What a role makes of a formula: claims with the ways in which they could be right, or no claim at all."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from sympy import Basic, Expr

from derive.algebra.expr import Condition
from derive.discourse.definitions import Definition
from derive.discourse.statements import Statement
from derive.elaborate.scope import Knob, Slip
from derive.elaborate.tensor import Unlowerable
from derive.prove import Setting
from derive.read.tree import Node

Span = tuple[int, int]


class Choice(NamedTuple):
    """One liberty that a reading takes. Its kind has a cost in the table."""

    kind: str
    reason: str


class Sequent(NamedTuple):
    goal: Condition
    setting: Setting


class Fault(NamedTuple):
    """What to say of a claim that fails. The message is worked out only for those that are reported."""

    code: str
    message: Callable[[], str]
    if_near: bool = False  # it may be imposed rather than claimed, unless one small change makes it true
    is_near: bool = False  # whatever it says, nothing else can have been meant


@dataclass(frozen=True, eq=False)
class Way:
    """A claim is right this way if all the sequents hold. With a fault, it is wrong if one fails."""

    sequents: tuple[Sequent, ...]
    code: str
    message: str
    assuming: tuple[str, ...] = ()
    choices: tuple[Choice, ...] = ()
    doubts: tuple[Choice, ...] = ()  # which count only against an accusation
    fault: Fault | None = None
    written: Expr | None = None
    correct: Basic | None = None  # what should stand there, where that is known
    rests_on: tuple[Statement, ...] = ()  # the lines above from which it follows
    slips: tuple[Slip, ...] = ()
    definitions: tuple[Definition, ...] = ()
    show: Callable[[Basic], str] = str
    knobbed: Callable[[], tuple[Condition, dict[str, Knob]]] | None = None  # the first goal, with factors to turn


@dataclass(frozen=True, eq=False)
class Step:
    statement: Statement
    node: Node  # a whole statement, or one side of a chain
    span: Span | None = field(default=None, kw_only=True)  # where to point, if not at `node`
    until: Statement | None = field(default=None, kw_only=True)  # the end of a step that spans a whole problem
    read_as: Node | None = field(default=None, kw_only=True)  # what is judged, if that is not evident from `node`
    is_quiet: bool = field(default=False, kw_only=True)  # it gets a finding only if it is at fault

    @property
    def region(self) -> Span:
        return self.span or self.node.span


@dataclass(frozen=True, eq=False)
class Remark(Step):
    code: str
    message: str


class NoClaim(Remark):
    """A problem, a definition, a condition or a mention."""


class Unread(Remark):
    """It may claim something, but what was not found out."""


class Loose(Remark):
    """A slip of notation that has one evident reading."""


@dataclass(frozen=True, eq=False)
class Malformed(Remark):
    """It has no meaning as written, or is at odds with the problem in a way that needs no counterexample."""

    force: str = "anchored"


class Reversed(Unlowerable):
    """An inequality that a theorem has the other way round."""

    code = "wrong-sense"


class NeverFinite(Reversed):
    """A formula for a dual function that is infinite everywhere."""

    code = "dual-mismatch"


class Ways:
    """The ways of one claim, each worked out when it is first needed."""

    def __init__(self, ways: Iterable[Way]) -> None:
        self._pending, self._known = iter(ways), list[Way]()
        self.obstacle: Unlowerable | None = None  # why there are no more

    def __iter__(self) -> Iterator[Way]:
        position = 0
        while position < len(self._known) or self._advance():
            yield self._known[position]
            position += 1

    def _advance(self) -> bool:
        try:
            self._known.append(next(self._pending))
        except Unlowerable as error:
            self.obstacle = error
            return False
        except StopIteration:
            return False
        return True


@dataclass(frozen=True, eq=False)
class Claim(Step):
    force: str  # how plainly the notes assert it: the kind of cost of taking it to claim nothing
    ways: Ways
    otherwise: Remark | None = None  # what it is where no way holds and none is at fault
    has_sure_shapes: bool = False  # so that shapes which disagree are the author's fault
