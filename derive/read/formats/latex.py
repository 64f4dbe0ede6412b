"""LaTeX: articles, chapters, beamer slides and Rnw. Macros are expanded in prose too, since they may open formulas."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, replace

from derive.read.document import HeadingKind, Math, Part
from derive.read.formats import titles
from derive.read.formats.includes import INCLUDING, VERBATIM, Includes, skip_environment
from derive.read.formats.pieces import BOX_LEVEL, EXERCISE, SLIDE_LEVEL, Piece, Pieces, make_math, with_replacement
from derive.read.macros.expander import Expander
from derive.read.macros.groups import Groups
from derive.read.macros.names import commands
from derive.read.macros.overlays import in_environment, in_prose, last_slide, specification
from derive.read.macros.simplify import simplify
from derive.read.macros.standard import DISPLAYS
from derive.read.macros.table import Macros
from derive.read.macros.tokens import PARAGRAPH, Stream, Token, Unexpandable, spell

_SECTIONS = ("\\part", "\\chapter", "\\section", "\\subsection", "\\subsubsection", "\\paragraph", "\\subparagraph")
_HEADINGS = commands("frametitle framesubtitle") | set(_SECTIONS)
_DIVISIONS: dict[str, tuple[int, HeadingKind, str]] = {
    "\\frame": (SLIDE_LEVEL, "slide", ""),
    "\\question": (BOX_LEVEL, "exercise", "Question"),
}
_BREAKS = commands("item par newpage clearpage framebreak bigskip medskip")
# Commands whose first arguments are not words of the text, with how many.
_SILENT = {
    name: count
    for count, names in enumerate(
        (
            "",
            """label ref eqref cref Cref autoref pageref cite citep citet citealp includegraphics vspace hspace color
            textcolor colorbox pagestyle thispagestyle bibliography bibliographystyle usetikzlibrary tikzset hypersetup
            author date institute index Sexpr lstset graphicspath usetheme usecolortheme theoremstyle geometry todo
            scalebox raisebox parbox phantom lstinputlisting column pagenumbering hyperlink hypertarget""",
            "setlength addtolength setcounter addtocounter newtheorem resizebox fcolorbox multicolumn rule",
            "definecolor",
        )
    )
    for name in commands(names)
}
_STRUCTURE = frozenset({*_HEADINGS, *_DIVISIONS, *_BREAKS, *_SILENT})
_LAYOUT_ARGUMENTS = {"minipage": 1, "column": 1, "tabular": 1, "tabularx": 2, "multicols": 1, "wrapfigure": 2}
_SLIDE = re.compile(r"(?!\w*framed)\w*frame\w?|slide")
_NEXT_SLIDE = re.compile(r"\\(?:begin|end) *\{(?!\w*framed)(?:\w*frame\w?|slide)\}|\\frame\b|\Z")
_BLOCKS = ("block", "alertblock", "exampleblock")
_SYMBOLS = {"~": " ", "&": " ", "{": "", "}": "", "\\\\": "\n", "\\newline": "\n", "\\dots": "…", "\\ldots": "…"}
_SYMBOLS |= {"\\ss": "ß"} | dict.fromkeys(commands("quad qquad , ; : hfill") | {"\\ "}, " ")
_SYMBOLS |= {f"\\{sign}": sign for sign in "$%&#_{}"}
_ACCENTS = {"\\'": "\u0301", "\\`": "\u0300", '\\"': "\u0308", "\\^": "\u0302", "\\~": "\u0303"}
_CLOSERS = {"\\[": "\\]", "\\(": "\\)"} | {f"\\begin{{{name}}}": f"\\end{{{name}}}" for name in DISPLAYS}
_NEVER_IN_FORMULAS = _HEADINGS | {"\\item", "\\end{document}", "\\end{frame}", "\\begin{frame}", "\\["}
_WORDS = re.compile(r"[^\\%${}~&<]+")
_CHUNK = re.compile(r"<<[^\n]*>>=")
_CHUNK_END = re.compile(r"^[ \t]*@[^\n]*", re.M)
_VERBATIM_ARGUMENT = re.compile(r"\*?(?:\[[^\]\n]{0,200}\])?(?:\{[^{}\n]*\}|([^\w\s{])[^\n]{0,500}?\1)")
_END_OF_HEADING = "\\dualcheck@endheading"


def read_latex(part: Part, includes: Includes) -> list[Piece]:
    includes.master(part.plain)
    return _Reader(part, includes, 0, len(part.text)).read()


@dataclass(frozen=True)
class _Place:
    """Where a formula stands, with its delimiters or the macro call that made it: enough to read it again."""

    part: Part
    start: int
    end: int
    number: int  # among the formulas that the same call made
    macros: Macros
    time: int
    slide: int

    def edited(self, start: int, end: int, text: str) -> Math:
        part = with_replacement(self.part, start, end, text)
        first, last = min(start, self.start), max(end, self.end) + len(text) - (end - start)
        pieces = _Reader(part, Includes(None, "utf-8", self.macros.as_at(self.time)), first, last, self.slide).read()
        formulas = [piece for piece in pieces if isinstance(piece, Math)]
        if len(formulas) > self.number:
            return formulas[self.number]
        again = replace(self, part=part, start=first, end=last).edited
        return make_math(part, (first, last), [], False, again, "the edit leaves no formula")


class _Reader:
    def __init__(self, part: Part, includes: Includes, start: int, end: int, slide: int = 1) -> None:
        self.part = part
        self.includes = includes
        self.macros = includes.macros
        self.stream = Stream(part.plain, self.macros.budget, start, end)
        self.groups = Groups(self.macros)
        self.expander = Expander(self.stream, self.macros, self.groups)
        self.pieces = Pieces(part, self.macros, includes.notices)
        self.slide, self.slide_end = slide, 0  # the last slide of the current frame, and where its source ends
        self.braces: list[bool] = []  # for each that is open, whether it starts a group and not an argument
        self.after_command = False  # whether a brace here would start an argument
        self.in_document = False
        self.formulas_at: dict[int, int] = {}

    def read(self) -> list[Piece]:
        stream = self.stream
        while True:
            self._comments()
            if stream.at_source:
                self.expander.begin(in_math=False)
                if self._words_or_chunk():
                    continue
            token = stream.next()
            if token is None or (token.text in ("\\end{document}", "\\endinput") and not token.doubt):
                break
            self._comments()
            if token.text[0] != "\\" or not self._expand(token):
                self._follow_braces(token.text)
                self._token(token)
        self._comments()
        return self.pieces.finish()

    def _follow_braces(self, text: str) -> None:
        if text == "{":
            self.braces.append(not self.after_command)
            if self.braces[-1]:
                self.groups.open("{")
            self.after_command = False
        elif text == "}":
            is_group = bool(self.braces) and self.braces.pop()
            if is_group:
                self.groups.close("{")
            self.after_command = not is_group
        elif text.strip() or PARAGRAPH in text:
            self.after_command = text.rstrip().endswith(("]", ">", "*")) or (text[0] == "\\" and text[-1].isalpha())

    def _comments(self) -> None:
        for start, end in self.stream.comments:
            self.pieces.comment(end - len(self.stream.text[start:end].lstrip("%")), end)
        self.stream.comments.clear()

    def _expand(self, token: Token) -> bool:
        # An exercise is one whatever the notes define it to look like.
        if token.text.startswith("\\begin{") and EXERCISE.fullmatch(name := token.text[7:-1]):
            self._exercise(token, name)
        expanded = self.expander.expand(token)
        if self.expander.fault:
            self.pieces.notice(token.start, self.expander.fault)
            self.expander.fault = ""
        return expanded

    def _exercise(self, token: Token, name: str) -> None:
        mark = self.stream.mark()
        title = spell(self.stream.optional() or ())
        self.stream.restore(mark)
        self.pieces.division(token.start, BOX_LEVEL, "exercise", f"{name.rstrip('*').capitalize()} {title}")

    def _words_or_chunk(self) -> bool:
        stream = self.stream
        text, start = stream.text, stream.position
        if words := _WORDS.match(text, start, stream.end):
            self.pieces.words(start, words[0])
            self._follow_braces(words[0])
            stream.position = words.end()
        elif (
            text.startswith("<<", start)
            and text[start - 1 : start] in "\n\t "
            and _CHUNK.match(text, start, start + 500)
        ):
            closing = _CHUNK_END.search(text, start, stream.end)
            stream.position = closing.end() if closing else stream.end
        return stream.position > start

    def _token(self, token: Token) -> None:
        name = token.text
        if name == "$" or name in _CLOSERS or name == "\\ensuremath":
            self._formula(token)
        elif name in _SYMBOLS:
            self.pieces.words(token.start, _SYMBOLS[name])
            if name == "\\\\":
                self.stream.optional()
        elif name[0] != "\\":
            self.pieces.words(token.start, name)
        elif name in VERBATIM:
            skip_environment(token, self.stream)
            if name.endswith("picture}"):
                self.pieces.skipped(token.start, self.stream.position, "a picture")
        elif name in INCLUDING:
            self.includes.follow(token, self.stream)
        else:
            with suppress(Unexpandable):
                (self._environment if name.endswith("}") else self._command)(token)

    def _command(self, token: Token) -> None:
        name, stream = token.text, self.stream
        if name == _END_OF_HEADING:
            self.pieces.end_heading(token.start)
        elif name in _ACCENTS:
            letter = "".join(each.text for each in stream.argument())
            self.pieces.words(token.start, unicodedata.normalize("NFC", letter + _ACCENTS[name]))
        elif name in ("\\verb", "\\lstinline", "\\url", "\\href", "\\mintinline") and stream.at_source:
            for _ in range(1 + (name == "\\mintinline")):
                if code := _VERBATIM_ARGUMENT.match(stream.text, stream.position, stream.end):
                    stream.position = code.end()
        elif name in ("\\only", "\\alt", "\\temporal"):
            stream.push(in_prose(name, stream, self.slide))
        else:
            if name not in _STRUCTURE and stream.at_source:
                self._box(token, titles.of_command(stream.text, token.start, token.end))
            self.pieces.command(token.start, name)
            specification(stream)
            if name in _DIVISIONS:
                self._division(token, *_DIVISIONS[name])
                self.pieces.paragraph(token.start)
                stream.optional()
            elif name in _BREAKS:
                self.pieces.paragraph(token.start)
                if name == "\\item" and (label := stream.optional()):
                    stream.push([*label, token._replace(text=" ")])
            elif name in _HEADINGS or name in _SILENT:
                stream.take("*")
                while stream.optional() is not None:
                    pass
                if name == "\\part" and stream.peek() != "{":  # of a question, in the exam class
                    self.pieces.paragraph(token.start)
                elif name in _HEADINGS:
                    self._heading(token, name)
                for _ in range(_SILENT.get(name, 0)):
                    stream.argument()

    def _environment(self, token: Token) -> None:
        side, _, name = token.text[1:-1].partition("{")
        stream = self.stream
        # These only place a formula; the sentence around it goes on.
        if name not in ("center", "subequations", "small", "footnotesize", "scriptsize", "large", "Large"):
            self.pieces.paragraph(token.start)
        if side == "end":
            return
        if name == "document" and not self.in_document:
            self.in_document = True
            self.pieces.forget_text()
        elif _SLIDE.fullmatch(name):
            self._division(token, SLIDE_LEVEL, "slide", "")
            self.pieces.paragraph(token.start)
        elif name in ("onlyenv", "overprint"):
            stream.push(in_environment(token, stream, self.slide))
        elif stream.at_source:
            self._box(token, titles.of_environment(name, stream.text, token.end))
        specification(stream)
        option = stream.optional()
        if name in _BLOCKS or _SLIDE.fullmatch(name):
            if stream.peek() == "{":
                self._heading(token, name if name in _BLOCKS else "\\frametitle")
        elif name in _LAYOUT_ARGUMENTS:
            for _ in range(_LAYOUT_ARGUMENTS[name]):
                stream.argument()
        elif option and len(option) > 4 and not any(each.text in "=<" for each in option):  # a theorem's name
            stream.push([*option, token._replace(text=" ")])

    def _box(self, token: Token, title: str) -> None:
        if title:
            self.pieces.division(token.start, BOX_LEVEL, "box", title)

    def _division(self, token: Token, level: int, kind: HeadingKind, text: str) -> None:
        self.pieces.division(token.start, level, kind, text)
        if kind == "slide" and token.end > self.slide_end and (end := _NEXT_SLIDE.search(self.stream.text, token.end)):
            self.slide, self.slide_end = last_slide(self.stream.text[token.end : end.start()]), end.start()

    def _heading(self, token: Token, name: str) -> None:
        title = self.stream.argument()
        if name in _SECTIONS:
            self.pieces.heading(token.start, _SECTIONS.index(name) + 1)
        elif name == "\\frametitle":
            self.pieces.slide_title(token.start)
        else:
            self.pieces.heading(token.start, BOX_LEVEL, "exercise" if name == "exampleblock" else "box")
        end = self.stream.last.end
        self.stream.push([*title, Token(_END_OF_HEADING, end, end)])

    def _formula(self, opening: Token) -> None:
        stream, time = self.stream, self.macros.time
        closer = _CLOSERS.get(opening.text, "$")
        if opening.text == "\\ensuremath":
            closer = "}"
            if not stream.take("{"):
                return
        elif opening.text == "$" and stream.take("$", adjacent=True):
            closer = "$$"
        last_opening, mark = stream.last, stream.mark()
        self.groups.open("$")
        found = self._collect(closer, nesting=True)
        if found is None and closer == "$":  # its braces do not match, which the grammar will say
            stream.restore(mark)
            found = self._collect(closer, nesting=False)
        self.groups.close("$")
        fault = opening.doubt or self.expander.fault
        self.expander.begin(in_math=False)
        if found is None:
            stream.restore(mark)
            self.pieces.notice(opening.start, f"{'$$' if closer == '$$' else opening.text} is never closed")
            return
        tokens, closing = found
        start, end = opening.start, max(opening.end, stream.last.end)
        span = (start if opening.trail else last_opening.end), (end if closing.trail else closing.start)
        if closer.startswith("\\end"):
            tokens, span = [opening, *tokens, closing], (start, end)
        elif span[0] > span[1]:
            span = start, end
        place = _Place(self.part, start, end, self.formulas_at.get(start, 0), self.macros, time, self.slide)
        display = closer not in ("$", "\\)", "}")
        tokens = simplify(tokens, self.macros.budget, self.slide)
        math = make_math(self.part, span, tokens, display, place.edited, fault)
        self.formulas_at[start] = place.number + bool(math.text)
        self.pieces.add(math)

    def _collect(self, closer: str, *, nesting: bool) -> tuple[list[Token], Token] | None:
        """The expanded tokens of a formula and the token that closes it, if one does."""
        self.expander.begin(in_math=True)
        tokens: list[Token] = []
        depth, paragraph = 0, False
        while token := self.expander.next():
            text = token.text
            if text == closer and (depth == 0 or not nesting or closer[0] == "\\"):
                return tokens, token
            if text == "$" and closer == "$$" and (self.stream.take("$", adjacent=True)):
                return tokens, token
            paragraph |= text == PARAGRAPH
            if text in _NEVER_IN_FORMULAS or _CLOSERS.get(text) == closer != "\\)":
                break
            if paragraph and (closer in ("$", "\\)") or (closer == "$$" and text == "$" and depth == 0)):
                break
            depth = max(depth + (text == "{") - (text == "}"), 0)
            tokens.append(token)
        self.macros.budget.spend(len(tokens))
        return None
