import pytest

from derive.catalogue import listing, load_problem, locate, names
from derive.errors import InputError


@pytest.mark.parametrize("name", names())
def test_every_entry_states_a_problem(name):
    problem, entry = load_problem(name), listing(name)
    assert problem.variables
    assert problem.title == entry.title
    assert entry.summary.endswith(".") and "$" not in entry.summary


def test_a_copy_of_an_entry_is_the_same_problem(tmp_path):
    copy = tmp_path / "mine.md"
    copy.write_bytes(listing("svr").path.read_bytes())
    assert load_problem(copy).constraints == load_problem(str(copy)).constraints == load_problem("svr").constraints


@pytest.mark.parametrize(
    ("given", "advice"),
    [
        ("soft_margin", "did you mean soft-margin"),
        ("LASSO", "did you mean lasso"),
        ("margin", "hard-margin or soft-margin"),
        ("zzz", "dualcheck list"),
        ("", "dualcheck list"),
    ],
)
def test_an_unknown_name_suggests_the_nearest(given, advice):
    with pytest.raises(InputError, match=advice):
        load_problem(given)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.md"):
        load_problem(tmp_path / "absent.md")


def test_a_name_wins_over_a_file_unless_written_as_a_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ridge").write_text("")
    assert locate("ridge") == listing("ridge").path
    assert locate("./ridge").resolve() == tmp_path / "ridge"
