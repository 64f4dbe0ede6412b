"""Standard primal problems. Each is a file of notes, read exactly as a user's own file is."""

from dataclasses import dataclass, replace
from difflib import get_close_matches
from os import PathLike, fspath
from os.path import exists
from pathlib import Path
from typing import TYPE_CHECKING

from derive.errors import InputError

if TYPE_CHECKING:
    from derive.duality.problem import Problem

_FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Listing:
    name: str
    title: str
    summary: str
    path: Path


def names() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in _FOLDER.glob("*.md")))


def listing(name: str) -> Listing:
    """An entry's heading and opening sentence."""
    path = _FOLDER / f"{name}.md"
    heading, summary, *_ = path.read_text(encoding="utf-8").split("\n\n")
    return Listing(name, heading.removeprefix("# "), summary, path)


def locate(name_or_path: str | PathLike[str]) -> Path:
    """The file behind a catalogue name or a path. A name wins over a file that is called the same."""
    given = fspath(name_or_path)
    if isinstance(name_or_path, str) and given in names():
        return listing(given).path
    path = Path(given)
    if given and (exists(given) or path.suffix or path.name != given):
        return path
    wanted = given.lower()
    near = [name for name in names() if wanted and wanted in name] or get_close_matches(wanted, names(), n=1)
    advice = f"did you mean {' or '.join(near[:3])}?" if near else "`dualcheck list` shows the catalogue"
    raise InputError(f"{given!r} is neither a problem in the catalogue nor a file; {advice}")


def load_problem(name_or_path: str | PathLike[str], at: str | None = None) -> "Problem":
    """The primal problem that a catalogue entry or a file of notes states. `at` chooses one by its line."""
    # Imported here so that listing the catalogue does not wait for SymPy.
    from derive.problems.reading import read_problem
    from derive.read.load import load

    path = locate(name_or_path)
    problem = read_problem(load(path), at)
    return replace(problem, title=listing(path.stem).title) if path.parent == _FOLDER else problem
