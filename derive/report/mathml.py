"""LaTeX as the MathML that browsers render without scripts or downloads."""

import re
from collections.abc import Iterator
from html import escape, unescape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from latex2mathml.symbols_parser import convert_symbol
from markupsafe import Markup

from derive.report.alphabets import styled

# What latex2mathml does not know or gets wrong, in spellings that it does know.
_RESPELLINGS = [
    (re.compile(pattern), spelling)
    for pattern, spelling in {
        r"\\(begin|end)\{(?:aligned|align|split|gathered|gather|eqnarray|flalign|multline)\*?\}": r"\\\1{align*}",
        r"\\arg\s*(?:\\[,;! ]\s*)?\\(min|max)(?![A-Za-z])": r"\\operatorname{arg\1}",
        r"\\arg(?![A-Za-z])": r"\\operatorname{arg}",
        r"\\(?:nolimits|nonumber|notag)(?![A-Za-z])|\\label\s*\{[^{}]*\}": " ",
        r"\\[lr]Vert(?![A-Za-z])": r"\\|",
        r"\\[lr]vert(?![A-Za-z])": "|",
        r"\\bm(?![A-Za-z])": r"\\boldsymbol",
        r"\\math(?:ds|bbm)(?![A-Za-z])": r"\\mathbb",
        r"\\mathrm\s*(?:\{\s*([A-Za-z])\s*\}|\s([A-Za-z]))": r"\\mathrm{\1\2{}}",
        r":=|\\(?:coloneqq|defeq)(?![A-Za-z])": "≔",
    }.items()
]
_WORDS = re.compile(r"\\(text(?:rm|it|bf|sf|tt|normal)?|mbox)\s*\{((?:[^{}]|\{[^{}]*\})*+)\}")
_COMMAND_IN_WORDS = re.compile(r"\\hspace\*?\{[^{}]*\}|\\(?:text[a-z]{2}|emph)\{([^{}]*)\}")
# Only layout is let through: `\href` and `\style` must not turn a formula into a link or into CSS.
_ATTRIBUTES = {
    *("accent", "accentunder", "columnalign", "display", "displaystyle", "fence", "form", "linethickness", "lspace"),
    *("mathvariant", "maxsize", "minsize", "movablelimits", "rspace", "scriptlevel", "stretchy", "width"),
}
_LIMITS = {"∑", "∏", "min", "max", "inf", "sup", "lim", "argmin", "argmax", "minimize", "maximize"}
_FUNCTIONS = {"log", "ln", "exp", "tanh", "sin", "cos", "min", "max", "inf", "sup"}
_OPENING, _CLOSING = set("([{⟨"), set(")]}⟩")
_RELATIONS = set("=≔<>≤≥⩽⩾≠≈≡⪯⪰≺≻⇒⟹⇔⟺∈")
_SIGNS = set("+−")
_BEFORE_A_SIGN = _OPENING | _RELATIONS | {","}
_OPERATORS = {"*": "∗", "·": "⋅"}
_ACCENTS = {"^": "ˆ", "~": "˜", "¯": "¯", "→": "\N{COMBINING RIGHT ARROW ABOVE}", "˙": "˙"}
_SCRIPTED = ("msub", "msup", "msubsup", "munder", "munderover")
_THIN = "0.17em"
_SHORTEST = 5  # symbols in a piece, so that `i = 1` stays together
_SHORTEST_IN_BRACKETS = 20
_LONGEST = 20_000


def mathml(latex: str, display: bool = False) -> Markup:
    """Safe for any LaTeX: what cannot be converted is shown as code."""
    formula = _converted(latex, "block" if display else "inline")
    return _as_code(latex) if formula is None else Markup(_serialised(formula))


def mathml_pieces(latex: str, *, large: bool = False, continues: bool = False) -> list[Markup]:
    """The formula, cut where a line may break: browsers break none themselves. It `continues` a term on its left."""
    formula = _converted("{}" * continues + latex, "inline")
    if formula is None:
        return [_as_code(latex)]
    opening = '<math displaystyle="true">' if large else "<math>"
    terms = formula[0] if len(formula) == 1 and formula[0].tag == "mrow" else formula
    return [Markup(f"{opening}<mrow>{''.join(map(_serialised, piece))}</mrow></math>") for piece in _pieces(terms)]


def _as_code(latex: str) -> Markup:
    return Markup("<code>{}</code>").format(latex)


def _converted(latex: str, display: str) -> Element | None:
    if len(latex) > _LONGEST:
        return None
    source = _WORDS.sub(_words_apart, latex)
    for pattern, spelling in _RESPELLINGS:
        source = pattern.sub(spelling, source)
    if r"\begin" not in source and r"\substack" not in source and re.search(r"(?<!\\)&|\\\\", source):
        source = rf"\begin{{align*}}{source}\end{{align*}}"
    try:
        formula = convert_to_element(source, display=display)
        _adapt(formula)
    except Exception:  # the library's errors share no base class
        return None
    return formula


def _words_apart(words: re.Match[str]) -> str:
    """latex2mathml reads neither formulas nor commands within words."""
    parts = _COMMAND_IN_WORDS.sub(lambda command: command[1] or " ", words[2]).split("$")
    return "".join(f" {part} " if k % 2 else rf"\{words[1]}{{{part}}}" for k, part in enumerate(parts) if part)


def _pieces(terms: Element) -> Iterator[list[Element]]:
    """Cut before each relation and sign, and after each wide space. Only long brackets are cut into."""
    piece: list[Element] = []
    depth = 0
    for term in terms:
        text = _nucleus(term)
        is_infix = term.tag == "mo" and text in _RELATIONS | _SIGNS and term.get("form") != "prefix"
        follows_gap = bool(piece) and piece[-1].get("width") in ("1em", "2em")
        length = sum(len("".join(each.itertext())) for each in piece)
        if (follows_gap and depth <= 0) or (
            is_infix and length >= (_SHORTEST if depth <= 0 else _SHORTEST_IN_BRACKETS)
        ):
            yield piece
            piece = []
        if is_infix:
            term.set("form", "infix")
        depth += (text in _OPENING) - (text in _CLOSING)
        piece.append(term)
    yield piece


def _nucleus(element: Element) -> str:
    """The symbol itself, under any scripts."""
    has_scripts = element.tag in _SCRIPTED and len(element)
    return (element[0].text if has_scripts else element.text) or ""


def _serialised(element: Element) -> str:
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in element.items() if name in _ATTRIBUTES)
    return (
        f"<{element.tag}{attributes}>{escape(element.text or '')}{''.join(map(_serialised, element))}</{element.tag}>"
    )


def _adapt(element: Element) -> None:
    for child in element:
        _adapt(child)
    _spell(element)
    _space(element)
    _unraise_prime(element)
    for script in element[1:] if element.tag in _SCRIPTED else ():
        for sign in script.iter("mo"):
            sign.attrib = {"lspace": "0", "rspace": "0", **sign.attrib}
    if element.tag == "mover" and len(element) == 2 and (accent := _ACCENTS.get(element[1].text or "")):
        element.set("accent", "true")
        element[1].text = accent


def _spell(symbol: Element) -> None:
    """Give a symbol the character that draws it as TeX would."""
    text = unescape(symbol.text or "")
    if symbol.tag == "mo" and text.startswith("\\") and (code := convert_symbol(text)):  # as after \big
        text = chr(int(code, 16))
    if symbol.tag == "mi" and text in _OPENING | _CLOSING | _RELATIONS | {":", "‖"}:
        symbol.tag = "mo"
        symbol.set("stretchy", "false")
    if symbol.tag == "mi" and len(text) == 1 and "Α" <= text <= "Ω":
        symbol.attrib.setdefault("mathvariant", "normal")
    if (variant := symbol.get("mathvariant", "normal")) != "normal":
        text = styled(text, variant)
        del symbol.attrib["mathvariant"]
    symbol.text = _OPERATORS.get(text, text) if symbol.tag == "mo" else text


def _unraise_prime(element: Element) -> None:
    """A prime is drawn high already, and as a superscript would be raised twice."""
    if element.tag in ("msup", "msubsup") and element[-1].text in ("′", "″", "‴"):
        primed = Element("mrow")
        primed.extend([element[0], element[-1]])
        element[:] = [primed, *element[1:-1]]
        element.tag = "msub" if element.tag == "msubsup" else "mrow"


def _space(parent: Element) -> None:
    """Give limits, bars, signs and function names the places and spaces that TeX gives them."""
    texts = [_nucleus(child) if _nucleus(child) in _LIMITS else child.text or "" for child in parent]
    for child, text, before, after in zip(parent, texts, ["(", *texts], [*texts[1:], ""], strict=False):
        if child.tag in ("msub", "msubsup") and text in _LIMITS:
            child.tag = "munder" if child.tag == "msub" else "munderover"
            child[0].attrib |= {"movablelimits": "true", "rspace": _THIN}
        elif (child.tag == "mi" and text in _FUNCTIONS) or (child.tag == "mo" and text[1:].isalpha()):
            child.tag = "mo"
            child.attrib |= {"lspace": "0" if before in _BEFORE_A_SIGN | _SIGNS | _LIMITS else _THIN}
            child.attrib |= {"rspace": "0" if after == "(" else _THIN}
        elif child.tag == "mo" and text in ("|", "‖", "⊤", "∇", "∂", "…", "/", "∞", ".", "∀"):
            child.attrib |= {"lspace": "0", "rspace": "0"}
        elif child.tag == "mo" and text in _SIGNS and before in _BEFORE_A_SIGN | _LIMITS:
            child.set("form", "prefix")
