"""Reads one formula under a frame, allowing for the slips that have one evident reading."""

from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import replace
from typing import TypeVar

from sympy import Expr

from derive.algebra.expr import Condition
from derive.check.frame import Frame
from derive.check.judgement import Case, Judgement, unchecked
from derive.interpret import names
from derive.interpret.conditions import comparisons
from derive.interpret.cues import LOOKALIKES
from derive.interpret.lowering import context, settle_ranges
from derive.interpret.primal import UnboundIndex
from derive.interpret.scope import Context, Env, Scope
from derive.interpret.sketches import Sketch
from derive.interpret.statements import Statement
from derive.interpret.sums import free_letters
from derive.interpret.symbols import resolve
from derive.interpret.tensor import ShapeError, UnknownSymbol, Unlowerable
from derive.read.tree import Name, Node

NO_FEATURE_MAP = "the problem passes its samples through a feature map, and this does not"
Built = TypeVar("Built")


def unknown_names(scope: Scope, nodes: Iterable[Node], factors: Container[str] = ()) -> list[Name]:
    """The symbols that the scope does not know, functions and sizes apart. `factors` are no functions."""
    found: dict[str, Name] = {}
    for node in nodes:
        called = {id(name) for name, arity in names.calls(node) if arity > 1 or not names.indices(name)}
        for name in names.symbols(node):
            key = names.key(name)
            is_function = id(name) in called and name.letter not in _MULTIPLIER_LETTERS and key not in factors
            is_known = (
                resolve(scope, name)
                or is_function
                or (key in scope.sizes and not names.indices(name))
                or key in scope.heads
            )
            if not is_known and len(names.indices(name)) >= len(names.indices(found.get(key, name))):
                found[key] = name
    return list(found.values())


_MULTIPLIER_LETTERS = ("alpha", "lambda", "mu", "nu", "beta", "gamma", "eta", "a", "u", "v", "r", "delta", "tau")


def could_be_multiplier(name: Name) -> bool:
    is_kronecker = name.letter == "delta" and len(names.indices(name)) == 2
    return name.letter in _MULTIPLIER_LETTERS and name.font != "text" and not is_kronecker


def known_in(frame: Frame, node: Node) -> set[str]:
    """The frame's symbols that a formula mentions."""
    scope = replace(frame.scope, aliases={**frame.aliases, **drifted(frame.scope, node)})
    return {key for name in names.symbols(node) if (key := resolve(scope, name))}


def strangers_in(frame: Frame, node: Node) -> list[Name]:
    """The symbols that the frame does not know, even allowing for drift."""
    drift = drifted(frame.scope, node)
    return [name for name in unknown_names(frame.scope, [node]) if names.key(name) not in drift]


def optimised_in(frame: Frame, sketch: Sketch) -> set[str]:
    """The frame's symbols that stand under a problem's min or max."""
    scope = replace(frame.scope, aliases={**frame.aliases, **drifted(frame.scope, sketch.statement.node)})
    return {key for name in sketch.variables if (key := resolve(scope, name))}


def drifted(scope: Scope, node: Node) -> dict[str, str]:
    """Unknown names that look like a known symbol of the same shape: a for α, c for C."""
    found = {}
    present = {resolve(scope, name) for name in names.symbols(node)}
    for name in unknown_names(scope, [node]):
        plain = next(names.unmarked(name), name)
        key, shown = names.key(plain), len(names.indices(name))
        alike = {letter for group in LOOKALIKES if name.letter in group for letter in group} | {name.letter.swapcase()}
        for letter in sorted(alike):
            other = scope.quantities.get(names.key(replace(plain, letter=letter)))
            if other is None or (other.name in present and other.role != "multiplier" and other.axes):
                continue
            by_case = letter == name.letter.swapcase()
            fits = other.shown == shown or (other.role == "multiplier" and other.shown < shown <= len(other.axes))
            if fits and not (by_case and other.axes and other.role != "variable"):
                found[key] = other.name
    return found


def read(
    frame: Frame,
    statement: Statement,
    job: Callable[[Context], Callable[[], Built]],
    scope: Scope | None = None,
    ranks: Mapping[str, int] | None = None,
) -> tuple[Context, Built]:
    """Runs a job that checks shapes, then the builder that it returns. Raises Unlowerable."""
    scope = scope or frame.scope
    drift = {key: name for key, name in drifted(scope, statement.node).items() if key not in (ranks or {})}
    scope = replace(scope, aliases={**scope.aliases, **drift})
    ctx = context(scope, statement, ranks)
    try:
        build = job(ctx)
        if "outer" in ctx.traits and any(slip.kind == "spread" for slip in ctx.slips):
            raise ShapeError("it mixes a matrix with numbers")
    except ShapeError:
        if "outer" not in ctx.traits or scope.other_way_round:
            raise
        ctx, built = read(frame, statement, job, replace(scope, other_way_round=True), ranks)
        ctx.assume("the samples lie the other way round")
        return ctx, built
    settle_ranges(ctx)
    return ctx, build()


def lacks_feature_map(frame: Frame, ctx: Context) -> bool:
    return frame.primal.mapped and "raw" in ctx.traits and "mapped" not in ctx.traits


def number_job(node: Node) -> Callable[[Context], Callable[[], Expr]]:
    """Reads a formula that must be one number, with no index left free."""

    def job(ctx: Context) -> Callable[[], Expr]:
        ctx.outer_letters = set()
        value = ctx.value(node, Env())
        if value.rank:
            spread = next((slip.node for slip in ctx.slips if slip.kind == "spread"), node)
            raise ShapeError(f"it is {value.kind} where a number is needed", spread)
        if ctx.free:
            raise UnboundIndex(f"nothing binds the index {next(iter(ctx.free))}", node)
        if {"mapped", "raw"} <= ctx.traits:
            raise ShapeError("it mixes samples with their images under the feature map", node)
        return value.at

    return job


def relation_job(node: Node) -> Callable[[Context], Callable[[], list[Condition]]]:
    def job(ctx: Context) -> Callable[[], list[Condition]]:
        ctx.outer_letters = set(free_letters(node))
        parts = comparisons(ctx, node, Env())
        return lambda: [part() for part in parts]

    return job


def failure(case: Case, node: Node, error: Unlowerable, *, is_claim: bool) -> Judgement:
    """The verdict on a formula that could not be given a meaning."""
    # General theory reuses f, g and λ in new shapes from one paragraph to the next.
    if isinstance(error, ShapeError) and is_claim and (isinstance(error, UnboundIndex) or not case.frame.abstract):
        code = "unbound-index" if isinstance(error, UnboundIndex) else "shape-mismatch"
        return Judgement(case.statement, node, "wrong", code, f"has no meaning as written: {error}", case=case)
    if isinstance(error, UnknownSymbol) and isinstance(error.node, Name):
        spelt = names.spelling(error.node)
        hint = f"a comment such as `dualcheck: declare ${spelt} \\in \\mathbb{{R}}$`, or a definition, would settle it"
        return unchecked(case.statement, "unknown-symbol", f"{error}; {hint}", node)
    return unchecked(case.statement, "undecided", f"not checked: {error}", node)
