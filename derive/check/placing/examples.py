"""Worked examples put particular numbers where the problem has symbols, so they need not hold for all data."""

from derive.check.frame import Frame
from derive.check.judgement import Judgement, unchecked
from derive.check.reading import known_in
from derive.interpret import names
from derive.read import tree

_GENERAL = tree.Big | tree.Transpose | tree.Norm | tree.Inner | tree.Derivative


def _is_arithmetic(frame: Frame, node: tree.Node) -> bool:
    """2a - 4a², or b = -2: numbers and bare letters, with nothing that runs over the samples."""
    samples, parts = frame.scope.samples, tree.walk(node)
    if samples is None or any(isinstance(p, _GENERAL) for p in parts) or any(map(names.indices, names.symbols(node))):
        return False
    data = {key for key in known_in(frame, node) if frame.quantities[key].role == "data"}
    has_number = any(isinstance(part, tree.Number) and part.value and not part.bold for part in parts)
    return has_number and data <= ({samples.name} if samples.shown else set())


def unless_example(frame: Frame, judgement: Judgement) -> Judgement:
    if judgement.verdict != "wrong" or not _is_arithmetic(frame, judgement.node):
        return judgement
    if judgement.code == "gradient-mismatch" and known_in(frame, judgement.node) & frame.variables:
        return judgement
    return unchecked(judgement.statement, "undecided", "it seems to be about particular data", judgement.node)
