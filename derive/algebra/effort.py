"""Bounds the work of exact arithmetic by counting it, so that results do not depend on the machine's speed."""

from collections.abc import Callable
from math import inf
from threading import local
from typing import TypeVar

Answer = TypeVar("Answer")


class _Exhausted(Exception):
    pass


class _Meter(local):
    spent = 0
    limit = inf


_meter = _Meter()


def spend(terms: int) -> None:
    _meter.spent += terms
    if _meter.spent > _meter.limit:
        raise _Exhausted


def within(terms: float, work: Callable[[], Answer]) -> tuple[Answer | None, float]:
    """The answer, or None if it takes more than this many operations on terms; and how many it took."""
    outer, start = _meter.limit, _meter.spent
    _meter.limit = min(outer, start + terms)
    try:
        return work(), _meter.spent - start
    except _Exhausted:
        if _meter.spent > outer:
            raise
        return None, terms
    finally:
        _meter.limit = outer
