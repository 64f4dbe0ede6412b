"""Brackets that open in a formula and close in the prose around it, or the other way round."""

import re
from dataclasses import replace
from itertools import accumulate

from derive.read.document import Math, Prose
from derive.read.formats.pieces import Piece
from derive.read.macros.tokens import PARAGRAPH

_BRACKET = re.compile(r"[()\[\]]")
_LAST_BRACKET = re.compile(r"(?<!\\right)(?<!\\big)(?<!\\bigr)[)\]][.,;:]?\Z")
_REACH = 40  # pieces searched on each side


def without_brackets_of_prose(pieces: list[Piece]) -> list[Piece]:
    """Where an inline formula is balanced only with its paragraph, the bracket at its edge is no part of it."""
    return [
        _settled(piece) if isinstance(piece, Math) and _shares_bracket(piece, pieces, place) else piece
        for place, piece in enumerate(pieces)
    ]


def _depths(text: str) -> list[int]:
    return list(accumulate((1 if bracket in "([" else -1 for bracket in _BRACKET.findall(text)), initial=0))


def _shares_bracket(math: Math, pieces: list[Piece], place: int) -> bool:
    if math.display or math.fault or not _depths(math.text)[-1]:
        return False
    before = "".join(map(_text, pieces[max(0, place - _REACH) : place])).rpartition(PARAGRAPH)[2]
    after = "".join(map(_text, pieces[place + 1 : place + _REACH])).partition(PARAGRAPH)[0]
    depths = _depths(before + math.text + after)
    return depths[-1] == min(depths) == 0


def _text(piece: Piece) -> str:
    return piece.text if isinstance(piece, Prose) or (isinstance(piece, Math) and not piece.display) else PARAGRAPH


def _settled(math: Math) -> Math:
    text, surplus = math.text, _depths(math.text)[-1]
    closer = _LAST_BRACKET.search(text)
    start = int(surplus == 1 and text[0] in "([")
    end = closer.start() if surplus == -1 and closer else len(text)
    depths = _depths(text[start:end])
    if depths[-1] or min(depths) or start == end:
        return replace(math, fault="one of its brackets has its partner outside the formula") if surplus else math

    def edited(first: int, last: int, replacement: str) -> Math:
        return _settled(math.edited(first, last, replacement))

    return replace(math, text=text[start:end], origins=math.origins[start:end], edited=edited)
