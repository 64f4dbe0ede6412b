"""Tells words from formulas in Markdown, and takes the markup out of the words."""

import html
import re

_MARKUP = re.compile(
    r"\]\([^()\n]{0,500}(?:\([^()\n]{0,200}\)[^()\n]{0,200})?\)|\{[#:.][^{}\n]{0,200}\}"  # link targets, attributes
    r"|(?<![\^{\\*])\*{2,3}|(?<![\w^{\\*])\*(?=\S)|(?<=[^\s^{\\*])\*(?![\w*])|^\*|(?<=\s)\*\Z"
    r"|(?<![\w}\\])_{1,3}+(?![\s{])|(?<=[^\s_\\])_{1,3}+(?![\w{\\])"
)
_LINK_OPENING = re.compile(r"\[(?=[^\[\]\n]{0,300}\]\()")
_ESCAPED = re.compile(r"\\([$*_#\[\]()<>`.!-])")
_ENTITY = re.compile(r"&#?\w{1,10};")
_TEXT_GROUP = re.compile(r"\\(?:text[a-z]*|mbox|hbox|mathrm|operatorname|intertext|tag|label)\s*\{[^{}]*\}|%[^\n]*")
_WORD = re.compile(r"(?<![\\\w])[^\W\d_]{2,}+(?![\w({^])")
_IDEOGRAPH = re.compile("[\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af]")
_SIGN = re.compile(r"\\[A-Za-z|]|[=^_<>≤≥∑∈]")


def tidy(text: str) -> str:
    text = _ESCAPED.sub(r"\1", _MARKUP.sub("", _LINK_OPENING.sub("", text)))
    return _ENTITY.sub(lambda match: html.unescape(match[0]), text)


def has_signs(text: str) -> bool:
    return _SIGN.search(text) is not None


def word_count(text: str) -> int:
    """Words outside `\\text{...}`. Two ideographs count as one."""
    text = _TEXT_GROUP.sub(" ", text)
    return max(len(_WORD.findall(text)), len(_IDEOGRAPH.findall(text)) // 2)


def is_between_dollars_by_chance(content: str, following: str) -> bool:
    """Whether two dollars are prices, or the ends of different formulas, and not the ends of one."""
    if not content.strip():
        return True
    words, signs = word_count(content), has_signs(content)
    loose_end = content[-1].isspace() or content[-1] in "(-–/"
    opens_another = following == "\\" or (following.isascii() and following.isalnum())
    if content[0].isdigit() and "\\" not in content:
        if following.isdigit() and (loose_end or not signs):
            return True
        if loose_end and words >= (3 if signs else 1):
            return True
    if loose_end and opens_another and words >= (4 if signs else 1):
        return True
    return not signs and words >= 3 and (content[0].isspace() or content[0].isdigit() or loose_end or opens_another)
