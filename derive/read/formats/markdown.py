"""Markdown in its dialects (GitHub, Jekyll, Quarto, R Markdown, MyST, Jupyter), and plain text.

A CommonMark parser says which lines are code. It gives no positions within a line, and the dialects disagree on where
a formula ends, so this reader scans the rest itself.
"""

import re
from functools import partial

from derive.read.document import Part
from derive.read.formats import titles
from derive.read.formats.includes import Includes
from derive.read.formats.markdown_blocks import Block, find_blocks, holds_markdown
from derive.read.formats.markdown_math import lex_markdown
from derive.read.formats.markdown_prose import has_signs, is_between_dollars_by_chance, tidy, word_count
from derive.read.formats.pieces import BOX_LEVEL, EXERCISE, Piece, Pieces
from derive.read.formats.rst import read_embedded_rst
from derive.read.formats.search import Search
from derive.read.macros.definitions import DEFINERS
from derive.read.macros.expander import Expander
from derive.read.macros.settings import learn_settings
from derive.read.macros.standard import DISPLAYS, INNER_ENVIRONMENTS
from derive.read.macros.tokens import Stream

_FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+)[ \t]*\n(?=[ \t]*[\w\"#-][^\n]*[:=])(.*?\n)(?:\1|\.\.\.)[ \t]*$", re.S | re.M
)
# A line that is no key, comment or part of a value: the dashes around it are rules.
_NOT_YAML = re.compile(r"^(?![-#\]}\s]|[\w\"'][^\n:$]{0,80}:).", re.M)
_MYST = re.compile(r"^(?:```+|:::+)\{[a-z:-]{3,}\}|\{[a-z:]+\}`|^\([\w:-]+\)=", re.M)
_LINE = re.compile(r"(?P<quotes>(?:[ \t]*+>)*+)(?P<indent>[ \t]*+)(?P<item>(?:[-*+•]|\d{1,3}[.)])[ \t]++)?")
_FENCE = re.compile(r"(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+|:{3,}+)[ \t]*(?P<info>[^\n]*)")
_HEADING = re.compile(r"#{1,6}(?:[ \t]+|(?=[^\x00-\x7f]))")
_UNDERLINE = re.compile(r"\n(?:={2,}|-{2,})[ \t]*$", re.M)
_RULE = re.compile(r"(?:[-=*_|:+][ \t]*+){3,}+$|--[ \t]*$", re.M)
_LINE_COMMENT = re.compile(r"%(?!%)(?P<myst>[^\n]*)|\[(?://|comment)\]: *(?:#|<>) *[(\"](?P<link>[^\n]*)[)\"]")
_OPTIONS = re.compile(r"(?:\n[ \t>]*:[\w-]+:[^\n]*)+|\n[ \t]*---[ \t]*(?:\n[\w \t-]+:[^\n]*)+\n[ \t]*---")
_CONTAINER_NAME = re.compile(r"\{?(?:prf:|ad-|[.#])?([A-Za-z]+)(?:\}(.*))?")
_INLINE = re.compile(
    r"(?P<newline>\n)|(?P<dollar>\$)|(?P<role>\{math\}|:math:)?(?P<code>`++)|(?P<bracket>\\\\?[(\[])"
    r"|\\\\?begin *\{(?P<environment>[A-Za-z]+\*?)\}|(?P<command>\\[A-Za-z]+)|(?P<escape>\\[^\n])|(?P<comment><!--)"
    r"|<(?P<tag>/?(?i:a|b|i|u|p|br|hr|em|h[1-6]|li|ol|ul|td|th|tr|div|img|sub|sup|pre|code|font|span|style|small"
    r"|table|tbody|thead|center|script|strong|figure|figcaption|details|summary|section|blockquote|d-math))"
    r"(?:\s+[\w-]+=[^<>]{0,2000}|\s+(?:block|open))?\s*/?>"
    r"|\{%-?\s*(?P<liquid>\w+)[^{}]{0,500}%\}|\{\{[<%](?P<shortcode>[^{}]{0,500})[>%]\}\}"
    r"|(?P<image>!\[[^\[\]\n]{0,500}\]\([^()\n]*+\))|(?P<address>https?://[^\s<>()]++)"
)
_ENVIRONMENT = re.compile(r"\\(begin|end) *\{([A-Za-z]+\*?)\}")
# Up to the next dollar of the same paragraph. Dollars inside `\text{...}` belong to the formula.
_INLINE_CONTENT = re.compile(
    r"(?:\\(?:text[a-z]*|mbox|hbox|tag) ?\{(?:[^{}\n]|\{[^{}\n]*+\})*+\}"
    r"|\\[^\n]|[^$\n`]|\n(?![ \t>]*+(?:\n|#+ |```)))*+"
)
_BLANK_LINE = r"\n[ \t>]*+\n"
_BLOCK_TAGS = frozenset({"p", "li", "tr", "div", "hr", "section", "blockquote", "summary", "figcaption"})


def read_markdown(part: Part, includes: Includes, *, indented_code: bool = True) -> list[Piece]:
    return _Reader(part, includes, indented_code).read()


class _Reader:
    def __init__(self, part: Part, includes: Includes, indented_code: bool) -> None:
        self.text = text = part.plain
        self.includes = includes
        self.pieces = Pieces(part, includes.macros, includes.notices, tidy)
        self.search = Search(text)
        self.indented_code = indented_code
        self.environment_ends = _match_environments(text)
        self.tildes_pause = _tildes_are_pauses(text)
        # Some site generators need every formula inside backticks.
        spans = re.findall(r"`\$[^`\n]*+`", text)
        self.code_is_math = len(spans) >= 3 and 2 * sum(span.count("$") for span in spans) > text.count("$")
        self.is_myst = includes.is_sphinx or _MYST.search(text) is not None
        self.blocks: dict[int, Block] = {}
        self.content_start = self.quotes = 0
        self.after_blank, self.in_heading = True, False

    def read(self) -> list[Piece]:
        text, position = self.text, 0
        front = _FRONT_MATTER.match(text) if self.pieces.part.cell in (None, 1) else None
        if front and (front[1] == "+++" or not _NOT_YAML.search(front[2])):
            learn_settings(front[2], self.includes.macros)
            self.includes.named_in_front_matter(front[2])
            position = min(front.end() + 1, len(text))
        self.blocks = find_blocks(text, position, indented_code=self.indented_code, tildes=not self.tildes_pause)
        position = self._line(position)
        while match := _INLINE.search(text, position):
            if match.start() > position:
                self.pieces.words(position, text[position : match.start()])
            handled = getattr(self, f"_{match.lastgroup}", _as_words)(match)
            if handled is None:
                self.pieces.words(match.start(), match[0])
            position = match.end() if handled is None else handled
        self.pieces.words(position, text[position:])
        self.pieces.end_heading(len(text))
        if self.pieces.part.cell is not None:
            self.pieces.paragraph(len(text))
        return self.pieces.finish()

    def _newline(self, match: re.Match[str]) -> int:
        if self.in_heading:
            self.in_heading = False
            self.pieces.end_heading(match.start())
        self.pieces.words(match.start(), "\n")
        return self._line(match.end())

    def _line(self, start: int) -> int:
        """Reads what stands at the start of a line, and gives where its inline text begins."""
        text, line = self.text, _LINE.match(self.text, start)
        assert line
        position, end = line.end(), self.search.start_of("\n", start)
        self.content_start, self.quotes = position, line["quotes"].count(">")
        after_blank, self.after_blank = self.after_blank, position == end
        block = self.blocks.get(start)
        if block and block.kind in ("indented", "closing"):
            self.pieces.skipped(start, block.end, "indented code")
            self.pieces.paragraph(start)
            return block.end
        if position == end:
            return end
        if _RULE.match(text, line.end("indent")):
            self.pieces.paragraph(start)
            return end
        if fence := _FENCE.search(text, position, end) if block else _FENCE.match(text, position):
            self.pieces.words(start, "" if _is_math_fence(fence["info"]) else "\n\n")
            return self._fence(fence, block)
        comment = _LINE_COMMENT.match(text, position)
        if comment and self._line_comment(comment, after_blank):
            self.after_blank = after_blank
            return end
        if line["item"] or text.startswith("|", position):
            self.pieces.paragraph(start)
        heading = _HEADING.match(text, position)
        if heading or (after_blank and _UNDERLINE.match(text, end) and "$$" not in text[position:end]):
            self.in_heading = self.after_blank = True
            self.pieces.heading(start, heading[0].count("#") if heading else 1 + (text[end + 1] == "-"))
        elif after_blank and not line["item"] and (title := titles.of_line(text[position:end])):
            self.pieces.division(start, BOX_LEVEL, "box", title)
        return heading.end() if heading else position

    def _line_comment(self, match: re.Match[str], after_blank: bool) -> bool:
        """Only MyST hides a line that starts with `%`. Elsewhere one that goes on with a paragraph is part of it."""
        span = match.span(match.lastgroup or 0)
        if self.pieces.comment(*span) or match.lastgroup == "link" or self.is_myst:
            return True
        if after_blank:
            self.pieces.skipped(*span, "a line that starts with %")
        return after_blank

    def _fence(self, match: re.Match[str], block: Block | None) -> int:
        fence, info = match["fence"], match["info"].strip()
        options = _OPTIONS.match(self.text, match.end())
        start = options.end() if options else match.end()
        is_div = fence[0] == ":" and (not info.startswith("{") or info[1:2] in ".#")
        if is_div or holds_markdown(info):
            if (named := _CONTAINER_NAME.match(info)) and EXERCISE.fullmatch(named[1]):
                self.pieces.division(match.start(), BOX_LEVEL, "exercise", f"{named[1].capitalize()} {named[2] or ''}")
            title = info.partition("}")[2]
            return match.start("info") + info.index("}") + 1 if "$" in title else start
        if fence == "~~~" and not info and self.tildes_pause:
            return match.end()
        block = block or self._unparsed_fence(match)
        if block.content_end == block.end:
            self.pieces.notice(match.start(), f"{fence[:12]} is never closed")
            if _is_math_fence(info):
                return match.end()
        start = min(start, block.content_end)
        if info.startswith("{math}"):
            if info != "{math}" and not options:
                start = match.start("info") + len("{math}")
            self._formula(*_without_dollars(self.text, start, block.content_end), True, rows=True)
        elif _is_math_fence(info):
            self._formula(*_without_dollars(self.text, start, block.content_end), True)
        elif info in ("{eval-rst}", "eval_rst"):
            read_embedded_rst(self.pieces, self.includes, match.end(), block.content_end)
        elif info.startswith("{include}"):
            self.includes.markdown(info.removeprefix("{include}").strip())
        elif info.startswith(("{raw}", "{tikz")):
            self.pieces.skipped(match.start(), block.end, "raw text or a picture")
        return block.end

    def _unparsed_fence(self, match: re.Match[str]) -> Block:
        """A fence that CommonMark does not know: one of colons, or one that is indented too far."""
        fence = match["fence"]
        closing = self.search.next(rf"\n[ \t>]*+{fence[0]}{{{min(len(fence), 12)},}}+[ \t]*$", match.end())
        return Block("fence", *closing.span()) if closing else Block("fence", len(self.text), len(self.text))

    def _formula(self, start: int, end: int, display: bool, *, rows: bool = False) -> None:
        last_line = self.text.rfind("\n", start, end) + 1
        closing = self.text[last_line:end] if last_line else ""
        quotes = max(self.quotes, 0 if closing.strip("> \t") else closing.count(">"))
        self.pieces.formula(start, end, display, partial(lex_markdown, quotes, rows))

    def _dollar(self, match: re.Match[str]) -> int | None:
        text, start = self.text, match.end()
        if text.startswith("$", start):
            return self._double_dollar(match.start(), start + 1)
        if text.startswith("`", start) and (closing := self._within_paragraph(r"`\$", start + 1)):
            self._formula(start + 1, closing.start(), False)
            return closing.end()
        content = _INLINE_CONTENT.match(text, start)
        assert content
        end = content.end()
        if not text.startswith("$", end) and (inner := _ENVIRONMENT.search(text, start, end)):
            # Only an environment carries a formula over a blank line.
            rest = _INLINE_CONTENT.match(text, self.environment_ends.get(inner.start(), end))
            end = rest.end() if rest and self.search.start_of(r"\$", end) == rest.end() else end
        if not text.startswith("$", end) or is_between_dollars_by_chance(text[start:end], text[end + 1 : end + 2]):
            return None
        self._formula(start, end, "\\begin" in content[0] and "\n" in content[0])
        return end + 1

    def _double_dollar(self, opening: int, start: int) -> int:
        closing = self.search.next(r"(?:(?<!\\)|(?<=\\\\))\$\$", start)
        if closing is None or self._runs_into_prose(start, closing.start()):
            self.pieces.notice(opening, "$$ is never closed")
            return start
        # Jekyll writes inline formulas between double dollars too.
        alone = opening == self.content_start and not re.compile(r"[ \t.,]*+\w").match(self.text, closing.end())
        self._formula(start, closing.start(), alone or "\n" in self.text[start : closing.start()])
        return closing.end()

    def _runs_into_prose(self, start: int, end: int) -> bool:
        if self.search.start_of(_BLANK_LINE, start) >= end:
            return False
        paragraphs = re.split(_BLANK_LINE, self.text[start:end])
        return any(
            re.match(r"\s*(?:#+ |```)", each)
            or (word_count(each) >= 3 and ("$" in each or not re.search(r"[\\=]", each)))
            for each in paragraphs
        ) or not has_signs(self.text[start:end])

    def _within_paragraph(self, pattern: str, start: int) -> re.Match[str] | None:
        match = self.search.next(pattern, start)
        return match if match and match.start() <= self.search.start_of(_BLANK_LINE, start) else None

    def _code(self, match: re.Match[str]) -> int | None:
        ticks = len(match["code"])
        closing = self._within_paragraph(f"(?<!`)`{{{ticks}}}(?!`)", match.end()) if ticks < 10 else None
        if closing is None:
            return match.end()
        start, end = match.end(), closing.start()
        content = self.text[start:end]
        # Documenter sets formulas between double backticks.
        if match["role"] or (ticks == 2 and re.search(r"\\[A-Za-z]{2}", content) and "$" not in content):
            self._formula(start, end, False)
        elif self.code_is_math and content.startswith("$") and content.endswith("$"):
            self._formula(*_without_dollars(self.text, start, end), content.startswith("$$"))
        elif content.isidentifier():
            self.pieces.words(start, content)
        return closing.end()

    def _bracket(self, match: re.Match[str]) -> int | None:
        display, slashes = match[0].endswith("["), re.escape(match[0][:-1])
        closing = self.search.next(rf"(?<!\\){slashes}" + (r"[\[\]]" if display else "[()]"), match.end())
        if closing is None or closing[0][-1] in "([" or self._runs_into_prose(match.end(), closing.start()):
            return None
        content = self.text[match.end() : closing.start()]
        # Markdown also escapes ordinary brackets in this way.
        if not has_signs(content) and (word_count(content) or (display and match.start() != self.content_start)):
            return None
        self._formula(match.end(), closing.start(), display)
        return closing.end()

    def _environment(self, match: re.Match[str]) -> int | None:
        name = match["environment"]
        end = self.environment_ends.get(match.start() + match[0].startswith("\\\\"))
        if name == "comment":
            return end
        if name not in DISPLAYS and name not in INNER_ENVIRONMENTS:
            return match.end()
        if end is None:
            self.pieces.notice(match.start(), f"\\begin{{{name}}} is never closed")
            return match.end()
        self._formula(match.start(), end, True)
        return end

    def _command(self, match: re.Match[str]) -> int | None:
        if match[0] == "\\iffalse" and (closing := self.search.next(r"\\fi\b", match.end())):
            return closing.end()
        if match[0] not in DEFINERS and match[0] != "\\input":
            self.pieces.command(match.start(), match[0])
            return None
        stream = Stream(self.text, self.includes.macros.budget, match.start())
        stream.within_paragraph = True
        token = stream.next()
        assert token
        if match[0] == "\\input":
            self.includes.follow(token, stream)
        else:
            Expander(stream, self.includes.macros).expand(token)
        return stream.position

    def _comment(self, match: re.Match[str]) -> int | None:
        closing = self.search.next("-->", match.end())
        if closing is None:
            return None
        self.pieces.comment(match.end() + self.text.startswith("-", match.end()), closing.start())
        return closing.end()

    def _tag(self, match: re.Match[str]) -> int:
        name = match["tag"].lower()
        if name in ("script", "style", "pre", "code", "d-math") and (
            closing := self.search.next(f"(?i)</{name}>", match.end())
        ):
            if name == "d-math" or "math/tex" in match[0]:
                self._formula(match.end(), closing.start(), "display" in match[0] or "block" in match[0])
            elif name == "script":
                learn_settings(self.text[match.end() : closing.start()], self.includes.macros)
            return closing.end()
        if re.fullmatch(r"/?h\d", name):
            self.in_heading = name[0] != "/"
            if self.in_heading:
                self.pieces.heading(match.start(), int(name[1]))
            else:
                self.pieces.end_heading(match.start())
        elif name.lstrip("/") in _BLOCK_TAGS:
            self.pieces.paragraph(match.start())
        elif name == "img":
            self.pieces.image(*match.span())
        elif name in ("br", "td", "th"):
            self.pieces.words(match.start(), " ")
        return match.end()

    def _liquid(self, match: re.Match[str]) -> int:
        name = match["liquid"]
        if name in ("comment", "highlight", "codeblock", "math", "katex") and (
            closing := self.search.next(rf"\{{%-?\s*end{name}\s*-?%\}}", match.end())
        ):
            if name == "comment":
                self.pieces.comment(match.end(), closing.start())
            elif name in ("math", "katex"):
                display = "\n" in self.text[match.end() : closing.start()]
                self._formula(*_without_dollars(self.text, match.end(), closing.start()), display)
            return closing.end()
        return match.end()

    def _shortcode(self, match: re.Match[str]) -> int:
        name, *arguments = match["shortcode"].split() or [""]
        if name == "include" and arguments:
            self.includes.markdown(arguments[0].strip("\"'"))
        elif name in ("katex", "highlight") and (
            closing := self.search.next(rf"\{{\{{< */ *{name} *>\}}\}}", match.end())
        ):
            if name == "katex":
                self._formula(*_without_dollars(self.text, match.end(), closing.start()), bool(arguments))
            return closing.end()
        self.pieces.skipped(*match.span(), "a shortcode")
        return match.end()

    def _image(self, match: re.Match[str]) -> int:
        self.pieces.image(*match.span())
        return match.end()

    _address = _image


def _as_words(match: re.Match[str]) -> None:
    return None


def _is_math_fence(info: str) -> bool:
    return info.strip() in ("math", "katex", "{.math}") or info.startswith("{math}")


def _without_dollars(text: str, start: int, end: int) -> tuple[int, int]:
    source = text[start:end]
    content = source.strip()
    for mark in ("$$", "$"):
        if len(content) > 2 * len(mark) and content.startswith(mark) and content.endswith(mark):
            return start + source.index(mark) + len(mark), start + source.rindex(mark)
    return start, end


def _match_environments(text: str) -> dict[int, int]:
    r"""Where each environment ends, by the offset of its `\begin`."""
    opened: dict[str, list[int]] = {}
    ends = {}
    for match in _ENVIRONMENT.finditer(text):
        starts = opened.setdefault(match[2], [])
        if match[1] == "begin":
            starts.append(match.start())
        elif starts:
            ends[starts.pop()] = match.end()
    return ends


def _tildes_are_pauses(text: str) -> bool:
    """Slide decks put `~~~` between the steps of a slide. Fences come in pairs, and hold no headings or displays."""
    stretches = re.split(r"(?m)^~~~[^\n~]*$", text)
    fenced = stretches[1::2]
    if re.search(r"(?m)^~~~ *[\w{]", text) and len(stretches) % 2:
        return False
    return len(stretches) % 2 == 0 or (len(fenced) > 1 and any(re.search(r"(?m)^--- *\n", each) for each in fenced))
