"""JSON and NPZ files that map symbols to arrays."""

import io
import json
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from derive.errors import InputError
from derive.numeric.data.numbers import ENTRIES, BadEntry, Numbers, from_strings, shown


@dataclass(frozen=True)
class Arrays:
    """An entry is read when it is asked for, so one that the problem does not use may hold anything."""

    path: str
    readers: dict[str, Callable[[], Numbers]]


def read_json(text: str, path: str) -> Arrays:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for name, value in pairs:
            if name in mapping:
                raise InputError(f"{path}: {shown(name)} is given twice")
            mapping[name] = value
        return mapping

    try:
        content = json.loads(
            text, parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=without_repeats
        )
    except json.JSONDecodeError as error:
        raise InputError(f"{path}: line {error.lineno}, column {error.colno}: not valid JSON: {error.msg}") from None
    except RecursionError:
        raise InputError(f"{path}: its lists are nested too deeply") from None
    if not isinstance(content, dict):
        raise InputError(f'{path}: it must map symbols to numbers or arrays, as in {{"x": [[1, 2]], "y": [1]}}')
    return Arrays(path, {key: partial(_json_array, value, f"{path}: {shown(key)}") for key, value in content.items()})


def _json_array(value: Any, where: str) -> Numbers:
    shape: list[int] = []
    level = [value]
    while isinstance(level[0], list):
        size = len(level[0])
        if size == 0 or len(shape) == 8:
            raise InputError(f"{where} has an empty list" if size == 0 else f"{where} has more than 8 axes")
        for k, item in enumerate(level):
            if not isinstance(item, list) or len(item) != size:
                place = _place(np.unravel_index(k, shape))
                raise InputError(f"{where}{place}: a list of {size} is needed here, like the first")
        shape.append(size)
        level = [entry for item in level for entry in item]
    words = [each if isinstance(each, str) else _kind(each) for each in level]
    strings = np.array(words, dtype=object).reshape(shape)
    try:
        return from_strings(strings)
    except BadEntry as error:
        problem = f"{shown(strings[error.place])} is not a finite number"
        raise InputError(f"{where}{_place(error.place)}: {problem}") from None


def _kind(value: Any) -> str:
    return "[…]" if isinstance(value, list) else "{…}" if isinstance(value, dict) else json.dumps(value)


def read_npz(data: bytes, path: str) -> Arrays:
    readers: dict[str, Callable[[], Numbers]] = {}
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > 8 * ENTRIES + 1_000_000:
                raise InputError(f"{path}: it holds more than the limit of {ENTRIES:,} numbers")
            for member in archive.namelist():
                name = member.removesuffix(".npy")
                readers[name] = partial(_npz_array, archive.read(member), f"{path}: {shown(name)}")
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError):
        raise InputError(f"{path}: not an NPZ file, or a damaged one") from None
    return Arrays(path, readers)


def _npz_array(data: bytes, where: str) -> Numbers:
    try:
        array = np.lib.format.read_array(io.BytesIO(data), allow_pickle=False)
    except (ValueError, MemoryError):
        raise InputError(f"{where} is not an array of numbers; pickled objects are never loaded") from None
    if array.dtype.kind not in "biuf" or not 0 < array.size <= ENTRIES:
        raise InputError(f"{where} must hold 1 to {ENTRIES:,} real numbers, not {array.size:,} of type {array.dtype}")
    numbers = Numbers.of(array.astype(int) if array.dtype.kind == "b" else array)
    finite = np.isfinite(numbers.floats)
    if not finite.all():
        place = np.unravel_index(np.argmin(finite), array.shape)
        raise InputError(f"{where}{_place(place)}: {array[place]} is not a finite number")
    return numbers


def _place(indices: tuple[Any, ...]) -> str:
    axes = ("row", "column") if len(indices) == 2 else ("entry",) * len(indices)
    return "".join(f", {axis} {index + 1}" for axis, index in zip(axes, indices, strict=True))
