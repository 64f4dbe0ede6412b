r"""Put back the commas that lie within one statement, as in `\xi_i, \xi_i^* \ge 0`."""

from derive.read.grammar.tokens import Part, Token, at, holds, is_extremum, is_name, is_number, merged, split
from derive.read.grammar.vocabulary import INDEX_LETTERS

_DIRECTIONS = {"<": "up", "<=": "up", ">": "down", ">=": "down"}


def join_listings(parts: list[Part]) -> list[Part]:
    output: list[Part] = []
    position = 0
    while position < len(parts):
        first = parts[position]
        position += 1
        if isinstance(first, Token):
            output.append(first)
            continue
        statements, commas = [first], []
        while position + 1 < len(parts):
            comma, statement = parts[position], parts[position + 1]
            if isinstance(comma, list) or not comma.is_a("link", "comma") or isinstance(statement, Token):
                break
            commas.append(comma)
            statements.append(statement)
            position += 2
        output.append(first)
        for comma, statement, joined in zip(commas, statements[1:], _joints(statements, commas), strict=True):
            if joined:
                first += [merged("comma", ",", comma), *statement]
            else:
                output += [comma, first := statement]
    return output


def _joints(statements: list[list[Token]], commas: list[Token]) -> list[bool]:
    """For each comma, whether it lies within a statement."""
    joined = [False] * len(commas)
    related = [place for place, statement in enumerate(statements) if holds(statement, "relation")]
    for before, after in zip([-1, *related], [*related, len(statements)], strict=True):
        left = statements[before] if before >= 0 else []
        right = statements[after] if after < len(statements) else []
        between = statements[before + 1 : after]
        start = stop = after
        if left and _shares_bounds(left, between, right):
            start, stop = before, min(after, len(commas))
        elif right:
            subject = split(right, {"relation"})[0]
            while start - 1 > before and _is_alike(statements[start - 1], subject):
                start -= 1
        for place in range(start, stop):
            joined[place] = commas[place].hint != ";"
        _keep_broken_brackets_whole(statements, before, after, joined)
    return joined


def _keep_broken_brackets_whole(statements: list[list[Token]], before: int, after: int, joined: list[bool]) -> None:
    """A comma after an unclosed bracket, or before an unopened one, probably lay between the brackets."""
    stretch = [(place, statements[place]) for place in range(before + 1, min(after + 1, len(statements)))]
    sides = [(before, split(statements[before], {"relation"})[-1])] if before >= 0 else []
    sides += [(place, split(statement, {"relation"})[0]) for place, statement in stretch]
    strays = [(place, token.hint) for place, side in sides for token in side if token.kind == "stray"]
    opened = min((place for place, hint in strays if hint == "open"), default=None)
    closed = max((place for place, hint in strays if hint == "close"), default=None)
    if opened is not None:
        stop = after - 1 if opened == before else after
        joined[opened:stop] = [True] * len(joined[opened:stop])
    if closed is not None:
        joined[before + 1 : closed] = [True] * len(joined[before + 1 : closed])


def _is_alike(item: list[Token], subject: list[Token]) -> bool:
    if not subject or any(map(is_extremum, item)):
        return False
    if item[0].kind == "dots":
        return len(item) == 1
    if subject[0].kind == "sign":  # `u_i, -h_i(x) >= 0`
        return item[0].kind == "letter" and len(item) > 1 and not holds(item, "sign")
    if is_name(subject):
        return is_name(item) and (len(item) == 1 or not _is_index(subject))
    return not is_name(item) and not holds(item, "sign") and item[0].kind == subject[0].kind != "number"


def _is_index(tokens: list[Token]) -> bool:
    return len(tokens) == 1 and tokens[0].text in INDEX_LETTERS


def _shares_bounds(left: list[Token], between: list[list[Token]], right: list[Token]) -> bool:
    """`0 <= a, b <= C`, `0 <= a, b` and `y = 1, -1`."""
    sides = split(left, {"relation"})
    if len(sides) != 2:
        return False
    bound, subject = sides
    if not right and between and is_number(subject) and left[len(bound)].text == "=":
        return all(is_number(item) or item[0].kind == "dots" for item in between)
    direction = _DIRECTIONS.get(left[len(bound)].text)
    if not direction or not is_name(subject) or not all(_is_alike(item, subject) for item in between):
        return False
    if not right:
        return bool(between) and is_number(bound) and not any(map(_is_index, between))
    other, *rest = split(right, {"relation"})
    if len(rest) != 1 or not is_name(other) or _DIRECTIONS.get(right[len(other)].text) != direction:
        return False
    twins = other[0].text == subject[0].text and _spelling(other) != _spelling(subject)
    if is_number(bound):
        return twins or not is_number(rest[0]) or rest[0][-1].text != bound[-1].text
    return twins and at(bound, 0).text != subject[0].text


def _spelling(name: list[Token]) -> list[object]:
    return [name[0].marks, *(token.text for script in name[1:] for token in script.args[0])]
