"""What the words around a formula make of it."""

import pytest

from tests.check.notes import (
    ABSTRACT_L,
    BALANCE,
    BOX,
    HARD_L,
    HARD_STATIONARY,
    LEAST_NORM_L,
    LINEAR_L,
    MATRICES,
    NORM,
    OBJECTIVE,
    PAIRS,
    SCALAR_L,
    SIGN,
    SOFT_L,
    SOFT_STATIONARY,
    alarms,
    doubts,
    dual,
    notes,
    problem,
    said,
)

OPTIMUM, FALSE, CONDITION = "proved optimum", "wrong false-claim", "given condition"
MARGIN = "y_i (w^T x_i + b)"
AVERAGE = r"$$b = \frac{1}{|S|} \sum_{i \in %s} (y_i - w^T x_i)$$"
TUBE = notes(
    problem(
        rf"\min_{{w,b,\xi,\zeta}} {NORM} + C \sum_i (\xi_i + \zeta_i)",
        r"y_i - w^T x_i - b \le \epsilon + \xi_i",
        r"w^T x_i + b - y_i \le \epsilon + \zeta_i",
        r"\xi_i, \zeta_i \ge 0",
    ),
    rf"The Lagrangian is $$L = {NORM} + C \sum_i (\xi_i + \zeta_i) - \sum_i (\mu_i \xi_i + \nu_i \zeta_i)"
    r" - \sum_i \alpha_i (\epsilon + \xi_i - y_i + w^T x_i + b)"
    r" - \sum_i \beta_i (\epsilon + \zeta_i + y_i - w^T x_i - b)$$",
)
FREE = r"Take a point with $0 < \alpha_j < C$. It has $\xi_j = 0$, so $$b = y_j - w^T x_j %s \epsilon$$"
SETS = r"Let $S = \{i : \alpha_i > 0\}$ and $M = \{i : 0 < \alpha_i < C\}$. "
SADDLE = r"The saddle point has $$L(w^*, b^*, \alpha) %s L(w^*, b^*, \alpha^*)$$"
EITHER = rf"If $\alpha_i = C$ or $0 < \alpha_i < C$, then ${MARGIN} %s 1$."
VERDICTS = {
    "an average over all support vectors": (SOFT_L, "Let $S$ be the set of support vectors. " + AVERAGE % "S", FALSE),
    "over those on the margin": (SOFT_L, "$S$ is the set of support vectors on the margin. " + AVERAGE % "S", OPTIMUM),
    "the count of another set": (SOFT_L, SETS + AVERAGE % "M", FALSE),
    "any training point": (HARD_L, r"For any training point $x_k$, $$b = y_k - w^T x_k$$", FALSE),
    "no support vector": (HARD_L, rf"For non-support vectors, ${MARGIN} \le 1$.", CONDITION),
    "weak duality": (LINEAR_L, r"For feasible points $$c^T x \ge -b^T \lambda$$", "proved theorem"),
    "weak duality reversed": (LINEAR_L, r"For feasible points $$c^T x \le -b^T \lambda$$", FALSE),
    "weak duality as an equation": (ABSTRACT_L, r"Weak duality states $d^* = p^*$.", "unchecked undecided"),
    "a saddle point": (HARD_L, SADDLE % r"\le", "proved theorem"),
    "a saddle point reversed": (HARD_L, SADDLE % r"\ge", "wrong wrong-sense"),
    "two premises joined by or": (SOFT_L, EITHER % r"\le", OPTIMUM),
    "true under only one of them": (SOFT_L, EITHER % "=", FALSE),
    "the edge of the tube that is named": (TUBE, FREE % "-", OPTIMUM),
    "the other edge": (TUBE, FREE % "+", f"{OPTIMUM}, {FALSE}"),
    "the minimiser as a function": (HARD_L, r"So $$w(\alpha) = \sum_i \alpha_i y_i x_i$$", "proved stationarity"),
    "with a slip": (HARD_L, r"So $$w^*(\alpha) = \sum_i \alpha_i x_i$$", FALSE),
    "a negated dual that is maximised": (
        HARD_L,
        rf"The dual function is $$W(\alpha) = \frac12 {PAIRS} - \sum_i \alpha_i$$ and we maximise it.",
        "wrong dual-mismatch",
    ),
    "a substitution that is only announced": (
        HARD_L,
        rf"Substituting the weights, $$L = {OBJECTIVE} - b \sum_i \alpha_i y_i$$",
        "proved dual-function",
    ),
    "the gradient of the dual function": (
        notes(LEAST_NORM_L, r"So $$g(\nu) = -\frac12 \nu^T A A^T \nu - b^T \nu$$"),
        r"Then $$\nabla g(\nu) = Ax - b$$",
        "proved gradient",
    ),
}


@pytest.mark.parametrize("case", VERDICTS)
def test_the_verdict_follows_the_words(case):
    before, paragraph, expected = VERDICTS[case]
    assert said(before, paragraph) == expected


def test_otherwise_does_not_inherit_the_condition():
    assert said(SOFT_L, rf"If $\alpha_i < C$ all is well; otherwise ${MARGIN} \ge 1$.") == CONDITION


INNOCENT = {
    "the decision boundary": (HARD_L, r"The decision boundary is $$\sum_i \alpha_i y_i K(x_i, x) + b = 0$$"),
    "two multipliers at zero": (TUBE, r"Strictly inside the tube, $\alpha_i = \beta_i = 0$."),
    "or": (SOFT_STATIONARY, r"By slackness $$\xi_i = 0 \quad \text{or} \quad \alpha_i = C$$"),
    "unless": (SOFT_STATIONARY, r"Hence $\xi_i = 0$ unless $\alpha_i = C$."),
    "squared slacks": (SOFT_L, r"With squared slacks, stationarity gives $$\alpha_i = 2 C \xi_i$$"),
    "no bias": (SOFT_L, "Without the bias we get " + problem(rf"\max_\alpha {OBJECTIVE}", BOX)),
    "ridge": (HARD_L, "## Kernel ridge regression\n\n" + r"The prediction is $$f(x) = \sum_i \alpha_i K(x_i, x)$$"),
    "a kernel written out": (HARD_L, r"The classifier is $$f(x) = \sum_i \alpha_i y_i (1 + x_i^T x)^2 + b$$"),
    "a difference of multipliers": (
        TUBE,
        r"With $\gamma_i = \alpha_i - \beta_i$: "
        + dual(r"\max_\gamma \sum_i y_i \gamma_i - \epsilon \sum_i |\gamma_i|", r"\sum_i \gamma_i = 0"),
    ),
    "the primal function": (
        HARD_L,
        r"Let $\theta(w, b) = \max_{\alpha \ge 0} L(w, b, \alpha)$. If a constraint fails, $\theta(w, b) = \infty$.",
    ),
    "one penalty term": (
        HARD_L,
        rf"$$\max_{{\alpha_i \ge 0}} \alpha_i (1 - {MARGIN}) = \begin{{cases}} 0 & \text{{if feasible}} \\"
        r" \infty & \text{otherwise} \end{cases}$$",
    ),
    "a trial case": (SCALAR_L, r"Try $\lambda = 0$. Stationarity gives $$x = 0$$"),
    "an example": (HARD_L, "## Example\n\n" + r"For these two points $\sum_i \alpha_i = 1/2$."),
    "a mistake that is quoted": (HARD_L, r"A common mistake is to write $w = \sum_i \alpha_i x_i$."),
    "a question": (HARD_L, r"Does $w = \sum_i \alpha_i x_i$ hold?"),
}


@pytest.mark.parametrize("case", INNOCENT)
def test_an_innocent_remark_raises_no_alarm(case):
    assert not alarms(notes(*INNOCENT[case]))


def test_a_dual_that_is_solved_instead_is_told_what_it_lacks():
    stated = "We solve this instead: " + problem(rf"\max_\alpha {OBJECTIVE}", SIGN)
    (doubt,) = doubts(notes(HARD_STATIONARY, stated))
    assert "also needs Σ_i α_i y_i = 0" in doubt.message


def test_a_contrast_with_the_hard_margin_does_not_prove_its_dual():
    stated = "Unlike with a hard margin, we now have " + problem(rf"\max_\alpha {OBJECTIVE}", SIGN, BALANCE)
    (doubt,) = doubts(notes(HARD_L, "## Soft margin", SOFT_L, stated))
    assert "also needs α_i ≤ C" in doubt.message


def test_a_lone_dual_that_is_called_soft_is_not_the_hard_one():
    stated = "The soft margin has the dual " + problem(rf"\max_\alpha {OBJECTIVE}", SIGN, BALANCE)
    assert said("", stated) == "unchecked no-problem"


def test_a_solvers_template_is_no_dual():
    template = problem(r"\min_x \frac12 x^T P x + q^T x", r"Gx \le h", "Ax = b")
    text = notes(HARD_STATIONARY, template + r" where $P_{ij} = y_i y_j x_i^T x_j$ and $q = -e$.")
    assert said(text, r"Then $b = y_k - x_k^T w$ for any support vector.") == OPTIMUM
    assert not alarms(text)


def test_a_sign_is_blind_to_a_positive_factor():
    before = notes(
        problem(r"\min_w \frac{\lambda}{2} \|w\|^2", r"y_i w^T x_i \ge 1"),
        r"The Lagrangian is $$L = \frac{\lambda}{2} \|w\|^2 - \sum_i \alpha_i (y_i w^T x_i - 1)$$",
    )
    rule = r"We predict $$f(x) = \mathrm{sign}(\sum_i \alpha_i y_i x_i^T x)$$"
    assert said(before, rule) == "proved decision-function"


def test_a_meaningless_lagrangian_names_its_multipliers_in_the_order_of_its_arguments():
    terms = rf"{NORM} + C \sum_i \xi_i - \sum_i \mu_i \xi_j - \sum_i \alpha_i ({MARGIN} - 1 + \xi_i)"
    before = notes(SOFT_L.rpartition("The Lagrangian")[0], rf"$$L(w, b, \xi, \alpha, \mu) = {terms}$$")
    assert said(before, r"So $$w = \sum_i \alpha_i y_i x_i$$") == "proved stationarity"


@pytest.mark.parametrize("arguments", [r"\lambda, \nu", r"\nu, \lambda"])
@pytest.mark.parametrize(
    "terms", [r"c^T x + \nu^T (Ax - b) - b^T x", r"c^T \nu + \nu^T (Ax - b) - \lambda^T x", r"b^T x - \lambda^T x"]
)
def test_the_sound_terms_of_a_meaningless_lagrangian_outrank_its_arguments(arguments, terms):
    program = problem(r"\min_x c^T x", "Ax = b", r"x \ge 0")
    before = notes(MATRICES, program, rf"The Lagrangian is $$L(x, {arguments}) = {terms}$$")
    assert said(before, r"So $$\lambda = c + A^T \nu$$") == "proved stationarity"


@pytest.mark.parametrize("arguments", [r"\alpha, \mu", r"\mu, \alpha"])
@pytest.mark.parametrize(
    "terms",
    [
        r"\sum_i \alpha_i y_i (w^T x_i + b) + \sum_i \alpha_i - \sum_i \alpha_i \xi_i - \sum_i \mu_i \xi_j",
        r"\sum_i \alpha_i y_i (w^T x_j + b) + \sum_i \alpha_i - \sum_i \alpha_i \xi_i - \sum_i \mu_i \xi_i",
        r"\sum_i \alpha_i (y_i (w^T x_j + b) - 1) - \sum_i (\alpha_i + \mu_i) \xi_i",
    ],
)
def test_one_term_of_a_margin_that_is_multiplied_out_is_not_the_bound_on_the_slack(arguments, terms):
    written = rf"$$L(w, b, \xi, {arguments}) = {NORM} + C \sum_i \xi_i - {terms}$$"
    before = notes(SOFT_L.rpartition("The Lagrangian")[0], written)
    assert said(before, r"So $$w = \sum_i \alpha_i y_i x_i$$") == "proved stationarity"


def test_a_bookdown_label_is_no_factor():
    assert said(HARD_L, r"So $$w = \sum_i \alpha_i y_i x_i (\#eq:w-sum)$$") == "proved stationarity"
