"""The LaTeX of one named array, with or without indices."""

import re
from collections.abc import Sequence

from derive.algebra.printing.boxes import Box, Level, script
from derive.algebra.quantity import Quantity

GREEK = dict(
    zip(
        "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi varpi rho "  # noqa: SIM905
        "varrho sigma varsigma tau upsilon phi varphi chi psi omega ell "
        "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega".split(),
        "αβγδϵεζηθϑικλμνξπϖρϱσςτυϕφχψωℓΓΔΘΛΞΠΣΥΦΨΩ",
        strict=True,
    )
)
_ACCENTS = ("hat", "bar", "tilde")
_RAISED_MARKS = {"star": "*", "plus": "+", "minus": "-", "prime": r"\prime"}
_LAST_SCRIPT = re.compile(r"(.+?)([_^])(\{(?:[^{}]|\{[^{}]*\})*\}|\\[A-Za-z]+|[^{}])")


def spell(name: str) -> str:
    r"""The LaTeX of a name as data files have it: "xi_star" is `\xi^*`."""
    letter, *suffixes = name.rstrip("'").split("_")
    text, below, above = _word(letter), [], [r"\prime"] * name.count("'")
    for suffix in suffixes:
        if suffix in _ACCENTS:
            text = rf"\{suffix}{{{text}}}"
        elif suffix in _RAISED_MARKS:
            above.append(_RAISED_MARKS[suffix])
        else:
            below.append(_word(suffix))
    return _scripted(text, ",".join(below), " ".join(above)).text


def symbol(quantity: Quantity, indices: Sequence[str] = ()) -> Box:
    """The quantity with these letters on its leading axes."""
    written = quantity.latex or spell(quantity.name)
    if "#" in written:  # a pattern that places its own indices, such as K(x_#1, x_#2)
        slots = dict(zip("123456789", indices, strict=False))
        return Box(re.sub(r"#(\d)", lambda slot: script(slots.get(slot[1], r"\cdot")), written))
    base, below, above = _taken_apart(written)
    if quantity.superscript and indices:
        if above:
            base = _scripted(base, "", above).text
            base = f"{{{base}}}"
        above, indices = f"({indices[0]})", indices[1:]
    running = ("" if all(len(letter) == 1 for letter in indices) else ",").join(indices)
    return _scripted(base, ",".join(filter(None, (below, running))), above)


def _word(word: str) -> str:
    if word in GREEK:
        return "\\" + word
    word = "".join(character for character in word if character.isalnum())
    return word if len(word) == 1 or word.isdigit() else rf"\mathrm{{{word}}}"


def _taken_apart(written: str) -> tuple[str, str, str]:
    scripts = {"_": "", "^": r"\prime" if written.endswith("'") else ""}
    written = written.removesuffix("'")
    while (found := _LAST_SCRIPT.fullmatch(written)) and not scripts[found[2]]:
        written, scripts[found[2]] = found[1], found[3][1:-1] if found[3].startswith("{") else found[3]
    return written, scripts["_"], scripts["^"]


def _scripted(base: str, below: str, above: str) -> Box:
    text = base + (f"_{script(below)}" if below else "")
    if not above:
        return Box(text)
    return Box(text + ("'" if above == r"\prime" else f"^{script(above)}"), Level.RAISED)
