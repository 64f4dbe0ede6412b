"""What letters usually stand for. They weigh in a reading, and decide nothing alone."""

FUNCTION_LETTERS = ("f", "g", "h", "F", "L", "l", "ell", "phi", "varphi", "psi", "sigma")

# Letters that are easily written for one another.
LOOKALIKES = (
    {"a", "alpha"},
    {"epsilon", "varepsilon"},
    {"xi", "zeta", "epsilon", "varepsilon"},
    {"theta", "vartheta"},
    {"u", "mu"},
    {"v", "nu"},
    {"w", "omega"},
    {"p", "rho"},
    {"l", "ell"},
    {"r", "gamma"},
)

MULTIPLIER_LETTERS = ("alpha", "lambda", "mu", "nu", "beta", "gamma", "eta", "a", "u", "v", "r", "delta", "tau")
INDEX_LETTERS = ("i", "j", "k", "l", "m", "n", "ell")
FEATURE_MAPS = ("phi", "varphi", "Phi", "psi", "Psi")
KERNELS = ("K", "k", "kappa")
