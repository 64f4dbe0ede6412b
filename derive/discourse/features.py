"""What the prose says of one formula. Each feature is a cue in one stretch of the words around it."""

from collections.abc import Callable
from dataclasses import dataclass, field

from derive.discourse.cues import last_said, only_joins, says

MENTION = "§"  # stands in the text for a lone symbol


@dataclass(eq=False)
class Words:
    """The words around a formula. They are filled in as the document is read, and stay inside this package."""

    lead: str = ""  # since the last statement that is more than a lone symbol
    clause: str = ""  # the part of the lead that lies in its own sentence
    opening: "Words | None" = None  # those of the first statement of its formula or list, for a later one
    is_inside: bool = False  # it is not the first statement of its formula
    goes_on_aside: bool = False  # it is listed after a side condition
    heading: str = ""
    tail: str = ""  # up to the next such statement
    after: str = ""  # up to the next statement of any kind, within its sentence
    whole: list[str] = field(default_factory=list)  # its sentence, in pieces
    sentence_so_far: str = ""
    earlier: str = ""  # the sentence before, if it is in the same paragraph

    @property
    def intro(self) -> str:
        return f"{self.opening.clause} {self.clause}" if self.opening else self.clause

    @property
    def run_up(self) -> str:
        return (f"{self.opening.lead} {self.lead}" if self.opening else self.lead)[-300:]

    @property
    def passage(self) -> str:
        """Its sentence so far, and a short one before that."""
        return (self.earlier if len(self.earlier) < 120 else "") + self.sentence_so_far

    @property
    def sentence(self) -> str:
        return "".join(self.whole)[-1200:]

    @property
    def own(self) -> str:
        """What is said of a lone symbol: the words right after it and right before it."""
        return f"{self.after} | {self.clause.rpartition(MENTION)[2][-40:]}"

    @property
    def description(self) -> str:
        """As `own`, without the words that describe the symbol before it."""
        return self.after if MENTION in self.clause and not only_joins(self.after) else self.own


def _in(stretch: str, cue: str, last: int = 0) -> Callable[[Words], bool]:
    return lambda words: says(getattr(words, stretch)[-last:], cue)


def _topic(words: Words) -> str:
    return last_said(words.heading + words.run_up, "hard margin", "soft margin")


def _is_side_condition(words: Words) -> bool:
    """It comes after a "subject to" or a "where" inside its formula."""
    return words.is_inside and (says(words.clause, "subject to") or says(words.clause, "where") or words.goes_on_aside)


def _described(cue: str) -> Callable[[Words], bool]:
    """In "P and Q are symmetric", the words that describe P come after Q."""
    return lambda words: says(words.own, cue) or (only_joins(words.after) and says(words.sentence, cue))


_FEATURES: dict[str, Callable[[Words], bool]] = {
    # What the formula is called.
    "dual": lambda words: (
        last_said(words.run_up[-150:] if words.intro.strip() else words.run_up, "dual", "primal") == "dual"
    ),
    "called dual": lambda words: (
        last_said(words.intro if any(map(str.isalpha, words.intro)) else words.run_up[-60:], "dual", "primal") == "dual"
    ),
    "primal": lambda words: last_said(words.run_up[-150:], "dual", "primal") == "primal",
    "lagrangian": _in("intro", "lagrangian"),
    "decision": _in("intro", "predicts"),
    "equivalent": _in("sentence_so_far", "equivalent"),
    "derived": lambda words: says(words.intro, "equivalent") or says(words.intro, "substitutes"),
    "maximised": lambda words: says(words.after[:30], "maximise"),
    "hard margin": lambda words: _topic(words) == "hard margin",
    "soft margin": lambda words: _topic(words) == "soft margin",
    # Where it is said to hold.
    "optimal": _in("intro", "optimal"),
    "feasible": _in("sentence", "feasible"),
    "weak": _in("sentence", "weak"),
    "strong": lambda words: says(words.run_up + words.sentence, "strong"),
    "not convex": _in("sentence", "not convex"),
    "substituted": _in("run_up", "substitutes", 160),
    "varied": _in("passage", "varies", 240),
    "result": _in("intro", "result"),
    "all samples": _in("intro", "all samples"),
    "all": _in("sentence", "any"),
    "some": lambda words: says(words.lead[-30:], "some") or says(words.after[:12], "some"),
    "support vector": _in("sentence", "support vector"),
    "on the margin": _in("sentence", "on the margin"),
    # How it stands to a problem.
    "demanded": lambda words: says(words.clause, "demands") and not says(words.clause, "denied"),
    "remark": _in("clause", "remarks"),
    "alternative": _in("lead", "alternative", 12),
    "only for": _in("lead", "only for"),
    "side condition": _is_side_condition,
    "explained": _in("lead", "where"),
    "joined": lambda words: only_joins(words.lead),
    "confined": _in("after", "is confined"),
    "diagonal": _in("lead", "diagonal"),
    "any norm": _in("sentence", "any norm"),
    # What a symbol is said to be.
    **{cue: _described(cue) for cue in ("semidefinite", "definite", "symmetric", "unsymmetric")},
    "stands for": _in("after", "stands for"),
    "conjugate": lambda words: says(words.heading + words.run_up, "conjugate"),
    "whole": _in("after", "is whole"),
    "cone": lambda words: says(words.own, "cone"),
    "column": _in("sentence", "column"),
    "row": _in("sentence", "row"),
    **{
        f"set: {cue}": _in("description", cue)
        for cue in ("set", "any", "support vector", "on the margin", "at the bound", "slack")
    },
    **{f"set: {cue}": _in("after", cue) for cue in ("positive class", "negative class")},
}


class Features:
    """The features of one statement, each worked out when it is first asked for."""

    def __init__(self, words: Words) -> None:
        self.words = words
        self._known: dict[str, bool] = {}

    def __contains__(self, feature: str) -> bool:
        if feature not in self._known:
            self._known[feature] = _FEATURES[feature](self.words)
        return self._known[feature]


def of_text(text: str) -> Features:
    """The features of words that stand inside a formula, such as those under a sum."""
    return Features(Words(after=text))


def row_kind(text: str) -> str:
    """What the words beside one row of a piecewise value say: "otherwise", "either" or nothing."""
    return "otherwise" if says(text, "otherwise") else "either" if says(text, "either") else ""
