"""Time and peak memory of `dualcheck check`, as a whole process, against `python -c "import sympy"`.

Each path is checked in one call, so a folder counts as a whole. Then a generated document is compared with one ten
times as long. Needs a Unix system.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from random import Random
from time import perf_counter

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))  # The lectures belong to the tests.

from tests.check.soundness.lectures import LECTURES
from tests.check.soundness.writing import Style, random_style, write

MAXRSS_PER_MB = 2**20 if sys.platform == "darwin" else 2**10


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    cpu_seconds: float  # of all its processes together
    megabytes: float  # of its largest process


def run_once(arguments: list[str]) -> Cost:
    with tempfile.TemporaryFile("w+") as errors:
        start = perf_counter()
        process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(0)
        complaint = errors.read()
    # Status 1 means a wrong formula, but a traceback and a missing package give it too.
    if process.returncode not in (0, 1) or "Traceback" in complaint or "No module named" in complaint:
        sys.exit(f"{' '.join(arguments)} failed with status {process.returncode}\n{complaint}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / MAXRSS_PER_MB)


def fastest(arguments: list[str], repeats: int) -> Cost:
    return min(run_once(arguments) for _ in range(repeats))


def course(chapters: int) -> str:
    """Each chapter holds all the lectures, each in a style of its own, so that few formulas are met twice."""
    random = Random(0)

    def section(lecture) -> str:
        style = Style(tuple(change for change in random_style(random).changes if change[0] != "suffix"))
        return f"# {lecture.name.capitalize()}\n\n{write(lecture, style).text}"

    return "\n".join(section(lecture) for _ in range(chapters) for lecture in LECTURES)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, help="files or folders of notes")
    parser.add_argument("--repeats", type=int, default=3, help="keep the fastest of this many runs (default: 3)")
    parser.add_argument("--no-growth", action="store_true", help="skip the generated documents")
    options = parser.parse_args()
    baseline = fastest(["-c", "import sympy"], max(options.repeats, 5))

    def show(name: str, cost: Cost) -> Cost:
        ratio, cpu_ratio = cost.seconds / baseline.seconds, cost.cpu_seconds / baseline.cpu_seconds
        print(f"{cost.seconds:8.2f}{ratio:8.1f}{cost.cpu_seconds:8.2f}{cpu_ratio:8.1f}{cost.megabytes:8.0f}  {name}")
        return cost

    def check(name: str, path: Path) -> Cost:
        return show(name, fastest(["-m", "derive", "check", str(path)], options.repeats))

    print("".join(f"{title:>8}" for title in ("seconds", "ratio", "CPU", "ratio", "MB*")))
    show("import sympy", baseline)
    for path in options.paths:
        check(str(path), path)
    if not options.no_growth:
        with tempfile.TemporaryDirectory() as folder:
            path, costs = Path(folder, "course.md"), []
            for text in (course(1), course(10)):
                path.write_text(text, encoding="utf-8")
                costs.append(check(f"generated, {len(text.splitlines())} lines", path))
        short, long = costs
        growth, cpu_growth = long.seconds / short.seconds, long.cpu_seconds / short.cpu_seconds
        print(f"Ten times as long takes {growth:.1f} times the time, and {cpu_growth:.1f} times the CPU.")
    print(f"* Of the largest process. A folder is checked by up to {os.cpu_count()} workers and their parent.")


if __name__ == "__main__":
    main()
