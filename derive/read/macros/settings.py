"""Macros declared for MathJax or KaTeX, in front matter, a script or a site's settings. Nothing is run."""

import re

from derive.read.macros.definitions import PLAIN, make_macro
from derive.read.macros.expander import learn
from derive.read.macros.standard import may_define
from derive.read.macros.table import Macros
from derive.read.macros.tokens import tokenise

_SECTION = re.compile(r"""^([ \t]*+)[^\n]{0,200}?\b(?:\w{0,20}macros|math)["']?[ \t]*[:=][ \t]*(\{?)""", re.I | re.M)
_ENTRY = re.compile(
    r"""(?<![\w\\])\\{0,2}(?P<name>[A-Za-z]++)["']?[ \t]*+:[ \t]*+(?:\[\s*+)?(?P<raw>r?)"""
    r"""(?:(?P<quote>["'])(?P<body>(?:\\.|(?!(?P=quote))[^\\\n])*+)(?P=quote)|(?P<bare>\\[^\n]*+))"""
)
_BRACE_OR_STRING = re.compile(r"""[{}]|"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'""")


def learn_settings(text: str, macros: Macros) -> None:
    """Reads tables such as `macros: {RR: "\\\\mathbb{R}"}`, and any plain TeX definitions."""
    position = 0
    while section := _SECTION.search(text, position):
        position = _end_of_braces(text, section.end()) if section[2] else _end_of_indent(text, section)
        for entry in _ENTRY.finditer(text, section.end(), position):
            body = entry["bare"] or entry["body"]
            if not entry["raw"] and not re.search(r"(?<!\\)\\[A-Za-z]", body):
                body = body.replace("\\\\", "\\")
            count = max(map(int, re.findall("#([1-9])", body)), default=0)
            macro = make_macro([PLAIN] * count, tokenise(body.strip()))
            if may_define("\\" + entry["name"], macro):
                macros.define("\\" + entry["name"], macro)
    learn(text, macros)


def _end_of_braces(text: str, start: int) -> int:
    depth = 1
    for match in _BRACE_OR_STRING.finditer(text, start):
        depth += (match[0] == "{") - (match[0] == "}")
        if depth == 0:
            return match.end()
    return len(text)


def _end_of_indent(text: str, section: re.Match[str]) -> int:
    match = re.compile(rf"\n[ \t]{{0,{min(len(section[1]), 200)}}}\S").search(text, section.end())
    return match.start() if match else len(text)
