"""The liberties with notation that a reading took, as warnings."""

from collections.abc import Iterable

from derive.discourse.statements import Statement
from derive.elaborate.scope import Slip
from derive.read import tree
from derive.roles.steps import Loose

_SLIPS = {
    "index": ("loose-notation", "the index is missing: read with the index of its neighbours"),
    "transpose": ("missing-transpose", "a transpose or a dot is missing: read as an inner product"),
    "row": ("missing-transpose", "a row meets a column: read as if one of them were transposed"),
    "range": ("loose-notation", "the limits differ from those used before: read as running over all entries"),
    "open range": ("loose-notation", "the sum has no upper limit: read as running over all entries"),
    "argument": ("loose-notation", "the argument of the feature map lacks its brackets"),
}


def _may_be_matrix(slip: Slip) -> bool:
    """X_i w needs no transpose if X_i is a row or a matrix, as its capital suggests."""
    factors = getattr(slip.node, "factors", ())[:-1] if slip.kind == "transpose" else ()
    return any(isinstance(factor, tree.Name) and factor.letter.isupper() for factor in factors)


def notation_slips(statement: Statement, slips: Iterable[Slip]) -> list[Loose]:
    """Those in the statement itself, and not in a definition that it uses."""
    own = {id(part) for part in tree.walk(statement.node)}
    sides = {id(side) for slip in slips for side in getattr(slip.node, "sides", ())}
    found = [slip for slip in slips if id(slip.node) in own or (sides and sides <= own)]
    told = (slip for slip in found if slip.kind in _SLIPS and not _may_be_matrix(slip))
    return [Loose(statement, slip.node, *_SLIPS[slip.kind]) for slip in told]
