import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest
from sympy import Eq, Idx, IndexedBase, Sum, symbols

import derive
from derive import InputError

MANUAL = (Path(__file__).parents[1] / "docs" / "api.md").read_text(encoding="utf-8")
PUBLIC = """
    InputError assert_correct check_notes check_text dualise feature_map instances load_problem make_kernel mercer
    non_separable predict problem_from_latex problem_from_sympy separable solve verify
""".split()  # noqa: SIM905
PRIMAL = r"Consider $$\min_{x} x^2 \quad \text{subject to} \quad x \ge 1.$$"
RIGHT = PRIMAL + r" Its Lagrangian is $L(x, \lambda) = x^2 + \lambda (1 - x)$."
WRONG = RIGHT.replace("(1 - x)", "(1 + x)")


def test_the_public_names_are_these_and_no_others():
    assert derive.__all__ == PUBLIC
    assert not hasattr(derive, "Derivation")


@pytest.mark.parametrize("name", PUBLIC[1:])
def test_the_manual_gives_each_signature(name):
    signature = inspect.signature(getattr(derive, name))
    bare = [parameter.replace(annotation=parameter.empty) for parameter in signature.parameters.values()]
    assert f"`{name}{inspect.Signature(bare)}`" in MANUAL


def test_the_manual_lists_every_attribute_of_a_derivation():
    section = MANUAL.partition("## Deriving")[2].partition("```")[0]
    listed = re.findall(r"`(\w+)", " ".join(row.split("|")[1] for row in section.splitlines() if row.startswith("| `")))
    assert sorted(listed) == [name for name in dir(derive.dualise("hard-margin")) if not name.startswith("_")]


def test_importing_the_package_imports_nothing_heavy():
    script = "import sys, derive; print(sorted({'sympy', 'numpy', 'derive.api'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "[]\n"


def test_every_way_to_state_a_problem_gives_the_same_dual(tmp_path):
    (tmp_path / "p.md").write_text(PRIMAL)
    x, alpha = symbols("x alpha", real=True)
    problems = [
        tmp_path / "p.md",
        derive.load_problem(tmp_path / "p.md"),
        derive.problem_from_latex(PRIMAL),
        derive.problem_from_latex(
            "\n    \\begin{aligned} \\min_x\\ & x^2 \\\\[2pt]\n\\text{s.t. } & x \\ge 1 \\end{aligned}\n"
        ),
        derive.problem_from_sympy(x**2, [x >= 1], variables=[x]),
    ]
    for problem in problems:
        derivation = derive.dualise(problem)
        assert derivation.dual_objective == alpha - alpha**2 / 4
        assert (derivation.gradients, derivation.minimisers) == ({x: 2 * x - alpha}, {x: alpha / 2})
        assert derivation.kkt["stationarity"] == (Eq(2 * x - alpha, 0),)


def test_an_entry_and_its_value_share_their_index():
    ((entry, value),) = derive.dualise("hard-margin").minimisers.items()
    (k,), ((i, *_),) = entry.indices, value.limits
    assert isinstance(k, Idx)
    alpha, x, y = (IndexedBase(name, real=True) for name in ("alpha", "x", "y"))
    assert value == Sum(alpha[i] * y[i] * x[i, k], *value.limits)


def test_jupyter_gets_typeset_mathematics():
    problem = derive.problem_from_latex(PRIMAL)
    assert "$$" in problem._repr_markdown_()
    assert r"\alpha" in derive.dualise(problem)._repr_markdown_()


def test_solve_takes_a_table_and_predicts_in_its_labels(tmp_path):
    (tmp_path / "d.csv").write_text("kind,size\nsmall,0\ntall,2\n")
    result = derive.solve(derive.dualise("soft-margin"), tmp_path / "d.csv", label="kind", settings={"C": 10})
    assert result.variables["w"] == pytest.approx([1])
    assert derive.predict(result, [[0.5], [3]]).labels == ("small", "tall")


def test_verify_runs_the_properties():
    assert derive.verify("least-norm", examples=3).passed


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: derive.dualise("hard-margn"), "hard-margin"),
        (lambda: derive.problem_from_latex("x + 1"), "no primal"),
        (lambda: derive.dualise("abstract").dual_objective, "no closed form"),
        (lambda: derive.dualise("ridge").render("pdf"), "format"),
        (lambda: derive.solve("ridge", [[1, 2]]), "map symbols to arrays"),
        (lambda: derive.check_text("", "tex"), "suffix"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_check_text_finds_a_slip():
    assert [derive.check_text(notes).findings[-1].verdict for notes in (RIGHT, WRONG)] == ["proved", "wrong"]


def test_assert_correct_fails_on_a_slip_and_on_nothing_to_check(tmp_path):
    notes = tmp_path / "n.md"
    for path, cause in [(tmp_path, "no notes found"), (notes, "No such file")]:
        with pytest.raises(AssertionError, match=cause):
            derive.assert_correct(path)
    notes.write_text(WRONG)
    with pytest.raises(AssertionError, match=r"n\.md:1:\d+: wrong"):
        derive.assert_correct(tmp_path)
    notes.write_text(RIGHT + r" Also $$L = \unheard{x}$$")
    derive.assert_correct(notes)
    with pytest.raises(AssertionError, match="1 unchecked"):
        derive.assert_correct(notes, strict=True)


def test_notes_are_held_to_a_problem_however_it_is_given(tmp_path):
    (tmp_path / "q.md").write_text(PRIMAL)
    (tmp_path / "a.md").write_text(answer := r"$L(x, \lambda) = x^2 + \lambda (1 + x)$")
    for problem in (tmp_path / "q.md", derive.problem_from_latex(PRIMAL), derive.dualise(tmp_path / "q.md")):
        (report,) = derive.check_notes(tmp_path / "a.md", problem=problem)
        assert [(finding.verdict, finding.problem) for finding in report.findings] == [
            ("wrong", "the problem that was set")
        ]
        assert derive.check_text(answer, problem=problem).findings == report.findings
    with pytest.raises(AssertionError, match="lagrangian-mismatch"):
        derive.assert_correct(tmp_path, problem=tmp_path / "q.md")
    with pytest.raises(InputError, match="states no primal"):
        derive.check_text(answer, problem=tmp_path / "a.md")


def test_a_handout_is_made_from_one_problem_of_a_file(tmp_path):
    (tmp_path / "p.md").write_text(f"{PRIMAL}\n\n{PRIMAL.replace('ge 1', 'ge 3')}")
    derivation = derive.dualise(derive.load_problem(tmp_path / "p.md", at=3), multipliers=["u"])
    u = symbols("u", real=True)
    assert derivation.dual_objective == 3 * u - u**2 / 4
    assert re.findall("## (.*)", derivation.render("markdown", sections="dual")) == ["1. The dual problem"]
    with pytest.raises(InputError, match="choose from primal"):
        derivation.render(sections=["solution"])


def test_jupyter_displays_reports_and_solutions(tmp_path):
    for name, notes in (("a.md", RIGHT), ("b.md", WRONG)):
        (tmp_path / name).write_text(notes)
    reports = derive.check_notes(tmp_path)
    assert "| File | Decided | First error |" in reports._repr_markdown_()
    assert "No formula was found wrong." in reports[0]._repr_markdown_()
    assert (
        r"Written: $\displaystyle L(x, \lambda) = x^2 + \lambda (1 + x)$" in derive.check_text(WRONG)._repr_markdown_()
    )
    solution = derive.solve("hard-margin", {"x": [[0, 0], [2, 2]], "y": [-1, 1]}, exact=True)._repr_markdown_()
    assert solution.startswith("**Optimal.**")
    assert "| $w$ | (1/2, 1/2) |" in solution
