"""Time the formula grammar on typical and on hostile input, at a tenth of the length limit and at the limit.

Run: python benchmarks/grammar.py
"""

import time

from derive.read.grammar import parse
from derive.read.grammar.tokens import MAX_LENGTH

PIECES = {
    "chain": r"&= \frac{1}{2} \|w\|^2 - \sum_{i=1}^n \alpha_i \left( y_i (w^T x_i + b) - 1 \right) \\ ",
    "constraints": r"0 \le \alpha_i \le C, \quad i = 1, \dots, n \\ ",
    "terms": "x + ",
    "factors": "x ",
    "names": "x, ",
    "bars": "|x ",
    "angles": "<a, ",
    "open brackets": "(",
    "closed brackets": "x) ",
    "braces": "{x+y}^2 ",
    "bare cases": r"\begin{cases} a = b \end{cases}",
    "words": r"\text{for} ",
    "quantifiers": r"\forall i, ",
    "gaps": r"a \quad ",
    "primes": "'",
    "stops": "s. ",
}


def seconds(text: str) -> float:
    times = []
    for _ in range(3):
        start = time.process_time()
        parse(text)
        times.append(time.process_time() - start)
    return min(times)


if __name__ == "__main__":
    print(f"{'input':<16}{'short (ms)':>12}{'long (ms)':>12}{'ratio':>8}")
    for name, piece in PIECES.items():
        repeats = MAX_LENGTH // 10 // len(piece)
        short, long = seconds(piece * repeats), seconds(piece * repeats * 10)
        print(f"{name:<16}{short * 1000:>12.1f}{long * 1000:>12.1f}{long / short:>8.1f}")
