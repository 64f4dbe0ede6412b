"""The problem that was set, to which other files are held."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from derive.catalogue import locate
from derive.problems.reading import read_problem
from derive.read.document import Document
from derive.read.files import read_bytes
from derive.read.limits import NOTEBOOK_BYTES
from derive.read.load import from_bytes, load
from derive.workspace.settings import SettingsFinder


@dataclass(frozen=True)
class Question:
    """Kept as bytes, which can pass to another process."""

    path: Path | None  # None for a problem that a program made
    content: bytes
    encoding: str = "utf-8-sig"
    preamble: tuple[Path, ...] = ()

    def read(self) -> Document:
        if self.path is None:
            return from_bytes(self.content)
        return load(self.path, encoding=self.encoding, preambles=self.preamble, content=self.content)


def find_question(
    name_or_path: str | PathLike[str], *, preamble: Sequence[Path] = (), encoding: str = "utf-8-sig"
) -> Question:
    """A catalogue entry or a file. One that states no readable primal is refused before any answer is checked."""
    path = locate(name_or_path)
    content = read_bytes(path, NOTEBOOK_BYTES)
    # The answers' encoding need not be that of the question, and is never that of the catalogue.
    with suppress(UnicodeDecodeError):
        encoding = encoding if "\0" in content.decode() else "utf-8-sig"
    question = Question(path, content, encoding, (*SettingsFinder().for_folder(path.parent).preamble, *preamble))
    read_problem(question.read())
    return question
