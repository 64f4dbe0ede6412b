"""Readable letters for indices."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count, islice

from sympy import Basic

from derive.algebra.expr import Index
from derive.algebra.printing.symbols import GREEK, spell
from derive.algebra.quantity import Quantities

Letters = Mapping[str, Sequence[str]]  # a size's name -> the author's indices over it, favourite first
Scope = Mapping[Index, str]  # the indices that are written out, and their LaTeX


class Alphabet:
    """Gives each size letters of its own, and none that names an array or a size."""

    def __init__(self, quantities: Quantities, preferred: Letters) -> None:
        shown = list(dict.fromkeys(axis.name for q in quantities.values() for axis in q.axes[: q.shown]))
        sizes = list(dict.fromkeys(shown + [axis.name for q in quantities.values() for axis in q.axes]))
        self._reserved = {*sizes, *quantities}
        self._spare = [letter for letter in "ijklrstuvpq" if letter not in self._reserved]
        self._own = {size: list(letters) for size, letters in preferred.items()}
        claimed = {letter for letters in self._own.values() for letter in letters}
        unclaimed = (letter for letter in self._spare if letter not in claimed)
        for size in sizes:
            own = self._own.setdefault(size, [])
            own += islice(unclaimed, max(0, (2 if shown == [size] else 1) - len(own)))

    def extended(self, scope: Scope, indices: Iterable[Index]) -> Scope:
        """The scope with a letter for each index: its own name where that is a free letter."""
        wider = dict(scope)
        for index in sorted(indices, key=lambda index: not _is_letter(index.name)):
            taken = set(wider.values())
            wider[index] = next(text for name in self._choices(index) if (text := spell(name)) not in taken)
        return wider

    def _choices(self, index: Index) -> Iterator[str]:
        if _is_letter(index.name) and index.name not in self._reserved:
            yield index.name
        yield from self._own.get(index.size.name, ())
        others = {letter for letters in self._own.values() for letter in letters}
        yield from sorted(self._spare, key=lambda letter: letter in others)
        yield from (f"i_{number}" for number in count(1))


def letters_in(nodes: Iterable[Basic]) -> Letters:
    """The letters that these formulas use for each size."""
    letters: dict[str, list[str]] = {}
    for index in sorted({index for node in nodes for index in node.atoms(Index)}, key=lambda i: (i.name, i.size.name)):
        if _is_letter(index.name):
            letters.setdefault(index.size.name, []).append(index.name)
    return letters


def _is_letter(name: str) -> bool:
    letter = name.removesuffix("'").removesuffix("_prime")
    return letter in GREEK or (len(letter) == 1 and letter.isalpha())
