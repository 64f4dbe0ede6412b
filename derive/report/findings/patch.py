"""A file's fixes as a unified diff."""

import re
from difflib import unified_diff

from derive.report.findings.terminal import Terminal
from derive.report.plain import one_line, printable

LINE = re.compile(r"[^\n]*\n|[^\n]+")
STYLE_OF_SIGN = {"+": "added", "-": "removed", "@": "frame"}


def patch(path: str, before: str, after: str) -> str:
    """Exact to the character, line ends included, so that `patch -p0` applies it."""
    name = one_line(path)
    name += "\t" if " " in name else ""  # how a patch ends a name that holds spaces
    lines = unified_diff(LINE.findall(before), LINE.findall(after), name, name)
    return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)


def for_terminal(text: str, terminal: Terminal) -> str:
    """A patch to be read and not applied."""
    lines = [printable(line.rstrip("\r\n")) for line in LINE.findall(text)]
    return "\n".join(terminal.paint(x, STYLE_OF_SIGN[x[0]]) if x[:1] in STYLE_OF_SIGN else x for x in lines)
