"""Where Markdown's fences and indented code begin and end, as a CommonMark parser finds them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from derive.read.limits import FENCE_DEPTH

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock

# Braces name a directive in MyST and an engine in knitr. Any that is not known to hold code holds Markdown.
_DIRECTIVE = re.compile(r"\{[=A-Za-z]|ad-\w")
_CODE_DIRECTIVE = re.compile(
    r"\{(?:code[\w-]*|sourcecode|literalinclude|include|(?:doc)?test\w*|i?python\w*|jupyter[\w-]*|r|rcpp|julia|ojs|js"
    r"|css|bash|sh|sql|stan|c|cpp|octave|matlab|scala|mermaid|dot|graphviz|tikz|plot|raw|toctree|bibliography|image"
    r"|verbatim|comment|embed|cat|math|eval-rst)[}\s,]",
    re.I,
)
# In other dialects these lines open a block whose content may be indented: divs, admonitions, definitions, footnotes.
_OPENING = re.compile(r":::|!!!|\?\?\?|=== |: |\[\^[^\]\n]{1,80}\]:|<")
_RAW_HTML = re.compile(r"<!--|<(?:pre|script|style)\b", re.I)
# Authors indent displays, and the sentences between them, without meaning code.
_MATH = re.compile(r"^[ \t]*+(?:\$\$|\\begin|\\\[|```+ ?\{?math)|\$[^$\n\\]*+\\[A-Za-z]{2}[^$\n]*+\$", re.M)


@dataclass(frozen=True)
class Block:
    """`content_end` and `end` are the ends of lines: the last that the block holds, and its very last."""

    kind: str  # "fence", "indented", "container" (a fence that holds Markdown) or "closing" (a container's last line)
    content_end: int
    end: int


def holds_markdown(info: str) -> bool:
    return bool(_DIRECTIVE.match(info)) and not _CODE_DIRECTIVE.match(info)


def find_blocks(text: str, start: int, *, indented_code: bool, tildes: bool) -> dict[int, Block]:
    """The blocks after `start`, by the offset of their first line. Without `tildes`, a bare `~~~` is no fence."""
    if not re.search(r"```|~~~|(?m:^)[> ]*(?:    |\t)", text):
        return {}
    ends = [start - 1, *(match.start() + start for match in re.finditer(r"\n|\Z", text[start:]))]
    source = text[start:] if tildes else re.sub(r"(?m)^~~~[ \t]*$", ":::", text[start:])
    return {
        ends[first] + 1: Block(kind, ends[content], ends[last])
        for kind, first, content, last in _blocks(source, 0, 0, indented_code)
    }


def _blocks(source: str, line: int, depth: int, indented_code: bool) -> Iterator[tuple[str, int, int, int]]:
    """Each block's kind and first line, and the lines that follow its content and itself."""
    opened, after_quote = False, -1
    for token in _parser().parse(source if source.endswith("\n") else source + "\n") if depth < FENCE_DEPTH else ():
        first, last = (line + each for each in token.map or (0, 0))
        if token.type == "blockquote_open":
            after_quote = last
        elif token.type == "code_block":
            if indented_code and not opened and first != after_quote and not _MATH.search(token.content):
                yield "indented", first, last, last
            else:
                yield from _blocks(token.content, first, depth + 1, indented_code)
        elif token.type == "fence":
            content = first + 1 + token.content.count("\n")
            is_container = holds_markdown(token.info.strip())
            yield "container" if is_container else "fence", first, content, last
            if is_container and token.content:
                yield from _blocks(token.content, first + 1, depth + 1, indented_code)
            if is_container and content < last:
                yield "closing", content, last, last
        opened = token.type == "opening"


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # slow to import, and most problem files hold no code
    from markdown_it.rules_block import html_block

    def opening(state: "StateBlock", line: int, end: int, silent: bool) -> bool:
        position = state.bMarks[line] + state.tShift[line]
        if _RAW_HTML.match(state.src, position):
            return html_block(state, line, end, silent)
        if not _OPENING.match(state.src, position) or state.is_code_block(line):
            return False
        if not silent:
            state.line = line + 1
            state.push("opening", "", 0)
        return True

    parser = MarkdownIt("commonmark", {"maxNesting": 100}).disable(["inline", "reference", "lheading"])
    parser.block.ruler.at("html_block", opening, {"alt": ["paragraph"]})
    # To look for a quote's lazy lines, the parser would read on to the next blank line: once for each quote before it.
    parser.block.ruler.push("end_of_quote", lambda state, line, end, silent: silent, {"alt": ["blockquote"]})
    return parser
