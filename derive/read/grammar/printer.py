"""A tree back to clean LaTeX, to show how a formula was read."""

from collections.abc import Iterable
from decimal import Decimal, localcontext
from fractions import Fraction

from derive.read import tree
from derive.read.grammar.opaque import OPERATORS
from derive.read.grammar.vocabulary import GREEK
from derive.read.tree import Node

_SIGNS = {"!=": r"\ne", "<=": r"\le", ">=": r"\ge", "±": r"\pm"}
_JOINTS = {"": " ", "dot": r" \cdot ", "bullet": r" \bullet ", "times": r" \times ", "star": " * "}
_JOINTS["elementwise"] = r" \odot "
_LINKS = {"implies": r"\Rightarrow", "iff": r"\Leftrightarrow", "or": r"\text{ or }", "exists": r"\exists"}
_LINKS |= {"row": r"\\", "comma": ",", "gap": r"\quad"}
_SPECIALS = {"dots": r"\dots", "infinity": r"\infty", "placeholder": r"\cdot"}
_SET_SIGNS = {"union": r" \cup ", "intersection": r" \cap ", "difference": r" \setminus "}
_SET_SIGNS |= {name: rf" \{name} " for name in ("otimes", "oplus", "oslash")}
_AFTER = {"factorial": "!", "dagger": r"^{\dagger}", "perp": r"^{\perp}", "polar": r"^{\circ}", "negative_part": "_{-}"}
_AFTER["star"] = "^{*}"
_BEFORE = {"expectation": r"\mathbb{E}", "probability": r"\mathbb{P}"} | {name: "\\" + name for name in OPERATORS}
_RAISED_MARKS = {"plus": "+", "minus": "-", "prime": r"\prime", "star": "*"}
_BUILT_IN = ("log", "exp", "max", "min", "sin", "cos", "tan", "sinh", "cosh", "tanh", "det", "dim")
_ESCAPES = {sign: "\\" + sign for sign in "#$%&_{}"} | dict.fromkeys("\\^~", " ")


def unparse(node: Node) -> str:
    """LaTeX for any node, in plain amsmath. Reading it again gives the same tree."""
    match node:
        case tree.Number(value, bold):
            return rf"\mathbf{{{_number(value)}}}" if bold else _number(value)
        case tree.Name():
            return _name(node)
        case tree.Special(kind):
            return _SPECIALS[kind]
        case tree.Signed(sign, term):
            return _sign(sign) + (" " if sign == "±" else "") + _term(term)
        case tree.Terms(terms):
            later = (
                f"{_sign(t.sign)} {_term(t.term)}" if isinstance(t, tree.Signed) else f"+ {_term(t)}" for t in terms[1:]
            )
            return " ".join((_term(terms[0]) if isinstance(terms[0], tree.Terms) else unparse(terms[0]), *later))
        case tree.Product():
            return _product(node)
        case tree.Quotient(top, bottom):
            return rf"\frac{{{unparse(top)}}}{{{unparse(bottom)}}}"
        case tree.Power(base, tree.Quotient(tree.Number(1), tree.Number(2))):
            return rf"\sqrt{{{unparse(base)}}}"
        case tree.Power(base, exponent):
            return f"{_base(base)}^{{{unparse(exponent)}}}"
        case tree.Transpose(base):
            return _base(base) + r"^{\top}"
        case tree.Subscript(base, indices):
            return f"{_base(base)}_{{{_listed(indices)}}}"
        case tree.Group(items, brackets):
            return _bracketed(_listed(items), *brackets)
        case tree.SetOf(element, conditions):
            return _bracketed(rf"{unparse(element)} \mid {_listed(conditions)}", "{", "}")
        case tree.Norm(body, order, single):
            bar, order = "|" if single else r"\|", r"\infty" if order == "infinity" else order
            return rf"\left{bar} {unparse(body)} \right{bar}" + (f"_{{{order}}}" if order else "")
        case tree.Inner(left, right):
            return rf"\langle {unparse(left)}, {unparse(right)} \rangle"
        case tree.Call():
            return _call(node)
        case tree.Big():
            return _big(node)
        case tree.Derivative(body, by):
            if by is None:
                return rf"\nabla {_term(body)}"
            return rf"\frac{{\partial {unparse(body)}}}{{\partial {unparse(by)}}}"
    return _statement(node)


def _statement(node: Node) -> str:
    match node:
        case tree.Cases(values, conditions):
            rows = (f"{unparse(value)} & {_run(items)}" for value, items in zip(values, conditions, strict=True))
            return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"
        case tree.Matrix(cells):
            return (
                r"\begin{pmatrix} " + r" \\ ".join(" & ".join(map(unparse, row)) for row in cells) + r" \end{pmatrix}"
            )
        case tree.Listing(items):
            return _listed(items)
        case tree.Relation(sides, signs, curly):
            signs = tuple({"<=": "preceq", ">=": "succeq"}.get(sign, sign) for sign in signs) if curly else signs
            shown = [unparse(side) if side else "" for side in sides]
            return " ".join(
                (shown[0], *(f"{_sign(s)} {side}" for s, side in zip(signs, shown[1:], strict=True)))
            ).strip()
        case tree.Range(indices, first, last, within):
            if first:
                return rf"{_listed(indices)} = {unparse(first)}, \dots" + (f", {unparse(last)}" if last else "")
            return rf"\forall {_listed(indices)}" + (rf" \in {unparse(within)}" if within else "")
        case tree.Words(text):
            return _text(f" {text} ")
        case tree.Link(kind):
            return _LINKS[kind]
    return _text("(unreadable)")


def _run(items: Iterable[Node]) -> str:
    return " ".join(map(unparse, items))


def _listed(items: Iterable[Node]) -> str:
    text = ""
    for item in items:
        is_condition = isinstance(item, tree.Call) and item.function == "given"
        text += (" " if is_condition else ", " if text else "") + unparse(item)
    return text


def _text(words: str) -> str:
    return r"\text{" + "".join(_ESCAPES.get(character, character) for character in words) + "}"


def _sign(sign: str) -> str:
    if sign.startswith("?"):
        return rf"\overset{{?}}{{{_sign(sign[1:])}}}"
    if sign.startswith("not") and sign != "notin":
        return r"\not" + _sign(sign[3:])
    return _SIGNS.get(sign, "\\" + sign if sign.isalpha() else sign)


def _number(value: Fraction) -> str:
    with localcontext(prec=200):
        decimal = Decimal(value.numerator) / value.denominator
    return f"{decimal:f}" if decimal == value else rf"\frac{{{value.numerator}}}{{{value.denominator}}}"


def _name(name: tree.Name) -> str:
    command = name.letter in GREEK or name.letter in ("ell", "emptyset", "Pr") or name.font == "unknown"
    text = "\\" + name.letter if command else name.letter
    if name.font == "text":
        text = (
            rf"\operatorname{{{name.letter}}}"
            if name.letter.isascii() and name.letter.isalpha()
            else _text(name.letter)
        )
    elif name.font not in ("", "unknown"):
        font = {"bold": "boldsymbol" if command else "mathbf", "cal": "mathcal", "bb": "mathbb"}[name.font]
        text = rf"\{font}{{{text}}}"
    for mark in name.marks:
        text = text if mark in _RAISED_MARKS else rf"\{mark}{{{text}}}"
    raised = [sign for mark, sign in _RAISED_MARKS.items() for _ in range(name.marks.count(mark))]
    if name.font in ("bb", "cal") and not (name.below or name.above) and raised and set(raised) <= {"+", "-"}:
        return f"{text}_{{{''.join(raised)}}}"
    above = [f"({_listed(name.above)})"] if name.above else []
    text += f"_{{{_listed(name.below)}}}" if name.below else ""
    if above and raised and raised[0] in "+-":
        return f"{{{text}^{{{' '.join(raised)}}}}}^{{{above[0]}}}"
    return text + (f"^{{{' '.join(above + raised)}}}" if above or raised else "")


def _bracketed(inner: str, opener: str = "(", closer: str = ")") -> str:
    opener, closer = (("\\" + sign if sign in "{}" else sign) for sign in (opener, closer))
    if any(tall in inner for tall in (r"\sum", r"\frac", r"\prod", r"\begin")):
        return rf"\left{opener} {inner} \right{closer}"
    return opener + inner + closer


def _term(node: Node) -> str:
    return _bracketed(unparse(node)) if isinstance(node, tree.Terms | tree.Relation) else unparse(node)


def _base(node: Node) -> str:
    if isinstance(node, tree.Terms | tree.Signed | tree.Product | tree.Big | tree.Relation):
        return _bracketed(unparse(node))
    text = unparse(node)
    raised = isinstance(node, tree.Name) and (node.above or set(node.marks) & set(_RAISED_MARKS))
    plain = isinstance(node, tree.Name | tree.Number | tree.Group | tree.Norm | tree.Call | tree.Inner)
    return text if plain and not raised else f"{{{text}}}"


def _product(product: tree.Product) -> str:
    text = ""
    for place, (joint, factor) in enumerate(zip(("", *product.joints), product.factors, strict=True)):
        runs_on = isinstance(factor, tree.Big | tree.Product) and place < len(product.joints)
        signed = isinstance(factor, tree.Signed) and not joint
        shown = _bracketed(unparse(factor)) if runs_on or signed else _term(factor)
        crowded = not joint and shown[0].isdigit() and text[-1:].isdigit()
        text += (_JOINTS["dot" if crowded else joint] if place else "") + shown
    return text


def _call(call: tree.Call) -> str:
    name, inner = call.function, _listed(call.arguments)
    if name == "binomial":
        return r"\binom" + "".join(f"{{{unparse(argument)}}}" for argument in call.arguments)
    if name in ("floor", "ceil"):
        return rf"\l{name} {inner} \r{name}"
    if name in _SET_SIGNS:
        return _SET_SIGNS[name].join(map(unparse, call.arguments))
    if name in _AFTER:
        (base,) = call.arguments
        is_plain = isinstance(base, tree.Name | tree.Number) and name not in ("negative_part", "star")
        return (_base(base) if is_plain or isinstance(base, tree.Group) else _bracketed(inner)) + _AFTER[name]
    if name.removesuffix("_to") in (*_BEFORE, "at"):
        return _with_limits(call)
    if name == "given":
        return rf"\mid {inner}"
    if name == "differential":
        return rf"\, d {inner}"
    if name == "KL":
        return r"\mathrm{KL}" + _bracketed(r" \| ".join(map(unparse, call.arguments)))
    if name == "subdifferential":
        return rf"\partial {inner}"
    if name in ("log2", "log10"):
        return rf"\log_{{{name[3:]}}}" + _bracketed(inner)
    return ("\\" + name if name in _BUILT_IN else rf"\operatorname{{{name}}}") + _bracketed(inner)


def _with_limits(call: tree.Call) -> str:
    name, (body, *below) = call.function.removesuffix("_to"), call.arguments
    above = f"^{{{unparse(below.pop())}}}" if name != call.function else ""
    limits = (f"_{{{_listed(below)}}}" if below else "") + above
    if name == "at":
        return rf"\left. {unparse(body)} \right|{limits}"
    return _BEFORE[name] + limits + (f" {unparse(body)}" if name in OPERATORS else _bracketed(unparse(body), "[", "]"))


def _big(big: tree.Big) -> str:
    text = rf"\operatorname*{{arg\,{big.operator[3:]}}}" if big.operator.startswith("arg") else "\\" + big.operator
    text += f"_{{{_listed(big.below)}}}" if big.below else ""
    text += f"^{{{unparse(big.above)}}}" if big.above else ""
    return f"{text} {_term(big.body) if big.operator in ('sum', 'prod') else unparse(big.body)}"
