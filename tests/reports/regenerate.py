"""Write reports/ afresh, or with --check say what in it is stale.

python -m tests.reports.regenerate [--check]
"""

import argparse
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from hashlib import sha256
from inspect import getfile
from pathlib import Path

from derive import catalogue
from derive.commands import demo
from derive.duality.dualise import dualise
from derive.properties.run import verify
from derive.report.derivation import outline_of, written
from derive.report.derivation.evidence import properties_section, solution_section, solve_for_report
from derive.report.derivation.outline import Outline
from derive.report.findings.markdown import findings_markdown
from derive.report.plots import Plot
from tests.reports import examples

FOLDER = Path(__file__).parents[2] / "reports"
_STAMP = re.compile(rb"<!-- stamp (\w+) -->\n\Z")
# What a search finds depends on the versions of Hypothesis and z3: how many data sets a property applied to, and the
# numbers in a counterexample. These numbers are left out of the comparison.
_FOUND_BY_SEARCH = re.compile(
    r"\| \d+ \| passed|^- Counterexample:.*|For example, take .*(?:\n\n(?:\|.*\n)+)?", re.MULTILINE
)


@dataclass(frozen=True)
class Page:
    name: str
    title: str
    summary: str
    text: str
    plots: tuple[Plot, ...] = ()

    def figure(self, plot: Plot) -> str:
        return f"figures/{self.name}-{plot.name}.svg"


def page(name: str, summary: str, outline: Outline) -> Page:
    blank = Page(name, outline.title, summary, "", tuple(outline.plots()))
    return replace(blank, text=written(outline, "markdown", {plot.name: blank.figure(plot) for plot in blank.plots}))


def catalogue_page(name: str) -> Page:
    derivation = dualise(catalogue.load_problem(name))
    sections = []
    if name in examples.CATALOGUE:
        result = solve_for_report(derivation, examples.CATALOGUE[name])
        if name in examples.FREE_MULTIPLIERS:
            result = replace(result, multipliers={}, exact=result.exact and replace(result.exact, multipliers={}))
        sections.append(solution_section(result))
    return page(name, catalogue.listing(name).summary, outline_of(derivation, *sections))


def worked_pages() -> Iterator[Page]:
    findings = findings_markdown([demo.checked_lecture(demo.LECTURE.name)])
    yield Page("demo-proofreading", "The demo lecture, proofread", "Four slips, found and mended.", findings)
    outline, _ = demo.worked_example()
    summary = "The lecture's problem, solved on points with an outlier."
    yield page("demo-derivation", summary, replace(outline, title="The demo lecture, derived"))

    hard, soft = (dualise(catalogue.load_problem(name)) for name in ("hard-margin", "soft-margin"))
    solution = solution_section(solve_for_report(hard, examples.FIVE_POINTS))
    outline = replace(outline_of(hard, solution), title="Five points")
    yield page("five-points", "A hard margin that can be checked by hand, in fractions.", outline)

    rings = solve_for_report(soft, examples.RINGS, settings={"C": "10", "gamma": "0.5"}, kernel="rbf")
    outline = replace(outline_of(soft, solution_section(rings)), title="Two rings")
    yield page("two-rings", "The soft margin with a Gaussian kernel.", outline)

    run = Outline("Properties of the soft margin", (properties_section(verify(soft, examples=100)),))
    yield page("property-run", "Duality, KKT and margin properties on generated data.", run)


def all_pages() -> list[Page]:
    groups = {"Worked examples": list(worked_pages()), "The catalogue": list(map(catalogue_page, catalogue.names()))}
    lines = ["# Reports", "", "`python -m tests.reports.regenerate` writes everything in this folder."]
    for heading, pages in groups.items():
        lines += ["", f"## {heading}", "", "| Report | Subject |", "| --- | --- |"]
        lines += [f"| [{each.title}]({each.name}.md) | {each.summary} |" for each in pages]
    return [Page("README", "", "", "\n".join(lines) + "\n"), *(each for pages in groups.values() for each in pages)]


def comparable(text: str) -> str:
    return _FOUND_BY_SEARCH.sub(lambda found: re.sub(r"[-\d/(), ]", "", found[0]), text)


def stamp(figure: bytes, text: str) -> bytes:
    """Ties a figure to the code that draws it and to the report, with its data and solution, that shows it.

    Figures cannot be compared byte for byte: fonts, Matplotlib and the solver's path differ between machines.
    """
    code = b"".join(path.read_bytes() for path in sorted(Path(getfile(Plot)).parent.glob("*.py")))
    return sha256(code + comparable(text).encode() + figure).hexdigest().encode()


def write(pages: list[Page], folder: Path) -> None:
    (folder / "figures").mkdir(parents=True, exist_ok=True)
    for name in stale(pages, folder):
        (folder / name).unlink(missing_ok=True)
    for each in pages:
        if not (path := folder / f"{each.name}.md").exists():
            path.write_bytes(each.text.encode())
        for plot in each.plots:
            if not (path := folder / each.figure(plot)).exists():
                figure = plot.file("svg")
                path.write_bytes(figure + b"<!-- stamp " + stamp(figure, each.text) + b" -->\n")


def stale(pages: list[Page], folder: Path) -> list[str]:
    """The files that are missing, out of date or left over."""
    found = {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    names = []
    for each in pages:
        if comparable(found.pop(f"{each.name}.md", b"").decode()) != comparable(each.text):
            names.append(f"{each.name}.md")
        for name in map(each.figure, each.plots):
            figure = found.pop(name, b"")
            mark = _STAMP.search(figure)
            if not mark or mark[1] != stamp(figure[: mark.start()], each.text):
                names.append(name)
    return sorted([*names, *found])


def main() -> int:
    parser = argparse.ArgumentParser(description="Write reports/ afresh.")
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if anything is stale")
    if not parser.parse_args().check:
        write(all_pages(), FOLDER)
    elif names := stale(all_pages(), FOLDER):
        print(f"Stale in reports/: {', '.join(names)}\nRun: python -m tests.reports.regenerate", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
