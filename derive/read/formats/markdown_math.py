"""The tokens of a formula in Markdown, where authors escape what the Markdown renderer would eat."""

import html
import re

from derive.read.formats.pieces import in_rows
from derive.read.macros.tokens import PARAGRAPH, TOKEN, Token, token_text

_ESCAPE = re.compile(
    r"(?P<slashes>\\+)|(?P<entity>&(?:lt|gt|amp|nbsp|le|ge|ast|minus|vert|emsp|ensp|quot|#\d{1,6}|#x[\da-fA-F]{1,5});)"
    r"|(?P<markup><br ?/?>|</?(?:p|center|div|span)>|\{%-? *(?:end)?raw *-?%\})|(?P<line>\s*\n)"
)
_PLAIN = re.compile(r"[^\S\n]+|.[^\\&<{\s]*")
_QUOTE = re.compile(r"[ \t]*>")
_SINGLE_COMMAND = re.compile(r"(?<!\\)\\[A-Za-z]")
_DOUBLED_COMMAND = re.compile(r"(?<!\\)\\\\[A-Za-z]{2}")
# Where only some backslashes are doubled, a row break before one of these words is the less likely reading.
_COMMON_COMMAND = re.compile(
    r"(?:alpha|beta|gamma|lambda|theta|frac|sum|left|right|cdot|text|math[a-z]+|begin|end|quad|geq|leq)(?![A-Za-z])"
)
_TEXT_GROUP = re.compile(r"\\(?:text[a-z]*|mbox|label|operatorname|mathrm)\s*\{[^{}$]*\}")


def lex_markdown(quotes: int, rows: bool, text: str, start: int, end: int) -> list[Token]:
    """`quotes` is how many levels of blockquote the formula stands in. With `rows`, a blank line ends a row."""
    source = text[start:end]
    cleaned, spans = _unescape(source, quotes)
    tokens = [
        Token(token_text(match), start + spans[match.start()][0], start + spans[match.end() - 1][1])
        for match in TOKEN.finditer(cleaned)
        if match.lastgroup != "comment"
    ]
    return (
        in_rows(tokens) if rows else [each._replace(text="\n") if each.text == PARAGRAPH else each for each in tokens]
    )


def _unescape(source: str, quotes: int) -> tuple[str, list[tuple[int, int]]]:
    """The formula as TeX would have it, and the span of `source` behind each character."""
    doubled = bool(_DOUBLED_COMMAND.search(source)) and not _SINGLE_COMMAND.search(source)
    escaped = _doubled_symbols(source)
    in_text = {k for match in _TEXT_GROUP.finditer(source) for k in range(*match.span())} if "\\_" in source else set()
    texts: list[str] = []
    spans: list[tuple[int, int]] = []
    position = 0

    def put(text: str, end: int) -> None:
        nonlocal position
        texts.append(text)
        if len(text) == end - position:
            spans.extend((k, k + 1) for k in range(position, end))
        else:
            spans.extend([(position, end)] * len(text))
        position = end

    while position < len(source):
        match = _ESCAPE.match(source, position)
        if match is None:
            plain = _PLAIN.match(source, position)
            assert plain
            put(plain[0], plain.end())
        elif match.lastgroup == "entity":
            put(html.unescape(match[0]), match.end())
        elif match.lastgroup == "markup":
            put(" ", match.end())
        elif match.lastgroup == "line":
            end = match.end()
            for _ in range(quotes):
                end = quote.end() if (quote := _QUOTE.match(source, end)) else end
            put("\n" * min(match[0].count("\n"), 2), end)
        else:
            end, following = match.end(), source[match.end() : match.end() + 1]
            count = len(match[0])
            if doubled and following.isalpha():
                own = 2 if count % 4 == 2 else count % 2
            elif count == 2:
                own = 2 if following in escaped or _COMMON_COMMAND.match(source, end) else 0
            else:
                own = count % 2 if count == 1 or following.strip() else 0
            if count - own:
                put("\\\\", end - own)
            if own and following and following in "*[]+-=<^" + ("" if end in in_text else "_"):
                put(following, end + 1)
            elif own:
                put("\\", end)
    return "".join(texts), spans


def _doubled_symbols(source: str) -> set[str]:
    r"""The characters before which `\\` is one backslash, and not a row break."""
    symbols = set(",;!_*")
    if re.search(r"(?<!\\)\\\\\}", source) and re.search(r"(?<!\\)\\\\\{", source):
        symbols |= {"{", "}"}
    if source.count("\\\\|") == source.count("|"):
        symbols.add("|")
    return symbols
