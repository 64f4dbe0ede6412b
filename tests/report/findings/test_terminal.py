from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from derive.report.findings.digest import STRICT_FAULTS, VERDICTS
from derive.report.findings.proofread import Proofread
from derive.report.findings.terminal import Terminal, findings_text
from tests.report.findings.samples import doubts, finding, lecture, unruly


def shown(*findings, **choices):
    return findings_text([Proofread("n.md", findings)], **choices).splitlines()


def test_a_fault_is_underlined_with_its_fix_its_counterexample_and_its_repeats():
    assert findings_text([lecture()]).splitlines() == [
        "notes.md:12:3: wrong[lagrangian-mismatch]: not the Lagrangian of the problem on line 5",
        r" 12 | $$L = \frac{1}{2} \|w\|^2 - \sum_i \alpha_i (y_i (w^\top x_i + b) + 1)$$",
        r"    |                                                                   ^",
        r"fix | $$L = \frac{1}{2} \|w\|^2 - \sum_i \alpha_i (y_i (w^\top x_i + b) - 1)$$",
        r"    |                                                                   ~",
        "    = assuming: y_i ∈ {-1, 1}",
        "    = counterexample: n = 1, alpha = (1), x = ((1/2, 0))",
        "                      as written: -1; correct: 1",
        "    = leads to: notes.md:16:3: found wrong",
        "",
        "notes.md:18:3: warning[some-code]: found warning",
        r" 18 | $$a_i \ge 0$$",
        r"    |   ^^^^^^^^^",
        "",
        "2 formulas can be fixed: --diff shows how, and --fix writes it.",
        "--strict or --all shows what was left unchecked, and why.",
        "2 wrong, 1 warning, 1 unchecked, 1 proved, 1 tested, 1 given in 1 file",
    ]


def test_more_verdicts_bring_unchecked_formulas_and_then_proofs_with_their_readings():
    strict, everything = findings_text([lecture()], STRICT_FAULTS), findings_text([lecture()], VERDICTS)
    assert "notes.md:20:3: unchecked" in strict
    assert "proved[" not in strict
    assert r"= read as: w = \sum_j \alpha_j y_j x_j" in everything


def test_a_doubt_a_suggestion_and_a_fault_of_our_own_show_by_default():
    lines = findings_text([doubts()]).splitlines()
    assert lines[0] == "n.md:1:3: unchecked[doubtful]: false; but it may be a case"
    assert "try | $$x = 2$$" in lines
    assert not any("beyond reach" in line or "can be fixed" in line for line in lines)
    assert "n.md: note: line 5 met a fault in dualcheck: KeyError: z" in lines
    assert lines[-1].endswith("in 1 file; 1 file met a fault in dualcheck")


def test_all_verdicts_bring_the_problem_each_premise_and_each_repeat():
    lines = findings_text([doubts()], VERDICTS).splitlines()
    start = lines.index("    = problem: the problem on line 9")
    assert lines[start + 1 : start + 3] == [
        "    = assuming: an optimum exists",
        "    = assuming: u is read as a multiplier",
    ]
    assert "= problem" not in findings_text([doubts()])
    assert "\nnotes.md:16:3: wrong" in findings_text([lecture()], VERDICTS)


def test_several_files_open_with_a_table():
    assert findings_text([lecture(), lecture("쌍대.md"), Proofread("c.md", error="no")]).splitlines()[:4] == [
        "File      Decided  First error           Follow-on lines  Other errors  Last claim",
        "notes.md  4 of 5   line 12               1                0             right (line 22)",
        "쌍대.md   4 of 5   line 12               1                0             right (line 22)",
        "c.md               could not be checked                                 unchecked",
    ]


def test_a_long_line_is_trimmed_around_the_fault():
    terms = " + ".join(f"a_{k}" for k in range(100))
    _, written, mark, fixed, *_ = shown(
        finding(terms, fix=terms.replace("+ a_50", "- a_50")), terminal=Terminal(width=60)
    )
    assert len(written) <= 60
    assert written.count("…") == 2
    assert written[mark.index("^") :].startswith("+ a_50")
    assert fixed[mark.index("^") :].startswith("- a_50")


def test_a_long_fault_keeps_both_ends_but_a_long_fix_stays_whole():
    old, new = " + ".join(f"a_{k}" for k in range(100)), r"\beta " * 40 + "z"
    _, written, _, fixed, *_ = shown(finding(old, fix=new))
    assert len(written) <= 110
    assert "a_0" in written
    assert "a_99" in written
    assert new in fixed


def test_only_the_faulty_row_of_a_long_formula_is_shown():
    lines = shown(finding("a +\n b +\n c", fix="a +\n b -\n c"))
    assert lines[1:5] == ["  4 |  b +", "    |    ^", "fix |  b -", "    |    ~"]


def test_the_middle_of_many_rows_is_left_out():
    margins = [line[:3].strip() for line in shown(finding("\n".join("abcdefghij")))[1:-2]]
    assert [margin for margin in margins if margin] == ["3", "4", "5", "6", "…", "12"]


def test_the_underline_allows_for_wide_letters_tabs_and_windows_line_ends():
    lines = shown(finding("x", lead="쌍대\t$", trail="$\r", cell=4))
    assert lines[0].startswith("n.md:cell 4:3:5: ")
    assert lines[1:3] == ["  3 | 쌍대 $x$", "    |       ^"]


def test_a_repeat_of_a_repeat_joins_the_first_error():
    first = finding("a", line=1)
    second = finding("b", line=2, follows_from=first.place)
    lines = shown(first, second, finding("c", line=3, follows_from=second.place))
    assert [line for line in lines if "n.md" in line] == [
        "n.md:1:3: wrong[some-code]: found wrong",
        "    = repeated at: n.md:2:3",
        "    = repeated at: n.md:3:3",
    ]


def test_a_repeat_whose_origin_is_not_shown_stands_alone():
    origin = finding("a", line=1)
    assert "    = follows from: line 1" in shown(finding("b", line=2, follows_from=origin.place))


def test_users_text_cannot_steer_the_terminal():
    text = findings_text(unruly(), VERDICTS)
    assert "x[i]" in text
    assert all(line.isprintable() for line in text.split("\n"))


def test_colour_comes_only_when_asked():
    assert "\x1b[1;31mwrong[" in findings_text([lecture()], terminal=Terminal(colour=True))
    assert "\x1b" not in findings_text([lecture()])


SCRAPS = st.lists(
    st.sampled_from(["a", " ", "\n", "\t", "\r\n", "\\", "+", "쌍" * 30, "\u0301", "\x1b", "b" * 50])
).map("".join)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(SCRAPS, st.none() | SCRAPS, st.booleans())
def test_any_source_and_fix_can_be_shown(source, fix, with_lines):
    one = finding(source, fix=fix)
    lines = shown(one if with_lines else replace(one, lines=""), terminal=Terminal(width=40))
    assert lines[-1].startswith("1 wrong")
    assert all(line.isprintable() for line in lines)
