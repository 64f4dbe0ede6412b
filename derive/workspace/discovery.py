"""From the paths that a user names to the files to check, in a fixed order."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from derive.read.load import SUFFIXES
from derive.workspace.settings import SettingsFinder

STANDARD_INPUT = "-"
BUILD_FOLDERS = frozenset(
    {"__pycache__", "_book", "_build", "_freeze", "_site", "build", "dist", "node_modules", "site-packages"}
    | {"dualcheck-demo"}  # holds a lecture with slips made on purpose
)


def find_notes(paths: Iterable[str], settings: SettingsFinder) -> list[str]:
    """Each named file, and the notes below each named folder. No file is listed twice."""
    found: dict[str, str] = {}
    for path in paths:
        is_folder = path != STANDARD_INPUT and os.path.isdir(path)
        for file in map(str, _below(Path(path), settings)) if is_folder else [path]:
            found.setdefault(file if file == STANDARD_INPUT else os.path.realpath(file), file)
    return list(found.values())


def _below(folder: Path, settings: SettingsFinder) -> Iterator[Path]:
    try:
        entries = sorted(folder.iterdir(), key=_natural_order)
    except OSError:
        yield folder  # reading it as a file reports why it cannot be opened
        return
    own = settings.for_folder(folder)
    for entry in entries:
        if entry.name.startswith(".") or own.excludes(entry):
            continue
        if os.path.isdir(entry):
            if not entry.is_symlink() and not _is_generated(entry):
                yield from _below(entry, settings)
        elif entry.suffix.lower() in SUFFIXES and os.path.isfile(entry):
            yield entry


def _is_generated(folder: Path) -> bool:
    return folder.name in BUILD_FOLDERS or folder.suffix == ".egg-info" or os.path.exists(folder / "pyvenv.cfg")


def _natural_order(path: Path) -> tuple[str, str]:
    """Puts lecture2 before lecture10."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), path.name.casefold()), path.name
