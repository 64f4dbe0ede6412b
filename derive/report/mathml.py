"""LaTeX as the MathML that browsers render without scripts or downloads."""

import re
import unicodedata
from html import escape, unescape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

# latex2mathml lays out `align*` rightly, but not its relatives.
_ALIGNED = re.compile(r"\\(begin|end)\{(?:aligned|align|split|gathered|gather|eqnarray|flalign|multline)\*?\}")
# Only layout is let through: `\href` and `\style` must not turn a formula into a link or into CSS.
_ATTRIBUTES = {
    *("accent", "accentunder", "columnalign", "display", "displaystyle", "fence", "form", "linethickness", "lspace"),
    *("mathvariant", "maxsize", "minsize", "movablelimits", "rspace", "scriptlevel", "stretchy", "width"),
}
_LIMITS = {"∑", "∏", "min", "max", "inf", "sup", "lim"}
_FUNCTIONS = {"log", "ln", "exp", "tanh", "sin", "cos", "min", "max", "inf", "sup"}
_BEFORE_A_SIGN = set("([{⟨,=<>≤≥≠⇒∈")
_THIN = "0.17em"
_LONGEST = 20_000


def mathml(latex: str, display: bool = False) -> Markup:
    """Safe for any LaTeX: what cannot be converted is shown as code."""
    source = _ALIGNED.sub(r"\\\1{align*}", latex)
    if r"\begin" not in source and re.search(r"(?<!\\)&|\\\\", source):
        source = rf"\begin{{align*}}{source}\end{{align*}}"
    try:
        if len(source) <= _LONGEST:
            return Markup(_serialised(convert_to_element(source, display="block" if display else "inline")))
    except Exception:  # the library's errors share no base class
        pass
    return Markup("<code>{}</code>").format(latex)


def _serialised(element: Element) -> str:
    _adapt_children(element)
    text = _styled(unescape(element.text or ""), element.get("mathvariant", ""))
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in element.items() if name in _ATTRIBUTES)
    return f"<{element.tag}{attributes}>{escape(text)}{''.join(map(_serialised, element))}</{element.tag}>"


def _adapt_children(parent: Element) -> None:
    """Give limits, bars, signs and function names the places and spaces that TeX gives them."""
    texts = [unescape(child.text or "") for child in parent]
    for child, text, before, after in zip(parent, texts, ["(", *texts], [*texts[1:], ""], strict=False):
        if child.tag in ("msub", "msubsup") and len(child) and unescape(child[0].text or "") in _LIMITS:
            child.tag = "munder" if child.tag == "msub" else "munderover"
            child[0].set("movablelimits", "true")
        elif text in _FUNCTIONS and child.tag in ("mi", "mo"):
            child.tag = "mo"
            child.attrib |= {"lspace": "0" if before in _BEFORE_A_SIGN else _THIN}
            child.attrib |= {"rspace": "0" if after == "(" else _THIN}
        elif child.tag == "mo" and text in ("|", "‖", "⊤", "∇", "∂", "…", "/"):
            child.attrib |= {"lspace": "0", "rspace": "0"}
        elif child.tag == "mo" and text in ("−", "+") and before in _BEFORE_A_SIGN:
            child.set("form", "prefix")


def _styled(text: str, variant: str) -> str:
    """Browsers ignore `mathvariant`, and want the bold letters of Unicode instead."""
    if not variant.startswith("bold"):
        return text
    return "".join(_bold(character, italic="italic" in variant) for character in text)


def _bold(character: str, *, italic: bool) -> str:
    name = re.sub("LATIN |GREEK |LETTER ", "", unicodedata.name(character, ""))
    try:
        return unicodedata.lookup(f"MATHEMATICAL BOLD {'ITALIC ' if italic and character.isalpha() else ''}{name}")
    except KeyError:
        return character
