"""Macros from other files: inputs, local packages, a chapter's master file, a site's settings."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from derive.errors import InputError
from derive.read.files import decode, read_bytes
from derive.read.formats.pieces import holds_claims
from derive.read.formats.rst_roles import Roles
from derive.read.limits import INPUT_BYTES, INPUT_DEPTH, INPUT_FILES, TEXT_BYTES
from derive.read.macros.conditionals import is_conditional
from derive.read.macros.definitions import DEFINERS
from derive.read.macros.expander import Expander, learn
from derive.read.macros.names import MATH_COMMANDS, commands
from derive.read.macros.settings import learn_settings
from derive.read.macros.table import Macros
from derive.read.macros.tokens import SPACES, Stream, Token, Unexpandable, doubted, spell

_PACKAGES = {"\\usepackage": ".sty", "\\RequirePackage": ".sty", "\\documentclass": ".cls", "\\LoadClass": ".cls"}
_IMPORTS = commands("import subimport inputfrom subinputfrom includefrom subincludefrom")
INCLUDING = commands("input include subfile SweaveInput InputIfFileExists") | _IMPORTS | set(_PACKAGES)
INCLUDING |= commands("PassOptionsToPackage PassOptionsToClass")
VERBATIM = frozenset(
    f"\\begin{{{name}}}"
    for name in (
        *("verbatim", "verbatim*", "Verbatim", "semiverbatim", "alltt", "lstlisting", "minted", "comment"),
        *("filecontents", "filecontents*", "Sinput", "Soutput", "pycode", "python", "tikzpicture", "pspicture"),
    )
)

_LOOPS = commands("ddefloop dualcheck@each")
_OPTION_COMMANDS = commands("DeclareOption ExecuteOptions ProcessOptions")
_TEX_SUFFIXES = (".tex", ".sty", ".cls", ".ltx", ".def", ".rnw")
_MARKUP_SUFFIXES = (".md", ".qmd", ".rmd", ".rst", ".txt", ".inc", ".html", ".tex", ".sty")
_SPHINX = ("conf.py", "myst.yml", "_toc.yml")
_SETTINGS = (
    *(*_SPHINX, "_config.yml", "_quarto.yml", "_output.yml", "index.Rmd"),
    *(
        f"{folder}/*{name}*"
        for folder in ("_includes", "layouts/partials", "javascripts")
        for name in ("math", "katex")
    ),
)
_PARENTS = 4  # how far up a master file or a site's settings are looked for
_CANDIDATES = 200  # TeX files examined in each of those folders
_UP_TO_COMMAND = re.compile(r"[^\\%]*")
_COMMENT = re.compile(r"(?<!\\)%[^\n]*")
_COMMAND = re.compile(r"\\[A-Za-z]+")
_NEW_NAME = re.compile(r"\\(?:newcommand|providecommand|DeclareMathOperator|def)\*?\s*\{?(\\[A-Za-z]+)")
_FIGURES = (".pdf_tex", ".eps_tex", ".pdf_t", ".pgf", ".tikz", ".bbl")
_MACRO_FOLDER = re.compile("tex|macro|style|sty$|preamble|header|common|shared|include|def|config|notation", re.I)
_PROJECT_MARKS = (".git", ".hg", "LICENSE", "LICENCE", "LICENSE.md", "LICENSE.txt", "COPYING")
_INCLUSION = re.compile(
    r"\\(?:input|include|subfile|SweaveInput|(?:sub)?import\*?\s*\{([^{}]*)\})\s*\{([^{}]*)\}"
    r"|\\input +([\w./-]+)|\bchild *= *['\"]([^'\"\n]*)"
)


class _Reached(Exception):
    """The master file has come to the chapter that is being read."""


class Includes:
    """The macros of one document, and the files that they come from. `path` is None where there is no file."""

    def __init__(self, path: Path | None, encoding: str, macros: Macros) -> None:
        self.macros = macros
        self.notices: list[str] = []
        self.roles = Roles()
        self.is_sphinx = False  # whether the file belongs to a site whose Markdown is MyST
        self._path = path and Path(os.path.realpath(path))
        self._encoding = encoding
        self._open = [self._path] if self._path else []
        self._roots = _folders(self._path) if self._path else []
        self._packages: set[Path] = set()
        self._files = self._bytes = 0
        self._in_master = False
        self._options: dict[str, set[str]] = {}  # by package; those of the class, which all packages get, under ""
        self._doubt = ""  # why the file being read may not be included, if so

    def preamble(self, path: Path) -> None:
        text = _plain(decode(read_bytes(path, TEXT_BYTES), self._encoding, str(path)))
        if path.suffix.lower() in (*_TEX_SUFFIXES, ""):
            self._scan(Path(os.path.realpath(path)), text)
        else:
            learn_settings(text, self.macros)

    def follow(self, command: Token, stream: Stream) -> None:
        r"""Reads the arguments of `\input` or one of its kin, and learns the macros of the file."""
        outer, self._doubt = self._doubt, self._doubt or command.doubt
        try:
            self._follow(command, stream)
        except Unexpandable:
            pass
        finally:
            self._doubt = outer

    def _follow(self, command: Token, stream: Stream) -> None:
        stream.take("*")
        option = spell(stream.optional() or ())
        folder = self._spelled(stream.argument()) + "/" if command.text in _IMPORTS else ""
        name = self._spelled(stream.argument() if stream.peek() == "{" else _bare_name(stream))
        if command.text.startswith("\\PassOptions"):
            self._options.setdefault(spell(stream.argument()), set()).update(_listed(name))
        elif command.text not in _PACKAGES:
            self._input(folder + name)
        elif name == "subfiles" and (master := self._find(option, ".tex")):
            self._read_master(master)
        else:
            for each in _listed(name):
                owner = "" if command.text == "\\documentclass" else each
                self._options.setdefault(owner, set()).update(_listed(option))
                self._package(each, _PACKAGES[command.text])

    def master(self, text: str) -> None:
        """Learns what the file that includes this chapter has defined by the time it does so."""
        if self._path is None or "\\documentclass" in _COMMENT.sub("", text):
            return
        named = re.search(r"(?im)^% *! *TeX root *= *(\S[^\n]*)|set_parent\(['\"]([^'\"\n]+)", text)
        if named and (path := self._find((named[1] or named[2]).strip(), ".tex")):
            self._read_master(path)
            return
        for folder in self._roots:
            for candidate in _tex_files(folder):
                source = "" if candidate == self._path else self._quietly(candidate)
                if "\\documentclass" in source or "\\begin{document}" in source:
                    seen = {candidate}
                    if self._reaches(candidate, source, folder, seen):
                        self._read_master(candidate)
                        return
        if "\\begin{document}" not in text:
            self._adopt_macro_files(text, (each for root in self._roots for each in (root, *_subfolders(root))), 3)

    def _adopt_macro_files(self, text: str, folders: Iterable[Path], least: int) -> None:
        """Takes the first folder of macro files that defines at least so many of the commands left undefined."""
        wanted = set(_COMMAND.findall(text)) - set(_NEW_NAME.findall(text))
        wanted = {name for name in wanted if self.macros.get(name) is None}
        for folder in folders:
            sources = {path: self._quietly(path) for path in _tex_files(folder) if path != self._path}
            supplied = {path: wanted & set(_NEW_NAME.findall(s)) for path, s in sources.items() if _is_macro_file(s)}
            if len(set().union(*supplied.values()) - (MATH_COMMANDS if least == 1 else set())) >= least:
                for path in sorted(supplied, key=lambda path: len(supplied[path])):  # the most used has the last word
                    self._scan(path, sources[path])
                self._notice(f"no file includes this one, so its macros are taken from the folder {folder.name}")
                return

    def site(self, text: str) -> None:
        """Learns the macros that the nearest settings of a site or a book declare, or else a file beside the notes."""
        for folder in self._roots:
            if found := [path for pattern in _SETTINGS for path in _matches(folder, pattern) if path != self._path]:
                self.is_sphinx = any(path.name in _SPHINX for path in found)
                for path in found:
                    settings = self._quietly(path)
                    if path.name != "index.Rmd" or "bookdown" in settings:  # whose chapters are one document
                        learn_settings(settings, self.macros)
                        self.roles.learn(settings)
                        self.named_in_front_matter(settings)
                return
        self._adopt_macro_files(text, self._roots[:1], 1)

    def named_in_front_matter(self, text: str) -> None:
        for name in re.findall(r"(?<![\w./-])[\w./-]+\.(?:tex|sty|html)\b", text)[:20]:
            self.markdown(name)

    def markdown(self, name: str) -> None:
        """Learns the macros of a file that Markdown or reStructuredText includes."""
        if path := self._find(name, "", _MARKUP_SUFFIXES):
            text = self._read(path) or ""
            (learn if path.suffix in _TEX_SUFFIXES else learn_settings)(text, self.macros)
            self.roles.learn(text)

    def _spelled(self, tokens: list[Token]) -> str:
        """A file name, which may start with a macro that holds a folder."""
        bodies = (macro.body if (macro := self.macros.get(token.text)) else (token,) for token in tokens)
        return spell(each for body in bodies for each in body if isinstance(each, Token)).strip('"')

    def _find(self, name: str, suffix: str, allowed: tuple[str, ...] = _TEX_SUFFIXES) -> Path | None:
        self.macros.budget.spend(100)
        return _find(name, suffix, [*self._roots[:1], *(p.parent for p in self._open[::-1]), *self._roots], allowed)

    def _input(self, name: str) -> None:
        path = self._find(name, ".tex")
        if path is None:
            if self._open == [self._path] and not name.endswith(_FIGURES):
                self._notice(f"\\input{{{name}}} is skipped: no TeX source has that relative path")
        elif self._in_master and path == self._path:
            raise _Reached
        elif path in self._open:
            self._notice(f"\\input{{{name}}} is skipped: the file includes itself, by way of {self._open[-1].name}")
        elif (text := self._read(path)) is not None:
            if self._open == [self._path] and not _is_macro_file(text) and holds_claims(_COMMENT.sub("", text)):
                self._notice(
                    f"\\input{{{name}}} gives only its macros: its formulas are checked as a file of their own"
                )
            self._scan(path, text)

    def _package(self, name: str, suffix: str) -> None:
        path = self._find(name + suffix, "")
        if path and path not in self._packages:
            self._packages.add(path)
            self._scan(path, self._read(path) or "")

    def _read_master(self, path: Path) -> None:
        if self._in_master or path == self._path:
            return
        self._roots.insert(0, path.parent)
        self._in_master = True
        with suppress(_Reached):
            self._scan(path, self._read(path) or "")
        self._in_master = False

    def _reaches(self, path: Path, text: str, root: Path, seen: set[Path]) -> bool:
        for match in _INCLUSION.finditer(_COMMENT.sub("", text)):
            name = os.path.join(match[1] or "", match[2] or match[3] or match[4] or "")
            self.macros.budget.spend(20)
            found = _find(name.strip(), ".tex", [root, path.parent], _TEX_SUFFIXES)
            if found == self._path:
                return True
            if found and found not in seen and len(seen) < _CANDIDATES:
                seen.add(found)
                if self._reaches(found, self._quietly(found), root, seen):
                    return True
        return False

    def _read(self, path: Path) -> str | None:
        self._files += 1
        if len(self._open) > INPUT_DEPTH or self._files > INPUT_FILES or self._bytes > INPUT_BYTES:
            limits = f"{INPUT_DEPTH} levels, {INPUT_FILES:,} files or {INPUT_BYTES // 1_000_000} MB"
            self._notice(f"inputs past {limits} are skipped")
            return None
        try:
            text = decode(read_bytes(path, TEXT_BYTES), self._encoding, path.name)
        except InputError as error:
            self._notice(f"macros are not read from {error}")
            return None
        self._bytes += len(text)
        return _plain(text)

    def _quietly(self, path: Path) -> str:
        """The text of a file that may have nothing to do with this document."""
        try:
            return _plain(read_bytes(path, TEXT_BYTES).decode(self._encoding, "replace"))
        except InputError:
            return ""

    def _scan(self, path: Path, text: str) -> None:
        """Acts on the definitions, conditionals and inputs of a file, and on nothing else."""
        stream = Stream(text, self.macros.budget)
        expander = Expander(stream, self.macros)
        self._open.append(path)
        declared: dict[str, list[Token]] = {}
        try:
            while token := _next_command(stream):
                name, macro = token.text, self.macros.get(token.text)
                if name in ("\\endinput", "\\end{document}") and not token.doubt:
                    break
                if name in _OPTION_COMMANDS:
                    self._option(token, stream, declared, path.stem)
                elif name in INCLUDING:
                    self.follow(token, stream)
                elif name in VERBATIM:
                    skip_environment(token, stream)
                elif name in DEFINERS or name in _LOOPS or is_conditional(name) or (macro and macro.defines):
                    expander.begin(in_math=False)
                    expander.expand(*doubted([token], self._doubt))
        finally:
            self._open.pop()

    def _option(self, command: Token, stream: Stream, declared: dict[str, list[Token]], package: str) -> None:
        """Keeps the code of a package's option, or runs that of the options which are asked for."""
        with suppress(Unexpandable):
            if command.text == "\\DeclareOption":
                name = spell(stream.argument())
                declared[name] = stream.argument()
                return
            given = self._options.get("", set()) | self._options.get(package, set())
            wanted = _listed(spell(stream.argument())) if command.text == "\\ExecuteOptions" else given
            self.macros.budget.spend(len(declared))
            stream.push([token for name, code in declared.items() if name in wanted for token in code])

    def _notice(self, message: str) -> None:
        if message not in self.notices[-50:]:
            self.notices.append(message)


def skip_environment(opening: Token, stream: Stream) -> None:
    closing = opening.text.replace("\\begin", "\\end", 1)
    while not stream.at_source:
        if (token := stream.next()) and token.text == closing:
            return
    end = stream.text.find(closing, stream.position, stream.end)
    stream.position = stream.end if end < 0 else end + len(closing)


def _next_command(stream: Stream) -> Token | None:
    if stream.at_source and (words := _UP_TO_COMMAND.match(stream.text, stream.position)):
        stream.position = words.end()
    return stream.next()


def _bare_name(stream: Stream) -> list[Token]:
    tokens = []
    token = stream.next_visible()
    while token and token.text not in SPACES:
        tokens.append(token)
        token = stream.next()
    return tokens


def _listed(text: str) -> list[str]:
    return [each.strip() for each in text.split(",")]


def _plain(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _folders(path: Path) -> list[Path]:
    """The file's folder and those above it, up to the top of its project."""
    folders = []
    for folder in path.parents[: _PARENTS + 1]:
        folders.append(folder)
        if any(os.path.exists(folder / name) for name in _PROJECT_MARKS):
            break
    return folders


def _subfolders(folder: Path) -> Iterator[Path]:
    """Those named like a home for macros."""
    with suppress(OSError):
        names = sorted(name for name in os.listdir(folder) if _MACRO_FOLDER.search(name))
        yield from (folder / name for name in names[:20] if os.path.isdir(folder / name))


def _matches(folder: Path, pattern: str) -> list[Path]:
    paths = sorted(glob.glob(pattern, root_dir=folder))[:20]
    return [folder / path for path in paths if os.path.isfile(folder / path)]


def _is_macro_file(text: str) -> bool:
    text = _COMMENT.sub("", text)
    return not re.search(r"\\begin\{document\}|^\\(?:chapter|section)\b", text, re.M) and 10 * len(
        _NEW_NAME.findall(text)
    ) >= sum(bool(line.strip()) for line in text.splitlines())


def _tex_files(folder: Path) -> Iterator[Path]:
    with suppress(OSError):
        names = sorted(name for name in os.listdir(folder) if name.lower().endswith((".tex", ".rnw", ".ltx")))
        yield from (folder / name for name in names[:_CANDIDATES] if os.path.isfile(folder / name))


def _find(name: str, suffix: str, folders: list[Path], allowed: tuple[str, ...]) -> Path | None:
    if not name or os.path.isabs(name) or not name.isprintable():
        return None
    for folder in dict.fromkeys(folders):
        for spelling in (name + suffix, name):
            if os.path.isfile(folder / spelling):
                path = Path(os.path.realpath(folder / spelling))
                if path.suffix.lower() in allowed:
                    return path
    return None
