import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from derive import __version__
from derive.catalogue import names
from derive.cli import main
from derive.commands.arguments import parse_arguments
from derive.read.load import SUFFIXES

ROOT = Path(__file__).parents[1]


def python(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "cwd": ROOT, **options}
    return subprocess.run([sys.executable, *arguments], encoding="utf-8", check=False, **options)


def imported(*arguments):
    """The output of a call, and the top-level packages that it imported."""
    done = python("-X", "importtime", "-m", "derive", *arguments)
    return done.stdout, {line.split("|")[-1].strip().partition(".")[0] for line in done.stderr.splitlines()}


@pytest.mark.parametrize(
    ("call", "shown"),
    [("--help", "examples:"), ("solve --help", "--exact"), ("--version", __version__), ("list", "lasso")],
)
def test_help_and_the_catalogue_import_nothing_heavy(call, shown):
    out, packages = imported(*call.split())
    assert shown in out
    assert "argparse" in packages
    assert not packages & {"sympy", "numpy", "scipy", "z3", "jinja2"}


def test_checking_one_file_imports_no_solver_plotter_or_process_pool(tmp_path):
    (tmp_path / "n.md").write_text("Let $C > 0$.")
    out, packages = imported("check", str(tmp_path / "n.md"))
    assert "1 given in 1 file" in out
    assert not packages & {
        "scipy",
        "matplotlib",
        "hypothesis",
        "jinja2",
        "latex2mathml",
        "fontTools",
        "multiprocessing",
    }


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("chekc n.md", "invalid choice"),
        ("--nothing", "--nothing"),
        ("check", "PATH"),
        ("check n.md --fx", "--fx"),
        ("check n.md --encoding rot13", "not a text encoding"),
        ("solve p d --set C", "NAME=VALUE"),
        ("solve p d --format html", "invalid choice"),
        ("verify p --examples 0", "above 0"),
        ("list -o .", "cannot write ."),
    ],
)
def test_a_bad_call_gets_one_line(call, cause, capsys):
    assert main(call.split()) == 2
    out, errors = capsys.readouterr()
    assert (out, errors.count("\n"), cause in errors) == ("", 1, True)


def test_paths_may_follow_flags():
    assert parse_arguments(["check", "a.md", "--all", "b.md"]).paths == ["a.md", "b.md"]
    options = parse_arguments(["derive", "svr", "--set", "C=1", "d.csv", "--set", "C = 2"])
    assert (options.data, options.settings) == (Path("d.csv"), {"C": "2"})


def test_list_names_the_whole_catalogue(capsys):
    assert main(["list", "--format", "json"]) == 0
    assert tuple(problem["name"] for problem in json.loads(capsys.readouterr().out)["problems"]) == names()


def test_ctrl_c_ends_without_a_traceback(monkeypatch, capsys):
    def interrupted(options):
        raise KeyboardInterrupt

    monkeypatch.setattr("derive.commands.catalogue.run", interrupted)
    assert (main(["list"]), capsys.readouterr().err) == (130, "dualcheck: interrupted\n")


def test_a_closed_pipe_ends_in_silence():
    reader, writer = os.pipe()
    os.close(reader)
    done = python("-m", "derive", "list", stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, "")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_gets_one_line():
    with Path("/dev/full").open("w") as full:
        done = python("-m", "derive", "list", stdout=full)
    assert (done.returncode, done.stderr) == (2, "dualcheck: error: cannot write the result: No space left on device\n")


def test_output_is_unicode_in_any_locale():
    assert "ν-SVM" in python("-m", "derive", "list", env={**os.environ, "PYTHONIOENCODING": "ascii"}).stdout


def test_the_pre_commit_hook_takes_exactly_the_files_that_are_read():
    (suffixes,) = re.findall(r"files: .*\((.*)\)\$", (ROOT / ".pre-commit-hooks.yaml").read_text())
    assert {f".{suffix}" for suffix in suffixes.split("|")} == set(SUFFIXES)
