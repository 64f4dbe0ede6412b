"""A file's fixes as a unified diff."""

import os
import re
from difflib import diff_bytes, unified_diff

from derive.report.findings.terminal import Terminal
from derive.report.plain import printable

LINE = re.compile(rb"[^\n]*\n|[^\n]+")
STYLE_OF_SIGN = {"+": "added", "-": "removed", "@": "frame"}
_NEEDS_QUOTING = re.compile(rb'[\x00-\x1f\x7f"\\]')


def patch(path: str, before: bytes, after: bytes) -> bytes:
    """Exact to the byte, whatever the encoding and the line ends, so that `patch -p0` applies it."""
    name = os.fsencode(path)
    if _NEEDS_QUOTING.search(name) or name != name.strip():
        name = b'"%s"' % _NEEDS_QUOTING.sub(lambda match: b"\\%03o" % ord(match[0]), name)
    name += b"\t" if b" " in name else b""  # how a patch ends a name that holds spaces
    lines = diff_bytes(unified_diff, LINE.findall(before), LINE.findall(after), name, name)
    return b"".join(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)


def for_terminal(path: str, before: str, after: str, terminal: Terminal) -> str:
    """A patch to be read and not applied."""
    exact = patch(path, before.encode(errors="replace"), after.encode(errors="replace"))
    lines = [printable(line.rstrip(b"\r\n").decode(errors="replace")) for line in LINE.findall(exact)]
    return "\n".join(terminal.paint(x, STYLE_OF_SIGN[x[0]]) if x[:1] in STYLE_OF_SIGN else x for x in lines)
