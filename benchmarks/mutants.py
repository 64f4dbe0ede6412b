"""Plants one slip at a time in correct lectures, and compares the checker's verdicts with exact evaluation.

Exits with 1 after a false proof, a false alarm or a traceback, or if under 95% of the false mutants are caught.
"""

import argparse
import os
import sys
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))  # The mutants belong to the tests.

from tests.check.soundness.mutation import KINDS, mutant
from tests.check.soundness.scoring import Score, score

TARGET = 0.95


def run(seed: int) -> tuple[str, str, Score | str]:
    """The mutant, its kind, and its score or the checker's traceback."""
    planted = mutant(seed)
    try:
        return str(planted), planted.kind, score(planted)
    except Exception:
        return str(planted), planted.kind, traceback.format_exc()


def show(title: str, cases: list[tuple[str, tuple[str, ...]]]) -> None:
    if cases:
        print(f"\n{title}")
    for name, details in cases:
        print(name, *details, sep="\n    ")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1000, help="how many mutants (default: 1000)")
    parser.add_argument("--seed", type=int, default=0, help="the seed of the first mutant (default: 0)")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="how many processes (default: all cores)")
    parser.add_argument("--print", action="store_true", help="print the first mutant's document and stop")
    options = parser.parse_args()
    if options.print:
        print(mutant(options.seed).written.text)
        return 0
    with ProcessPoolExecutor(options.jobs) as pool:
        results = list(pool.map(run, range(options.seed, options.seed + options.size), chunksize=5))

    crashes = [(name, (result,)) for name, _, result in results if isinstance(result, str)]
    scores = [(name, kind, result) for name, kind, result in results if isinstance(result, Score)]
    proofs = [(name, result.said) for name, _, result in scores if result.false_proof]
    alarms = [(name, result.false_alarms) for name, _, result in scores if result.false_alarms]
    misses = [(name, result.said) for name, _, result in scores if result.false and not result.caught]
    false = Counter(kind for _, kind, result in scores if result.false)
    caught = Counter(kind for _, kind, result in scores if result.false and result.caught)
    share = caught.total() / false.total() if false else 1

    print(f"{len(results)} mutants: {false.total()} false, {len(scores) - false.total()} true")
    print(f"false proofs: {len(proofs)}\nmutants with a false alarm: {len(alarms)}\ntracebacks: {len(crashes)}")
    print(f"false ones reported wrong on their own line: {caught.total()} ({share:.1%})")
    print("by kind:", ", ".join(f"{kind} {caught[kind]}/{false[kind]}" for kind in KINDS))
    show("False proofs", proofs)
    show("False alarms", alarms)
    show("Tracebacks", crashes)
    show("Misses", [miss for miss in misses if miss not in proofs])
    return int(bool(proofs or alarms or crashes) or share < TARGET)


if __name__ == "__main__":
    sys.exit(main())
