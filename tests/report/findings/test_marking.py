import pytest

from derive.report.findings.marking import mark_of
from tests.report.findings.samples import finding, found_in, report_of, report_on


def texts(report):
    return [entry.text for entry in mark_of(report)[1:]]


def test_lines_that_only_follow_are_counted_once_and_apart_from_other_errors():
    notes = "$a$\n\n$b$ $c$\n\n$d$ $e$\n\n$f$"
    first = found_in(notes, "a", "wrong")
    repeats = [found_in(notes, source, "wrong", follows_from=first.place) for source in "bcd"]
    report = report_on(notes, first, *repeats, found_in(notes, "e", "wrong"), found_in(notes, "f"))
    assert texts(report) == ["6 of 6", "line 1", "1", "1", "right (line 7)"]


@pytest.mark.parametrize(
    ("findings", "words"),
    [
        ([("proved", "optimum")], "none"),
        ([("proved", "optimum"), ("unchecked", "undecided")], "none found"),
        ([("proved", "optimum"), ("unchecked", "doubtful")], "perhaps line 3"),
        ([("unchecked", "unreadable")], "nothing decided"),
        ([("given", "definition")], "nothing decided"),
        ([], "no formula found"),
    ],
)
def test_only_a_file_that_was_wholly_decided_looks_clean(findings, words):
    report = report_of(
        *(finding("x", verdict, code=code, line=2 * k + 1) for k, (verdict, code) in enumerate(findings))
    )
    entry = mark_of(report).first_error
    assert (entry.text, entry.tone == "proved") == (words, words == "none")


def test_a_fault_of_the_checker_is_not_a_clean_result():
    report = report_of(finding("x", "proved"), notices=("line 3 met a fault in dualcheck: KeyError",))
    assert mark_of(report).first_error.text == "fault in dualcheck"


@pytest.mark.parametrize(
    ("before", "last", "word"),
    [
        (("proved", "optimum"), ("tested", "optimum"), "right"),
        (("proved", "optimum"), ("given", "condition"), "right"),
        (("wrong", "false-claim"), ("proved", "optimum"), "wrong"),
        (("unchecked", "undecided"), ("proved", "optimum"), "unchecked"),
        (("proved", "optimum"), ("unchecked", "doubtful"), "doubtful"),
        (("proved", "optimum"), ("given", "definition"), "unchecked"),
    ],
)
def test_the_final_answer_is_the_whole_last_row(before, last, word):
    notes = "$$p = 1, \\quad\nq = 2$$"
    pairs = zip(("p = 1", "q = 2"), (before, last), strict=True)
    report = report_on(notes, *(found_in(notes, source, verdict, code=code) for source, (verdict, code) in pairs))
    assert mark_of(report).ending.text == f"{word} (line 2)"


@pytest.mark.parametrize(("last", "ending"), [(r"\frac{7}{2}", "unchecked (line 3)"), ("w_1", "right (line 1)")])
def test_a_bare_number_at_the_end_is_not_passed_on_the_strength_of_an_earlier_line(last, ending):
    notes = f"$x = 2$\n\nSo it is ${last}$."
    report = report_on(notes, found_in(notes, "x = 2"), found_in(notes, last, "given", code="mention"))
    assert mark_of(report).ending.text == ending
