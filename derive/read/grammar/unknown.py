r"""Tell whether a command whose definition is missing names a quantity, as `\bw` does, or may be a sign."""

import re

from derive.read.grammar.tokens import OPERAND_ENDS, OPERAND_STARTS, Token, after_scripts, at, holds, is_argument_list
from derive.read.grammar.vocabulary import GREEK

_LETTER = f"(?:[a-zA-Z]|{'|'.join(sorted(GREEK))}|eps|lam|one|ones|zero)"
# A letter, perhaps with a word for its font or accent; or an abbreviation.
_NAME = re.compile(
    rf"(?:[bvmc]|bf|bm|bb|bs|vec|mat|cal|bold|hat)?{_LETTER}"
    rf"|{_LETTER}(?:[bvm]|bf|vec|mat|cal|hat|bar|star|tilde)|([a-z])\1|[A-Z]+|Lag[a-z]*"
)
_SIGN = re.compile(
    r"[lr](?:[abcnpv]|br[a-z]*|par[a-z]*)|(?i:.*(?:min|max|sum|prod|grad|norm|arrow|left|right|quad).*|.*eq|def.*)"
)


def may_be_sign(tokens: list[Token], position: int) -> bool:
    """Whether the unknown command there could be a relation, an operator or a bracket."""
    name, end = tokens[position].text, after_scripts(tokens, position + 1)
    scripts = tokens[position + 1 : end]
    if name in GREEK:
        return False
    if _SIGN.fullmatch(name) or (len(name) > 1 and any(holds(script.args[0], "relation") for script in scripts)):
        return True
    if _NAME.fullmatch(name) or any(script.kind == "sup" for script in scripts):
        return False
    following = at(tokens, end)
    if is_argument_list(following):
        return False
    if following.kind in OPERAND_STARTS and following.kind != "group":
        return True
    return at(tokens, position - 1).kind in OPERAND_ENDS and not scripts
