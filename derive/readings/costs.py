"""The price of every liberty that an explanation may take. The cheapest explanation of the notes wins."""

from collections.abc import Iterable

from derive.roles.steps import Choice

COSTS = {
    # What becomes of a claim.
    "confirmed": -2.0,  # it holds, and so vouches for its problem
    "sign confirmed": -0.5,  # a bound on one symbol holds in many problems
    "unexplained": 1.5,  # it is neither shown to hold nor to fail
    "near slip": 1.0,  # one small change would make it true
    "number slip": 2.0,  # it gives a symbol the wrong number, and any number is one change away
    "far slip": 3.0,  # or it has no meaning. Where an edit is found that mends it, it costs what that edit does
    "unmended": 2.5,  # on top of that where none is found: most such formulas were misread
    # Taking it to claim nothing, by how plainly it is asserted.
    "denied": 0.5,
    "passing": 2.9,
    "displayed": 4.0,
    "announced": 5.0,
    "anchored": 7.0,  # a Lagrangian, a derivative, a dual, or a link in a chain
    "founding": 9.0,  # the Lagrangian that brings in the multipliers
    # Liberties with its meaning.
    "usual": 0.0,  # what every reader supplies
    "habit": 0.5,  # a symbol has the meaning that it has in other notes
    "silence": 0.5,  # a premise that the notes neither state nor deny
    "rescaled": 1.0,
    "guess": 1.5,  # of a multiplier's constraint, or of a layout
    "remote": 1.5,  # a definition from far off
    "doubt": 1.5,
    "unread": 3.0,  # a premise or a definition was passed over
    "unknown command": 9.0,  # it may be anything, so the formula can be proved and never accused
    "other premise": 0.0,  # under which it would be true. That excuses nothing, and shows that it was meant
    "excuse": 2.5,  # a reading that would make it true, and that the notes do not support
    # Going from one problem to another.
    "switch": 4.0,
    "switch after a break": 1.5,  # a heading, a long silence, or a problem that was not read
    "switch as announced": 0.5,  # the words name a variant, or an earlier problem
    "return": 1.0,
    "stand-in": 1.5,  # a problem that the notes do not state
}
MARGIN = 2.0  # by which a slip must be cheaper than the best explanation without it


def cost_of(choices: Iterable[Choice]) -> float:
    return sum(COSTS[choice.kind] for choice in dict.fromkeys(choices))
