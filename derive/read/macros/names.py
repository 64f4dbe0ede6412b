"""What the name of a command tells."""

import re


def commands(names: str) -> frozenset[str]:
    return frozenset(f"\\{name}" for name in names.split())


# LaTeX and amsmath define these, and they work only in formulas.
MATH_COMMANDS = commands(
    """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi varpi rho varrho
    sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega ell
    le leq ge geq ne neq in notin subset subseteq supset supseteq succ succeq prec preceq approx equiv sim simeq propto
    ll gg perp parallel mid to gets mapsto rightarrow leftarrow Rightarrow Leftarrow Leftrightarrow implies iff
    forall exists land lor wedge vee neg cup cap setminus pm mp times cdot div ast star circ bullet odot otimes oplus
    frac dfrac tfrac binom sqrt sum prod int partial nabla infty top bot prime emptyset Re Im cdots
    min max inf sup lim arg log ln exp sin cos tan sinh cosh tanh det dim ker deg Pr
    langle rangle vert Vert lvert rvert lVert rVert lfloor rfloor lceil rceil
    hat widehat tilde widetilde bar overline vec dot ddot check mathbf mathrm mathcal mathit mathsf boldsymbol"""
)

_SOLUTIONS = re.compile(
    r"(?:(?P<hides>hide|no|without|omit|skip|suppress|exclude)|show|with|print|include|display|is|has|my)?[@_-]?"
    r"(?:sol(?:ution|n)?|ans(?:wer)?|teacher|instructor|proof)s?(?:on|only|mode|version|copy|key|shown|box|env)?",
    re.I,
)


def in_copy_with_solutions(name: str) -> bool | None:
    """The state of a switch that is named for solutions. They are off in the students' copy, but are not dead text."""
    match = _SOLUTIONS.fullmatch(re.sub(r"^\\(?:if(?:toggle)?)?@?", "", name))
    return None if match is None else not match["hides"]
