"""Takes out of an expanded formula what only arranges it on the page: kerns, boxes, operator classes, overlays."""

import re

from derive.read.limits import Budget
from derive.read.macros.names import commands
from derive.read.macros.overlays import OVERLAYS, in_formula, last_slide, specification
from derive.read.macros.tokens import SPACES, Stream, Token, Unexpandable, spell, tokenise

_KERNS = commands("kern mkern hskip mskip raise lower")
_DIMENSION = re.compile(r"[-+ ]*[\d.]+ ?(?:pt|em|ex|mu|cm|mm|in|bp|sp)")
_BOXES = {"\\raisebox": 1, "\\scalebox": 1, "\\resizebox": 2, "\\colorbox": 1, "\\fcolorbox": 2, "\\tikzmarknode": 1}
_TAKES_OVERLAY = commands("color textcolor textbf emph structure")
_FONTS = commands("mathrm rm text textrm mbox mathsf sf operatorname mathbf bf textnormal !") | {"{", "}"}
_GAPS = commands(", ; :") | SPACES | {"~", "\\ "}
_WATCHED = _KERNS | OVERLAYS | _TAKES_OVERLAY | {*_BOXES, "\\mathop", "\\mbox", "\\text"}


def simplify(tokens: list[Token], budget: Budget, last_of_frame: int = 1) -> list[Token]:
    if not any(token.text in _WATCHED for token in tokens):
        return tokens
    stream = Stream("", budget)
    stream.push(tokens)
    own = last_slide(spell(tokens))
    slides = own, max(own, last_of_frame)
    result = []
    while token := stream.next():
        mark = stream.mark()
        try:
            replacement = _replacement(token, stream, slides) if token.text in _WATCHED else None
        except Unexpandable:
            replacement = None
        if replacement is None:
            stream.restore(mark)
            result.append(token)
        else:
            stream.push(replacement)
    return result


def _replacement(token: Token, stream: Stream, slides: tuple[int, int]) -> list[Token] | None:
    name = token.text
    if name in _KERNS:
        return [] if _skip_dimension(stream) else None
    if name in OVERLAYS:
        return in_formula(name, stream, slides)
    if name in _TAKES_OVERLAY:
        return [token] if specification(stream) is not None else None
    if name in _BOXES:
        stream.optional()
        for _ in range(_BOXES[name]):
            stream.argument()
        return [each for each in stream.argument() if each.text != "$"]
    content = stream.argument()
    whole = token._replace(end=max(token.end, stream.last.end), trail=(*token.trail, name))
    if name == "\\mathop":
        return _operator(content, whole)
    inner = [each for each in content if each.text not in SPACES and each.text not in ("$", "\\boldmath")]
    return _wrapped("\\boldsymbol", inner, whole) if any(each.text == "\\boldmath" for each in content) else None


def _operator(content: list[Token], place: Token) -> list[Token]:
    letters = [t._replace(text=" ") if t.text in _GAPS else t for t in content if t.text not in _FONTS]
    if re.fullmatch(r"[A-Za-z][A-Za-z. ]+", spell(letters)):
        first = next(k for k, letter in enumerate(letters) if letter.text != " ")
        return _wrapped("\\operatorname", letters[first:], place)
    return _wrapped("", content, place) if content and content[0].text in ("\\rm", "\\bf", "\\sf") else content


def _wrapped(command: str, content: list[Token], place: Token) -> list[Token]:
    *opening, closing = (place._replace(text=each.text) for each in tokenise(command + "{}"))
    return [*opening, *content, closing]


def _skip_dimension(stream: Stream) -> bool:
    text = ""
    while len(text) < 16 and (token := stream.next()):
        text += token.text
        if _DIMENSION.fullmatch(text):
            return True
    return False
