"""What has no rule, or no definition, is read so that the rest of its formula can be judged."""

from fractions import Fraction

import pytest

from derive.read.grammar import parse, unparse
from derive.read.tree import (
    Call,
    Derivative,
    Group,
    Name,
    Number,
    Power,
    Product,
    Relation,
    Signed,
    Terms,
    Unreadable,
    walk,
)

a, b, f, g, n, p, q, x, A, L = map(Name, "abfgnpqxAL")
DRAWN = Relation((x, p), ("sim",))
DX = Call("differential", (x,))


def times(*factors):
    return Product(factors, ("",) * (len(factors) - 1))


def plus(left, right):
    return Terms((left, Signed("+", right)))


SPELLINGS = [
    (Call("int_to", (times(f, DX), a, b)), [r"\int_a^b f dx", r"\int\limits^b_a f \, \mathrm{d}x", r"∫_a^b f \d x"]),
    (plus(Call("int", (plus(f, times(g, DX)),)), b), [r"\int f + g \, dx + b"]),
    (plus(Call("int", (f,)), Call("int", (times(g, DX),))), [r"\int f + \int g \, dx"]),
    (Call("lim", (f, Relation((n, a), ("to",)))), [r"\lim_{n \to a} f", r"\underset{n \to a}{\text{lim}} f"]),
    (
        Call("expectation", (f, DRAWN)),
        [r"\mathbb{E}_{x \sim p}[f]", r"\underset{x \sim p}{\mathbb{E}} f", r"E_{x \sim p}(f)"],
    ),
    (times(Call("expectation", (f,)), g), [r"\mathbb{E}[f] g"]),
    (Power(Call("expectation", (f,)), n), [r"\mathbb{E}[f]^n"]),
    (Call("expectation", (Power(Group((f,)), n),)), [r"\mathbb{E}(f)^n"]),
    (Call("probability", (Relation((x, a), (">",)),)), [r"\Pr(x > a)", r"\mathbb{P}\{x > a\}"]),
    (Call("KL", (p, q)), [r"D_{KL}(p \| q)", r"KL(p \parallel q)", r"\mathrm{KL}(p || q)", r"D_\text{KL}[p, q]"]),
    (times(Name("D", below=(f,)), Group((p, q))), [r"D_f(p \| q)"]),
    (times(a, Call("factorial", (n,))), ["a n!"]),
    (Call("binomial", (n, a)), [r"\binom{n}{a}", r"{n \choose a}"]),
    (plus(Call("otimes", (times(a, b), f)), g), [r"a b \otimes f + g"]),
    (Call("ker", (A,)), [r"\ker A"]),
    (Call("bigcup", (A, n)), [r"\bigcup_n A", r"\cup_n A"]),
    (Call("dagger", (A,)), [r"A^\dagger"]),
    (Call("dagger", (times(A, L),)), ["(AL)^+"]),
    (Call("perp", (A,)), [r"A^\perp"]),
    (Call("star", (plus(f, g),)), ["(f + g)^*"]),
    (Call("negative_part", (x,)), ["(x)_-", "[x]^-"]),
    (
        Call("at", (Derivative(L, x), Relation((x, a), ("=",)))),
        [r"\frac{\partial L}{\partial x}\Big|_{x = a}", r"\left. \nabla_x L \right|_{x = a}"],
    ),
    (Call("at", (plus(f, g), a)), [r"\left. f + g \right|_a"]),
    (Name("x", marks=("dot",)), [r"\dot x"]),
    (Number(Fraction(5)), [r"\$5"]),
    (Name("L", "unknown"), [r"\L", r"\vec\L"]),
    (times(a, Name("vx", "unknown", below=(n,)), b), [r"a \vx_n b"]),
    (times(a, Name("loss", "unknown"), Group((x,))), [r"a \loss(x)"]),
    (plus(Name("weights", "unknown"), Name("Lag", "unknown")), [r"\weights + \Lag"]),
]


@pytest.mark.parametrize(("text", "tree"), [(text, tree) for tree, texts in SPELLINGS for text in texts])
def test_spelling(text, tree):
    assert parse(text) == (tree,)
    assert parse(unparse(tree)) == (tree,)


def test_different_terms_never_come_out_equal():
    texts = r"""\int_a f dx; \int^a f dx; \int f dx; \int f dy; \iint f dx; p(a|s); p(a, s); p(s|a); p(a|s, x);
    p(a, s|x); KL(p\|q); KL(q\|p); \underset{s \sim p}{\mathbb{E}}[f]; \underset{s \sim q}{\mathbb{E}}[f];
    \mathbb{E}[f]; \underset{p}{\operatorname{Var}} f; \underset{q}{\operatorname{Var}} f; f|_a; f|_a^b"""
    trees = [parse(text) for text in texts.split(";")]
    assert not any(isinstance(node, Unreadable) for (item,) in trees for node in walk(item))
    assert len(set(trees)) == len(trees)


@pytest.mark.parametrize(
    "text",
    [r"\inner{a}{b}", r"X \indep Y", r"\sumin a_i", r"\subto x \ge 0", r"A\inv", r"\lb a + b \rb", r"\Max_x (f)"],
)
def test_an_unknown_command_that_may_be_a_sign_is_refused(text):
    (item,) = parse(text)
    assert "unknown command" in item.reason
