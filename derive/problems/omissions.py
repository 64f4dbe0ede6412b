"""What a primal leaves out and every reader supplies: its linear model, its matrix of labels, a sample's index."""

from dataclasses import replace

from derive.discourse.definitions import Definition
from derive.discourse.notes import Notes
from derive.discourse.sketches import Sketch
from derive.discourse.statements import Statement
from derive.notation import names
from derive.notation.binding import free_letters
from derive.read import tree
from derive.read.tree import Name, Node

_SAMPLES = ("x", "y", "t")
_SLACKS = ("xi", "zeta")
_MODELS = ("f", "y", "h", "g")


def linear_model(notes: Notes, sketch: Sketch) -> tuple[Definition, str] | None:
    """Defines an undefined f(x_i) as w·x_i + b, where ‖w‖ is in the objective and w nowhere else. Says so."""
    normed = [part.body for part in tree.walk(sketch.objective) if isinstance(part, tree.Norm)]
    nodes = [sketch.objective, *(node for _, node in sketch.relations)]
    if len(normed) != 1 or not isinstance(weights := normed[0], Name):
        return None
    if sum(names.key(name) == names.key(weights) for node in nodes for name in names.symbols(node)) > 1:
        return None
    for node in nodes:
        for name, group in names.applications(node):
            point = group.items[0]
            is_model = name.letter in _MODELS and not names.indices(name) and len(group.items) == 1
            if is_model and isinstance(point, Name) and point.letter == "x":
                if notes.definitions.in_primal(names.key(name), 1, sketch.statement):
                    continue
                body = tree.Terms((tree.Inner(weights, Name("x")), tree.Signed("+", Name("b"))))
                model = Definition(name, (Name("x"),), body, sketch.statement, assumed=True)
                return model, f"{name.letter}(x) is the linear model with weights {weights.letter} and intercept b"
    return None


def label_matrix(notes: Notes, sketch: Sketch) -> tuple[Definition, str] | None:
    """Defines the Y of Y(Xw + b) ≥ 1 as diag(y), where only words or nothing define it. Says so."""
    at, nodes = sketch.statement, [node for _, node in sketch.relations]
    is_diagonal = any("diagonal" in other.features for other in notes.flow.around(at, 8, 8))
    taken = {names.key(name) for node in (sketch.objective, *nodes) for name in names.symbols(node)}
    for part in (part for node in nodes for part in tree.walk(node) if isinstance(part, tree.Product)):
        name, rest = part.factors[0], [symbol for factor in part.factors[1:] for symbol in names.symbols(factor)]
        if not isinstance(name, Name) or names.whole_key(name) not in ("Y", "D") or any(map(names.indices, rest)):
            continue
        defined = [d for d in notes.definitions.of(name.letter, None, at)[:1] if not d.assumed]
        is_meant = is_diagonal or (name.letter == "Y" and not notes.declarations("Y", at))
        is_spelt = defined and not any(map(names.is_dots, tree.walk(defined[0].body)))
        if is_meant and not is_spelt and any(symbol.letter in ("X", "A") for symbol in rest):
            labels = Name("t" if "y" in set(map(names.key, sketch.variables)) & taken else "y")
            matrix = Definition(name, None, tree.Call("diag", (labels,)), at, assumed=True)
            return matrix, f"{name.letter} is the diagonal matrix of the labels"
    return None


def with_lost_indices(notes: Notes, statement: Statement, node: Node, variables: set[str]) -> tuple[Node, list[Name]]:
    """A constraint in which a sample, a label or a slack has lost the index that it has all around, and which."""
    letters = set(free_letters(node))
    if len(letters) != 1 or any(isinstance(part, tree.Subscript) for part in tree.walk(node)):
        return node, []
    near = (name for other in notes.flow.around(statement, 12, 12) for name in names.symbols(other.node))
    models = {names.key(name): name for name in near if len(names.indices(name)) == 1}
    called = {id(name) for name, _ in names.applications(node) if notes.definitions.of(names.key(name), 1, statement)}
    lost = [
        name
        for name in names.symbols(node)
        if names.key(name) in models
        and not names.indices(name)
        and id(name) not in called
        and (name.letter in _SLACKS or (name.letter in _SAMPLES and names.key(name) not in variables))
    ]
    index, spans = (Name(letters.pop()),), {name.span for name in lost}

    def change(part: Node) -> Node:
        if not isinstance(part, Name) or part.span not in spans or part not in lost:
            return part
        raised = any(map(names.index_letter, models[names.key(part)].above))
        return replace(part, above=index) if raised else replace(part, below=(*part.below, *index))

    return (names.rebuilt(node, change) if lost else node), lost
