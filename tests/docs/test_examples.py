"""Run the examples of the README and the manual.

A page's blocks run in order, in one empty folder. A block with `title="name"` is saved as that file, a `python` block
is executed, and in a `console` block each `$ dualcheck` line is run and must print the lines under it.
"""

import re
import shlex
from pathlib import Path

import pytest

from derive.cli import main

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^(?P<fence>`{3,})(?P<language>\w*)(?P<info>[^\n]*)\n(?P<body>.*?)^(?P=fence)$", re.M | re.S)


def missing_lines(expected, printed):
    """The expected lines that were not printed. Spacing is free, and `...` stands for anything."""
    lines = [" ".join(line.split()) for line in printed.splitlines()]

    def found(wanted):
        pattern = ".*".join(re.escape(" ".join(part.split())) for part in wanted.split("..."))
        return any(re.search(pattern, line) for line in lines)

    return [wanted for wanted in expected.splitlines() if wanted.strip() and not found(wanted)]


def run_session(session, capsys):
    for exchange in re.split(r"^\$ ", session.replace("\\\n    ", ""), flags=re.M)[1:]:
        command, _, expected = exchange.partition("\n")
        program, *arguments = shlex.split(command, comments=True)
        assert program == "dualcheck", f"only dualcheck runs in a console block, not: {command}"
        capsys.readouterr()
        status = main(arguments)
        printed = "".join(capsys.readouterr())
        assert status in (0, 1) or "dualcheck: error" in expected, f"{command}\n{printed}"
        assert not missing_lines(expected, printed), f"{command}\n{printed}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_print_what_they_show(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NO_COLOR", "1")
    text = page.read_text(encoding="utf-8")
    namespace = {"__name__": "__main__"}
    for block in BLOCK.finditer(text):
        if title := re.search(r'title="([^"]+)"', block["info"]):
            Path(title[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(title[1]).write_text(block["body"], encoding="utf-8")
        elif block["language"] == "python":
            lines_before = "\n" * text.count("\n", 0, block.start("body"))  # a traceback then names the page's line
            exec(compile(lines_before + block["body"], str(page), "exec"), namespace)
        elif block["language"] == "console":
            run_session(block["body"], capsys)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"`[^`\n]*`|\$[^$]*\$", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
    targets = re.findall(r"\]\((?!\w+:)([^)#\s]+)[^)]*\)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", BLOCK.sub("", page.read_text(encoding="utf-8")), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_to_headings(page):
    links = re.findall(r"\]\(([\w./]*)#([\w-]+)\)", page.read_text(encoding="utf-8"))
    assert [(file, name) for file, name in links if name not in anchors(page.parent / (file or page.name))] == []


def test_an_example_that_shows_other_output_is_caught():
    assert missing_lines("w = (1,  2)\nb = ... (exact)\nb = 4", "w = (1, 2)\nb = 3 (exact)") == ["b = 4"]
