"""One document, indexed for interpretation."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable

from derive.interpret import names
from derive.interpret.declarations import Declaration, declared_by, size_name
from derive.interpret.definitions import Definitions
from derive.interpret.sketches import Sketch, find_sketches
from derive.interpret.statements import Flow, Statement, items_of
from derive.read import tree
from derive.read.document import Document, Math

_FAR = 10**6


class Notes:
    def __init__(self, document: Document, assumed: Iterable[Math] = ()) -> None:
        self.flow = Flow(document)
        self.definitions = Definitions(self.flow.statements)
        self.sketches = find_sketches(self.flow)
        self.sizes = {size_name(span.last) for _, span in self.flow.ranges if span.last}
        self.differentiated: set[str] = set()
        self._declared: dict[str, list[tuple[int | None, Declaration]]] = defaultdict(list)
        stated = [math for _, d in self.flow.directives if d.verb in ("declare", "assume") for math in d.formulas]
        for math in (*assumed, *stated):
            for item in items_of(math):
                self._declare(None, item)
        for statement in self.flow.statements:
            self._declare(statement.number, statement.node)
            for node in tree.walk(statement.node):
                if isinstance(node, tree.Derivative) and isinstance(node.by, tree.Name):
                    self.differentiated.add(names.key(node.by))
                elif isinstance(node, tree.Big):
                    self.sizes.add(size_name(node.above))
                    for item in node.below:
                        self._declare(statement.number, item)
        self.sizes.discard("")

    def _declare(self, number: int | None, node: tree.Node) -> None:
        for declaration in declared_by(node):
            self._declared[names.key(declaration.name)].append((number, declaration))
            self.sizes.update(map(size_name, declaration.dimensions or ()))

    def sketches_after(self, statement: Statement) -> list[Sketch]:
        return self.sketches[bisect(self.sketches, statement.number, key=lambda sketch: sketch.statement.number) :]

    def declarations(self, key: str, at: Statement, within: int = _FAR) -> list[Declaration]:
        """What is declared of a symbol, most binding first: by a directive, in the same sentence, above, below."""

        def remoteness(number: int | None) -> int:
            if number is None:
                return -1
            gap = number - at.number
            near = gap <= 0 or self.flow.statements[number].sentence == at.sentence
            return abs(gap) if near else 3 * gap + 20

        found = sorted(self._declared.get(key, ()), key=lambda pair: remoteness(pair[0]))
        return [declaration for number, declaration in found if remoteness(number) <= within]
