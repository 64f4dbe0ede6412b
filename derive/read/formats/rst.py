"""reStructuredText: the math directive and role, and the dollars that some Sphinx projects allow."""

import re

from derive.read.document import Part
from derive.read.formats.includes import Includes
from derive.read.formats.markdown_prose import is_between_dollars_by_chance, tidy
from derive.read.formats.pieces import BOX_LEVEL, EXERCISE, Piece, Pieces, lex_tex
from derive.read.formats.search import Search
from derive.read.macros.expander import learn
from derive.read.macros.tokens import PARAGRAPH, SPACES, Token

_LINE = re.compile(r"(?P<indent>[ \t]*+)(?P<item>(?:[-*+•]|\d{1,3}[.)]|#\.)[ \t]++)?")
_EXPLICIT = re.compile(r"\.\.(?:[ \t]+(?:\|[^|\n]+\| +)?(?P<name>[\w:-]+?) ?::|(?P<note> +\[[^\]\n]+\])|(?=\s|\Z))")
_ADORNMENT = re.compile(r"([=\-~^\"'`#*+_:.])\1{2,}+[ \t]*$", re.M)
_OPTIONS = re.compile(r"(?:[ \t]*\n[ \t]+:[\w-]+:(?!`)[^\n]*)*")
_INLINE = re.compile(
    r"(?P<newline>\n)|(?P<literal>``)|(?P<role>(?<![\w:]):[\w:-]{1,40}:)?(?P<text>`)|\\(?P<escape>[^\n])|(?P<dollar>\$\$?)"
)
_NOT_TEXT = frozenset(
    {"code", "code-block", "sourcecode", "literalinclude", "doctest", "testcode", "testoutput", "ipython", "plot"}
    | {"jupyter-execute", "parsed-literal", "highlight", "toctree", "image", "graphviz", "tikz", "index", "raw"}
)
_BLANK_LINE = r"\n[ \t]*+\n"


def read_rst(part: Part, includes: Includes) -> list[Piece]:
    return _Reader(part, includes).read()


def _lex_block(text: str, start: int, end: int) -> list[Token]:
    """Sphinx sets each paragraph of the directive as a row."""
    tokens = lex_tex(text, start, end)
    while tokens and tokens[-1].text in SPACES:
        tokens.pop()
    rows: list[Token] = []
    depth = 0
    for token in tokens:
        depth += token.text.startswith(("{", "\\begin{")) - token.text.startswith(("}", "\\end{"))
        if token.text == PARAGRAPH and rows and rows[-1].text != "\\\\" and depth == 0:
            rows += [token._replace(text=each, end=token.start) for each in (" ", "\\\\")]
        rows.append(token)
    return rows


class _Reader:
    def __init__(self, part: Part, includes: Includes) -> None:
        self.text = part.plain
        self.includes = includes
        self.pieces = Pieces(part, includes.macros, includes.notices, tidy)
        self.search = Search(self.text)
        self.default_role = ""
        self.indent = 0
        self.levels: dict[tuple[str, bool], int] = {}  # by a title's underline, and whether it has an overline too
        self.adornment_end = -2  # of the latest line that may be an overline

    def read(self) -> list[Piece]:
        text, position = self.text, self._line(0)
        while match := _INLINE.search(text, position):
            if match.start() > position:
                self.pieces.words(position, text[position : match.start()])
            position = self._inline(match)
        self.pieces.words(position, text[position:])
        return self.pieces.finish()

    def _inline(self, match: re.Match[str]) -> int:
        text, start = self.text, match.end()
        if match.lastgroup == "newline":
            self.pieces.end_heading(match.start())
            self.pieces.words(match.start(), "\n")
            return self._line(start)
        if match.lastgroup == "escape":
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
            if text.startswith(":math:", end) and not match["role"]:
                self.pieces.formula(start, closing.start(), False)
                return end + len(":math:")
            if (match["role"] or self.default_role) == ":math:" and not text.startswith("_", end):
                self.pieces.formula(start, closing.start(), False)
            else:
                self.pieces.words(start, content.partition("<")[0].rstrip())
        return end

    def _line(self, start: int) -> int:
        """Reads what stands at the start of a line, and gives where its inline text begins."""
        text, line = self.text, _LINE.match(self.text, start)
        assert line
        position, end = line.end(), self.search.start_of("\n", start)
        if position == end:
            previous = text[max(start - 80, 0) : start].rstrip(" \t\n")
            introduced = previous.endswith("::") and not previous.rpartition("\n")[2].lstrip().startswith("..")
            return (
                max(self._block_end(start - 1, self.indent), end) if introduced and self._follows_text(start) else end
            )
        self.indent = len(text[start:position].expandtabs())
        if line["item"]:
            self.pieces.paragraph(start)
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
        while (line := lines.match(self.text, end)) and len(line[1].expandtabs()) > indent:
            end = line.end()
        return end

    def _explicit(self, match: re.Match[str], line_end: int) -> int:
        """A directive, a footnote or a comment."""
        name, start = (match["name"] or "").lower(), match.end()
        argument = self.text[start:line_end].strip()
        options = _OPTIONS.match(self.text, line_end)
        assert options
        if name == "default-role":
            self.default_role = f":{argument}:"
        elif name == "include":
            self.includes.markdown(argument)
        elif match["note"] or (name and name != "math" and name not in _NOT_TEXT):
            if EXERCISE.fullmatch(kind := name.removeprefix("prf:")):
                self.pieces.division(match.start(), BOX_LEVEL, "exercise", f"{kind.capitalize()} {argument}")
            self.pieces.paragraph(match.start())
            if name in ("rubric", "topic", "dropdown", "admonition", "tab", "group-tab", "tab-item"):
                self.pieces.heading(match.start(), BOX_LEVEL, "box")
            return options.end() if name == "figure" or not argument else start
        end = self._block_end(line_end, self.indent)
        if name == "math":
            if argument and options[0]:
                self.pieces.formula(start, line_end, True)
            self.pieces.formula(min(options.end(), end) if options[0] else start, end, True, _lex_block)
        elif name == "raw":
            learn(self.text[start:end], self.includes.macros)
        elif not name:
            self.pieces.comment(start, end)
        return end
