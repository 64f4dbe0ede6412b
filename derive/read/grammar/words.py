"""Tell words from runs of letters, and find the operators among the words."""

import re

from derive.read.grammar.vocabulary import CUES, EXTREMA, FUNCTIONS, SYMBOLS

_BLANK = r"(?:\s|~|\\[ ,;:!]|\\q?quad\b)"
BARE_SUBJECT_TO = re.compile(
    rf"[sS] ?\.{_BLANK}*[tT](?:\s*\.(?!\.)|(?![a-zA-Z_^(]))|st(?:\.|(?=\s*(?:[&:~]|\\[ ;]|\\q?quad)))"
    r"|s\. ?[ac]\.(?!\.)|u\. ?d\. ?N\.?"
    rf"|[sS]ubject{_BLANK}*[tT]o|such{_BLANK}*that"
)
_SUBJECT_TO = re.compile(
    r"(?:s[. /]*t|subj(?:ect(?:ed)?)?[. ]*to(?: the)?(?: constraints?| conditions?)?|such ?that|u\. ?d\. ?n|s\. ?a"
    r"|sujeto a|sous contraintes?|s\. ?c|sujeito a|sous les contraintes|unter de[nr] Nebenbedingung(?:en)?"
    r"|(?:under|with)(?: the)? constraints?|при (?:услови(?:и|ях)|ограничениях)|约束条件)",
    re.IGNORECASE,
)
_MARKUP = re.compile(r"\\(?:color|textcolor|label|ref|eqref|hspace\*?)\{[^{}]*\}|\\[a-zA-Z]+|\\[^a-zA-Z]|[{}~]")
_COMMAND = re.compile(r"\\[a-zA-Z]+")
_LONG_WORD = re.compile(r"(?=.{4})[A-Z]?(?=[a-z]*[aeiou])[a-z]+")
_SHORT_WORDS = frozenset({"for", "all", "and", "if", "or", "iff", "let", "SV", "SVs", "KKT", "SVM", "Var", "Cov"})
_NUMBER_LABEL = re.compile(r"\(\d[\d.\-]*[a-z]?\)|\d+[.)]|\[\d+\]|[①-⒛]")
_CONDITION = re.compile(r"(?:if|when|otherwise|else|falls|wenn|sonst|si|sinon)\b", re.IGNORECASE)


def plain_text(source: str) -> str:
    """What a reader sees of text-mode source."""
    return _MARKUP.sub(lambda found: "" if found[0] in "{}" or found[0] == r"\!" else " ", source)


def is_wordy(source: str, *, text_mode: bool, bold: bool) -> bool:
    """Whether the argument of an upright or text font holds words, not mathematics."""
    if text_mode and ("$" in source or r"\(" in source):
        return True
    text = plain_text(source)
    if source.startswith(r"I\!"):
        return False
    if _SUBJECT_TO.fullmatch(text.strip(" .:,")) or _NUMBER_LABEL.fullmatch(text.strip()):
        return True
    longest = max(map(len, re.findall(r"[a-zA-Z]+", text)), default=0)
    if re.search(r"[_^]", source) or any(command in SYMBOLS for command in _COMMAND.findall(source)):
        return text_mode and longest >= 3 and " " in source.strip()
    if re.search(r"[^\W\d\x00-\x7f\u0370-\u03ff\u2100-\u214f\U0001d400-\U0001d7ff]", text):
        return True
    if not text_mode and re.search(r"[=+<>|]", text):
        return False
    return longest >= 3 or (longest == 2 and (not bold or text.strip() in CUES)) or "." in text.strip(" .")[1:-1]


def is_bare_word(letters: str) -> bool:
    """Whether letters typed side by side in mathematics spell a word."""
    return (
        letters in _SHORT_WORDS
        or letters in FUNCTIONS
        or letters.lower() in EXTREMA
        or letters in ("arg", "lim")
        or _LONG_WORD.fullmatch(letters) is not None
    )


def classify(text: str) -> list[tuple[str, str]]:
    """The kinds and texts of the tokens that some words stand for."""
    text = " ".join(text.split())
    core = text.strip(" .:,;")
    if not core or _NUMBER_LABEL.fullmatch(text):
        return [("comma", ",")] if "," in text else [("gap", "label" if core else "")]
    if _SUBJECT_TO.fullmatch(core):
        return [("words", "s.t.")]
    if core in FUNCTIONS or core.lower() in ("sign", "sgn"):
        return [("function", FUNCTIONS.get(core, "sign"))]
    squeezed = core.lower().replace(" ", "")
    if squeezed in EXTREMA:
        return [("big", EXTREMA[squeezed])]
    if squeezed in ("lim", "liminf", "limsup"):
        return [("big", squeezed)]
    if squeezed == "arg":
        return [("arg", "arg")]
    if squeezed == "or":
        return [("link", "or")]
    before, _, last = core.rpartition(" ")
    verb = last.lower().removesuffix("s" if before.endswith(("that", "which")) else "")
    if before and verb in ("minimize", "minimise", "maximize", "maximise"):
        return [("words", before), ("big", EXTREMA[verb])]
    return [("words", text.lstrip(",; "))]


def is_cue(text: str) -> bool:
    """Whether words join statements, and so cannot name a quantity."""
    words = text.lower().strip(" .,:;()").split()
    if len(text) == 2 and text.isupper() and text not in ("IF", "OR"):  # the group SO(3), the IS curve
        return False
    return not words or text == "s.t." or text.endswith(":") or words[0] in CUES or words[-1] in CUES


def is_condition(text: str) -> bool:
    """Whether words say which branch of a definition by cases holds."""
    return _CONDITION.match(text) is not None


def open_brackets(text: str) -> int:
    """How many more round brackets the words open than close."""
    return text.count("(") - text.count(")")


def ends_in_quantifier(text: str) -> bool:
    return text.lower().replace(" ", "").endswith(("forall", "foreach", "forevery", "forany"))
