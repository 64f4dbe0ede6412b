"""Finds the cheapest edits that close a formula's gap. Edits of separate terms add up, so each is measured once."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from itertools import combinations, groupby
from math import isfinite

from derive.read.tree import Name
from derive.repair.probe import Gap, Probe
from derive.repair.splices import Edit
from derive.repair.terms import Term, coefficient, scaled

_SCALES = tuple(map(Fraction, ("0", "2", "1/2", "-2", "-1/2")))
_PATIENCE = 1.55  # a combination waits for the single edits that cost up to this much less than it does
_MOST_IN_TRIPLES = 60


def _key(number: float) -> str:
    return f"{number:.7e}"


def _simple(number: float) -> Fraction | None:
    fraction = Fraction(number).limit_denominator(8) if isfinite(number) else Fraction(100)
    return fraction if abs(fraction) <= 8 and abs(fraction - number) < 1e-8 else None


def _to_whole_number(term: Term, ratio: float) -> Fraction | None:
    """The ratio, if it turns a coefficient such as 20 into another whole number."""
    old = coefficient(term.body)
    new = float(old) * ratio
    return round(new) / old if old > 1 and abs(new) < 10_000 and abs(new - round(new)) < 1e-8 else None


class Search:
    def __init__(
        self, probe: Probe, is_promising: Callable[[Edit, Gap], bool], budget: int, dearest: Callable[[], float]
    ) -> None:
        self._dearest = dearest  # it falls once an edit is found, since only its rivals matter then
        self._probe, self._is_promising, self._budget = probe, is_promising, budget
        self._gap = probe.original.size
        self._gaps: dict[object, tuple[float, bool]] = {}
        self._effects: dict[str, list[Edit]] = {}  # by how much they change the gap
        self._measured: list[tuple[Edit, float]] = []
        self._shares: list[tuple[Term, float]] = []  # what each term adds to the gap
        self._waiting: list[Edit] = []

    @property
    def spent(self) -> int:
        return len(self._gaps)

    def run(self, first: list[Edit], terms: list[Term], others: Callable[[], Iterable[Edit]]) -> Iterator[Edit]:
        """Edits that hold at the sample points, roughly cheapest first. Signs come before `others` is even called."""
        for edit in first:
            self._try(edit)
        yield from self._due(0.99)
        for term in terms:
            self._weigh(term)
        yield from self._due(1.25)
        for cost, tier in groupby(sorted(others(), key=lambda edit: edit.cost), key=lambda edit: edit.cost):
            yield from self._due(cost)
            if cost > self._dearest():
                break
            for edit in tier:
                self._try(edit)
            if self.spent >= self._budget:
                break
            yield from self._due(cost + _PATIENCE)
        yield from self._due(self._dearest())
        self._triples()
        yield from self._due(self._dearest())

    def _measure(self, edit: Edit) -> tuple[float, bool]:
        key = frozenset(edit.splices)
        if key not in self._gaps:
            gap = self._probe.gap(edit)
            self._gaps[key] = gap.size, self._is_promising(edit, gap)
        return self._gaps[key]

    def _try(self, edit: Edit) -> float | None:
        """The edit's effect on the gap."""
        if edit.clashes or self.spent >= self._budget or frozenset(edit.splices) in self._gaps:
            return None
        size, promising = self._measure(edit)
        if promising:
            self._waiting.append(edit)
        if promising or not isfinite(size) or _key(size) == _key(self._gap):
            return None
        effect = size - self._gap
        around = [(term, share) for term, share in self._shares if edit.lies_in(term.body.span)]
        # To turn a whole product into a zero is no fix. A lone b does vanish once it has its label.
        touched = (
            share for term, share in self._shares if edit.touches(term.body.span) and not isinstance(term.body, Name)
        )
        if _key(-effect) in map(_key, touched):
            return None
        self._record(edit, effect)
        for term, share in around:
            # Within one term, an edit and a change of the coefficient multiply.
            by = _simple((share - self._gap) / (share + effect)) if share + effect else None
            if by and (rescaled := scaled(self._probe.text, term, by)):
                self._waiting.append(rescaled + edit)
        return effect

    def _record(self, edit: Edit, effect: float) -> None:
        self._waiting += [other + edit for other in self._effects.get(_key(-self._gap - effect), ())]
        self._effects.setdefault(_key(effect), []).append(edit)
        self._measured.append((edit, effect))

    def _weigh(self, term: Term) -> None:
        """Turning a term's sign shows its share, and so what any other coefficient would do."""
        text = self._probe.text
        flip = scaled(text, term, Fraction(-1))
        effect = self._try(flip) if flip else None
        if effect is None:
            return
        share = -effect / 2
        self._shares.append((term, share))
        ratio = 1 - self._gap / share
        exact = _simple(ratio)
        if exact is None:
            exact = _to_whole_number(term, ratio)
        if exact is not None and (edit := scaled(text, term, exact)):
            self._waiting.append(edit)
        for by in _SCALES:
            if by != exact and (edit := scaled(text, term, by)):
                self._record(edit, float(by - 1) * share)

    def _triples(self) -> None:
        cheapest = sorted(self._measured, key=lambda pair: pair[0].cost)[:_MOST_IN_TRIPLES]
        for (first, one), (second, two) in combinations(cheapest, 2):
            thirds = self._effects.get(_key(-self._gap - one - two), ())
            self._waiting += [first + second + third for third in thirds if third.cost >= second.cost]

    def _due(self, limit: float) -> Iterator[Edit]:
        due = sorted(
            (edit for edit in self._waiting if edit.cost <= min(limit, self._dearest())), key=lambda edit: edit.cost
        )
        self._waiting = [edit for edit in self._waiting if edit.cost > limit]
        for edit in due:
            if not edit.clashes and self.spent < 2 * self._budget and self._measure(edit)[1]:
                yield edit
