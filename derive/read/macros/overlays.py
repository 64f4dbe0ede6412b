"""Beamer's overlays. What counts is the last slide of a frame: an earlier one may show a slip on purpose."""

import re
from collections.abc import Sequence

from derive.read.macros.names import commands
from derive.read.macros.tokens import Stream, Token, doubted

OVERLAYS = commands("only uncover visible invisible onslide alt temporal action alert")
PASSING = "an overlay shows it on some slides only"

_COUNTLESS = 10_000
_SPECIFICATION = re.compile(r"(?:[a-z]+[:@]|beamer|presentation|handout|article|trans|all|[-+.,|()\d ])+")
_IN_SOURCE = re.compile(r"(?:\\[A-Za-z]+\*?|[}\[]) ?<([^<>$\\\n]{1,40})>|\\pause\b")
_ON_SCREEN = ("", "beamer", "presentation", "all")


def last_slide(source: str) -> int:
    """How many slides the text makes. Steps written with `+` are not counted, and may go on for any number."""
    found = _IN_SOURCE.findall(re.sub(r"(?<!\\)%[^\n]*", "", source))
    written = " ".join(each for each in found if _SPECIFICATION.fullmatch(each))
    return _COUNTLESS if "+" in written else max([1 + found.count(""), *map(int, re.findall(r"\d{1,4}", written))])


def specification(stream: Stream) -> str | None:
    """Takes the `<2-4>` that stands next, if one does."""
    mark = stream.mark()
    if stream.take("<"):
        text = ""
        while len(text) < 40 and (token := stream.next()) and token.text != ">":
            text += token.text
        if stream.last.text == ">" and _SPECIFICATION.fullmatch(text):
            return text
    stream.restore(mark)
    return None


def shows(written: str | None, slide: int) -> bool | None:
    """Whether the slide is among those written. None if that depends on the steps before."""
    entries = [entry for entry in (written or "").replace(" ", "").split("|") if entry and "@" not in entry]
    by_mode = dict((entry, "-") if entry.isalpha() else entry.rpartition(":")[::2] for entry in entries)
    ranges = next((by_mode[mode] for mode in _ON_SCREEN if mode in by_mode), None)
    if ranges is None:
        return not any(entry.isalpha() for entry in entries)
    if re.search("[+.]", ranges):
        return ranges.endswith("-") or None
    return any(
        int(first or 0) <= slide <= int(last or (slide if dash else first))
        for first, dash, last in re.findall(r"(?=[\d-])(\d{0,4})(-?)(\d{0,4})", ranges)
    )


def _versions(name: str, stream: Stream) -> tuple[str | None, list[Token], list[Token]]:
    """An overlay's slides, what they show, and what later ones show."""
    written = specification(stream)
    if name == "\\onslide" and stream.peek() != "{":
        return None, [], []
    if name == "\\temporal":
        stream.argument()
    first = stream.argument()
    second = stream.argument() if name in ("\\alt", "\\temporal") else []
    if written is None and name in ("\\only", "\\alt"):
        written = specification(stream)
    if name in ("\\alert", "\\action"):
        return None, first, []
    return (written, [], first) if name == "\\invisible" else (written, first, second)


def in_formula(name: str, stream: Stream, slides: Sequence[int]) -> list[Token]:
    """What the overlay shows on `slides`: the formula's own last one, and its frame's."""
    written, during, after = _versions(name, stream)
    states = {shows(written, slide) for slide in slides}
    if states == {True}:
        return during
    if states == {False} and name not in ("\\uncover", "\\visible", "\\onslide"):  # which would leave a gap
        return after
    return doubted([*during, *after], PASSING)


def in_prose(name: str, stream: Stream, slide: int) -> list[Token]:
    """Both versions, with any in doubt that the last slide does not show."""
    written, during, after = _versions(name, stream)
    shown = shows(written, slide)
    return [*doubted(during, "" if shown else PASSING), *doubted(after, "" if shown is False else PASSING)]


def in_environment(opening: Token, stream: Stream, slide: int) -> list[Token]:
    r"""The body of an `onlyenv`, or of an `overprint`, in which each `\onslide` starts a version."""
    shown = shows(specification(stream), slide)
    closing = opening.text.replace("\\begin", "\\end", 1)
    body = Stream("", stream.budget)
    body.push(stream.until((closing,)))
    tokens = []
    while token := body.next():
        if token.text == "\\onslide" and closing == "\\end{overprint}":
            shown = shows(specification(body), slide)
        else:
            tokens += doubted([token], "" if shown else PASSING)
    return [*tokens, stream.last]
