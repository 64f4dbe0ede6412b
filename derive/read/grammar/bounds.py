"""What stands under and over the sign of a sum, an extremum or an integral."""

from typing import TYPE_CHECKING

from derive.read import tree
from derive.read.grammar import scripts
from derive.read.grammar.brackets import nest
from derive.read.grammar.ranges import fold_ranges
from derive.read.grammar.tokens import NOTHING, SCRIPTS, Token, at, merged, span, visible
from derive.read.tree import Node

if TYPE_CHECKING:
    from derive.read.grammar.expressions import Reader

Limits = tuple[tuple[Node, ...], Node | None]  # below and above


def take(reader: "Reader") -> Limits:
    below, above = take_scripts(reader)
    return _limits(reader, below), reader.read(above) if above else None


def take_scripts(reader: "Reader") -> tuple[list[Token], list[Token]]:
    found: dict[str, list[Token]] = {}
    while reader.peek().kind in SCRIPTS:
        if reader.peek().kind == "sup" and "sup" in found:
            raise reader.unexpected()
        script = reader.take()
        # A second subscript is printed under the first.
        above = [*found[script.kind], merged("comma", ",", script)] if script.kind in found else []
        found[script.kind] = above + nest(script.args[0])
    return found.get("sub", []), visible(found.get("sup", []))


def _limits(reader: "Reader", tokens: list[Token]) -> tuple[Node, ...]:
    found: list[Node] = []
    run: list[Token] = []
    for token in [*fold_ranges(tokens), NOTHING]:
        is_words = token.kind == "words" and at(run, len(run) - 1).kind != "relation"
        cuts = token.kind in ("comma", "row", "gap", "mid", "connective", "nothing") or token.is_a("relation", ":")
        if not (cuts or is_words or token.kind == "range"):
            run.append(token)
            continue
        if run and all(other.kind == "letter" for other in run):
            found += scripts.indices(reader, run)
        elif run:
            limit = reader.read(run)
            found += limit.items if isinstance(limit, tree.Listing) else [limit]
        run = []
        if is_words:
            found.append(tree.Words(token.text, span=span(token, token)))
        elif token.kind == "range":
            found.append(reader.read([token]))
    return tuple(found)
