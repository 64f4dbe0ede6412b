"""One function names a verdict, and it does so from evidence."""

import ast
from math import inf
from pathlib import Path

import pytest

import derive
from derive.check.verdicts import Judgement, Malformation, Theorem, Trials, Witness, verdict_of
from derive.prove import Proved, Refuted
from derive.readings.costs import MARGIN
from derive.roles.steps import Fault, Loose, NoClaim, Unread, Way

ROOT = Path(derive.__file__).parent
STRONG = {"proved", "wrong"}
# Mercer's condition is no finding on a formula: it has a record and a witness of its own.
NAMERS = {("check/verdicts.py", "verdict_of"), ("numeric/kernel_mercer.py", "mercer")}


def definitions():
    """Each top-level statement of the package, with its file and its name."""
    for path in sorted(ROOT.rglob("*.py")):
        for node in ast.parse(path.read_text(encoding="utf-8")).body:
            yield (path.relative_to(ROOT).as_posix(), getattr(node, "name", "")), node


def is_lookup(node):
    return isinstance(node, ast.Compare) or (isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load))


def names_a_verdict(node):
    """Whether it holds a strong verdict as a value, and not just to compare, look up or annotate."""
    if isinstance(node, ast.Constant):
        return node.value in STRONG
    return not is_lookup(node) and any(map(names_a_verdict, ast.iter_child_nodes(node)))


def calls_of(name):
    for where, definition in definitions():
        for node in ast.walk(definition):
            if isinstance(node, ast.Call) and name in (getattr(node.func, "id", ""), getattr(node.func, "attr", "")):
                yield where, node


def test_the_scan_tells_naming_from_looking():
    sources = ('v = "proved"', 'f(x, "wrong" if y else v)', 'v == "wrong"', 'counts["proved"]', 'v in ("wrong", w)')
    assert [names_a_verdict(ast.parse(source)) for source in sources] == [True, True, False, False, False]


def test_nothing_else_names_a_strong_verdict():
    # Reports and the loop that writes fixes count and colour verdicts. The next test keeps them from making any.
    readers = ("report/", "workspace/")
    found = {where for where, node in definitions() if not where[0].startswith(readers) and names_a_verdict(node)}
    assert found == NAMERS


def test_a_finding_is_given_or_takes_its_verdict_from_that_function():
    made = [(where, ast.unparse(call.args[1])) for where, call in calls_of("Finding")]
    assert [pair for pair in made if pair[1] != "'given'"] == [(("check/run.py", "_finding"), "verdict")]
    maker = next(node for where, node in definitions() if where == ("check/run.py", "_finding"))
    stores = [n for n in ast.walk(maker) if getattr(n, "id", "") == "verdict" and isinstance(n.ctx, ast.Store)]
    (source,) = [n.value for n in ast.walk(maker) if isinstance(n, ast.Assign) and stores[0] in ast.walk(n)]
    assert (len(stores), source.func.id) == (1, "verdict_of")


def test_nothing_rewrites_a_verdict():
    assert [where for where, call in calls_of("replace") if any(k.arg == "verdict" for k in call.keywords)] == []


@pytest.mark.parametrize(("evidence", "home"), [("Proved", "prove/proof.py"), ("Theorem", "check/verdicts.py")])
def test_a_proof_is_issued_in_one_place(evidence, home):
    assert [path for (path, _), _ in calls_of(evidence)] == [home]


WAY = Way((), "identity", "it holds", fault=Fault("false-claim", lambda: "it fails"))
WITNESS = Witness(WAY, None, Refuted({}, {}, {}, "1", "2"))
MALFORMATION = Malformation("shape-mismatch", "it has no meaning")


def verdict(evidence, margin=inf, excuse=""):
    return verdict_of(Judgement(None, None, evidence, margin, excuse))


@pytest.mark.parametrize(
    ("evidence", "expected"),
    [
        (Theorem(WAY, (Proved("algebra"),)), ("proved", "identity", "it holds")),
        (Trials(WAY, 40), ("tested", "identity", "not proved, but true on all 40 instances tried")),
        (WITNESS, ("wrong", "false-claim", "it fails")),
        (MALFORMATION, ("wrong", "shape-mismatch", "it has no meaning")),
        (NoClaim(None, None, "definition", "a name"), ("given", "definition", "a name")),
        (Loose(None, None, "name-drift", "two names"), ("warning", "name-drift", "two names")),
        (Unread(None, None, "undecided", "no telling"), ("unchecked", "undecided", "no telling")),
    ],
    ids=lambda value: value[0] if isinstance(value, tuple) else type(value).__name__,
)
def test_each_kind_of_evidence_has_its_verdict(evidence, expected):
    assert verdict(evidence) == expected


@pytest.mark.parametrize("evidence", [WITNESS, MALFORMATION], ids=["witness", "malformation"])
def test_inside_the_margin_a_slip_is_doubtful_and_its_excuse_is_shown(evidence):
    assert verdict(evidence, MARGIN)[0] == "wrong"
    kind, code, message = verdict(evidence, MARGIN - 0.1, "it may be a case")
    assert (kind, code, message) == ("unchecked", "doubtful", f"{verdict(evidence)[2]}; but it may be a case")
