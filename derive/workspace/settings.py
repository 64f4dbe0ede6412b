"""The `[tool.dualcheck]` table of the nearest pyproject.toml."""

from dataclasses import dataclass
from difflib import get_close_matches
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from derive.check.codes import CODES
from derive.errors import InputError

LISTS = ("assume", "exclude", "ignore", "preamble")


@dataclass(frozen=True)
class Settings:
    root: Path | None = None  # the folder of the pyproject.toml
    assume: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    preamble: tuple[Path, ...] = ()
    strict: bool = False

    def excludes(self, path: Path) -> bool:
        """Whether a pattern matches the path from the root, a folder on the way there, or one name in it."""
        if self.root is None or not self.exclude:
            return False
        relative = (path.parent.resolve() / path.name).relative_to(self.root)
        steps = [relative, *relative.parents[:-1]]
        spellings = [word for step in steps for word in (step.name, step.as_posix(), f"./{step.as_posix()}")]
        return any(fnmatchcase(word, pattern.rstrip("/")) for pattern in self.exclude for word in spellings)


class SettingsFinder:
    """Finds the settings that govern a folder, and reads each pyproject.toml once."""

    def __init__(self) -> None:
        self._known: dict[Path, Settings] = {}

    def for_folder(self, folder: Path) -> Settings:
        folder = folder.resolve()
        if folder not in self._known:
            own = _read(folder / "pyproject.toml")
            self._known[folder] = own or (Settings() if folder.parent == folder else self.for_folder(folder.parent))
        return self._known[folder]


def _read(path: Path) -> Settings | None:
    try:
        data = path.read_bytes()
    except OSError:
        return None
    if b"dualcheck" not in data.replace(b"\0", b""):  # another tool's file is not ours to fault
        return None
    import tomllib

    try:
        tools = tomllib.loads(data.decode("utf-8-sig")).get("tool")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text") from error
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from error
    if not isinstance(tools, dict) or "dualcheck" not in tools:
        return None
    return _validated(tools["dualcheck"], path)


def _validated(table: Any, path: Path) -> Settings:
    def fault(message: str) -> InputError:
        return InputError(f"{path}: [tool.dualcheck] {message}")

    if not isinstance(table, dict):
        raise fault("must be a table")
    if unknown := sorted(table.keys() - {*LISTS, "strict"}):
        raise fault(f"has no key {unknown[0]!r}; its keys are {', '.join(LISTS)} and strict")
    if not isinstance(table.get("strict", False), bool):
        raise fault("strict must be true or false")
    lists = {}
    for key in LISTS:
        value = table.get(key, [])
        words = [value] if isinstance(value, str) else value
        if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
            raise fault(f"{key} must be a list of strings")
        if not all(word.isprintable() for word in words):
            raise fault(f"{key} holds an escape such as \\n or \\b; put text with backslashes in single quotes")
        lists[key] = tuple(words)
    for code in lists["ignore"]:
        if code not in CODES:
            hint = "".join(f"; did you mean {near!r}?" for near in get_close_matches(code, CODES, 1))
            raise fault(f"ignore names the unknown code {code!r}{hint}")
    preamble = tuple(path.parent / name for name in lists["preamble"])
    for file in preamble:
        if not file.is_file():
            raise fault(f"preamble names {file}, which is not a file")
    return Settings(
        path.parent, lists["assume"], lists["exclude"], lists["ignore"], preamble, table.get("strict", False)
    )
