"""The stable code of every kind of finding."""

CODES = {
    # wrong
    "lagrangian-mismatch": "not the Lagrangian of the stated problem",
    "gradient-mismatch": "not the derivative that it is said to be",
    "dual-mismatch": "not the dual function or objective, or a step that does not lead to it",
    "missing-constraint": "the dual problem lacks a constraint",
    "extra-constraint": "a constraint that the dual problem does not have",
    "wrong-sense": "a minimum where there should be a maximum, or the reverse",
    "false-claim": "false at an optimum of the stated problem",
    "decision-mismatch": "not the decision function of the stated problem",
    "primal-mismatch": "a primal problem at odds with what the notes derive from it",
    "definition-mismatch": "a definition that makes the formula that uses it wrong",
    "shape-mismatch": "shapes or dimensions that disagree",
    "unbound-index": "an index that nothing binds",
    "unbalanced-brackets": "a bracket that is never closed, or never opened",
    # warning
    "name-drift": "one symbol written under two names",
    "missing-transpose": "two vectors multiplied without a transpose or a dot",
    "loose-notation": "a slip with one evident reading, such as a sum without its upper limit",
    "unused-multiplier": "a multiplier that is declared and never used",
    "unknown-symbol": "a symbol that nothing introduces",
    # proved or tested
    "lagrangian": "the Lagrangian of the stated problem",
    "gradient": "a derivative of the Lagrangian or of the dual function",
    "dual-function": "the dual function or objective, or a step towards it",
    "dual-constraint": "a constraint of the dual problem",
    "identity": "true for all values of its symbols",
    "stationarity": "follows from stationarity and the multipliers' signs",
    "optimum": "true at every optimum",
    "decision-function": "the decision function, in terms of the multipliers",
    "theorem": "an instance of a theorem of duality",
    # given
    "primal": "part of a primal problem",
    "declaration": "says what kind of thing a symbol is",
    "definition": "gives a name to an expression",
    "condition": "a condition, which claims nothing",
    "mention": "a symbol or an expression that is only mentioned",
    "ignored": "set aside by a comment",
    # unchecked
    "unreadable": "outside the notation that is read",
    "no-problem": "belongs to no primal problem that was found",
    "doubtful": "false as a claim, but it may be a case, a variant or part of another problem",
    "undecided": "read, but neither proved nor refuted",
}
