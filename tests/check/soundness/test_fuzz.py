"""No text makes the checker raise, and every finding points at real text."""

import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from derive.check.codes import CODES
from derive.check.run import check_document
from derive.read.load import from_text
from tests.check.soundness.lectures import LECTURES
from tests.check.soundness.writing import write

TOKEN = re.compile(r"\\[A-Za-z]+|\\.|\s+|.")
TEXTS = [write(lecture).text for lecture in LECTURES]
ATOMS = (
    r"w b x y C L g f n i 0 1 2 0.5 10^{9} x_i x_j y_i w_k x_{ij} \alpha \alpha_i \alpha_j \alpha^* \xi_i \mu_i "
    r"\lambda \nu A P q c \infty \mathbb{R}^d \mathbf{1} S \emptyset L(w,b,\alpha) g(\alpha) K(x_i,x_j) \phi(x_i)"
)
MARKS = r"= \le > \in + - / ^ _ ( ) { } [ ] | \| , & \\ $ $$ ' \dots \sum \min \max \frac \partial \nabla \top \left"
# Templates are parted by semicolons, and each # is a hole.
COMPOUNDS = r"""
    -# ; (#)^\top ; (#)^{-1} ; (#)^2 ; (#)_i ; \|#\| ; \|#\|_1 ; |#| ; \sqrt{#} ; \log(#) ; e^{#} ; g(#) ; \{#\} ;
    \sum_i # ; \sum_{j=1}^n # ; \sum_{i \in S} # ; \prod_i # ; \min_w # ; \max_{\alpha \ge 0} # ; \arg\min_x # ;
    \operatorname{sign}(#) ; \operatorname{diag}(#) ; \nabla_w (#) ; \frac{\partial L}{\partial #} ;
    # + # ; # - # ; # # ; # \cdot # ; (#)^\top (#) ; \frac{#}{#} ; (#)^{#} ; \max(#, #) ; \langle #, # \rangle ;
    [#, #] ; L(#, #) ; \begin{pmatrix} # \\ # \end{pmatrix} ;
    \begin{cases} # & \text{if } # > 0 \\ -\infty & \text{otherwise} \end{cases}
"""
STATEMENTS = r"""
    # ; # = # ; # = # = # ; # \le # ; # < # \le # ; # \in # ; # := # ; # \succeq # ; # = # \implies # > # ;
    \min_{w, b} # \quad \text{s.t.} \quad # \le # ; \max_\alpha # \quad \text{s.t.} \quad # = #, \quad # \ge 0 ;
    # = # \quad \forall i : # > #
"""
PROSE = ["", "Let", "where", "The Lagrangian is", "The dual problem is", "At the optimum", "Suppose that", "Define"]

atoms = st.sampled_from(ATOMS.split())
tokens = atoms | st.sampled_from(MARKS.split())


def _filled(templates, parts):
    def fill(template):
        holes = st.tuples(*[parts] * template.count("#"))
        return holes.map(lambda values: template.replace("#", "%s ") % values)

    return st.sampled_from([template.strip() for template in templates.split(";")]).flatmap(fill)


expressions = st.recursive(atoms, lambda parts: _filled(COMPOUNDS, parts), max_leaves=5)
formulas = _filled(STATEMENTS, expressions) | st.lists(tokens, max_size=10).map(" ".join)


@st.composite
def soup(draw):
    """Random formulas, mostly after a primal problem and its Lagrangian so that they are taken for claims."""
    paragraphs = draw(st.sampled_from(TEXTS)).split("\n\n")[: draw(st.sampled_from([4, 2, 0]))]
    for formula in draw(st.lists(formulas, min_size=6, max_size=10)):
        fence = draw(st.sampled_from(["$$", "$"]))
        paragraphs.append(f"{draw(st.sampled_from(PROSE))} {fence}{formula.strip()}{fence}.")
    return "\n\n".join(paragraphs)


@st.composite
def mangled(draw):
    """A correct lecture, with stretches dropped, moved or overwritten."""
    pieces = TOKEN.findall(draw(st.sampled_from(TEXTS)))
    random = draw(st.randoms(use_true_random=True))
    for _ in range(draw(st.integers(1, 8))):
        at, source, length = random.randrange(len(pieces)), random.randrange(len(pieces)), random.choice([1, 1, 3, 20])
        pieces[at : at + random.choice([0, length])] = random.choice(
            [[], pieces[source : source + length], [f" {draw(tokens)} "], [f" {draw(expressions)} "]]
        )
    return "".join(pieces)


def assert_checked(text):
    lines = text.split("\n")
    for finding in check_document(from_text(text)).findings:
        assert finding.code in CODES
        assert finding.message
        assert lines[finding.place.line - 1][finding.place.column - 1 :].startswith(finding.source.split("\n")[0])


@pytest.mark.parametrize("texts", [mangled(), soup()], ids=["mangled", "soup"])
@pytest.mark.parametrize("examples", [8, pytest.param(100, marks=pytest.mark.thorough)])
def test_no_text_makes_the_checker_raise(texts, examples):
    quiet = settings(max_examples=examples, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
    quiet(given(texts)(lambda text: assert_checked(text)))()
