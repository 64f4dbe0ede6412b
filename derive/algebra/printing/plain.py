"""The printer's LaTeX as Unicode, for terminals."""

import re
from collections import deque

from derive.algebra.printing.symbols import GREEK

_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|.", re.DOTALL)
_COMMANDS = GREEK | {
    **{"le": "≤", "leq": "≤", "ge": "≥", "geq": "≥", "ne": "≠", "neq": "≠", "in": "∈", "succ": "≻", "succeq": "⪰"},
    **{"preceq": "⪯", "Rightarrow": "⇒", "Leftrightarrow": "⇔", "to": "→", "forall": "∀", "infty": "∞"},
    **{"sum": "Σ", "nabla": "∇", "partial": "∂", "top": "T", "prime": "′", "ast": "*", "star": "*", "pm": "±"},
    **{"cdot": "·", "times": "×", "dots": "…", "ldots": "…", "langle": "⟨", "rangle": "⟩", "|": "‖"},
    **{"left": "", "right": "", "quad": " ", "qquad": " ", ",": " ", ";": " ", "!": ""},
}
_FONTS = {"text", "mathrm", "mathbf", "mathcal", "mathsf", "mathit", "boldsymbol", "bm", "operatorname", "vec"}
_ACCENTS = {"hat": "\u0302", "widehat": "\u0302", "tilde": "\u0303", "bar": "\u0304", "overline": "\u0304"}
_SUPERSCRIPTS = dict(zip("0123456789-+T*′()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺ᵀ*′⁽⁾", strict=True))
_FRACTIONS = {("1", "2"): "½", ("1", "4"): "¼"}

# The way back, for one character at a time.
COMMAND_OF = (
    {sign: "\\" + command for command, sign in _COMMANDS.items() if not sign.isascii()}
    | {raised: f"^{{{sign}}}" for sign, raised in _SUPERSCRIPTS.items() if not raised.isascii()}
    | {lowered: f"_{sign}" for sign, lowered in zip("0123456789ijk+-", "₀₁₂₃₄₅₆₇₈₉ᵢⱼₖ₊₋", strict=True)}
    | {"′": "'", "−": "-", "½": r"\frac12", "¼": r"\frac14", "ℝ": r"\mathbb{R}", "√": r"\surd"}
)


def plain(latex: str) -> str:
    latex = re.sub(r"\\sum_\{([^{}=:]+)=1\}\^(?:\{[^{}]*\}|\w)", r"\\sum_{\1}", latex)
    latex = latex.replace(r"\mathbf{1}", "𝟏")
    text = _run(deque(_TOKEN.findall(latex)))
    text = re.sub(r"(?<=[(\[⟨∂∇]) +|(?<=ᵀ) +(?![-+=<>≤≥⪰≻∈ ])| +(?=[)\]⟩])", "", text)
    return re.sub(" +", " ", text).strip()


def plain_prose(words: str) -> str:
    """Words whose mathematics stands between dollars."""
    return re.sub(r"\$([^$]+)\$", lambda found: plain(found[1]), words)


def _run(tokens: deque[str]) -> str:
    """Convert up to the closing brace, or to the end."""
    parts = []
    while tokens and tokens[0] != "}":
        parts.append(_next(tokens))
    if tokens:
        tokens.popleft()
    return "".join(parts)


def _argument(tokens: deque[str]) -> str:
    _skip_spaces(tokens)
    return _next(tokens).strip() if tokens else ""


def _skip_spaces(tokens: deque[str]) -> None:
    while tokens and tokens[0].isspace():
        tokens.popleft()


def _next(tokens: deque[str]) -> str:
    token = tokens.popleft()
    if token == "{":
        return _run(tokens)
    if token in "_^":
        return _script(token, _argument(tokens))
    if token == " " and tokens and tokens[0] == r"\right":
        return ""
    if not token.startswith("\\"):
        return token
    command = token[1:]
    if command == "left" and tokens:
        opening = _next(tokens)
        _skip_spaces(tokens)
        return opening
    if command in ("frac", "tfrac"):
        return _fraction(_argument(tokens), _argument(tokens), tokens)
    if command in _FONTS:
        _skip_spaces(tokens)
        return _next(tokens) if tokens else ""
    if command == "mathbb":
        return _argument(tokens).replace("R", "ℝ")
    if command in _ACCENTS:
        return _argument(tokens) + _ACCENTS[command]
    if command == "overset":
        above = _script("^", _argument(tokens))
        return _argument(tokens) + above
    if command == "sqrt":
        return "√" + _grouped(_argument(tokens))
    return _COMMANDS.get(command, command)


def _script(sign: str, text: str) -> str:
    if sign == "^" and all(character in _SUPERSCRIPTS for character in text):
        return "".join(_SUPERSCRIPTS[character] for character in text)
    if re.fullmatch(r"\w+|\(\w+\)|\*", text):
        return sign + text
    return f"{sign}{{{text}}}" if sign == "_" else f"^({text})"


def _fraction(top: str, bottom: str, following: deque[str]) -> str:
    if (top, bottom) in _FRACTIONS:
        return _FRACTIONS[top, bottom]
    text = f"{top if not re.search(' [-+] ', top) else f'({top})'}/{_grouped(bottom)}"
    after = next((token for token in following if not token.isspace()), "}")
    ends = after in "})]+-=,<>" or after[1:] in ("right", "le", "ge", "ne", "quad", "text", "Rightarrow")
    return text if ends else f"({text})"


def _grouped(text: str) -> str:
    return f"({text})" if " " in text.replace("∂ ", "∂") else text
