"""Writes a lecture in one of many styles, none of which changes its meaning."""

import json
import re
from dataclasses import dataclass
from random import Random

from tests.check.soundness import formulas as f
from tests.check.soundness.lecture import Display, Lecture, Row

Line = tuple[str, bool]  # its text, and whether it is a row

GREEK = {name: "\\" + name for name in ("alpha", "mu", "xi", "lambda", "nu", "epsilon")}
ALPHABETS = {
    "usual": {},
    "theta": {"w": r"\theta", "alpha": r"\lambda", "mu": r"\beta", "xi": r"\zeta", "n": "N", "P": "Q", "lambda": "u"},
    "latin": {"alpha": "a", "mu": "r", "y": "t", "i": "n", "j": "m", "n": "N", "m": "M", "d": "D", "nu": "v"},
    "misleading": {"w": r"\beta", "b": r"\rho", "x": "z", "alpha": "u", "mu": "v", "xi": "s", "lambda": "w", "A": "G"},
    "unicode": {"alpha": "α", "mu": "μ", "xi": "ξ", "lambda": "λ", "nu": "ν", "epsilon": "ε"},
}
CHOICES = {
    "alphabet": tuple(ALPHABETS),
    "suffix": (".md", ".tex", ".ipynb", ".rst"),
    "dot": ("top", "T", "cdot", "angle"),
    "norm": (r"\|%s\|^2", r"\lVert %s \rVert_2^2", "||%s||^2"),
    "sum": (r"\sum_{%s=1}^{%s}", r"\sum\limits_{%s=1}^%s", r"\sum_{%s}%.0s"),
    "fraction": (r"\frac{%s}{%s}", r"\tfrac%s%s"),
    "brackets": ("(%s)", r"\left(%s\right)", r"\big[%s\big]"),
    "inequality": (r"\%se", r"\%seq", r"\%seqslant"),
    "bold": ("%s", r"\mathbf{%s}", r"\boldsymbol{%s}"),
    "star": ("%s^*", r"\hat{%s}"),
    "nabla": (False, True),
    "quantified": (True, False),
    "order": (None, 1, 2, 3),
    "mirrored": (False, True),
    "sample": ("%s_%s", "{%s^{(%s)}}"),
    "layout": ("aligned", "separate", "inline"),
}


@dataclass(frozen=True)
class Style:
    """The choices that differ from the first of each in `CHOICES`."""

    changes: tuple[tuple[str, object], ...] = ()

    def __getitem__(self, name):
        return dict(self.changes).get(name, CHOICES[name][0])

    def __str__(self):
        return ", ".join(f"{name}={choice}" for name, choice in self.changes) or "plain"


def random_style(random: Random) -> Style:
    drawn = ((name, random.choice(choices)) for name, choices in CHOICES.items())
    return Style(tuple((name, choice) for name, choice in drawn if choice != CHOICES[name][0]))


@dataclass(frozen=True)
class Written:
    text: str
    suffix: str
    places: tuple[tuple[int | None, int], ...]  # the cell and line of each row
    lines: tuple[str, ...]  # each row


class Writer:
    def __init__(self, lecture: Lecture, style: Style):
        self.lecture, self.style = lecture, style
        self.letters = GREEK | ALPHABETS[style["alphabet"]]
        self.letters["new"] = self.letters.get("x", "x")
        nodes = [node for row in lecture.rows() for node in (row.body, row.meaning) if node]
        self.names = {symbol.name for node in nodes for symbol in f.symbols(node)}
        self.arrays = {symbol.name for node in nodes for symbol in f.symbols(node) if symbol.rank}

    def letter(self, name, index=None):
        base = name.removesuffix("_star")
        letter = self.letters.get(base, base)
        if name in self.arrays:
            letter = self.style["bold"] % letter
        if base != name:
            letter = self.style["star"] % letter
        indexed = self.style["sample"] if name in ("x", "y") and "y" in self.names else "%s_%s"
        return indexed % (letter, self.letter(index)) if index else letter

    def fill(self, text):
        return re.sub(r"@([A-Za-z]+(?:_star)?)(?:_([ijk]))?", lambda match: self.letter(*match.groups()), text)

    def shuffled(self, nodes):
        order = self.style["order"]
        return list(nodes) if order is None else Random(f"{order}{nodes}").sample(nodes, len(nodes))

    def bracketed(self, node, *kinds):
        """In brackets if it is a sum of terms, or of one of the other kinds."""
        return self.style["brackets"] % self.latex(node) if isinstance(node, (f.Terms, *kinds)) else self.latex(node)

    def transposed(self, node):
        return self.bracketed(node, f.Sum, f.Product, f.Apply) + ("^T" if self.style["dot"] == "T" else r"^\top")

    def dot(self, left, right):
        if self.style["dot"] == "angle":
            return rf"\langle {self.latex(left)}, {self.latex(right)} \rangle"
        second = self.bracketed(right, f.Sum, f.Product)
        if self.style["dot"] == "cdot" and not isinstance(right, f.Apply):
            return rf"{self.bracketed(left, f.Sum, f.Product)} \cdot {second}"
        return f"{self.transposed(left)} {second}"

    def product(self, factors):
        scalars = [factor for factor in factors if isinstance(factor, f.Symbol) and not factor.rank]
        moved = iter(self.shuffled(scalars))
        *first, last = (next(moved) if factor in scalars else factor for factor in factors)
        return " ".join([*(self.bracketed(factor, f.Sum) for factor in first), self.bracketed(last, f.Number)])

    def sum(self, node):
        index, size = self.letter(node.index), self.letter(self.lecture.count)
        if node.skip_first or node.skip_last:
            return rf"\sum_{{{index}={1 + node.skip_first}}}^{{{size}{'-1' * node.skip_last}}}"
        return self.style["sum"] % (index, size)

    def sign(self, sign):
        return self.style["inequality"] % {"<=": "l", ">=": "g"}[sign] if len(sign) == 2 else sign

    def relation(self, sides, signs):
        if self.style["mirrored"]:
            sides, signs = sides[::-1], [sign.translate(str.maketrans("<>", "><")) for sign in signs[::-1]]
        steps = (f" {self.sign(sign)} {self.latex(side)}" for sign, side in zip(signs, sides[1:], strict=True))
        return self.latex(sides[0]) + "".join(steps)

    def latex(self, node):
        match node:
            case f.Number(number) if number.denominator == 1:
                return str(number)
            case f.Number(number):
                return self.style["fraction"] % (number.numerator, number.denominator)
            case f.Symbol(name, _, index) | f.Component(f.Symbol(name), index):
                return self.letter(name, index)
            case f.Component(vector, index):
                return f"({self.latex(vector)})_{self.letter(index)}"
            case f.Terms(terms):
                signed = (
                    f"- {self.bracketed(term.body)}" if isinstance(term, f.Minus) else f"+ {self.bracketed(term)}"
                    for term in self.shuffled(terms)
                )
                return " ".join(signed).removeprefix("+ ")
            case f.Product(factors):
                return self.product(factors)
            case f.Dot(left, right):
                return self.dot(left, right)
            case f.SquaredNorm(body):
                return self.style["norm"] % self.latex(body)
            case f.Transpose(matrix):
                return self.transposed(matrix)
            case f.Inverse(matrix):
                return self.latex(matrix) + "^{-1}"
            case f.Apply(matrix, vector):
                return f"{self.latex(matrix)} {self.bracketed(vector)}"
            case f.Sum(_, body):
                return f"{self.sum(node)} {self.bracketed(body)}"
            case f.Sign(body):
                return rf"\operatorname{{sign}}({self.latex(body)})"
            case f.Partial(_, variable) if self.style["nabla"]:
                return rf"\nabla_{{{self.latex(variable)}}} L"
            case f.Partial(_, variable):
                return rf"\frac{{\partial L}}{{\partial {self.latex(variable)}}}"
            case f.Relation(sides, signs):
                return self.relation(sides, signs)
        raise TypeError(node)

    def row(self, row: Row, display: Display):
        body = self.latex(row.body)
        if row.unclosed:
            before, after = re.fullmatch(r"(.*?)(?:\\right\)|\\big\]|\))([^)\]]*)", body).groups()
            body = before.replace(r"\left(", "(").replace(r"\right)", ")") + after
        if row.sense:
            return rf"\{row.sense}_{{{self.fill(row.head)}}} \quad & {body}"
        if row.meaning:
            return f"{self.latex(row.meaning) if row.role == 'gradient' else self.fill(row.head)} &= {body}".lstrip()
        if row.premise and "@premise" not in display.prose:
            return rf"& {self.latex(row.premise)} \implies {body}"
        if "i" in f.free_indices(row.body) and self.style["quantified"] and not row.premise:
            body += self.fill(rf", \quad @i = 1, \dots, @{self.lecture.count}")
        opens_constraints = display.rows[0].sense and row is display.rows[1]
        return rf"\text{{s.t.}} \quad & {body}" if opens_constraints else f"& {body}"

    def displayed(self, rows: list[str]) -> list[Line]:
        body = [(row + r" \\" * (number < len(rows)), True) for number, row in enumerate(rows, 1)]
        if self.style["suffix"] == ".rst":
            return [*_plain("", ".. math::", ""), *((f"   {row}", True) for row, _ in body), *_plain("")]
        if "&" not in rows[0]:
            return [*_plain("", "$$"), *body, *_plain("$$", "")]
        if self.style["suffix"] == ".tex":
            return [*_plain(r"\begin{align*}"), *body, *_plain(r"\end{align*}", "")]
        return [*_plain("", "$$", r"\begin{aligned}"), *body, *_plain(r"\end{aligned}", "$$", "")]

    def inline(self, text):
        return re.sub(r"\$(.*?)\$", r":math:`\1`", text) if self.style["suffix"] == ".rst" else text

    def paragraph(self, display: Display) -> list[Line]:
        first, layout = display.rows[0], self.style["layout"]
        prose = self.fill(display.prose.replace("@premise", self.latex(first.premise) if first.premise else ""))
        lead, rows = _plain(self.inline(prose)), [self.row(row, display) for row in display.rows]
        if layout == "aligned" or first.sense or first.role == "chain":
            return lead + self.displayed(rows)
        rows = [row.replace("&", "").strip() for row in rows]
        if layout == "separate":
            return lead + [line for row in rows for line in self.displayed([row])]
        endings = [" and"] * (len(rows) - 1) + ["."]
        return lead + [(self.inline(f"${r}${end}"), True) for r, end in zip(rows, endings, strict=True)] + _plain("")


def _plain(*texts: str) -> list[Line]:
    return [(text, False) for text in texts]


def write(lecture: Lecture, style: Style | None = None) -> Written:
    writer = Writer(lecture, style or Style())
    suffix = writer.style["suffix"]
    paragraphs = [writer.paragraph(display) for display in lecture.displays]
    lines = [line for paragraph in paragraphs for line in paragraph]
    cells = dict(enumerate(paragraphs, 1)) if suffix == ".ipynb" else {None: lines}
    places = tuple((cell, at) for cell in cells for at, (_, is_row) in enumerate(cells[cell], 1) if is_row)
    sources = ["\n".join(text for text, _ in cell) for cell in cells.values()]
    notebook = [{"cell_type": "markdown", "metadata": {}, "source": source} for source in sources]
    text = json.dumps({"cells": notebook, "metadata": {}, "nbformat": 4}) if suffix == ".ipynb" else sources[0]
    return Written(text, suffix, places, tuple(text for text, is_row in lines if is_row))
