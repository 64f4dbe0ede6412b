"""Infers how many axes each undeclared symbol has: the cheapest assignment under which the formulas make sense."""

import heapq
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from itertools import pairwise
from typing import TypeVar

from derive.elaborate.scope import Context
from derive.elaborate.tensor import Beyond, ShapeError, Unlowerable
from derive.notation import names
from derive.notation.declarations import Declaration
from derive.read import tree
from derive.read.tree import Name, Node

_MOST_WORK = 12_000  # parts of formulas read, over all attempts
_USUALLY_NUMBERS = {"C", "lambda", "gamma", "nu", "epsilon", "varepsilon", "rho", "tau", "t", "T", "R"}
Found = TypeVar("Found")


@tree.remembered
def hints(node: Node) -> tuple[tuple[Name, int], ...]:
    return tuple(_hints(node))


def _hints(node: Node) -> Iterator[tuple[Name, int]]:
    """Names with the least number of unwritten axes that their surroundings suggest."""
    for part in tree.walk(node):
        if isinstance(part, Name) and part.font == "bold":
            yield part, 1
        around = [part.left, part.right] if isinstance(part, tree.Inner) else []
        around += [part.base] if isinstance(part, tree.Transpose) else []
        around += [part.body] if isinstance(part, tree.Norm) and not part.single else []
        yield from ((name, 1) for name in around if isinstance(name, Name))
        yield from ((name, 2) for name in around if isinstance(name, Name) and _is_capital(name))
        if isinstance(part, tree.Norm) and part.order == "F":
            yield from ((name, 2) for name in names.symbols(part.body))
        of_matrices = isinstance(part, tree.Call) and part.function in ("trace", "det")
        if of_matrices or (isinstance(part, tree.Power) and names.number(part.exponent) == -1):
            yield from ((name, 2) for name in names.symbols(part) if name.letter[0].isupper())
        if isinstance(part, tree.Relation) and (part.curly or {"succ", "prec"} & set(part.signs)):
            yield from ((side, 2) for side in part.sides if isinstance(side, Name) and side.letter[0].isupper())
        if isinstance(part, tree.Product):
            for joint, pair in zip(part.joints, pairwise(part.factors), strict=True):
                is_inner = joint == "star" and all(_is_weights_or_sample(name) for name in pair)
                yield from ((n, 1) for n in pair if (joint == "elementwise" or is_inner) and isinstance(n, Name))
            for left, middle, _ in zip(part.factors, part.factors[1:], part.factors[2:], strict=False):
                if isinstance(left, tree.Transpose) and isinstance(middle, Name) and middle.letter[0].isupper():
                    yield middle, 2
            for left, right in pairwise(part.factors):
                base = left.base if isinstance(left, tree.Transpose) else left
                if isinstance(base, Name) and _is_capital(base) and isinstance(right, tree.Number) and right.bold:
                    yield base, 2
                if isinstance(right, Name) and isinstance(left, tree.Transpose):
                    yield right, 1
                if (
                    isinstance(base, Name)
                    and _is_capital(base)
                    and isinstance(right, Name)
                    and not names.indices(right)
                ):
                    yield from ((base, 2), (right, 1 + _is_capital(right)))
                is_family = isinstance(base, Name) and base.letter in tuple("ABFGPQ") and len(names.indices(base)) == 1
                if is_family and isinstance(base, Name) and isinstance(right, Name) and not names.indices(right):
                    yield base, 2


def _is_weights_or_sample(node: Node) -> bool:
    return isinstance(node, Name) and (names.key(node), len(names.indices(node))) in (("w", 0), ("x", 1))


def _is_capital(node: Name) -> bool:
    return node.letter[0].isupper() and not names.indices(node) and node.letter != "C"


def _stated_ranks(declared: Declaration, shown: int) -> set[int]:
    """`x ∈ R^d` may be said of a whole array, or of each x_i."""
    indices, axes = len(names.indices(declared.name)), len(declared.dimensions or ())
    return {indices + axes} if indices or declared.signs else {axes, shown + axes}


def rank_costs(
    nodes: Iterable[Node],
    wanted: Callable[[Name], bool],
    declared: Mapping[str, Declaration],
    scalars: Container[str] = (),
    binding: bool = False,
    usual: Iterable[tuple[Name, int]] = (),
) -> dict[str, dict[int, float]]:
    """For each wanted symbol, what each rank costs. `usual` are the hints of other formulas nearby."""
    nodes = list(nodes)
    shown: dict[str, int] = {}
    for name in (name for node in nodes for name in names.symbols(node) if wanted(name)):
        shown[names.key(name)] = max(shown.get(names.key(name), 0), len(names.indices(name)))
    hinted = dict.fromkeys(shown, 0)
    for name, axes in (*(hint for node in nodes for hint in hints(node)), *usual):
        if (key := names.key(name)) in shown:
            most = 3 if axes == 2 and name.letter[0].isupper() and shown[key] == 1 else max(2, shown[key])
            hinted[key] = max(hinted[key], min(axes + len(names.indices(name)), most))
    costs = {}
    for key, least in shown.items():
        step = 2.0 if key in _USUALLY_NUMBERS or key in scalars else 0.5
        liked = max(least, hinted[key])
        top = max(2, liked, least + (least == 2), 3 * (least == 1 and key[0].isupper()))
        own = {
            r: step * (r - liked) if r >= liked else 0.6 if r and key[0].isupper() else 2.0
            for r in range(least, top + 1)
        }
        if key in declared:
            stated = _stated_ranks(declared[key], least)
            own = {r: cost / 4 if r in stated else cost + 4 for r, cost in own.items() if r in stated or not binding}
            own = own if stated & own.keys() or max(stated) < least else {max(stated): 0.0} | own
            own = own or {max(stated): 0.0}
        costs[key] = own
    return costs


def cheapest(
    costs: Mapping[str, Mapping[int, float]],
    start: Callable[[dict[str, int]], Context],
    attempt: Callable[[Context], Found],
    work: int = _MOST_WORK,
) -> tuple[Context, Found]:
    """Tries assignments from the likeliest on. Raises the likeliest one's fault where none makes sense."""
    keys = list(costs)
    options = [sorted(costs[key].items(), key=lambda option: option[1]) for key in keys]
    first = (0,) * len(keys)
    queue, seen = [(sum(option[0][1] for option in options), first)], {first}
    best: tuple[float, Context, Found] | None = None
    fault: Unlowerable | None = None
    while queue and work > 0 and not (best and queue[0][0] >= best[0]):
        prior, choice = heapq.heappop(queue)
        ctx = start({key: options[k][choice[k]][0] for k, key in enumerate(keys)})
        try:
            found = attempt(ctx)
            total = prior + sum(slip.cost for slip in ctx.slips)
            if best is None or total < best[0]:
                best = total, ctx, found
        except Unlowerable as error:
            fault = fault or error
            if best is None and (isinstance(error, Beyond) or (not isinstance(error, ShapeError) and len(seen) > 12)):
                break
        work -= ctx.work + 10
        for k, key in enumerate(keys):
            step = (*choice[:k], choice[k] + 1, *choice[k + 1 :])
            # A symbol that the attempt never reached is not what it stumbled on.
            if key in ctx.opened and step[k] < len(options[k]) and step not in seen:
                seen.add(step)
                heapq.heappush(queue, (prior + options[k][step[k]][1] - options[k][choice[k]][1], step))
    if best is None:
        raise fault or Unlowerable("no shapes fit it")
    return best[1], best[2]
