"""The linear model that a primal calls by name, such as y(x_i), where its definition stands in another lecture."""

from derive.interpret import names
from derive.interpret.definitions import Definition
from derive.interpret.notes import Notes
from derive.interpret.sketches import Sketch
from derive.read import tree
from derive.read.tree import Name

_MODELS = ("f", "y", "h", "g")


def assume_linear_model(notes: Notes, sketch: Sketch) -> str:
    """Defines an undefined f(x_i) as w·x_i + b, where ‖w‖ is in the objective and w nowhere else. Says so."""
    normed = [part.body for part in tree.walk(sketch.objective) if isinstance(part, tree.Norm)]
    nodes = [sketch.objective, *(node for _, node in sketch.relations)]
    if len(normed) != 1 or not isinstance(weights := normed[0], Name):
        return ""
    if sum(names.key(name) == names.key(weights) for node in nodes for name in names.symbols(node)) > 1:
        return ""
    for node in nodes:
        for name, group in names.applications(node):
            point = group.items[0]
            is_model = name.letter in _MODELS and not names.indices(name) and len(group.items) == 1
            if is_model and isinstance(point, Name) and point.letter == "x":
                if notes.definitions.in_primal(names.key(name), 1, sketch.statement):
                    continue
                body = tree.Terms((tree.Inner(weights, Name("x")), tree.Signed("+", Name("b"))))
                notes.definitions.add(Definition(name, (Name("x"),), body, sketch.statement, assumed=True))
                return f"{name.letter}(x) is the linear model with weights {weights.letter} and intercept b"
    return ""
