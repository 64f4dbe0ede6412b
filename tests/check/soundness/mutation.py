"""One small slip in one formula of a correct lecture."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from itertools import count
from random import Random

from tests.check.soundness import formulas as f
from tests.check.soundness.lecture import Lecture, Row
from tests.check.soundness.lectures import LECTURES
from tests.check.soundness.truth import Truth, truth
from tests.check.soundness.writing import Style, Writer, Written, random_style, write

KINDS = ("sign", "factor", "index", "symbol", "term", "bracket", "relation", "bound")
Edits = Iterator[tuple[str, f.Node]]


def _put(items, at, *new):
    return (*items[:at], *new, *items[at + 1 :])


def _negated(term):
    return term.body if isinstance(term, f.Minus) else f.Minus(term)


def _terms(terms):
    return terms[0] if len(terms) == 1 and not isinstance(terms[0], f.Minus) else f.Terms(terms)


def _scaled(node, factor):
    match node:
        case f.Minus(body):
            return f.Minus(_scaled(body, factor))
        case f.Number(number):
            return f.Number(number * factor)
        case f.Product((f.Number(number), *rest)) if number * factor == 1:
            return f.Product(tuple(rest)) if len(rest) > 1 else rest[0]
        case f.Product((f.Number(number), *rest)):
            return f.Product((f.Number(number * factor), *rest))
    return f.lift(factor) * node


def _whole(node) -> Edits:
    """Edits of a whole side."""
    if node != f.lift(0):
        yield "sign", _terms(tuple(map(_negated, node.terms))) if isinstance(node, f.Terms) else -node
        yield "factor", _scaled(node, Fraction(2))


def _unbracketed(factors) -> Edits:
    """a (b + c) becomes a b + c, where all are scalars."""
    *outer, last = factors
    if isinstance(last, f.Terms) and len(last.terms) > 1 and not isinstance(last.terms[0], f.Minus):
        yield "bracket", f.Terms((f.Product(tuple(outer)) * last.terms[0], *last.terms[1:]))


def _here(node, known) -> Edits:
    match node:
        case f.Terms(terms):
            for at, term in enumerate(terms):
                yield "sign", _terms(_put(terms, at, _negated(term)))
                for factor in (Fraction(2), Fraction(1, 2)):
                    yield "factor", f.Terms(_put(terms, at, _scaled(term, factor)))
                if len(terms) > 1:
                    yield "term", _terms(_put(terms, at))
        case f.Product(factors):
            yield from _unbracketed(factors)
            for at, factor in enumerate(factors):
                if isinstance(factor, f.Symbol) and not factor.rank:
                    rest = _put(factors, at)
                    yield "factor", f.Product(rest) if len(rest) > 1 else rest[0]
        case f.Symbol(name, rank, index):
            for other in known:
                if other.name != name and other.rank == rank and bool(other.index) == bool(index):
                    yield "symbol", replace(node, name=other.name)
        case f.Transpose(matrix) | f.Inverse(matrix):
            yield "symbol", matrix
        case f.Sum():
            yield "bound", replace(node, skip_first=True)
            yield "bound", replace(node, skip_last=True)
        case f.Relation(sides, signs):
            yield from _other_signs(node)
            for at, side in enumerate(sides):
                yield from ((kind, f.Relation(_put(sides, at, new), signs)) for kind, new in _whole(side))
                if isinstance(side, f.Number):
                    yield "bound", f.Relation(_put(sides, at, f.Number(1 - side.number)), signs)
    if isinstance(node, f.Symbol | f.Component) and node.index:
        yield "index", replace(node, index="j" if node.index == "i" else "i")


def _other_signs(node) -> Edits:
    for at, sign in enumerate(node.signs):
        yield from (("relation", replace(node, signs=_put(node.signs, at, s))) for s in f.COMPARISONS if s != sign)


def _edits(node, known) -> Edits:
    yield from _here(node, known)
    for field in fields(node):
        held = getattr(node, field.name)
        if isinstance(held, f.Node):
            yield from ((kind, replace(node, **{field.name: new})) for kind, new in _edits(held, known))
        elif isinstance(held, tuple) and isinstance(held[0], f.Node):
            for at, child in enumerate(held):
                for kind, new in _edits(child, known):
                    yield kind, replace(node, **{field.name: _put(held, at, new)})


def slips(lecture: Lecture, row: Row) -> dict[str, list[Row]]:
    """Every slip that the row allows, by kind."""
    display = next(display for display in lecture.displays if any(other is row for other in display.rows))
    # A dual problem that named a primal variable, or another multiplier, could be read as a different dual.
    sources = display.rows if display.rows[0].sense else lecture.rows("primal", "lagrangian")
    known = sorted({replace(s, index=s.index and "i") for source in sources for s in f.symbols(source.body)}, key=repr)
    found = defaultdict(list)
    for kind, body in [*_edits(row.body, known), *(_whole(row.body) if row.meaning else [])]:
        found[kind].append(replace(row, body=body))
    if row.premise and "@premise" not in display.prose:
        found["relation"] += [replace(row, premise=premise) for _, premise in _other_signs(row.premise)]
    if row.sense:
        found["relation"].append(replace(row, sense="min"))
    if ")" in Writer(lecture, Style((("dot", "angle"),))).latex(row.body):
        found["bracket"].append(replace(row, unclosed=True))
    return found


@dataclass(frozen=True)
class Mutant:
    seed: int
    lecture: Lecture  # the correct one
    kind: str
    number: int  # of the row that was changed
    truth: Truth
    style: Style
    written: Written

    @property
    def role(self) -> str:
        return self.lecture.rows()[self.number].role

    def __str__(self):
        return (
            f"seed {self.seed}: {self.lecture.name}, {self.role}, {self.kind}, {self.truth.name.lower()} ({self.style})"
            f"\n    {self.written.lines[self.number].strip()}"
        )


def mutant(seed: int) -> Mutant:
    """Consecutive seeds go through every lecture and kind of slip. Half of the mutants are in a random style."""
    random = Random(seed)
    lecture, kind = LECTURES[seed % len(LECTURES)], KINDS[seed % len(KINDS)]
    style = random_style(random) if random.random() < 0.5 else Style()
    claims = [(number, row) for number, row in enumerate(lecture.rows()) if row.role != "primal"]
    # Few slips leave a formula true, and those test for false alarms, so every seventh mutant looks for one.
    patience = 40 if seed % 7 == 2 else 0
    for attempt in count():
        number, original = random.choice(claims)
        if options := slips(lecture, original)[kind]:
            row = random.choice(options)
            verdict = truth(lecture, original, row)
            if verdict is not Truth.MOOT and (verdict is not Truth.FALSE or attempt >= patience):
                written = write(lecture.with_row(original, row), style)
                return Mutant(seed, lecture, kind, number, verdict, style, written)
