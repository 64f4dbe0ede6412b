"""Small correct notes for tests to go on from, and what the checker says of one more paragraph."""

import re
from functools import cache

from derive.check.codes import CODES
from derive.check.run import check_document
from derive.read.load import from_text


def _on_its_own_line(match):
    before, after = match.string[: match.start()], match.string[match.end() :]
    return "\n" * bool(before[-1:].strip()) + match[1] + "\n" * bool(after[:1].strip())


def notes(*paragraphs):
    """Joins paragraphs, and gives each `$$` formula lines of its own: within a line it would be no display."""
    text = "\n\n".join(filter(None, paragraphs))
    return re.sub(r" *(\$\$.+?\$\$) *", _on_its_own_line, text, flags=re.S)


@cache
def findings(text, suffix=".md", assume=()):
    found = check_document(from_text(text, suffix), assume).findings
    assert {finding.code for finding in found} <= CODES.keys()
    return found


def last_line(text):
    return text.count("\n") + 1


def findings_on(before, paragraph, after=""):
    last = last_line(notes(before, paragraph))
    first = last - notes(paragraph).count("\n")
    return [finding for finding in findings(notes(before, paragraph, after)) if first <= finding.place.line <= last]


def summary(found):
    """Each verdict with its code, once and in alphabetical order. `given` counts only where there is nothing else."""
    telling = [f for f in found if f.verdict != "given"] or [f for f in found if f.code != "mention"] or found
    return ", ".join(sorted({f"{finding.verdict} {finding.code}" for finding in telling}))


def said(before, paragraph, after=""):
    return summary(findings_on(before, paragraph, after))


def only(verdict, before, paragraph, after=""):
    (finding,) = [finding for finding in findings_on(before, paragraph, after) if finding.verdict == verdict]
    return finding


def alarms(text):
    return [(f.place.line, f.code) for f in findings(text) if f.verdict in ("wrong", "warning")]


def doubts(text):
    return [finding for finding in findings(text) if finding.code == "doubtful"]


def problem(objective, *constraints):
    return rf"$${objective} \quad \text{{s.t.}} \quad " + r", \quad ".join(constraints) + "$$"


def dual(objective, *constraints):
    return "The dual problem is " + problem(objective, *constraints)


SAMPLES = r"Take $x_i \in \mathbb{R}^d$ and $y_i \in \{-1, 1\}$ for $i = 1, \dots, n$."
NORM = r"\frac12 \|w\|^2"
MARGINS = r"\sum_i \alpha_i (y_i (w^T x_i + b) - 1)"
PAIRS = r"\sum_i \sum_j \alpha_i \alpha_j y_i y_j x_i^T x_j"
OBJECTIVE = rf"\sum_i \alpha_i - \frac12 {PAIRS}"
BALANCE = r"\sum_i \alpha_i y_i = 0"
SIGN = r"\alpha_i \ge 0"
BOX = r"0 \le \alpha_i \le C"
STATIONARITY = rf"Stationarity gives $$w = \sum_i \alpha_i y_i x_i, \quad {BALANCE}$$"

# Each problem comes in stages: the primal, then with its Lagrangian, then with stationarity as well.
HARD = notes(SAMPLES, problem(rf"\min_{{w,b}} {NORM}", r"y_i (w^T x_i + b) \ge 1"))
HARD_L = notes(HARD, rf"The Lagrangian is $$L(w, b, \alpha) = {NORM} - {MARGINS}$$")
HARD_STATIONARY = notes(HARD_L, STATIONARITY)

SLACK_CONSTRAINTS = (r"y_i (w^T x_i + b) \ge 1 - \xi_i", r"\xi_i \ge 0")
SOFT_PROBLEM = problem(rf"\min_{{w,b,\xi}} {NORM} + C \sum_i \xi_i", *SLACK_CONSTRAINTS)
SOFT_TERMS = rf"{NORM} + C \sum_i \xi_i - \sum_i \alpha_i (y_i (w^T x_i + b) - 1 + \xi_i)"
SOFT_LAGRANGIAN = rf"The Lagrangian is $$L(w, b, \xi, \alpha, \mu) = {SOFT_TERMS} - \sum_i \mu_i \xi_i$$"
SOFT = notes(SAMPLES + " Fix $C > 0$.", SOFT_PROBLEM)
SOFT_L = notes(SOFT, SOFT_LAGRANGIAN)
SOFT_STATIONARY = notes(SOFT_L, STATIONARITY + r" and $\alpha_i + \mu_i = C$.")

MATRICES = r"Take $A \in \mathbb{R}^{m \times n}$, $b \in \mathbb{R}^m$ and $c \in \mathbb{R}^n$."
LINEAR = notes(MATRICES, problem(r"\min_x c^T x", r"Ax \le b"))
LINEAR_L = notes(LINEAR, r"The Lagrangian is $$L(x, \lambda) = c^T x + \lambda^T (Ax - b)$$")
LEAST_NORM = notes(MATRICES, problem(r"\min_x \frac12 x^T x", "Ax = b"))
LEAST_NORM_L = notes(LEAST_NORM, r"The Lagrangian is $$L(x, \nu) = \frac12 x^T x + \nu^T (Ax - b)$$")

SCALAR = problem(r"\min_x x^2", r"x \ge 1")
SCALAR_L = notes(SCALAR, r"The Lagrangian is $$L(x, \lambda) = x^2 + \lambda (1 - x)$$")

ABSTRACT = problem(r"\min_x f(x)", r"g_i(x) \le 0, \; i = 1, \dots, m", r"h_j(x) = 0, \; j = 1, \dots, p")
ABSTRACT_TERMS = r"f(x) + \sum_{i=1}^m \lambda_i g_i(x) + \sum_{j=1}^p \nu_j h_j(x)"
ABSTRACT_L = notes(ABSTRACT, rf"The Lagrangian is $$L(x, \lambda, \nu) = {ABSTRACT_TERMS}$$")
