"""Cut a formula into statements, and the words and links between them."""

from derive.read.grammar.braces import unfold_braces
from derive.read.grammar.brackets import nest
from derive.read.grammar.listings import join_listings
from derive.read.grammar.punctuation import punctuate
from derive.read.grammar.ranges import fold_ranges
from derive.read.grammar.remarks import drop_labels
from derive.read.grammar.rows import join_rows
from derive.read.grammar.tokens import (
    Part,
    Token,
    after_scripts,
    is_extremum,
    merged,
)

_STRENGTH = {"gap": 0, "comma": 1, "row": 2}


def cut(tokens: list[Token]) -> list[Part]:
    tokens = punctuate(fold_ranges(drop_labels(nest(unfold_braces(tokens)))))
    return join_listings(_tidy_links(join_rows(tokens)))


def _tidy_links(parts: list[Part]) -> list[Part]:
    """Keep the strongest of neighbouring separators, and none where it says nothing."""
    tidy: list[Part] = []
    pending: Token | None = None
    for part in parts:
        if isinstance(part, list) and is_extremum(part[0]) and after_scripts(part, 1) == len(part):
            part = merged("words", part[0].text, part[0], part[-1])
        if isinstance(part, Token) and part.kind not in ("words", "range", "link"):
            kind = "gap" if part.kind == "stop" else part.kind
            if pending is None or _STRENGTH[kind] > _STRENGTH[pending.text]:
                pending = merged("link", kind, part)
                pending.hint = part.text
            continue
        neighbours = [other for other in (*tidy[-1:], part) if isinstance(other, Token)]
        if pending and tidy and not any(_absorbs(other, pending) for other in neighbours):
            tidy.append(pending)
        tidy.append(part)
        pending = None
    return tidy


def _absorbs(neighbour: Token, separator: Token) -> bool:
    if neighbour.kind == "link":
        return neighbour.text != "exists" or separator.text == "gap"
    return neighbour.kind == "words" and separator.text == "gap"
