from pathlib import Path

import pytest

from derive.errors import InputError
from derive.workspace.discovery import find_notes
from derive.workspace.settings import SettingsFinder
from tests.workspace.toy import write_files


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def found(*paths):
    return [Path(path).as_posix() for path in find_notes(paths, SettingsFinder())]


def test_notes_come_in_natural_order_without_hidden_or_generated_ones():
    notes = ["a/z.ipynb", "B.TEX", "lecture2.md", "lecture10.md"]
    others = ["plot.png", ".draft.md", ".git/n.md", "_build/n.md", "node_modules/n.md", "env/pyvenv.cfg", "env/n.md"]
    write_files(Path(), dict.fromkeys(notes + others, ""))
    Path("a/loop").symlink_to("..")
    Path("dangling.md").symlink_to("nowhere")
    assert found(".") == notes
    assert found("_build", ".draft.md") == ["_build/n.md", ".draft.md"]


def test_a_file_reached_twice_is_listed_once():
    write_files(Path(), {"a.md": "", "b.md": ""})
    assert found("b.md", ".", "./a.md", "-", "-") == ["b.md", "a.md", "-"]


def test_exclude_holds_inside_folders_but_not_for_a_named_file():
    write_files(Path(), dict.fromkeys(["a/keep.md", "a/old/n.md", "a/n.draft.md", "b/exam/n.md", "exam/n.md"], ""))
    write_files(Path(), {"pyproject.toml": '[tool.dualcheck]\nexclude = ["old/", "*.draft.md", "./exam"]'})
    write_files(Path(), {"a/pyproject.toml": "not even TOML"})
    assert found(".") == ["a/keep.md", "b/exam/n.md"]
    assert found("a") == ["a/keep.md"]
    assert found("exam/n.md") == ["exam/n.md"]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("exclude = [", "not valid TOML"),
        ("exlude = []", "no key 'exlude'"),
        ("strict = 'yes'", "true or false"),
        ("exclude = [1]", "list of strings"),
        ("ignore = ['lagrangian-mismach']", "did you mean 'lagrangian-mismatch'"),
        ("preamble = ['gone.tex']", "gone.tex, which is not a file"),
        (r'assume = ["\nu > 0"]', "single quotes"),
    ],
)
def test_a_slip_in_the_settings_is_named(table, cause):
    write_files(Path(), {"pyproject.toml": f"\ufeff[tool.dualcheck]\r\n{table}"})
    with pytest.raises(InputError, match=cause):
        found(".")
