"""A product of indexed factors as products of matrices and vectors."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from sympy import Expr, Pow, S

from derive.algebra.expr import Index, free_indices


class Unfoldable(Exception):
    """Matrix notation cannot say this: the indices have to be written."""


class Link(NamedTuple):
    """A factor as a vector, or as a matrix with its row index first. The factor 1 is a vector of ones."""

    factor: Expr
    axes: tuple[Index, ...]


Chain = list[Link]


class Network(NamedTuple):
    scalars: list[Expr]  # the factors without any folded index
    closed: list[Chain]  # vector, matrices, vector
    open: list[Chain]  # from an axis to a vector, or from one axis to the other
    loops: list[Chain]  # matrices under a trace


def connect(factors: Sequence[Expr], axes: tuple[Index, ...], summed: tuple[Index, ...]) -> Network:
    """Follow the folded indices from factor to factor: `axes` stay open, and `summed` join neighbours."""
    scalars, links = [], []
    for factor in factors:
        own = tuple(index for index in free_indices(factor) if index in axes + summed)
        if not own:
            scalars.append(factor)
        elif isinstance(factor, Pow) and factor.exp == 2:
            links += [Link(factor.base, own)] * 2
        else:
            links.append(Link(factor, own))
    uses = Counter(index for link in links for index in link.axes)
    for index in axes + summed:
        lacking = (1 if index in axes else 2) - uses[index]
        if lacking not in (0, 1):
            raise Unfoldable
        links += [Link(S.One, (index,))] * lacking
    if any(len(link.axes) > 2 for link in links):
        raise Unfoldable

    opened = [_follow(links, axis) for axis in axes if any(axis in link.axes for link in links)]
    closed, loops = [], []
    while links:
        start = next((link for link in links if len(link.axes) == 1), None)
        if start is None:
            loops.append(_follow(links, links[0].axes[0]))
            continue
        links.remove(start)
        closed.append([start, *_follow(links, start.axes[0])])
    return Network(scalars, closed, opened, loops)


def backwards(chain: Chain) -> Chain:
    return [Link(link.factor, link.axes[::-1]) for link in reversed(chain)]


def _follow(links: list[Link], index: Index) -> Chain:
    """Take from `links` those that hang together from `index` on."""
    chain: Chain = []
    while link := next((link for link in links if index in link.axes), None):
        links.remove(link)
        onward = tuple(axis for axis in link.axes if axis != index)
        chain.append(Link(link.factor, (index, *onward)))
        if not onward:
            break
        index = onward[0]
    return chain
