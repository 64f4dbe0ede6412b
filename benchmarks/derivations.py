"""Time each catalogue derivation, in a fresh process with empty caches, against `import sympy` in that process.

Run `python benchmarks/derivations.py`. It exits 1 if a derivation is the slower of the two.
"""

import subprocess
import sys
from time import process_time


def measure(name: str) -> tuple[float, float]:
    start = process_time()
    import sympy  # noqa: F401

    imported = process_time() - start
    from derive.catalogue import load_problem
    from derive.duality.dualise import dualise

    problem = load_problem(name)
    start = process_time()
    dualise(problem)
    return process_time() - start, imported


def main() -> int:
    from derive.catalogue import names

    print(f"{'problem':<22}{'derivation':>12}{'import sympy':>14}{'ratio':>7}")
    worst = 0.0
    for name in names():
        output = subprocess.run([sys.executable, __file__, name], capture_output=True, text=True, check=True).stdout
        derived, imported = map(float, output.split())
        worst = max(worst, derived / imported)
        print(f"{name:<22}{derived * 1000:>9.0f} ms{imported * 1000:>11.0f} ms{derived / imported:>7.2f}")
    print(f"The worst ratio of CPU times is {worst:.2f}.")
    return int(worst >= 1)


if __name__ == "__main__":
    if sys.argv[1:]:
        print(*measure(sys.argv[1]))
    else:
        sys.exit(main())
