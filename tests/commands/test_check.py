import io
import json
import os
import subprocess
from pathlib import Path

import pytest

from derive.cli import main
from derive.workspace.saving import save
from tests.workspace.toy import use_toy, write_files


@pytest.fixture
def check(tmp_path, monkeypatch, capsys):
    """Write the files, run `dualcheck check` among them, and return its status, output and errors."""
    use_toy(monkeypatch)
    monkeypatch.chdir(tmp_path)
    for name in ("NO_COLOR", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)

    def run(*arguments, files=(), piped=b""):
        write_files(tmp_path, dict(files))
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(piped)))
        return main(["check", *arguments]), *capsys.readouterr()

    return run


def notebook(source):
    cells = [{"cell_type": "markdown", "metadata": {}, "source": [line]} for line in ("# Title", source)]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}, indent=1)


@pytest.mark.parametrize(
    ("notes", "plain", "strict"),
    [("$x$", 0, 0), ("no formula", 0, 0), ("$odd$", 0, 1), ("$vague$", 0, 1), ("$iffy$", 0, 1), ("$bad$", 1, 1)],
)
def test_exit_status(check, notes, plain, strict):
    assert check("n.md", files={"n.md": notes})[0] == plain
    assert check("n.md", "--strict")[0] == strict


def test_flags_widen_what_is_shown(check):
    files = {"n.md": "$x$ $vague$ $odd$"}
    counts = [check("n.md", *flags, files=files)[1].count("[toy-") for flags in ([], ["--strict"], ["--all"])]
    assert counts == [1, 2, 3]


def test_a_suggestion_is_shown_and_never_written(check):
    status, out, _ = check("n.md", "--fix", files={"n.md": "$unsure$"})
    assert (status, "try | good" in out, Path("n.md").read_text()) == (1, True, "$unsure$")
    assert check("n.md", "--diff")[1] == ""


@pytest.mark.parametrize(
    "flags",
    [["--diff"], ["-o", "r.html"], *(["--format", f] for f in ("text", "json", "sarif", "github", "markdown", "html"))],
)
def test_a_fault_in_the_checker_shows_in_every_format(check, flags):
    _, out, errors = check("n.md", *flags, files={"n.md": "$stumble$"})
    assert "line 1 met a fault in dualcheck: planted" in out + errors


QUESTION = r"Über $$\min_x x^2 \quad \text{s.t.} \quad x \ge 1$$"


@pytest.mark.parametrize(("problem", "encoding"), [("q.md", "utf-8"), ("q.md", "latin-1"), ("lasso", "utf-8")])
def test_every_file_but_the_question_is_held_to_the_problem(check, problem, encoding):
    files = {"q.md": QUESTION.encode(encoding)} if problem == "q.md" else {}
    files |= {"a.md": "$x$", "b.md": "$bad$"}
    status, out, _ = check(".", "--problem", problem, "--format", "json", "--encoding", "latin-1", files=files)
    held = {file["path"]: Path(file["findings"][0]["problem"]).stem for file in json.loads(out)["files"]}
    assert (status, held) == (1, dict.fromkeys(["a.md", "b.md"], Path(problem).stem))


def test_an_answer_with_no_formula_says_so_and_fails_a_strict_run(check):
    status, out, _ = check("a.txt", "--problem", "q.md", files={"q.md": QUESTION, "a.txt": "x = 1"})
    assert (status, out.splitlines()[1].split()) == (0, ["a.txt", "no", "formula", "found", "unchecked"])
    assert check("a.txt", "--problem", "q.md", "--strict")[0] == 1


@pytest.mark.parametrize(
    ("problem", "cause"),
    [
        ("laso", "did you mean lasso?"),
        ("", "neither a problem"),
        ("gone.md", "gone.md: No such file"),
        ("words.md", "states no primal problem"),
        ("binary.md", "not UTF-8"),
        ("a.md", "is the problem itself"),
    ],
)
def test_an_unusable_problem_gets_one_line(check, problem, cause):
    files = {"a.md": QUESTION, "words.md": "Only words.", "binary.md": b"\xff\xfe\xfa"}
    status, out, errors = check("a.md", "--problem", problem, files=files)
    assert (status, out, errors.count("\n"), cause in errors) == (2, "", 1, True)


def test_a_missing_file_gets_one_line_and_no_result(check):
    status, out, errors = check("gone.md", "--format", "json")
    assert (status, out, errors.count("\n"), errors.count("gone.md")) == (2, "", 1, 1)


def test_bad_files_leave_the_rest_checked(check):
    files = {"a.md": b"caf\xe9 $x$", "b.md": "$crash$", "c.md": "$bad$"}
    status, out, errors = check(".", "--format", "json", files=files)
    assert status == 2
    assert [(f["path"], "error" in f, len(f["findings"])) for f in json.loads(out)["files"]] == [
        ("a.md", True, 0),
        ("b.md", True, 0),
        ("c.md", False, 1),
    ]
    encoding, crash = errors.splitlines()
    assert "--encoding" in encoding
    assert "b.md: not checked, through a fault in dualcheck (ZeroDivisionError: planted)" in crash
    assert check("a.md", "--encoding", "latin-1")[0] == 0


def test_a_folder_without_notes_is_no_error_but_is_remarked(check):
    status, out, errors = check(".")
    assert (status, out.endswith("in 0 files\n"), "no notes found" in errors) == (0, True, True)


@pytest.mark.parametrize(
    ("notes", "place"),
    [("$bad$", "-:1:2:"), (notebook("$bad$"), "-:cell 2:1:2:"), ("\\begin{document}\n% $bad$\n$bad$", "-:3:2:")],
)
def test_standard_input_is_read_in_its_own_format(check, notes, place):
    status, out, _ = check("-", piped=notes.encode())
    assert (status, out[: len(place)]) == (1, place)


def test_macros_come_from_a_preamble(check):
    files = {"n.tex": r"$\mine$", "macros.tex": r"\newcommand{\mine}{bad}"}
    assert check("n.tex", "--preamble", "macros.tex", files=files)[0] == 1
    assert check("n.tex")[0] == 0
    assert check("n.tex", "--preamble", "gone.tex") == (
        2,
        "",
        "dualcheck: error: the preamble gone.tex is not a file\n",
    )


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("r.json", '{\n  "schema": 1'),
        ("r.sarif", '{\n  "$schema"'),
        ("r.html", "<!DOC"),
        ("r.md", "# "),
        ("r", "n.md:"),
    ],
)
def test_the_suffix_of_the_output_chooses_the_format(check, name, start):
    status, out, _ = check("n.md", "-o", f"new/{name}", files={"n.md": "$bad$"})
    assert (status, out) == (1, "")
    assert Path("new", name).read_text(encoding="utf-8").startswith(start)


def test_a_report_neither_overwrites_the_notes_nor_is_taken_for_them(check):
    assert check("n.md", "-o", "./n.md", files={"n.md": "$bad$"})[0] == 2
    assert Path("n.md").read_text() == "$bad$"
    assert check(".", "-o", "errata.md") == check(".", "-o", "errata.md")


def test_no_color_wins(check, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert "\x1b[" in check("n.md", files={"n.md": "$bad$"})[1]
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b[" not in check("n.md")[1]


def test_settings_govern_the_files_below_them(check):
    files = {
        "loose/n.md": "$bad$ $hopeless$",
        "loose/pyproject.toml": "[tool.dualcheck]\nassume = ['bad']\nignore = ['toy-wrong']",
        "tight/n.tex": r"$\mine$",
        "tight/m.sty": r"\def\mine{odd}",
        "tight/pyproject.toml": "[tool.dualcheck]\nstrict = true\npreamble = 'm.sty'",
    }
    status, out, _ = check("loose", files=files)
    assert (status, "1 proved" in out, "1 finding left out" in out) == (0, True, True)
    assert check("tight")[0] == 1


@pytest.mark.parametrize(
    ("name", "notes", "encoding"),
    [
        ("n.md", "\ufeffé $bad$ and $bad$ \r\n\r\n$odd$\n$bad$", "utf-8"),
        ("n.tex", "é $bad$\r$bad$\r", "latin-1"),
        ("n.ipynb", notebook("é $bad$"), "utf-8"),
    ],
)
def test_fix_changes_wrong_formulas_and_no_other_byte(check, name, notes, encoding):
    write_files(Path(), {name: notes.encode(encoding)})
    Path(name).chmod(0o754)
    status, out, _ = check(name, "--fix", "--encoding", encoding)
    assert (status, f"Fixed {notes.count('bad')} formula" in out) == (0, True)
    assert Path(name).read_bytes() == notes.replace("bad", "good").encode(encoding)
    assert (Path(name).stat().st_mode & 0o777, os.listdir()) == (0o754, [name])


def test_of_overlapping_fixes_one_is_written_and_what_remains_is_reported(check):
    status, out, _ = check("n.md", "--fix", files={"n.md": "$worse$ $hopeless$"})
    assert Path("n.md").read_text() == "$better$ $hopeless$"
    assert (status, out.startswith("n.md:1:11: wrong"), "Fixed 1 formula." in out) == (1, True, True)


def test_a_fix_that_does_not_help_is_not_written_and_holds_back_no_other(check):
    assert check("n.md", "--fix", files={"n.md": "$stubborn$ $bad$"})[0] == 1
    assert Path("n.md").read_text() == "$stubborn$ $good$"


def test_a_fix_that_brings_another_fault_to_light_is_written(check):
    assert check("n.md", "--fix", files={"n.md": "$bad$ $hidden$"})[0] == 1
    assert Path("n.md").read_text() == "$good$ $hidden$"


def test_fixes_are_rechecked_under_the_macros_of_other_files(check):
    files = {"n.tex": r"\input{m} $bad$ $\mine$", "m.tex": r"\def\mine{hopeless}"}
    status, out, _ = check("n.tex", "--fix", files=files)
    assert (status, "Fixed 1 formula.\n1 wrong" in out) == (1, True)


def test_fix_writes_through_a_link_and_respects_a_read_only_file(check):
    write_files(Path(), {"n.md": "$bad$", "locked.md": "$bad$"})
    Path("link.md").symlink_to("n.md")
    Path("locked.md").chmod(0o444)
    status, out, errors = check("link.md", "locked.md", "--fix")
    assert (status, errors) == (2, "dualcheck: error: cannot fix locked.md: it is read-only\n")
    assert "\nlocked.md:1:2: wrong" in out
    assert (Path("link.md").is_symlink(), Path("n.md").read_text(), Path("locked.md").read_text()) == (
        True,
        "$good$",
        "$bad$",
    )


def test_the_diff_applies_and_equals_the_fix(check):
    notes = "\ufeff$bad$\r\n\r\né $bad$".encode()
    status, out, errors = check("my notes.md", "--diff", files={"my notes.md": notes})
    assert (status, Path("my notes.md").read_bytes(), "2 formulas" in errors) == (1, notes, True)
    subprocess.run(["git", "apply", "-p0"], input=out.encode(), check=True, capture_output=True)
    assert Path("my notes.md").read_bytes() == notes.replace(b"bad", b"good")


either_patcher = pytest.mark.parametrize("patcher", [["git", "apply", "-p0"], ["patch", "-p0", "--batch"]])


@either_patcher
@pytest.mark.parametrize(
    ("name", "called", "encoding"),
    [
        ("n.md", "./n.md", "utf-8"),
        ("a/n.md", "{here}/a/n.md", "utf-8"),
        ("a/n.md", "a/../a//n.md", "utf-8"),
        ("a/n.md", "link.md", "utf-8"),
        ("n.md", "n.md", "utf-16"),
        ("n.md", "n.md", "utf-16-be"),
        ("Übung 二.md", "Übung 二.md", "latin1"),
        ('a\t"b".md', ".", "utf-8"),
    ],
)
def test_the_diff_applies_for_any_path_and_encoding(check, tmp_path, patcher, name, called, encoding):
    notes = "é\r\n\r\n$bad$\r\n\r\nend\r\n"
    Path("link.md").symlink_to("a/n.md")
    call = called.format(here=tmp_path), "--diff", "--encoding", encoding, "-o", "fixes.patch"
    assert check(*call, files={name: notes.encode(encoding)})[0] == 1
    subprocess.run(patcher, input=Path("fixes.patch").read_bytes(), check=True, capture_output=True)
    assert Path(name).read_bytes() == notes.replace("bad", "good").encode(encoding)


@either_patcher
def test_a_diff_of_notes_elsewhere_says_where_it_applies(check, tmp_path, monkeypatch, patcher):
    write_files(tmp_path, {"here/other.md": "", "there/n.md": "$bad$\n"})
    monkeypatch.chdir("here")
    _, out, errors = check("../there/n.md", "--diff")
    assert f"apply this one in {tmp_path / 'there'}\n" in errors
    subprocess.run(patcher, input=out.encode(), cwd="../there", check=True, capture_output=True)
    assert Path("../there/n.md").read_text() == "$good$\n"


@pytest.mark.parametrize("after_writing", [False, True])
def test_an_interrupted_fix_names_the_files_that_it_changed(check, monkeypatch, after_writing):
    def interrupted(path, before, after):
        if path.name == "a.md" or after_writing:
            save(path, before, after)
        if path.name == "b.md":
            raise KeyboardInterrupt

    monkeypatch.setattr("derive.commands.check.save", interrupted)
    status, _, errors = check(".", "--fix", files=dict.fromkeys(["a.md", "b.md", "c.md"], "$bad$"))
    changed = ["a.md", "b.md"][: 1 + after_writing]
    assert [name for name in ("a.md", "b.md", "c.md") if Path(name).read_text() == "$good$"] == changed
    named = [f"dualcheck: fixed 1 formula in {name}" for name in changed]
    assert (status, errors.splitlines()) == (130, [*named, "dualcheck: interrupted"])


@pytest.mark.parametrize("call", [["-", "--fix"], ["n.md", "--diff", "--format", "json"], ["n.md", "--diff", "--fix"]])
def test_flags_that_clash_are_refused(check, call):
    status, out, errors = check(*call, files={"n.md": "$bad$"})
    assert (status, out, errors.count("\n"), Path("n.md").read_text()) == (2, "", 1, "$bad$")
