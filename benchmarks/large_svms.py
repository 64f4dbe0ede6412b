"""Large SVMs on two overlapping Gaussian classes in 20 dimensions, each solver a whole process that reads a CSV file.

dualcheck goes to residuals of 1e-9 and SVC to its default tolerance of 1e-3. The last line is the cost of --exact.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

FEATURES, GAMMA = 20, 0.05

SVC = """
import sys
import numpy as np
from sklearn.svm import SVC
path, kernel, cost, gamma = sys.argv[1:]
table = np.loadtxt(path, delimiter=",")
SVC(kernel=kernel, C=float(cost), gamma=float(gamma)).fit(table[:, :-1], table[:, -1])
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s ({self.cpu:.1f} s of CPU, {self.megabytes:.0f} MB)"


def run(*arguments: object) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, arguments)])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {arguments}")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def write_samples(folder: Path, count: int) -> Path:
    random = np.random.default_rng(0)
    y = random.choice([-1, 1], count)
    x = random.normal(size=(count, FEATURES)) + y[:, None] / FEATURES**0.5  # the means lie 2 apart
    path = folder / "samples.csv"
    np.savetxt(path, np.column_stack([x, y]), fmt=["%.6f"] * FEATURES + ["%d"], delimiter=",")
    return path


def solve(path: Path, kernel: str, cost: float, *flags: str) -> tuple[Cost, dict]:
    answer = path.with_suffix(".json")
    settings = ["--kernel", kernel, "--set", f"C={cost}", "--set", f"gamma={GAMMA}", *flags]
    spent = run("-m", "derive", "solve", "soft-margin", path, *settings, "--format", "json", "-o", answer)
    return spent, json.loads(answer.read_text())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=20_000, help="samples in the largest problems")
    parser.add_argument("--only", choices=["rbf", "small", "large-C", "linear", "exact"], help="run one line")
    options = parser.parse_args()
    size = options.size
    runs = {"rbf": (size, "rbf", 1), "small": (size // 10, "rbf", 1), "large-C": (size, "rbf", 100)}
    runs["linear"] = (size, "linear", 1)
    with tempfile.TemporaryDirectory() as folder:
        for count, kernel, cost in (runs[name] for name in runs if options.only in (None, name)):
            path = write_samples(Path(folder), count)
            ours, answer = solve(path, kernel, cost)
            theirs = run("-c", SVC, path, kernel, cost, GAMMA)
            worst = max(answer["residuals"].values())
            print(
                f"n = {count}, {kernel}, C = {cost}: dualcheck {ours}, residuals {worst:.0e}; "
                f"SVC {theirs}; ratio {ours.seconds / theirs.seconds:.2f}",
                flush=True,
            )
        if options.only in (None, "exact"):
            path = write_samples(Path(folder), size // 2)
            (plain, _), (exact, answer) = solve(path, "linear", 1), solve(path, "linear", 1, "--exact")
            assert answer["exact"]
            print(f"n = {size // 2}, linear: plain {plain}; --exact {exact}; ratio {exact.seconds / plain.seconds:.2f}")


if __name__ == "__main__":
    main()
