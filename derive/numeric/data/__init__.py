"""Data as people save it: tables with one sample a row, and files that map symbols to arrays."""

from pathlib import Path

from derive.errors import InputError
from derive.numeric.data.arrays import Arrays, read_json, read_npz
from derive.numeric.data.delimited import read_delimited
from derive.numeric.data.libsvm import SparseTable, is_libsvm, read_libsvm
from derive.numeric.data.numbers import FILE_BYTES, Numbers, parse_number
from derive.numeric.data.table import Classes, Table
from derive.read.files import read_bytes

__all__ = ["Arrays", "Classes", "Numbers", "SparseTable", "Table", "load_data", "parse_number"]


def load_data(path: Path, label: str | None = None) -> Table | Arrays:
    """`label` gives a table's label column by name or number. By default the header says, or it is the last."""
    name, suffix = str(path), path.suffix.lower()
    if suffix in (".xlsx", ".xls", ".ods", ".npy", ".mat", ".parquet", ".pkl", ".gz", ".bz2", ".zip"):
        raise InputError(f"{name}: {suffix} files are not read; save the data as CSV, JSON or NPZ")
    if label is not None and suffix in (".json", ".npz"):
        raise InputError(f"{name}: --label chooses a column of a table, but this file maps symbols to arrays")
    data = read_bytes(path, FILE_BYTES)
    if suffix == ".npz":
        return read_npz(data, name)
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise InputError(f"{name}: not UTF-8 text; save it as UTF-8")
    if suffix == ".json":
        return read_json(text, name)
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return read_libsvm(text, name, label) if is_libsvm(text) else read_delimited(text, name, label)
