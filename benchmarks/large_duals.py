"""Four problems on tall, unscaled tables, beside CVXPY with Clarabel. Each solver is a whole process that reads a CSV.

The 20 columns are scaled from 1 to 100. dualcheck goes to residuals of 1e-9, and Clarabel to its default of 1e-8.
Each problem is solved again with ten times the rows.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import numpy as np
from large_svms import Cost, run

FEATURES = 20
SETTINGS = {"lasso": "lambda=1", "logistic": "C=1", "nu-svm": "nu=0.5", "least-squares-svm": "gamma=1"}

CVXPY = """
import sys
import cvxpy as cp
import numpy as np
name, path, answer = sys.argv[1:]
table = np.loadtxt(path, delimiter=",")
x, y = table[:, :-1], table[:, -1]
w, b, rho = cp.Variable(x.shape[1]), cp.Variable(), cp.Variable(nonneg=True)
margins, penalty = cp.multiply(y, x @ w + b), cp.sum_squares(w) / 2
objective = {
    "lasso": lambda: cp.sum_squares(y - x @ w) / 2 + cp.norm1(w),
    "logistic": lambda: penalty + cp.sum(cp.logistic(-margins)),
    "nu-svm": lambda: penalty - 0.5 * rho + cp.sum(cp.pos(rho - margins)) / len(y),
    "least-squares-svm": lambda: penalty + cp.sum_squares(1 - margins) / 2,
}[name]()
try:
    value = cp.Problem(cp.Minimize(objective)).solve(solver="CLARABEL")
except cp.SolverError:
    value = "nan"
open(answer, "w").write(str(value))
"""


def write_table(folder: Path, name: str, count: int) -> Path:
    random = np.random.default_rng(0)
    standard = random.normal(size=(count, FEATURES))
    target = standard @ random.normal(size=FEATURES) + random.normal(size=count)
    columns = [standard * np.geomspace(1, 100, FEATURES), target if name == "lasso" else np.sign(target)]
    path = folder / "table.csv"
    np.savetxt(path, np.column_stack(columns), fmt="%.6f", delimiter=",")
    return path


def quickest(repeats: int, *arguments: object) -> Cost:
    return min((run(*arguments) for _ in range(repeats)), key=lambda cost: cost.cpu)


def compare(folder: Path, name: str, count: int, repeats: int) -> Cost:
    path, answer = write_table(folder, name, count), folder / "answer"
    flags = "--set", SETTINGS[name], "--format", "json", "-o", answer
    ours = quickest(repeats, "-m", "derive", "solve", name, path, *flags)
    solution = json.loads(answer.read_text())
    theirs = quickest(repeats, "-W", "ignore", "-c", CVXPY, name, path, answer)
    difference = abs(float(answer.read_text()) / solution["primal_value"] - 1)
    if difference > 1e-4:
        sys.exit(f"{name}: the values differ by {difference:.0e}")
    print(
        f"{name}, n = {count}: dualcheck {ours}, residuals {max(solution['residuals'].values()):.0e}; "
        f"CVXPY {theirs}{', failed' if np.isnan(difference) else ''}; ratio of CPU times {ours.cpu / theirs.cpu:.2f}",
        flush=True,
    )
    return ours


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=5000, help="rows in the shorter tables")
    parser.add_argument("--only", choices=SETTINGS, help="run one problem")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each process, of which the quickest counts")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in [options.only] if options.only else SETTINGS:
            short, long = (compare(Path(folder), name, options.size * times, options.repeats) for times in (1, 10))
            print(f"{name}: ten times the rows take {long.cpu / short.cpu:.1f} times as long", flush=True)


if __name__ == "__main__":
    main()
