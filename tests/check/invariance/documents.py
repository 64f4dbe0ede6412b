r"""Short right documents, each with several wordings and letterings.

`⟨a¦b⟩` offers wordings, of which the first is the plain one. `@v` is a letter, drawn from those listed for it. Every
wording of a document has the same formulas in the same order.
"""

import re
from dataclasses import dataclass
from textwrap import dedent

from tests.check.notes import findings

_WORDING = re.compile(r"⟨(.*?)⟩", re.S)
_SHARED = {
    "⟨lagrangian⟩": "⟨The Lagrangian is¦Form the Lagrangian:¦Pricing the constraints leads to the Lagrangian¦We study⟩",
    "⟨stationarity⟩": "⟨Stationarity gives¦Setting the gradient to zero yields¦It is least where¦Hence⟩",
    "⟨dual⟩": "⟨The dual problem is¦We arrive at the dual¦What remains is the dual problem,¦So the dual reads⟩",
    "⟨then⟩": "⟨Then¦It follows that¦A short calculation shows that¦Consequently,⟩",
}


@dataclass(frozen=True)
class Document:
    title: str
    letters: dict[str, str]  # no letter is listed twice
    template: str

    def text(self, wording=None, lettering=None):
        """Each argument is a source of randomness, or None for the first choice throughout."""

        def pick(options, random):
            return random.choice(options) if random else options[0]

        text = dedent(self.template).strip()
        for short, wordings in _SHARED.items():
            text = text.replace(short, wordings)
        text = _WORDING.sub(lambda match: pick(match[1].split("¦"), wording), text)
        chosen = {name: pick(letters.split(), lettering) for name, letters in self.letters.items()}
        return f"# {self.title}\n\n" + re.sub(r"@(\w)", lambda match: chosen[match[1]], text) + "\n"


def verdicts(text):
    return [(finding.verdict, finding.code) for finding in findings(text)]


DOCUMENTS = (
    Document(
        "A thermostat",
        {"x": "x t u", "l": r"\lambda \mu \alpha", "g": "g q h"},
        r"""
        ⟨We solve¦The room should be warm at little cost:¦Here is today's problem.⟩
        $$\min_@x 3 @x^2 \quad \text{s.t.} \quad @x \ge 2$$
        ⟨lagrangian⟩
        $$L(@x, @l) = 3 @x^2 + @l (2 - @x)$$
        ⟨stationarity⟩
        $$@x = @l / 6$$
        ⟨The dual function is¦Putting this back gives the dual function¦This leaves⟩
        $$@g(@l) = 2 @l - @l^2 / 12$$
        ⟨The solution is¦At the optimum¦The answer is⟩
        $$@l^* = 12$$
        """,
    ),
    Document(
        "A separating plane",
        {"w": r"w \theta v", "b": "b c", "a": r"\alpha \lambda \beta", "x": "x z", "y": "y t", "i": "i k"},
        r"""
        ⟨Take¦We are given¦The data are⟩ $@x_@i \in \mathbb{R}^d$ and $@y_@i \in \{-1, 1\}$.
        ⟨The primal is¦The widest street solves¦We want⟩
        $$\min_{@w, @b} \frac12 \|@w\|^2 \quad \text{s.t.} \quad @y_@i (@w^T @x_@i + @b) \ge 1$$
        ⟨lagrangian⟩
        $$L(@w, @b, @a) = \frac12 \|@w\|^2 - \sum_@i @a_@i (@y_@i (@w^T @x_@i + @b) - 1)$$
        ⟨Its gradient is¦Differentiate:¦We compute⟩
        $$\nabla_@w L = @w - \sum_@i @a_@i @y_@i @x_@i$$
        ⟨dual⟩
        $$\max_@a \sum_@i @a_@i - \frac12 \sum_{@i, j} @a_@i @a_j @y_@i @y_j @x_@i^T @x_j
        \quad \text{s.t.} \quad @a_@i \ge 0, \quad \sum_@i @a_@i @y_@i = 0$$
        """,
    ),
    Document(
        "A factory",
        {"x": "x z", "A": "A M G", "b": "b r h", "c": "c p", "l": r"\lambda y u"},
        r"""
        ⟨Let¦Fix¦The plant is described by⟩ $@A \in \mathbb{R}^{m \times n}$, $@b \in \mathbb{R}^m$ and
        $@c \in \mathbb{R}^n$. ⟨Consider¦The cheapest plan solves¦Our linear program is⟩
        $$\min_@x @c^T @x \quad \text{s.t.} \quad @A @x \le @b$$
        ⟨lagrangian⟩
        $$L(@x, @l) = @c^T @x + @l^T (@A @x - @b)$$
        ⟨dual⟩
        $$\max_@l -@b^T @l \quad \text{s.t.} \quad @A^T @l + @c = 0, \quad @l \ge 0$$
        """,
    ),
    Document(
        "The nearest point",
        {"x": "x w", "z": "z p", "A": "A B", "b": "b d", "n": r"\nu \lambda v"},
        r"""
        ⟨We project a point on a flat:¦Which point of the flat lies nearest? It solves¦Projection means solving⟩
        $$\min_@x \frac12 \|@x - @z\|^2 \quad \text{s.t.} \quad @A @x = @b$$
        ⟨lagrangian⟩
        $$L(@x, @n) = \frac12 \|@x - @z\|^2 + @n^T (@A @x - @b)$$
        ⟨stationarity⟩
        $$@x = @z - @A^T @n$$
        ⟨then⟩
        $$g(@n) = -\frac12 \|@A^T @n\|^2 + @n^T (@A @z - @b)$$
        """,
    ),
    Document(
        "A warm-up",
        {"f": "f h F", "x": "x s t", "u": "u a", "v": "v b"},
        r"""
        ⟨Let¦Define¦Our running example is⟩ $@f(@x) = @x^3 - 6 @x^2 + 4$. ⟨Differentiating,¦Its slope is¦We find⟩
        $$@f'(@x) = 3 @x^2 - 12 @x$$

        ⟨Now let¦Next take¦Lastly, consider⟩ $@u, @v \in \mathbb{R}^n$. ⟨then⟩
        $$\|@u + @v\|^2 = \|@u\|^2 + 2 @u^T @v + \|@v\|^2$$
        """,
    ),
    Document(
        "A garden",
        {"x": "x a", "y": "y b", "l": r"\lambda \mu \nu"},
        r"""
        ⟨We solve¦The bed should be as large as the fence allows:¦The gardener's problem is⟩
        $$\max_{@x, @y} @x @y \quad \text{s.t.} \quad @x + 3 @y = 24$$
        ⟨lagrangian⟩
        $$L(@x, @y, @l) = @x @y - @l (@x + 3 @y - 24)$$
        ⟨The first-order conditions are¦Both derivatives vanish, so¦Stationarity gives⟩
        $$@y - @l = 0$$
        $$@x - 3 @l = 0$$
        """,
    ),
)
