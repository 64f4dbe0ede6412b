"""How a formula falls into statements. Each statement is compared with the same statement read on its own."""

import pytest

from derive.read.grammar import parse
from derive.read.tree import Link, Name, Number, Range, Relation, Unreadable, Words

ROW, COMMA, GAP, IMPLIES, IFF, OR = map(Link, ("row", "comma", "gap", "implies", "iff", "or"))
SUBJECT_TO = Words("s.t.")
i, j, n = map(Name, "ijn")
EACH = Range((i,), Number(1), n)


def alone(part):
    if not isinstance(part, str):
        return part
    (item,) = parse(part)
    assert not isinstance(item, Unreadable)
    return item


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (r"a \ge 0, b \ge 0; c = 1.", ["a >= 0", COMMA, "b >= 0", COMMA, "c = 1"]),
        (r"0 \le a, 0 \le b", ["0 <= a", COMMA, "0 <= b"]),
        (r"a < 0, b > 0", ["a < 0", COMMA, "b > 0"]),
        (r"a = b \quad c = d", ["a = b", GAP, "c = d"]),
        (r"a \ge 0 \; b \ge 0", ["a >= 0", GAP, "b >= 0"]),
        (r"a \ge 1 - b \, i \in S", ["a >= 1 - b", GAP, r"i \in S"]),
        (r"\begin{align} a &= b & c &= d \end{align}", ["a = b", GAP, "c = d"]),
        (r"w = \sum_i \; a_i \; x_i \quad = \quad b", [r"w = \sum_i a_i x_i = b"]),
        (r"w + \sum_i a_i & x_i = 0", [r"w + \sum_i a_i x_i = 0"]),
        (r"g = w + \sum_i a_i & x_i = 0", [r"g = w + \sum_i a_i x_i = 0"]),
        (r"a = 0 \to b = 0 \iff c = 0", ["a = 0", IMPLIES, "b = 0", IFF, "c = 0"]),
        (r"a = 0 \\ \therefore b = 0", ["a = 0", IMPLIES, "b = 0"]),
        (r"\Rightarrow a = 0 \text{ or } b = 0", [IMPLIES, "a = 0", OR, "b = 0"]),
        (r"\text{if $a = 0$ then } b = 0", [Words("if"), "a = 0", Words("then"), "b = 0"]),
        (r"L &= a \\ &\quad - b \\[2pt] &= c \nonumber \\", ["L = a - b = c"]),
        (r"L = a + \\ + b = \\ = c", ["L = a + b = c"]),
        (r"L = \left( a \right. \\ \left. + b \right)", ["L = (a + b)"]),
        (r"L = \sum_i a_i \\ (b_i - 1)", [r"L = \sum_i a_i (b_i - 1)"]),
        (r"L = a \\ - b = c + d + e", ["L = a - b = c + d + e"]),
        (r"a = b \\ -x_i \le 0", ["a = b", ROW, "-x_i <= 0"]),
        (r"a - b = 0 \\ -\sum_i a_i = 0", ["a - b = 0", ROW, r"-\sum_i a_i = 0"]),
        (r"L = a && \text{since } x = 0 \\ = b", ["L = a = b", Words("since"), "x = 0"]),
        (r"L = a, \quad x \ge 0 \\ = b", ["L = a = b", COMMA, "x >= 0"]),
        (r"f = a & \text{if } x > 0 \\ -b", ["f = a", Words("if"), "x > 0", ROW, "-b"]),
        (r"\min_w \quad f \\ - g \\ -w \le 0", [r"\min_w f - g", ROW, "-w <= 0"]),
        (r"D \quad \max_a f \\ + g", [Words("(D)"), r"\max_a f + g"]),
        (r"\min_w", [Words("min")]),
        (r"(P) \quad \min f \qquad (3)", [Words("(P)"), r"\min f"]),
        (r"1. a = 0 \tag{4} \\ 2)\ b = c \cdots (5) \label{x}", ["a = 0", ROW, "b = c"]),
        (r"\bullet \ a = 0 \\ \bullet \ b = c", ["a = 0", ROW, "b = c"]),
        (r"b = 1 - 2(3)", [r"b = 1 - 2 \left(3\right)"]),
        (r"a = 0 \quad (\text{primal feasibility})", ["a = 0", Words("(primal feasibility)")]),
        (r"a \ge 0 \ (\lambda)", ["a >= 0", GAP, r"(\lambda)"]),
        (r"a_i, \ge 0", ["a_i >= 0"]),
        (r"a_i \ge 0 \quad (\forall i)", ["a_i >= 0", GAP, Range((i,))]),
        (r"a = b \quad (\frac12)", ["a = b", GAP, r"(\frac{1}{2})"]),
        (r"i = 1, \dots, n \ -a_i \le 0", [EACH, "-a_i <= 0"]),
        (r"\Bigg\{ \begin{array}{l} a = 0 \\ b = 0 \end{array}", ["a = 0", ROW, "b = 0"]),
        ("k = <a,b>=1", [r"k = \langle a, b \rangle = 1"]),
        ("<a,b>>0", [r"\langle a, b \rangle > 0"]),
        ("a<C,b>=0", ["a < C", COMMA, r"b \ge 0"]),
        ("a > = b", [r"a \ge b"]),
        (r"a \text{ and } b \ge 0", ["a, b >= 0"]),
        (r"x_i, i \in S", ["x_i", COMMA, r"i \in S"]),
        (r"\left\{ \begin{array}{l} a = 0 \\ b = 0 \end{array} \right.", ["a = 0", ROW, "b = 0"]),
        (r"\left. \begin{aligned} a = 0 \\ b = 0 \end{aligned} \right\}", ["a = 0", ROW, "b = 0"]),
        (r"p = \begin{cases} \min & f \\ s.t. & a = 0 \end{cases}", [r"p = \min f", ROW, SUBJECT_TO, "a = 0"]),
        (
            r"f \begin{cases} > 1 & a = 0 \\ = 1 & a > 0 \end{cases}",
            ["f > 1", Words("if"), "a = 0", ROW, "f = 1", Words("if"), "a > 0"],
        ),
        (r"\forall i, j: a = 0", [Range((i, j)), GAP, "a = 0"]),
        (r"\forall i \in S", [Range((i,), within=Name("S"))]),
        (r"\forall a \ge 0", [Range((Name("a"),)), "a >= 0"]),
        (r"a = 0 \ \forall_i", ["a = 0", Range((i,))]),
        (r"a = 0 \text{ for all } i", ["a = 0", Words("for all"), Range((i,))]),
        (
            r"\max_y a \quad \text{s.t. } c = d \\ &= \max_y b \quad \text{s.t. } c = d",
            [r"\max_y a", SUBJECT_TO, "c = d", ROW, r"= \max_y b", SUBJECT_TO, "c = d"],
        ),
        (r"\min f \\ s.t.\ a + b \\ \ge c", [r"\min f", ROW, SUBJECT_TO, "a + b >= c"]),
        (r"\min f \\ s.t.\ a &= b \\ &= c", [r"\min f", ROW, SUBJECT_TO, "a = b = c"]),
        (r"L = a \\ \text{where } x \ge 0 \\ = b", ["L = a", ROW, Words("where"), "x >= 0", ROW, "= b"]),
        (r"L = a \\ \text{where } q = c \\ = d", ["L = a", ROW, Words("where"), "q = c = d"]),
        (r"L = a \quad (\text{since } c = d) \\ = b", ["L = a = b", Words("since"), "c = d"]),
        (r"L &= a, \quad c = 0 \\ &= b", ["L = a = b", COMMA, "c = 0"]),
        (r"a = b \\ \implies x = y \\ &= z", ["a = b", IMPLIES, "x = y = z"]),
        (r"p = \min_x f \\ \implies x = y \\ = \max_u g", [r"p = \min_x f", IMPLIES, "x = y", ROW, r"= \max_u g"]),
        (r"x + y \ge 2 \\ + & 2y \ge 0 \\ = & x + 3y \ge 2", ["x + y >= 2", ROW, "+2y >= 0", ROW, "x + 3y >= 2"]),
        (r"a x \ge 2a \\ + b x \ge 0", ["a x >= 2a", ROW, "+b x >= 0"]),
        (r"L \le \sum_i a_i \\ + c \le d", [r"L \le \sum_i a_i + c \le d"]),
        (r"x & - & y & \ge & 1 \\ -x & + & z & = & 2", ["x - y >= 1", ROW, "-x + z = 2"]),
        (r"x & + y & \le b_1 \\ \phantom{x} & + y & \le b_2", ["x + y <= b_1", ROW, "+y <= b_2"]),
        (
            r"f = a & \text{if } x > 0 \\ = b & \text{if } x < 0 \\ c & \text{else}",
            ["f = a", Words("if"), "x > 0", ROW, "f = b", Words("if"), "x < 0", ROW, "f = c", Words("else")],
        ),
        (r"\begin{cases} w: a = 0 \\ b: c = 0 \end{cases}", ["w: a = 0", ROW, "b: c = 0"]),
        (r"L = a \quad \ldots \text{from } [1] \\ = b", ["L = a = b", Words("from")]),
        (r"a = 0 \quad \text{(for } x_1) \\ b = 0", ["a = 0", Words("(for"), "x_1", ROW, "b = 0"]),
        (r"a = 0 \Rightarrow^{(1)} b = 0", ["a = 0", IMPLIES, "b = 0"]),
        (r"① \cdots a = b \\ \text{②} \cdots (c) = d", ["a = b", ROW, "(c) = d"]),
        (r"\exists w", [Link("exists"), "w"]),
        (r"其中 a = 0，b = 0", [Words("其中"), "a = 0", COMMA, "b = 0"]),
    ],
)
def test_statements(text, parts):
    assert parse(text) == tuple(map(alone, parts))


@pytest.mark.parametrize(
    "keyword",
    [
        r"\text{s.t.}",
        r"\mbox{ subject to: }",
        "s.t.",
        r"s.t\ ",
        "s . t .",
        r"{\rm s}{\rm .t}{\rm .}",
        r"subject\ to",
        r"\mathrm{s.\,t.}",
        r"st\ ",
    ],
)
def test_subject_to(keyword):
    assert parse(rf"\min_w f \quad {keyword} -w \le 0") == (alone(r"\min_w f"), SUBJECT_TO, alone("-w <= 0"))


@pytest.mark.parametrize("separator", [", ", r"\quad ", r"\; ", r" \forall "])
@pytest.mark.parametrize(
    "spelling",
    [
        r"i = 1, \dots, n",
        "i=1..n",
        r"i = 1 \ldots n",
        r"i = 1, 2, \cdots, n",
        r"i = 1, \dots, n - 1, n",
        "i = 1:n",
        r"i = \overline{1, n}",
        r"i = 1 \text{ to } n",
        r"i \in \{1, ..., n\}",
        r"i \in [n]",
        r"i \in [1, n]",
        r"1 \le i \le n",
        r"0 < i \le n",
    ],
)
def test_ranges(separator, spelling):
    items = [item for item in parse(r"a_i \le C" + separator + spelling) if not isinstance(item, Link)]
    assert items == [alone("a_i <= C"), EACH]


@pytest.mark.parametrize(
    "label",
    [
        r"\quad \ldots [1]",
        r"\qquad [3]",
        r"\cdots ①",
        r"\ldots (ii)",
        r"\quad (A.1)",
        r"\quad (\dagger)",
        r"\textcircled{1}",
    ],
)
def test_a_label_is_no_factor(label):
    assert parse(rf"a = b {label} \\ = c") == (alone("a = b = c"),)


def test_a_range_in_brackets():
    assert parse(r"a_i \le C \ (i = 1, \dots, n)")[-1] == EACH


@pytest.mark.parametrize("text", [r"0 \le t \le 1", r"0 \le t \le C", r"y \in \{0, 1\}", r"t \in [0, 1]", "i = 1"])
def test_bounds_on_a_quantity_are_no_range(text):
    assert not isinstance(alone(text), Range)


def test_two_names_share_two_bounds():
    relation = alone(r"0 \le a, a^* \le C")
    assert relation.signs == ("<=", "<=")
    assert relation.sides[1].items == (Name("a"), Name("a", marks=("star",)))


@pytest.mark.parametrize(
    "text",
    [
        r"\begin{array}{llll} \min & f & \max & g \\ s.t. & a = 0 & s.t. & b = 0 \end{array}",
        r"\begin{aligned} & \min f && \max g \\ & s.t.\ a = 0 && s.t.\ b = 0 \end{aligned}",
        r"\min f \qquad \max g \\ s.t.\ a = 0 \qquad s.t.\ b = 0",
    ],
)
def test_problems_side_by_side_come_one_after_the_other(text):
    parts = [r"\min f", ROW, SUBJECT_TO, "a = 0", ROW, r"\max g", ROW, SUBJECT_TO, "b = 0"]
    assert parse(text) == tuple(map(alone, parts))


def test_chains_side_by_side_do_not_mix():
    text = r"\begin{align} a &= b & x &= y \\ &= c & &= z \end{align}"
    assert parse(text) == (alone("a = b = c"), ROW, alone("x = y = z"))


@pytest.mark.parametrize("broken", [r"b = \foo{c}", "b = (c", "b = c)", r"b = \|c", "b = {c"])
def test_the_other_statements_survive_an_unreadable_one(broken):
    text = rf"a = 0 \\ {broken} \\ d = 1"
    first, _, middle, _, last = parse(text)
    assert (first, last) == (alone("a = 0"), alone("d = 1"))
    assert isinstance(middle, Unreadable)
    assert text[slice(*middle.span)] == broken


@pytest.mark.parametrize(("start", "count"), [("b_k", 2), ("b_j", 1)])
def test_a_row_that_negates_the_subject_above_is_an_equation_of_its_own(start, count):
    items = parse(rf"b_k = y - w x \\ - {start} = p q - r s t")
    assert sum(isinstance(item, Relation) for item in items) == count
