"""Collects the pieces of one part of a document, in reading order."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from derive.read.document import Directive, Heading, HeadingKind, Math, Part, Prose
from derive.read.limits import FORMULA_LENGTH
from derive.read.macros.expander import expand_formula
from derive.read.macros.names import MATH_COMMANDS, commands
from derive.read.macros.simplify import simplify
from derive.read.macros.table import Macros
from derive.read.macros.tokens import PARAGRAPH, SPACES, Token, tokenise

Piece = Prose | Math | Directive | Heading
Lexer = Callable[[str, int, int], list[Token]]  # the tokens of text[start:end]
TOO_LONG = f"the formula is longer than {FORMULA_LENGTH:,} characters"
SLIDE_LEVEL, BOX_LEVEL = 8, 9
# The name of an environment or a directive that sets a task of its own. Quarto's are `exr` and `exm`.
EXERCISE = re.compile(
    r"(?:\w*(?:exercise|problem|question|example|aufgabe|beispiel)|exer[cz]\w*|exemple|task|ex[aemor]?|prob)s?\*?", re.I
)

# Whether these are printed changes no meaning.
_BLANK = SPACES | {"{", "}", "~", "\\ "} | commands(", ; : ! displaystyle textstyle limits nonumber notag")
# A formula that could claim something, in any of its usual delimiters.
_CLAIM = re.compile(
    r"(?:\$(?=[^\s$])|\\\(|:math:`)[^$`\n]{0,300}?(?:[=<>≤≥]|\\[lg]eq?\b)[^$`\n]{0,300}?(?:(?<=\S)[$`]|\\\))"
    r"|\$\$|(?<!\\)\\\[|\\begin\{(?:equation|align|gather|eqnarray|multline)|\.\. math::"
)
_RELATION = re.compile(r"[=≤≥]|\\(?:[lg]eq?|min|max)\b")
_TYPESETTER = re.compile(r"latex\.codecogs|/render/math|cht=tx|equation\?tex=|mathtex|latex\.php|upmath\.me")
_DIRECTIVE = re.compile(r"\s*dualcheck\s*:\s*(\S*)\s*", re.I)
_DIRECTIVE_FORMULA = re.compile(r"\$\$?([^$]+)\$\$?|\\\(((?:(?!\\[()]).)+)\\\)|:math:`([^`]+)`", re.S)


def lex_tex(text: str, start: int, end: int) -> list[Token]:
    return [Token(token.text, token.start + start, token.end + start) for token in tokenise(text[start:end])]


def in_rows(tokens: list[Token]) -> list[Token]:
    """Sphinx sets each paragraph of a math directive as a row."""
    rows: list[Token] = []
    depth, gap = 0, None
    for token in tokens:
        if token.text in SPACES:
            gap = token if gap is None or token.text == PARAGRAPH else gap
            continue
        if gap and rows:
            if gap.text == PARAGRAPH and rows[-1].text != "\\\\" and depth == 0:
                rows += [gap._replace(text=each, end=gap.start) for each in (" ", "\\\\")]
            rows.append(gap._replace(text=gap.text[0]))
        depth += token.text.startswith(("{", "\\begin{")) - token.text.startswith(("}", "\\end{"))
        rows.append(token)
        gap = None
    return rows


def holds_claims(text: str) -> bool:
    return _CLAIM.search(text) is not None


def with_replacement(part: Part, start: int, end: int, text: str) -> Part:
    return Part(part.text[:start] + text + part.text[end:], part.cell)


def make_math(
    part: Part,
    span: tuple[int, int],
    tokens: list[Token],
    display: bool,
    edited: Callable[[int, int, str], Math],
    fault: str,
) -> Math:
    """Spells out expanded tokens, with the origin of each character."""
    texts: list[str] = []
    origins: list[tuple[int, int]] = []
    after_word = False
    fault = fault or next((token.doubt for token in tokens if token.doubt and token.text not in _BLANK), "")
    for text, start, end, trail, _, _ in tokens:
        if text in SPACES:
            if not texts or texts[-1] in SPACES:
                continue
            text = text[0]
        elif after_word and text[0].isalpha():
            texts.append(" ")
            origins.append(origins[-1])
        texts.append(text)
        if trail or end - start != len(text):
            origins += [(start, end)] * len(text)
        else:
            origins += [(offset, offset + 1) for offset in range(start, end)]
        after_word = text[0] == "\\" and text[-1].isalpha()
    if texts and texts[-1] in SPACES:
        del texts[-1], origins[-1]
    if len(origins) > FORMULA_LENGTH:
        fault = fault or TOO_LONG
    start, end = span
    source = part.text[start:end]
    if source.strip():
        start, end = end - len(source.lstrip()), start + len(source.rstrip())
    spelled = "".join(texts)[:FORMULA_LENGTH]
    return Math(part, start, end, spelled, tuple(origins[:FORMULA_LENGTH]), display, edited, fault)


@dataclass(frozen=True)
class _Delimited:
    """A formula whose bounds were found before any macro was expanded."""

    part: Part
    start: int
    end: int
    display: bool
    lexer: Lexer

    def read(self, macros: Macros) -> Math:
        time = macros.time

        def edited(start: int, end: int, text: str) -> Math:
            part = with_replacement(self.part, start, end, text)
            last = max(end, self.end) + len(text) - (end - start)
            return _Delimited(part, min(start, self.start), last, self.display, self.lexer).read(macros.as_at(time))

        tokens: list[Token] = []
        fault = TOO_LONG
        # A block of definitions may be long and leave nothing.
        if self.end - self.start <= 10 * FORMULA_LENGTH:
            tokens, fault = expand_formula(self.lexer(self.part.plain, self.start, self.end), macros)
        return make_math(
            self.part, (self.start, self.end), simplify(tokens, macros.budget), self.display, edited, fault
        )


class Pieces:
    def __init__(self, part: Part, macros: Macros, notices: list[str], tidy: Callable[[str], str] = str) -> None:
        self.part = part
        self.macros = macros
        self._notices = notices
        self._tidy = tidy  # takes the markup out of a run of words
        self._pieces: list[Piece] = []
        self._words: list[str] = []
        self._start = 0
        self._title: int | None = None  # where in the pieces the heading stands whose title is being read
        self._title_start = 0
        self._commands: dict[str, int] = {}  # where each command for formulas first stands among the words
        self._stray: list[int] = []  # where words seem to be a formula
        self._untitled_slide: int | None = None

    def words(self, start: int, text: str) -> None:
        if not self._words:
            self._start = start
        self._words.append(text)

    def paragraph(self, start: int) -> None:
        self.words(start, PARAGRAPH)

    def division(self, start: int, level: int, kind: HeadingKind, text: str = "") -> None:
        """Records a heading whose title is no paragraph of the prose."""
        self.end_heading(start)
        self._flush()
        self._untitled_slide = len(self._pieces) if kind == "slide" else None
        self._pieces.append(Heading(self.part, start, level, " ".join(text.split()), kind))

    def heading(self, start: int, level: int, kind: HeadingKind = "section") -> None:
        """Starts a title, which is a paragraph of its own."""
        self.paragraph(start)
        self.division(start, level, kind)
        self._title, self._title_start, self._untitled_slide = len(self._pieces) - 1, len(self._pieces), None

    def slide_title(self, start: int) -> None:
        """Starts a title that names the slide which has begun already."""
        slide = self._untitled_slide
        self.heading(start, SLIDE_LEVEL, "slide")
        if slide is not None:
            del self._pieces[-1]
            self._title, self._title_start = slide, len(self._pieces)

    def end_heading(self, start: int) -> None:
        if self._title is None:
            return
        self._flush()
        heading, title = self._pieces[self._title], self._pieces[self._title_start :]
        assert isinstance(heading, Heading)
        words = (f"${each.text}$" if isinstance(each, Math) else each.text for each in title)
        self._pieces[self._title] = replace(heading, text="".join(words).strip())
        self._title = None
        self.paragraph(start)

    def formula(self, start: int, end: int, display: bool, lexer: Lexer = lex_tex) -> None:
        self.add(_Delimited(self.part, start, end, display, lexer).read(self.macros))

    def add(self, math: Math) -> None:
        if math.text.strip("{} \n") or math.fault:
            self._flush()
            self._pieces.append(math)

    def comment(self, start: int, end: int) -> bool:
        """Keeps the comment, given without its markers, if it is a directive."""
        text = self.part.plain
        if match := _DIRECTIVE.match(text, start, end):
            formulas = tuple(
                _Delimited(self.part, *found.span(found.lastindex or 0), False, lex_tex).read(self.macros)
                for found in _DIRECTIVE_FORMULA.finditer(text, match.end(), end)
            )
            self._flush()
            rest = " ".join(text[match.end() : end].split())
            self._pieces.append(Directive(self.part, start, match[1].lower(), rest, formulas))
        return match is not None

    def notice(self, offset: int, message: str) -> None:
        cell = "" if self.part.cell is None else f"cell {self.part.cell}, "
        self._notices.append(f"{cell}line {self.part.position(offset)[0]}: {message}")

    def skipped(self, start: int, end: int, where: str) -> None:
        """Says so if text that is printed and not read holds a formula."""
        if _CLAIM.search(self.part.plain, start, end):
            self.notice(start, f"formulas in {where} are skipped")

    def image(self, start: int, end: int) -> None:
        if _TYPESETTER.search(self.part.plain, start, end):
            self._notices.append("formulas that are images are skipped")
        else:
            self.skipped(start, end, "the caption of an image")

    def command(self, start: int, name: str) -> None:
        """A command among words. One that only works in a formula shows that a formula was not recognised."""
        if name in MATH_COMMANDS:
            self._commands.setdefault(name, start)

    def forget_text(self) -> None:
        """Keeps only the directives: what came before was a preamble."""
        self._words, self._commands, self._stray = [], {}, []
        self._title = self._untitled_slide = None
        self._pieces = [piece for piece in self._pieces if isinstance(piece, Directive)]

    def finish(self) -> list[Piece]:
        self.end_heading(len(self.part.text))
        self._flush()
        if self._stray:
            more = f" (the first of {len(self._stray)} places)" if len(self._stray) > 1 else ""
            self.notice(self._stray[0], f"mathematics outside any known delimiters is skipped{more}")
        return self._pieces

    def _flush(self) -> None:
        text = re.sub(r"\s+", _one_space, self._tidy("".join(self._words)))
        if self._commands and _RELATION.search(" ".join([text, *self._commands])):
            self._stray.append(min(self._commands.values()))
        self._words, self._commands = [], {}
        if self._title is not None:
            text = re.sub(r"\s+", " ", text)
        if text:
            self._pieces.append(Prose(self.part, self._start, text, self._title is not None))


def _one_space(match: re.Match[str]) -> str:
    return (" ", "\n", PARAGRAPH)[min(match[0].count("\n"), 2)]
