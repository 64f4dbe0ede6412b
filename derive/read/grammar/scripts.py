"""Subscripts and superscripts: indices, marks, transposes and powers."""

from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from typing import TYPE_CHECKING

from derive.read import tree
from derive.read.grammar.brackets import nest
from derive.read.grammar.ranges import fold_ranges
from derive.read.grammar.tokens import (
    OPERAND_STARTS,
    SCRIPTS,
    Rejected,
    Token,
    after_scripts,
    at,
    span,
    split,
    visible,
)
from derive.read.tree import Name, Node

if TYPE_CHECKING:
    from derive.read.grammar.expressions import Reader

_MARKS = {
    ("joint", "star"): "star",
    ("prime", "'"): "prime",
    ("sign", "+"): "plus",
    ("sign", "-"): "minus",
    ("connective", "and"): "plus",
    ("connective", "or"): "minus",
}
_WORDY = ("words", "big", "function")
_RAISED_OPERATIONS = {
    ("dagger", "dagger"): "dagger",
    ("relation", "perp"): "perp",
    ("joint", "elementwise"): "polar",
    ("joint", "star"): "star",
}


def attach(reader: "Reader", base: Node, start: int) -> Node:
    """The base, which starts at token `start`, with all the scripts that follow it."""
    first = reader.position
    if reader.peek().kind not in ("sub", "sup", "joint"):
        return base
    reader.position = after_scripts(reader.tokens, first)
    raised: list[tuple[list[Token], tuple[int, int]]] = []
    for place in range(first, reader.position):
        script = reader.tokens[place]
        _refuse_hidden_brackets(reader, place)
        content, where = _content(script), span(reader.tokens[start], script)
        reader.descend()
        if not content:
            if reader.context.text[script.end - 1] != "}":
                raise Rejected(f"nothing follows {reader.written(script)}", script)
        elif script.kind == "sub" and raised and _is_entry_of_result(base, raised[0][0], content):
            base = tree.Subscript(_raise(reader, base, *raised.pop(0)), indices(reader, content), span=where)
        elif script.kind == "sub":
            base = _lower(reader, base, content, where)
        else:
            if not raised and isinstance(base, Name) and not _twin_marks(content):
                base, content = _decorate(reader, base, content, where)
            if content:
                raised.append((content, where))
    if len(raised) == 1 and isinstance(base, Name) and (marks := _twin_marks(raised[0][0])):
        return _twins(reader, base, marks, start)
    for content, where in raised:
        base = _raise(reader, base, content, (where[0], max(where[1], base.span[1])))
    if isinstance(base, Name) and reader.peek().is_a("joint", "star") and _ends_operand(reader.peek(1)):
        reader.take()
        base = _marked(base, "star", reader.since(start))
    return base


def _content(script: Token) -> list[Token]:
    """What a script holds. A superscript within it that hangs on nothing, as in `x^{'}`, is opened."""
    content = visible(nest(script.args[0]))
    if script.kind == "sup" and content and all(token.kind == "sup" for token in content):
        return [token for inner in content for token in _content(inner)]
    return content


def _twins(reader: "Reader", name: Name, marks: tuple[str, str], start: int) -> Node:
    r"""`\xi^{(*)}` and `\xi^\pm` each name two variables at once."""
    where = reader.since(start)
    pair = (_marked(name, mark, where) if mark else replace(name, span=where) for mark in marks)
    return tree.Listing(tuple(pair), span=where)


def _twin_marks(content: list[Token]) -> tuple[str, str] | None:
    if len(content) == 1 and content[0].is_a("sign", "±"):
        return "plus", "minus"
    starred = len(content) == 1 and content[0].is_a("group", "()") and [t.text for t in content[0].args[0]] == ["star"]
    return ("", "star") if starred else None


def _ends_operand(token: Token) -> bool:
    return token.kind not in OPERAND_STARTS and token.kind not in ("sign", "dots", "words", "joint")


def _refuse_hidden_brackets(reader: "Reader", place: int) -> None:
    """`{a + b}^2` shows one thing and probably means another."""
    scope = reader.tokens[place - 1].tail.scope
    if not scope.plain or scope.end > reader.tokens[place].start:
        return
    inside = place - 1
    while inside > 0 and reader.tokens[inside - 1].start > scope.start:
        if reader.tokens[inside].kind == "sign":
            raise Rejected("a script hangs on a sum that has no visible brackets", reader.tokens[place])
        inside -= 1


def _is_entry_of_result(base: Node, raised: list[Token], lowered: list[Token]) -> bool:
    """`K^{-1}_{ij}` is an entry of the inverse, where `x^T_i` is the transpose of an entry."""
    if not isinstance(base, Name) or not base.letter[0].isupper() or base.font == "bb" or len(lowered) < 2:
        return False
    return [token.text for token in raised] in (["-", "1"], ["T"]) and not _word(lowered)


def _marked(name: Name, mark: str, where: tuple[int, int]) -> Name:
    return replace(name, marks=tuple(sorted((*name.marks, mark))), span=where)


def _positive_part(base: Node, where: tuple[int, int]) -> Node:
    inner = base.items[0] if isinstance(base, tree.Group) else base.body if isinstance(base, tree.Norm) else base
    return tree.Call("max", (tree.Number(Fraction(0), span=where), inner), span=where)


def _operation(name: str, base: Node, where: tuple[int, int]) -> Node:
    is_wrapped = isinstance(base, tree.Group) and len(base.items) == 1 and base.brackets != "{}"
    return tree.Call(name, tree.children(base) if is_wrapped else (base,), span=where)


def _is_of_matrices(node: Node) -> bool:
    """Whether it only multiplies capital letters, so that a raised plus makes its pseudo-inverse."""
    names = [part for part in tree.walk(node) if not isinstance(part, tree.Group | tree.Product | tree.Transpose)]
    return len(names) > 1 and all(isinstance(name, Name) and name.letter[0].isupper() for name in names)


def _is_bracketed(node: Node) -> bool:
    return isinstance(node, tree.Group) and len(node.items) == 1


def _lower(reader: "Reader", base: Node, content: list[Token], where: tuple[int, int]) -> Node:
    texts = [token.text for token in content]
    if isinstance(base, Name):
        if base.font == "bb" and texts in ([">=", "0"], [">", "0"], [">="], [">"]):
            return replace(base, marks=("plus",) * (1 if texts[0] == ">=" else 2), span=where)
        if base.font == "bb" and content[0].kind == "relation":
            bound = tree.Relation((None, reader.read(content[1:])), (texts[0],), span=span(content[0], content[-1]))
            return replace(base, below=(bound,), span=where)
        if all((token.kind, token.text) in _MARKS for token in content):
            for token in content:
                base = _marked(base, _MARKS[token.kind, token.text], where)
            return base
        return replace(base, below=base.below + indices(reader, content), span=where)
    if texts == ["+"] and (_is_bracketed(base) or (isinstance(base, tree.Norm) and base.single)):
        return _positive_part(base, where)
    if texts == ["-"] and _is_bracketed(base):
        return _operation("negative_part", base, where)
    if isinstance(base, tree.Norm) and not base.order:
        first, last = span(content[0], content[-1])
        if texts[0] in ("ell", "L", "l") and len(content) == 2 and content[1].kind in ("sub", "number"):
            texts = [token.text for token in content[1].args[0]] if content[1].args else texts[1:]
        order = texts[0] if texts in (["1"], ["2"], ["infinity"]) else reader.context.text[first:last]
        return replace(base, order=order, span=where)
    if isinstance(base, tree.Inner) and (content[0].font in ("cal", "bb") or texts in (["H"], ["F"], ["2"])):
        return replace(base, span=where)  # it only names the space
    sized = content[0].kind == "letter" and texts[1:] in ([], ["times", "1"])
    if isinstance(base, tree.Number) and base.value in (0, 1) and sized:
        return tree.Number(base.value, True, span=where)
    return tree.Subscript(base, indices(reader, content), span=where)


def _word(tokens: list[Token]) -> str:
    """The word that a script spells, or "" if it holds indices."""
    if len(tokens) == 1 and (tokens[0].kind in _WORDY or tokens[0].font == "text"):
        return tokens[0].text
    if len(tokens) < 2 or any(token.kind != "letter" or len(token.text) > 1 or token.marks for token in tokens):
        return ""
    if any(left.end != right.start for left, right in pairwise(tokens)):
        return ""
    word = "".join(token.text for token in tokens)
    if len(word) == 2:
        return word if word.isupper() or word in ("sv", "ls", "eq", "up") else ""
    return "" if set(word) <= set("ijklmn") else word


def _sign_as_word(tokens: list[Token]) -> str:
    is_label = len(tokens) == 1 and tokens[0].text in ("perp", "times") and tokens[0].kind != "letter"
    return tokens[0].text if is_label else ""


def indices(reader: "Reader", content: list[Token]) -> tuple[Node, ...]:
    if len(content) == 1 and content[0].kind in ("letter", "number") and content[0].font != "text":
        return (reader.read(content),)
    found: list[Node] = []
    for part in split(fold_ranges(content), {"comma"}):
        if word := _word(part) or _sign_as_word(part):
            found.append(Name(word, "text", span=span(part[0], part[-1])))
        elif part and all(
            token.kind in ("letter", "number") or token.kind in SCRIPTS or _is_blank(token) for token in part
        ):
            found += _side_by_side(reader, part)
        else:
            found.append(reader.read(part))
    return tuple(found)


def _is_blank(token: Token) -> bool:
    return token.is_a("joint", "dot", "bullet", "star") or token.is_a("relation", ":") or token.kind == "stop"


def _side_by_side(reader: "Reader", tokens: list[Token]) -> list[Node]:
    found: list[Node] = []
    position = 0
    while position < len(tokens):
        token, end = tokens[position], after_scripts(tokens, position + 1)
        if not _is_blank(token):
            found.append(reader.read(tokens[position:end]))
        elif end > position + 1 or 0 < position < len(tokens) - 1:
            return [reader.read(tokens)]
        else:
            found.append(tree.Special("placeholder", span=span(token, token)))
        position = end
    return found


def _is_transpose(reader: "Reader", base: Node, token: Token) -> bool:
    if token.kind == "transpose" or (token.kind == "prime" and not isinstance(base, Name)):
        return True
    if isinstance(base, Name) and (base.font == "bb" or (base.letter == "e" and token.text == "t" and not base.font)):
        return False
    if token.is_a("letter", "t"):
        return not reader.context.t_is_index and isinstance(base, Name | tree.Group | tree.Matrix)
    return token.is_a("letter", "T")


def _decorate(reader: "Reader", name: Name, content: list[Token], where: tuple[int, int]) -> tuple[Name, list[Token]]:
    """Move the marks and bracketed indices at the front of a superscript onto the name."""
    indexed = (
        len(content) == 1 and content[0].kind == "group" and [t.text for t in content[0].args[0]] in (["i"], ["j"])
    )
    exponential = name.letter == "e" and not name.font and not name.below and not indexed
    if name.font != "bb" and not exponential and all(map(_word, split(content, {"comma"}))):
        return replace(name, above=name.above + indices(reader, content), span=where), []
    if len(content) == 2 and _is_transpose(reader, name, content[0]) and content[1].is_a("joint", "star"):
        content = content[::-1]
    position = 0
    while position < len(content) and at(content, position + 1).kind != "sub":
        token, rest = content[position], content[position + 1 :]
        mark = _MARKS.get((token.kind, token.text))
        if mark and (token.kind != "sign" or all(_follows_sign_mark(other, token) for other in rest)):
            name = _marked(name, mark, where)
        elif token.is_a("group", "()") and name.font != "bb" and not exponential and _may_follow_index(rest):
            name = replace(name, above=name.above + indices(reader, visible(token.args[0])), span=where)
        else:
            break
        position += 1
        if position > 6:
            raise Rejected("a symbol has too many marks", token)
        if len(rest) == 1 and rest[0].kind == "sup":  # `x^{(i)^T}`
            return name, _content(rest[0])
        position += at(content, position).kind == "comma"
    return name, content[position:]


def _follows_sign_mark(token: Token, sign: Token) -> bool:
    return (token.kind, token.text) in _MARKS or (sign.text == "+" and token.text == "T")


def _may_follow_index(rest: list[Token]) -> bool:
    return all(
        token.kind in ("transpose", "prime", "sup", "number", "comma") or token.text in ("T", "t", "star")
        for token in rest
    )


def _raise(reader: "Reader", base: Node, content: list[Token], where: tuple[int, int]) -> Node:
    only = content[0] if len(content) == 1 else None
    if only and _is_transpose(reader, base, only):
        return tree.Transpose(base, span=where)
    if only and only.is_a("sign", "+") and _is_bracketed(base):
        return _operation("dagger", base, where) if _is_of_matrices(base) else _positive_part(base, where)
    if only and only.is_a("sign", "-") and _is_bracketed(base):
        return _operation("negative_part", base, where)
    if only and only.is_a("joint", "star") and isinstance(base, tree.Transpose) and isinstance(base.base, Name):
        return tree.Transpose(_marked(base.base, "star", where), span=where)
    if only and (only.kind, only.text) in _RAISED_OPERATIONS and not isinstance(base, tree.Number):
        return _operation(_RAISED_OPERATIONS[only.kind, only.text], base, where)
    if len(content) == 2 and content[0].is_a("letter", "i", "j") and content[1].text == "T" and base != Name("e"):
        return tree.Transpose(tree.Power(base, reader.read(content[:1]), span=where), span=where)
    if len(content) == 2 and content[0].is_a("sign", "-") and content[1].text == "T":
        one = tree.Number(Fraction(1), span=where)
        return tree.Transpose(tree.Power(base, tree.Signed("-", one, span=where), span=where), span=where)
    return tree.Power(base, reader.read(content), span=where)
