"""Titles of exercises and boxes that are set by hand, or by a command whose definition is not at hand."""

import re

from derive.read.formats.pieces import EXERCISE
from derive.read.macros.names import MATH_COMMANDS

_BRACED = r"\{(?:[^{}\n]|\{[^{}\n]{0,80}\}){0,120}\}"
_ARGUMENTS = re.compile(rf"\*?(?:\[[^\[\]\n]{{0,80}}\])?((?:{_BRACED}){{1,6}})(?:\\label{_BRACED})?")
_PARAGRAPH_END = re.compile(r"[ \t]*(?:%[^\n]*)?(?:\n[ \t]*%[^\n]*)*(?:\n[ \t]*\n|\s*\Z)")
_PARAGRAPH_START = re.compile(r"(?:\A\s*|\n[ \t]*\n|\\(?:begin|end)\{[a-z*]+\}[ \t]*\n)(?:[ \t]*%[^\n]*\n)*[ \t]*\Z")
_LOOKBEHIND = 400  # characters
_TITLE_ARGUMENT = re.compile(rf"(?:\[(?P<option>[^\[\]\n]{{0,120}})\])?(?P<braced>{_BRACED})?")
# What only styles, places or illustrates text, and what belongs to the passage before it.
_NO_BOX_COMMAND = re.compile(
    r"\\(?:text[a-z]*|emph|underline|alert|\w*(?:caption|note|fig|image|img|graphic|cite|ref|space|skip|color)\w*"
    r"|[mfh]box|makebox|framebox|centerline|centering|noindent|small|large|footnotesize|onslide|visible|uncover"
    r"|(?:sub)?title|thanks|use\w+|set\w+|add\w+|new\w+|\w*(?:sol(?:ution)?|answer|hint|proof))",
    re.I,
)
_NO_BOX_ENVIRONMENT = re.compile(
    r"(?:\w*(?:block|figure|table|tabular\w*|tblr|list|item\w*|enum\w*|cols?|columns?|page|proof|width|spacing)"
    r"|theorem|thm|lemma|prop\w*|cor\w*|def\w*|rem\w*|sol\w*|answer|description|array|algorithm\w*|adjustbox"
    r"|thebibliography|otherlanguage|parts|subequations|overlayarea)\*?",
    re.I,
)
_BOLD_LINE = re.compile(r"(\*\*|__)(?P<bold>(?:(?!\1).){2,80})\1[:.]?\s*|<(b|strong)>(?P<tagged>[^<>]{2,80})</\3>\s*")
_SHORTCODE = re.compile(r"\{\{[<%]\s*(?P<name>[A-Za-z][\w-]*)(?P<arguments>[^{}]{0,200})[>%]\}\}\s*")
_NO_BOX_SHORTCODE = re.compile(
    r"include|katex|math|highlight|fig\w*|im\w*g\w*|video|youtube|\w*ref|pagebreak|embed|tikz|fa"
)
_GOES_ON = re.compile(
    r"(?:subject(?:ed)? to|such that|s\.t|where|and|or|then|(?:min|max)imi[sz]e|proof|solution|answer)\b", re.I
)


def _words(source: str) -> str:
    return " ".join(re.sub(r"\\[a-zA-Z]+|[{}]", " ", source).split())


def of_command(text: str, start: int, end: int) -> str:
    """The title, if the command at `text[start:end]` and its arguments are a paragraph."""
    arguments = _ARGUMENTS.match(text, end)
    if not arguments or not _PARAGRAPH_END.match(text, arguments.end()):
        return ""
    name = text[start:end]
    if name in MATH_COMMANDS or (_NO_BOX_COMMAND.fullmatch(name) and not name.lower().startswith("\\ex")):
        return ""
    return _words(arguments[1]) if _PARAGRAPH_START.search(text, max(0, start - _LOOKBEHIND), start) else ""


def of_environment(name: str, text: str, position: int) -> str:
    """The title among the arguments that start there. Lengths, keys and placements are none."""
    arguments = _TITLE_ARGUMENT.match(text, position)
    if not arguments or EXERCISE.fullmatch(name) or _NO_BOX_ENVIRONMENT.fullmatch(name):
        return ""
    option = arguments["option"] or ""
    keyed = re.search(r"\btitle *= *([^,]*)", option)
    title = _words(arguments["braced"] or (keyed[1] if keyed else "" if "=" in option else option))
    return title if any(word[0].isupper() and len(word) > 1 for word in title.split()) else ""


def of_line(line: str) -> str:
    """The title, if a line of Markdown is only bold words or a shortcode that opens a box."""
    if shortcode := _SHORTCODE.fullmatch(line):
        names = [shortcode["name"], *re.findall(r'"([^"]*)"', shortcode["arguments"])]
        return "" if _NO_BOX_SHORTCODE.fullmatch(names[0]) or any(map(_GOES_ON.match, names)) else " ".join(names)
    bold = _BOLD_LINE.fullmatch(line)
    title = (bold["bold"] or bold["tagged"]).strip(" *_:") if bold else ""
    return title if title[:1].isalnum() and not title[0].islower() and not _GOES_ON.match(title) else ""
