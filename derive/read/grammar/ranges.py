"""Find where indices run, in all its spellings, and fold each such phrase into one "range" token.

The token's arguments are the indices, the first value, the last value and the set; any but the first may be empty.
"""

from derive.read.grammar.brackets import nest
from derive.read.grammar.tokens import (
    NOTHING,
    OPERAND_ENDS,
    OPERAND_STARTS,
    SEPARATORS,
    Token,
    after_scripts,
    at,
    merged,
    split,
    visible,
)
from derive.read.grammar.vocabulary import INDEX_LETTERS, SIZE_LETTERS
from derive.read.grammar.words import ends_in_quantifier

Run = tuple[list[Token], list[Token], int]  # first value, last value, and the position after them
Found = tuple[Token, int] | None  # the folded phrase, and the position after it
_MAX_INDICES = 8


def fold_ranges(tokens: list[Token]) -> list[Token]:
    if all(token.kind not in ("relation", "forall", "words", "group") for token in tokens):
        return tokens
    output: list[Token] = []
    position = 0
    while position < len(tokens):
        token = tokens[position]
        folded, position = _phrase(tokens, position, at(output, len(output) - 1)) or (token, position + 1)
        output.append(merged("words", "for all", token) if folded.kind == "forall" else folded)
    return output


def _phrase(tokens: list[Token], position: int, previous: Token) -> Found:
    token = tokens[position]
    if token.kind == "forall":
        return _quantified(tokens, position + 1, token)
    if not (previous is NOTHING or previous.kind in SEPARATORS | OPERAND_ENDS or previous.is_a("relation", ":")):
        return None
    if token.kind in ("letter", "number"):
        if previous.kind == "words" and ends_in_quantifier(previous.text):
            return _quantified(tokens, position, token)
        return _range(tokens, position, previous.kind not in OPERAND_ENDS)
    if token.is_a("group", "()", "[]"):
        inner = visible(token.args[0])
        found = _phrase(inner, 0, NOTHING) if at(inner, 0).kind in ("letter", "number", "forall") else None
        if found and found[1] == len(inner):
            return _stretched(found[0], token, token), position + 1
    return None


def _stretched(folded: Token, first: Token, last: Token) -> Token:
    return merged(folded.kind, folded.text, first, last, *folded.args)


def _is_index(token: Token) -> bool:
    return token.kind == "letter" and token.text in INDEX_LETTERS | {"ell"} and not token.font


def _after_primes(tokens: list[Token], position: int) -> int:
    while (script := at(tokens, position)).kind == "sup" and at(script.args[0], 0).kind == "prime":
        position += 1
    return position


def _indices(tokens: list[Token], position: int, *, several: bool) -> int:
    """The position after `i` or `i, j'`."""
    end = _after_primes(tokens, position + 1)
    for _ in range(_MAX_INDICES if several and _is_index(tokens[position]) else 0):
        if at(tokens, end).kind != "comma" or not _is_index(at(tokens, end + 1)):
            break
        end = _after_primes(tokens, end + 2)
    return end


def _range(tokens: list[Token], start: int, fresh: bool) -> Found:
    """`i = 1, ..., n`, `i in [n]` or `1 <= i <= n`. One that is not `fresh` follows a statement with no separator."""
    first = tokens[start]
    if first.kind == "number":
        return _between(tokens, start) if fresh or first.space else None
    end = _indices(tokens, start, several=fresh or first.space > 0)
    sign = _skip_gaps(tokens, end)
    if not at(tokens, sign).is_a("relation", "=", "in") or not (fresh or _is_index(first)):
        return None
    following = _skip_gaps(tokens, sign + 1)
    run = _set(tokens, following, _is_index(first)) or _run(tokens, following, _is_index(first))
    if not run:
        return None
    if run[0] and run[0][0].kind == "bad":
        return merged("bad", run[0][0].text, first, tokens[run[2] - 1]), run[2]
    return merged("range", "", first, tokens[run[2] - 1], tokens[start:end], run[0], run[1], []), run[2]


def _skip_gaps(tokens: list[Token], position: int) -> int:
    while at(tokens, position).kind == "gap":
        position += 1
    return position


def _bound(tokens: list[Token], start: int) -> int:
    """The position after a bound such as `n`, `2n`, `N_s - 1` or `|S|`; `start` if there is none."""
    position = start
    while at(tokens, position).kind in ("letter", "number", "group", "special"):
        letter, after = at(tokens, position + 1), at(tokens, position + 2)
        if tokens[position].kind == "number" and letter.kind == "letter" and not letter.space:
            position += letter.text in SIZE_LETTERS and after.kind not in ("sub", "relation")
        position = after_scripts(tokens, position + 1)
        sign = at(tokens, position)
        starts_statement = sign.space > 0 and at(tokens, position + 1).kind != "number"
        if not sign.is_a("sign", "+", "-") or starts_statement or position - start > 8:
            return position
        position += 1
    return start


def _run(tokens: list[Token], start: int, index: bool) -> Run | None:
    """`1, 2, ..., n` with or without its commas, `1:n`, and `1, 2, 3`."""
    position = _bound(tokens, start)
    first = tokens[start:position]
    if not first or (first[0].kind != "number" and not index) or first[0].kind == "group":
        return None
    sign = at(tokens, position)
    if sign.is_a("relation", ":") or first[0].hint == "overlined" or (index and sign.text in ("to", "sim")):
        end = _bound(tokens, position + 1)
        simple = end > position + 1 and at(tokens, end).kind not in OPERAND_STARTS | {"relation"}
        return (first, tokens[position + 1 : end], end) if simple and first[0].kind == "number" else None
    listed = [first]
    while at(tokens, position).kind == "comma" and at(tokens, position + 1).kind == "number" and len(listed) < 12:
        if at(tokens, position + 2).kind in ("relation", "sign", "letter"):
            break
        listed.append([tokens[position + 1]])
        position += 2
    steady = len(listed) == 1 or _is_counting(listed)
    dots = _skip_gaps(tokens, position + (at(tokens, position).kind == "comma"))
    lone_stop = at(tokens, dots).kind == "stop" and dots > position and at(tokens, dots + 1).kind == "comma"
    if at(tokens, dots).kind != "dots" and not lone_stop:
        return (first, listed[-1], position) if index and steady and len(listed) > 1 else None
    while at(tokens, dots + 1).kind in ("dots", "stop"):
        dots += 1
    last = _skip_gaps(tokens, dots + 1 + (at(tokens, dots + 1).kind == "comma"))
    end = _bound(tokens, last)
    final = at(tokens, end + 1)
    one_more = end > last + 2 and at(tokens, end).kind == "comma" and final.is_a("letter", tokens[last].text)
    if one_more and at(tokens, end + 2).kind in SEPARATORS | {"nothing"}:  # `n - 1, n`
        last, end = end + 1, end + 2
    if not steady:
        first = [merged("bad", "a range does not count in steps of one", first[0])]
    return (first, tokens[last:end], end) if end > last else (first, [], dots + 1)


def _is_counting(values: list[list[Token]]) -> bool:
    if any(len(value) != 1 or not value[0].text.isdecimal() for value in values):
        return False
    return all(int(value[0].text) == int(values[0][0].text) + step for step, value in enumerate(values))


def _set(tokens: list[Token], position: int, index: bool) -> Run | None:
    """A run in brackets, `[n]`, or `[1, n]` for an index."""
    group = at(tokens, position)
    if not group.is_a("group", "{}", "[]", "()") or at(tokens, position + 1).kind in ("sub", "sup"):
        return None
    inner = visible(group.args[0])
    if len(inner) == 1 and inner[0].is_a("group", "[]"):
        inner = visible(inner[0].args[0])
    run = _run(inner, 0, index and at(inner, 0).text != "0")
    if run and run[2] == len(inner):
        return run[0], run[1], position + 1
    parts = split(inner, {"comma"})
    if (
        group.text == "[]"
        and at(tokens, position - 1).text == "in"
        and len(parts) == 1
        and inner
        and _bound(inner, 0) == len(inner)
    ):
        return [merged("number", "1", group)], inner, position + 1
    if index and len(parts) == 2 and _is_start(parts[0]) and _is_size(parts[1]) and group.text == "[]":
        return parts[0], parts[1], position + 1
    return None


def _is_start(tokens: list[Token]) -> bool:
    return len(tokens) == 1 and tokens[0].is_a("number", "0", "1")


def _is_size(tokens: list[Token]) -> bool:
    first = at(tokens, 0)
    sized = (first.kind == "letter" and first.text in SIZE_LETTERS) or first.is_a("group", "|")
    return sized and _bound(tokens, 0) == len(tokens)


def _between(tokens: list[Token], start: int) -> Found:
    first = tokens[start]
    if first.text == "0" and at(tokens, start + 1).is_a("relation", "<") and at(tokens, start + 2).text in ("i", "j"):
        first = merged("number", "1", first)
    elif not _is_start([first]) or not at(tokens, start + 1).is_a("relation", "<="):
        return None
    if not _is_index(at(tokens, start + 2)):
        return None
    sign = _indices(tokens, start + 2, several=True)
    end = _bound(tokens, sign + 1)
    last = tokens[sign + 1 : end]
    if not at(tokens, sign).is_a("relation", "<=", "<") or not _is_size(last):
        return None
    if at(tokens, end).kind == "relation" and tokens[end].text != ":":
        return None
    if tokens[sign].text == "<":
        last = [*last, merged("sign", "-", last[-1]), merged("number", "1", last[-1])]
    return merged("range", "", tokens[start], tokens[end - 1], tokens[start + 2 : sign], [first], last, []), end


def _quantified(tokens: list[Token], start: int, sign: Token) -> Found:
    """What follows a `for all`. A condition on the indices stays behind, as a statement of its own."""
    if at(tokens, start).kind == "sub":
        inner = visible(nest(tokens[start].args[0]))
        found = _quantified(inner, 0, sign) if at(inner, 0).kind != "sub" else None
        if not found or found[1] != len(inner):
            return None
        return _stretched(found[0], sign, tokens[start]), start + 1
    start = _skip_gaps(tokens, start)
    first = at(tokens, start)
    if first.kind in ("letter", "number") and (found := _range(tokens, start, True)):
        return _stretched(found[0], sign, found[0]), found[1]
    if first.is_a("group", "()"):
        names, end = visible(first.args[0]), start + 1
    elif first.kind == "letter":
        end = _bound_names(tokens, start)
        names = tokens[start:end]
    else:
        return None
    following = at(tokens, end)
    after = _bound(tokens, end + 1)
    if following.is_a("relation", "in") and after > end + 1 and at(tokens, after).kind not in ("bad", "joint", "set"):
        return merged("range", "", sign, tokens[after - 1], names, [], [], tokens[end + 1 : after]), after
    conditioned = following.kind == "relation" and following.text != ":"
    if sign is first and not conditioned and following is not NOTHING and following.kind not in SEPARATORS:
        return None
    return merged("range", "", sign, tokens[end - 1], names, [], [], []), start if conditioned else end


def _bound_names(tokens: list[Token], start: int) -> int:
    end = after_scripts(tokens, start + 1)
    for _ in range(_MAX_INDICES):
        name = at(tokens, end + 1)
        if at(tokens, end).kind != "comma" or name.kind != "letter" or _is_index(name) != _is_index(tokens[start]):
            break
        after = after_scripts(tokens, end + 2)
        following = at(tokens, after)
        if following is not NOTHING and following.kind not in SEPARATORS and not following.is_a("relation", "in", ":"):
            break
        if _range(tokens, end + 1, True):
            break
        end = after
    return end
