from derive.algebra.evaluate import evaluate
from derive.algebra.expr import AllOf
from derive.duality.dualise import dualise
from derive.duality.fine_print import fine_print
from tests.duality.primals import C, ge, k, le, linear, norm2, problem, s, t, w
from tests.prove.settings import derived, optimum


def remark(name, words):
    (found,) = (remark for remark in fine_print(derived(name)) if words in remark.text)
    return found


def optima(name, example):
    for point in example.points:
        assert evaluate(AllOf(*optimum(name).hypotheses), example.sizes, example.data | point)
    return example.points


def test_the_soft_margin_has_one_direction_but_many_offsets():
    assert remark("soft-margin", "have the same").text == "All solutions have the same $w$."
    first, second = optima("soft-margin", remark("soft-margin", "solution need not be unique").example)
    assert first["b"] != second["b"]
    assert first["w"] == second["w"]


def test_the_multipliers_of_the_soft_margin_are_not_unique():
    first, second = optima("soft-margin", remark("soft-margin", "multipliers need not be unique").example)
    assert first["alpha"] != second["alpha"]


def test_no_multiplier_need_lie_strictly_inside_the_box():
    found = remark("soft-margin", r"0 < \alpha_i < C")
    (point,) = optima("soft-margin", found.example)
    assert set(point["alpha"]) <= {0, found.example.data["C"]}


def test_the_lagrangian_is_flat_in_the_offset():
    example = remark("hard-margin", "no single minimum").example
    values = [evaluate(derived("hard-margin").lagrangian, example.sizes, example.data | p) for p in example.points]
    assert len(values) == 2
    assert values[0] == values[1]


def test_the_hard_margin_can_be_infeasible_and_the_soft_margin_cannot():
    data = remark("hard-margin", "contradict").example.data
    positive, negative = ([x for (x,), y in zip(data["x"], data["y"], strict=True) if y == side] for side in (1, -1))
    assert min(positive) <= max(negative)
    assert min(negative) <= max(positive)
    assert remark("soft-margin", "Whatever the data").example is None


def test_the_hard_margin_needs_both_labels():
    assert remark("hard-margin", "same $b$").text.endswith("provided that both labels occur.")
    assert "at every optimum, provided that both labels occur" in remark("hard-margin", "The rule for $b$").text


def test_a_strictly_convex_lagrangian_has_one_minimiser():
    assert remark("qp", "at most one minimiser").topic == "minimum"


def test_slaters_condition_can_fail_on_a_feasible_problem():
    remarks = fine_print(dualise(problem("w", linear, le(norm2(w(k)), C), facts={})))
    (found,) = (remark for remark in remarks if "even where the problem is feasible" in remark.text)
    assert found.example.data["C"] == 0
    assert "Slater's condition holds" in remark("ball", "Whatever the data").text


def test_nothing_is_claimed_of_the_solutions_of_a_problem_that_is_not_convex():
    (only,) = fine_print(dualise(problem("s t", s * t, ge(s + t, 1))))
    assert "need not be a solution" in only.text
