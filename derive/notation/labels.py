"""Tells subscripts that are labels, as in p_x and θ_k, from those that are running indices."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from derive.notation import names
from derive.notation.binding import bound_letters
from derive.notation.letters import INDEX_LETTERS, MULTIPLIER_LETTERS
from derive.read import tree
from derive.read.tree import Name, Node

_STEP_LETTERS = ("k", "t")


@dataclass(frozen=True)
class Usage:
    """How one section uses its letters."""

    running: frozenset[str]  # letters that a sum or a range runs over
    plain: frozenset[str]  # letters that are symbols of their own
    families: frozenset[str]  # symbols that carry a running index somewhere
    iterates: frozenset[tuple[str, str]]  # symbols with the letter that counts their steps, as in θ_{k+1}
    doubled: frozenset[str]  # letters that stand both plain and in script, as two symbols


def _in_font(node: Node, font: str) -> set[str]:
    return {name.letter for name, _ in names.calls(node) if name.font == font and not name.below}


def usage_in(nodes: Iterable[Node]) -> Usage:
    nodes = list(nodes)
    running = set(INDEX_LETTERS).union(*map(bound_letters, nodes))
    running.update(i.letter for node in nodes for p in tree.walk(node) if isinstance(p, tree.Range) for i in p.indices)
    written = [name for node in nodes for name in names.symbols(node)]
    iterates = {
        (name.letter, part.letter)
        for name in written
        for script in name.above + name.below
        if isinstance(script, tree.Terms)
        for part in names.symbols(script)
        if part.letter in _STEP_LETTERS
    }
    weighted: dict[str, set[bool]] = {}  # for each font, whether the formulas for L have multipliers
    for node in nodes:
        if isinstance(node, tree.Relation) and (head := names.head(node.sides[0])) and head[0].letter == "L":
            letters = {name.letter for name in names.symbols(node)}
            weighted.setdefault(head[0].font, set()).add(not letters.isdisjoint(MULTIPLIER_LETTERS))
    is_loss_apart = weighted.get("") == {False} and weighted.get("cal") == {True}
    in_formulas = (name for node in nodes if not isinstance(node, Name) for name in names.symbols(node))
    return Usage(
        frozenset(running),
        frozenset(name.letter for name in in_formulas if name.letter in "xyz"),
        frozenset(name.letter for name in written if running.intersection(names.indices(name))),
        frozenset(iterates),
        frozenset("L" * is_loss_apart).union(*(_in_font(node, "cal") & _in_font(node, "") for node in nodes)),
    )


def with_labels(node: Node, usage: Usage) -> Node:
    def is_label(name: Name, script: Node) -> bool:
        if not isinstance(script, Name) or not names.index_letter(script) or script.letter in bound_letters(node):
            return False
        if (name.letter, script.letter) in usage.iterates:
            return True
        return script.letter not in usage.running and (
            script.letter in usage.plain or name.letter not in usage.families
        )

    def change(part: Node) -> Node:
        if not isinstance(part, Name):
            return part
        below, above = (
            tuple(replace(s, font="text") if isinstance(s, Name) and is_label(part, s) else s for s in side)
            for side in (part.below, part.above)
        )
        script = (Name("script", "text"),) * (part.font == "cal" and part.letter in usage.doubled)
        return replace(part, below=below + script, above=above)

    parts = (part for part in tree.walk(node) if isinstance(part, Name))
    return (
        names.rebuilt(node, change)
        if usage.doubled or any(is_label(p, s) for p in parts for s in p.below + p.above)
        else node
    )
