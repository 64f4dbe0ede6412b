"""A folder of answers through the real checker, on all cores."""

import re

from derive.cli import main
from tests.workspace.toy import write_files

LAGRANGIAN = r"$$L(x, \lambda) = x^2 + \lambda (3 - x)$$"
FILES = {
    "question.md": r"Solve $$\min_x x^2 \quad \text{s.t.} \quad x \ge 3$$",
    "ada.md": f"{LAGRANGIAN}\n\nThe optimal solution is\n\n$$x^* = 3$$",
    "bob.md": f"{LAGRANGIAN}\n\n$$\\frac{{dL}}{{dx}} = x - \\lambda$$\n\nThe optimal solution is\n\n$$x^* = 6$$",
    "cy.txt": "x = 3",
}


def test_the_table_gives_each_first_error_and_final_answer(tmp_path, monkeypatch, capsys):
    write_files(tmp_path, FILES)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NO_COLOR", "1")
    assert main(["check", "--problem", "question.md", "."]) == 1
    _, ada, bob, cy = (re.split(" {2,}", line) for line in capsys.readouterr().out.partition("\n\n")[0].splitlines())
    assert ada == ["ada.md", "2 of 2", "none", "right (line 5)"]
    assert (bob[2], bob[-1]) == ("line 3", "wrong (line 7)")
    assert cy == ["cy.txt", "no formula found", "unchecked"]
