"""Plants slips in the proved formulas of a document: a sign turned, or a coefficient raised by one."""

import re
from typing import NamedTuple

from tests.check.notes import findings

# A number in a script or a fraction's shorthand is left alone. So is zero: a weaker bound would still be true.
_SPOT = re.compile(r"(?<= )[-+](?= )|(?<=[ (])[1-9]\d*")


class Slip(NamedTuple):
    text: str
    line: int
    column: int


def _changed(token):
    return {"+": "-", "-": "+"}.get(token) or str(int(token) + 1)


def _is_outer_sign(spot):
    before = spot.string[: spot.start()]
    return spot[0] in "+-" and before.count("(") == before.count(")")


def slips_in(text):
    lines, found = text.splitlines(keepends=True), []
    for finding in findings(text):
        place = finding.place
        start = sum(map(len, lines[: place.line - 1])) + place.column - 1
        for spot in _SPOT.finditer(finding.source) if finding.verdict == "proved" else ():
            if finding.code == "lagrangian" and _is_outer_sign(spot):
                continue  # the multiplier of an equality may have either sign
            slipped = text[: start + spot.start()] + _changed(spot[0]) + text[start + spot.end() :]
            found.append(Slip(slipped, place.line, place.column))
    return found
