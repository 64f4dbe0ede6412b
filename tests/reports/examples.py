"""A small data set for each catalogue problem. Each has one optimum only, so every solver finds the same."""

CLASSES = {
    "x": [[1, 4], [1.5, 6], [2.5, 6.5], [4, 7], [0, 4.5], [3, 1], [4.5, 1], [5, 0], [6, 2.5], [2, 0]],
    "y": [1, 1, 1, 1, 1, -1, -1, -1, -1, -1],
}
OVERLAPPING = {"x": [*CLASSES["x"], [4, 3], [2.5, 3.5]], "y": [*CLASSES["y"], 1, -1]}
CLOUD = {"x": [[2, 3], [3, 4.5], [3.5, 3], [4, 4], [2.5, 5], [5, 3.5], [4.5, 1], [3, 2], [1, 1.5], [6.5, 6]]}
LINE = {"x": [[0], [1], [2], [3], [4], [5], [6], [7], [8]], "y": [1.2, 1.4, 3.1, 2.3, 3.2, 2.4, 4.3, 4.4, 5.6]}
SYSTEM = {"A": [[1, 2, 0, 1], [0, 1, 3, -1]], "b": [4, 5]}
TALL = {"A": [[1, 0], [1, 1], [1, 2], [1, 3]], "b": [1, 3, 2, 4.5]}

CATALOGUE = {
    "basis-pursuit": SYSTEM,
    "chebyshev-approximation": TALL,
    "chebyshev-centre": {"a": [[-1, 0], [0, -1], [3, 4]], "b": [0, 0, 12]},
    "covering-ellipsoid": {"a": [[2, 0], [1, 2], [0.5, 0.5]]},
    "d-optimal-design": {"v": [[2, 0], [1, 2], [0.5, 0.5]]},
    "enclosing-ball": CLOUD,
    "hard-margin": CLASSES,
    "hinge": OVERLAPPING | {"lambda": 0.1},
    "inequality-lp": {"c": [-3, -2], "A": [[1, 1], [2, 1], [-1, 0], [0, -1]], "b": [4, 6, 0, 0]},
    "inequality-sdp": {"c": [1, 4], "G": [[0, 1], [1, 0]], "F": [[[-1, 0], [0, 0]], [[0, 0], [0, -1]]]},
    "l1-svm": OVERLAPPING | {"C": 0.9},
    "lasso": {"X": [[1, 0, 2], [2, 1, 0], [0, 1, 1], [1, 3, 1]], "y": [5, 2, 2, 2], "lambda": 2},
    "least-norm": SYSTEM,
    "least-squares-svm": OVERLAPPING | {"gamma": 1},
    "linear-program": SYSTEM | {"c": [3, 2, 4, 5]},
    "log-sum-exp": {"a": [[1, 0], [0, 1], [-1, -2]], "b": [0, 1, 0]},
    "logistic": OVERLAPPING | {"C": 1},
    "maximum-entropy": {"A": [[1, 2, 3, 4, 5, 6]], "b": [4.5]},
    "multiclass-svm": {"x": [[2, 0], [0, 1], [-1, -2]], "y": [1, 2, 3], "K": 3, "C": 1},
    "no-bias-svm": OVERLAPPING | {"C": 1},
    "norm-approximation": TALL,
    "nu-svm": OVERLAPPING | {"nu": 0.9},
    "one-class": CLOUD | {"nu": 0.25},
    "partition-bound": {"W": [[0, 1, 1], [1, 0, 1], [1, 1, 0]]},
    "qcqp": {"P_0": [[2, 0], [0, 2]], "q_0": [-6, -8], "P": [[[2, 0], [0, 2]]], "q": [[0, 0]], "r": [-1]},
    "quadratic-program": {"P": [[2, 1], [1, 3]], "q": [-6, -8], "A": [[1, 1], [-1, 2], [-1, 0]], "b": [2, 3, 0]},
    "ridge": LINE | {"lambda": 1},
    "sdp": {"C": [[2, 1], [1, 2]], "A": [[[1, 0], [0, 1]]], "b": [1]},
    "simplex-projection": {"v": [0.9, 0.4, -0.3, 0.2]},
    "socp": {"f": [3, 4], "A": [[[1, 0], [0, 1]]], "b": [[-1, -2]], "c": [[0, 0]], "d": [1]},
    "soft-margin": OVERLAPPING | {"C": 1},
    "squared-hinge": OVERLAPPING | {"C": 1},
    "squared-slack": OVERLAPPING | {"C": 1},
    "svdd": CLOUD | {"C": 0.3},
    "svr": LINE | {"C": 1, "varepsilon": 0.5},
    # Supply equals demand, so a constant can pass from one family of multipliers to the other.
    "transport": {"M": [[1, 4, 6], [5, 2, 3]], "a": [4, 5], "b": [3, 2, 4]},
    "water-filling": {"alpha": [0.2, 0.5, 0.6, 1.5]},
    "weighted-svm": OVERLAPPING | {"c": [1] * 10 + [5, 0.5]},
}
FREE_MULTIPLIERS = {"transport"}

FIVE_POINTS = {"x": [[1, 3], [3, 3], [4, 4], [2, 1], [5, 2]], "y": [1, 1, 1, -1, -1]}
_INNER = [[0, 0.2], [0.9, 0], [-0.6, 0.7], [-0.2, -0.8]]
_OUTER = [[2.4, 0.3], [1.5, 2], [-0.4, 2.3], [-2.2, 1], [-2, -1.4], [0.2, -2.5], [1.9, -1.6]]
RINGS = {"x": _INNER + _OUTER, "y": [1] * len(_INNER) + [-1] * len(_OUTER)}
