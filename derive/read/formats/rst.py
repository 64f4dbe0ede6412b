"""reStructuredText: the math directive and role, and the dollars that some Sphinx projects allow."""

import re

from derive.read.document import Part
from derive.read.formats.includes import Includes
from derive.read.formats.markdown_prose import is_between_dollars_by_chance, tidy
from derive.read.formats.pieces import BOX_LEVEL, EXERCISE, Piece, Pieces, in_rows, lex_tex
from derive.read.formats.search import Search
from derive.read.macros.expander import learn
from derive.read.macros.tokens import Token

_LINE = re.compile(r"(?P<indent>[ \t]*+)(?P<item>(?:[-*+•]|\d{1,3}[.)]|#\.)[ \t]++)?(?P<field>:[^:`\n]{1,80}:[ \t]++)?")
_EXPLICIT = re.compile(r"\.\.(?:[ \t]+(?:\|[^|\n]+\| +)?(?P<name>[\w:-]+?) ?::|(?P<note> +\[[^\]\n]+\])|(?=\s|\Z))")
_ADORNMENT = re.compile(r"([=\-~^\"'`#*+_:.])\1{2,}+[ \t]*$", re.M)
_OPTIONS = re.compile(r"(?:[ \t]*\n[ \t]+:[\w-]+:(?!`)[^\n]*)*")
_INLINE = re.compile(
    r"(?P<newline>\n)|(?P<literal>``)|(?P<role>(?<![\w:]):[\w:-]{1,40}:)?(?P<text>`)|\\(?P<escape>[A-Za-z]+|[^\n])|(?P<dollar>\$\$?)"
)
_ROLE = re.compile(r":[\w-]{1,40}:")
_COMMAND = re.compile(r"\\[A-Za-z]+")
_NOT_TEXT = frozenset(
    {"code", "code-block", "sourcecode", "literalinclude", "doctest", "testcode", "testoutput", "ipython", "plot"}
    | {"jupyter-execute", "parsed-literal", "highlight", "toctree", "image", "graphviz", "tikz", "index", "raw"}
)
_BLANK_LINE = r"\n[ \t]*+\n"


def read_rst(part: Part, includes: Includes) -> list[Piece]:
    pieces = Pieces(part, includes.macros, includes.notices, tidy)
    read_embedded_rst(pieces, includes, 0, len(part.text))
    return pieces.finish()


def read_embedded_rst(pieces: Pieces, includes: Includes, start: int, end: int) -> None:
    _Reader(pieces, includes, end).read(start)


def _lex_block(text: str, start: int, end: int) -> list[Token]:
    return in_rows(lex_tex(text, start, end))


class _Reader:
    def __init__(self, pieces: Pieces, includes: Includes, end: int) -> None:
        self.text, self.end = pieces.part.plain, end
        self.includes = includes
        self.roles = includes.roles
        self.pieces = pieces
        self.search = Search(self.text, end)
        self.indent = 0
        self.options_end = 0  # of the latest directive
        self.levels: dict[tuple[str, bool], int] = {}  # by a title's underline, and whether it has an overline too
        self.adornment_end = -2  # of the latest line that may be an overline

    def read(self, start: int) -> None:
        text, position = self.text, self._line(start)
        while match := _INLINE.search(text, position, self.end):
            if match.start() > position:
                self.pieces.words(position, text[position : match.start()])
            position = self._inline(match)
        self.pieces.words(position, text[position : self.end])

    def _inline(self, match: re.Match[str]) -> int:
        text, start = self.text, match.end()
        if match.lastgroup == "newline":
            self.pieces.end_heading(match.start())
            self.pieces.words(match.start(), "\n")
            return self._line(start)
        if match.lastgroup == "escape":
            self.pieces.command(match.start(), match[0])
            self.pieces.words(match.start(), match[0] if match["escape"].isalpha() else match["escape"].strip())
            return start
        closing = self.search.next(re.escape(match[match.lastgroup or 0]), start)
        if closing is None or closing.start() > self.search.start_of(_BLANK_LINE, start):
            return start
        content, end = text[start : closing.start()], closing.end()
        if match.lastgroup == "dollar":
            if is_between_dollars_by_chance(content, text[end : end + 1]):
                self.pieces.words(match.start(), match[0])
                return start
            self.pieces.formula(start, closing.start(), match[0] == "$$")
        elif match.lastgroup == "text":
            suffix = None if match["role"] else _ROLE.match(text, end)
            role = suffix[0] if suffix else match["role"] or ""
            if self.roles.is_math(role.strip(":")) and not text.startswith("_", end):
                self.pieces.formula(start, closing.start(), False)
            else:
                for command in _COMMAND.finditer(content):
                    self.pieces.command(start, command[0])
                self.pieces.words(start, content.partition("<")[0].rstrip())
            return suffix.end() if suffix else end
        return end

    def _line(self, start: int) -> int:
        """Reads what stands at the start of a line, and gives where its inline text begins."""
        if start < self.options_end:
            return self.options_end
        text, line = self.text, _LINE.match(self.text, start, self.end)
        assert line
        position, end = line.end(), self.search.start_of("\n", start)
        if position == end:
            previous = text[max(start - 80, 0) : start].rstrip(" \t\n")
            introduced = previous.endswith("::") and not previous.rpartition("\n")[2].lstrip().startswith("..")
            return (
                max(self._block_end(start - 1, self.indent), end) if introduced and self._follows_text(start) else end
            )
        self.indent = len(text[start:position].expandtabs())
        if line["item"] or line["field"]:
            self.pieces.paragraph(start)
            self.pieces.words(start, (line["field"] or "")[1:])
        if explicit := _EXPLICIT.match(text, position):
            return self._explicit(explicit, end)
        if _ADORNMENT.match(text, position):
            self.adornment_end = end if not self._follows_text(start) else -2
            return end
        if text.startswith(">>>", position):
            return self.search.start_of(_BLANK_LINE, position)
        if not line["item"] and (underline := _ADORNMENT.match(text, end + 1)):
            style = underline[1], self.adornment_end == start - 1
            self.pieces.heading(start, min(self.levels.setdefault(style, len(self.levels) + 1), 7))
        return position

    def _follows_text(self, start: int) -> bool:
        return bool(self.text[self.text.rfind("\n", 0, max(start - 1, 0)) + 1 : start].strip())

    def _block_end(self, start: int, indent: int) -> int:
        """The end of the last line after `start` that is indented by more than `indent`."""
        end = self.search.start_of("\n", start)
        lines = re.compile(r"(?:\n[ \t]*+(?=\n))*+\n([ \t]*+)[^\n]+")
        while (line := lines.match(self.text, end, self.end)) and len(line[1].expandtabs()) > indent:
            end = line.end()
        return end

    def _explicit(self, match: re.Match[str], line_end: int) -> int:
        """A directive, a footnote or a comment."""
        name, start = (match["name"] or "").lower(), match.end()
        argument = self.text[start:line_end].strip()
        options = _OPTIONS.match(self.text, line_end)
        assert options
        if not name and not argument and not match["note"] and re.compile(_BLANK_LINE).match(self.text, line_end):
            return line_end  # an empty comment, which hides nothing
        if name in ("role", "default-role"):
            self.roles.declare(name, argument)
        elif name == "include":
            self.includes.markdown(argument)
        elif match["note"] or (name and name != "math" and name not in _NOT_TEXT):
            if EXERCISE.fullmatch(kind := name.removeprefix("prf:")):
                self.pieces.division(match.start(), BOX_LEVEL, "exercise", f"{kind.capitalize()} {argument}")
            self.pieces.paragraph(match.start())
            if name in ("rubric", "topic", "dropdown", "admonition", "tab", "group-tab", "tab-item"):
                self.pieces.heading(match.start(), BOX_LEVEL, "box")
            self.options_end = options.end()
            return options.end() if name == "figure" or not argument else start
        end = self._block_end(line_end, self.indent)
        if name == "math":
            if argument and options[0]:
                self.pieces.formula(start, line_end, True)
            self.pieces.formula(min(options.end(), end) if options[0] else start, end, True, _lex_block)
        elif name == "raw":
            learn(self.text[start:end], self.includes.macros)
            self.pieces.skipped(start, end, "raw text")
        elif name in ("tikz", "parsed-literal"):
            self.pieces.skipped(start, end, f"a {name} directive")
        elif not name:
            self.pieces.comment(start, end)
        return end
