"""Data that a problem's notation brings in: the columns of the identity that place a block, and rows of classes."""

from collections.abc import Iterable, Mapping

import numpy as np
from sympy import Symbol

from derive.algebra.quantity import Quantity
from derive.errors import InputError
from derive.numeric.data import Numbers

MOST_CLASSES = 1000


def block_orders(quantities: Iterable[Quantity], sizes: Mapping[Symbol, int]) -> dict[Symbol, int]:
    """The orders of the matrices of blocks, from the other sizes."""
    orders = dict[Symbol, int]()
    for quantity in quantities:
        if quantity.picks:
            orders[quantity.axes[0]] = sum(_lengths(quantity.picks[0], {**sizes, **orders}))
    return orders


def picking(quantity: Quantity, sizes: Mapping[Symbol, int]) -> np.ndarray:
    assert quantity.picks is not None
    lengths, place = _lengths(quantity.picks[0], sizes), quantity.picks[1]
    if sum(lengths) != (order := sizes[quantity.axes[0]]):
        raise InputError(f"shapes disagree: a matrix of blocks has {sum(lengths)} rows, and meets one that has {order}")
    columns = np.eye(order, lengths[place], -sum(lengths[:place]), dtype=int)
    return columns if quantity.axes[1:] else columns[:, 0]


def _lengths(blocks: Iterable[Symbol], sizes: Mapping[Symbol, int]) -> list[int]:
    return [sizes[block] if block in sizes else int(block.name) for block in blocks]


def class_rows(name: str, labels: np.ndarray) -> tuple[Numbers, tuple[str, ...]]:
    """A row for each label with 1 at its class, and the names of the classes in order."""
    if labels.ndim != 1:
        raise InputError(f"{name} must be a vector that holds the class of each sample")
    classes, places = np.unique(labels, return_inverse=True)
    if len(classes) > MOST_CLASSES:
        raise InputError(f"{name} holds {len(classes):,} classes, and at most {MOST_CLASSES:,} are taken")
    spelt = tuple(own if isinstance(own, str) else f"{own:g}" for own in classes.tolist())
    return Numbers.of(np.eye(len(classes), dtype=int)[places]), spelt
