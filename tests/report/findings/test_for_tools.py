import json

from derive.check.finding import FileReport
from derive.commands.output import json_text
from derive.report.findings.digest import FAULTS, VERDICTS
from derive.report.findings.github import findings_github
from derive.report.findings.patch import for_terminal, patch
from derive.report.findings.records import findings_json
from derive.report.findings.sarif import findings_sarif
from derive.report.findings.terminal import Terminal
from tests.report.findings.samples import LAGRANGIAN, UNRULY, doubts, finding, lecture, unruly


def test_json_has_the_documented_keys():
    (file,) = findings_json([lecture()])["files"]
    assert list(file) == ["path", "findings"]
    assert file["findings"][1] == {
        "line": 12,
        "end_line": 12,
        "column": 3,
        "cell": None,
        "verdict": "wrong",
        "code": "lagrangian-mismatch",
        "message": "not the Lagrangian of the problem on line 5",
        "source": LAGRANGIAN,
        "read_as": LAGRANGIAN,
        "assuming": ["y_i ∈ {-1, 1}"],
        "follows_from": None,
        "counterexample": {"values": {"n": 1, "alpha": ["1"], "x": [["1/2", "0"]]}, "written": "-1", "correct": "1"},
        "fix": LAGRANGIAN.replace("+ 1", "- 1"),
        "suggestion": None,
        "problem": None,
    }
    assert file["findings"][3]["follows_from"] == {"cell": None, "line": 12}


def test_json_keeps_a_suggestion_apart_from_a_fix():
    slip = findings_json([doubts()])["files"][0]["findings"][1]
    assert (slip["fix"], slip["suggestion"], slip["problem"]) == (None, "x = 2", "the problem on line 9")


def test_sarif_shows_doubts_and_faults_and_offers_no_suggestion_as_a_fix():
    (run,) = findings_sarif([doubts()], FAULTS, "1.0")["runs"]
    doubt, slip = run["results"]
    assert (doubt["ruleId"], doubt["level"]) == ("doubtful", "note")
    assert "fixes" not in slip
    assert slip["message"]["text"].endswith("\nsuggestion: x = 2")
    (fault,) = run["invocations"][0]["toolExecutionNotifications"]
    assert (fault["level"], "met a fault" in fault["message"]["text"]) == ("warning", True)


def test_github_shows_doubts_faults_and_suggestions():
    fault, doubt, slip, _ = findings_github([doubts()], FAULTS).splitlines()
    assert fault.startswith("::warning file=n.md,title=dualcheck::line 5 met a fault")
    assert doubt.endswith("(doubtful)::false; but it may be a case")
    assert slip.endswith("%0Asuggestion: x = 2")
    assert "%0Aproblem: the problem on line 9%0A" in findings_github([doubts()], VERDICTS)


def test_json_carries_any_text_exactly_and_prints_no_control_character():
    text = json_text(findings_json(unruly()))
    first, second = json.loads(text)["files"]
    assert (first["findings"][0]["source"], first["notices"], second["error"]) == (UNRULY, [UNRULY], UNRULY)
    assert all(line.isprintable() for line in text.split("\n"))


def test_sarif_gives_levels_regions_and_fixes():
    (run,) = findings_sarif([lecture(), FileReport("my notes/ü.md", error="no")], FAULTS, "1.0")["runs"]
    assert [result["level"] for result in run["results"]] == ["error", "error", "warning"]
    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == ["lagrangian-mismatch", "some-code"]
    first = run["results"][0]
    region = {"startLine": 12, "startColumn": 3, "endLine": 12, "endColumn": 3 + len(LAGRANGIAN)}
    assert first["locations"] == [{"physicalLocation": {"artifactLocation": {"uri": "notes.md"}, "region": region}}]
    assert first["fixes"][0]["artifactChanges"][0]["replacements"][0]["deletedRegion"] == region
    assert "y_i ∈ {{-1, 1}}" in first["message"]["text"]
    (invocation,) = run["invocations"]
    assert not invocation["executionSuccessful"]
    (place,) = invocation["toolExecutionNotifications"][0]["locations"]
    assert place["physicalLocation"]["artifactLocation"]["uri"] == "my%20notes/%C3%BC.md"


def test_lines_of_a_cell_are_not_passed_off_as_lines_of_the_file():
    reports = [FileReport("n.ipynb", (finding("x", cell=4, fix="y"),))]
    (result,) = findings_sarif(reports, FAULTS, "1.0")["runs"][0]["results"]
    assert "fixes" not in result
    assert result["message"]["text"].startswith("cell 4, line 3: ")
    assert findings_github(reports, FAULTS).startswith(
        "::error file=n.ipynb,title=dualcheck (some-code)::cell 4, line 3"
    )


def test_github_gets_one_command_for_each_fault():
    lines = findings_github([lecture()], FAULTS).splitlines()
    assert len(lines) == 4
    assert (
        lines[2]
        == "::warning file=notes.md,line=18,endLine=18,col=3,endColumn=11,title=dualcheck (some-code)::found warning"
    )


def test_users_text_cannot_add_a_workflow_command():
    *commands, _ = findings_github(unruly(), VERDICTS).split("\n")
    assert [command.split()[0] for command in commands] == ["::notice", "::error", "::notice", "::notice", "::error"]
    assert all(command.isprintable() and "%250A" in command for command in commands)
    assert commands[0].split("::")[1].endswith("%0A%3A%3Aerror%3A%3Ad,title=dualcheck")


def test_a_patch_keeps_line_ends_but_shows_safely_on_a_terminal():
    before, after = "a\x1b\x0c\r\nb", "a\x1b\x0c\r\nc"
    text = patch("n.md", before.encode(), after.encode()).decode()
    ending = "\n\\ No newline at end of file\n"
    assert text == f"--- n.md\n+++ n.md\n@@ -1,2 +1,2 @@\n a\x1b\x0c\r\n-b{ending}+c{ending}"
    assert " a␛␌\n-b\n" in for_terminal("n.md", before, after, Terminal())
