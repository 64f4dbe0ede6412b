"""Where a formula and its fix differ."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import groupby

TOKEN = re.compile(r"\\[A-Za-z]+|\\.|[0-9]+|\S", re.DOTALL)
# Below this share of common tokens the fix is a new formula, and scattered marks would only confuse.
LEAST_LIKENESS = 0.6
# Matching costs up to the square of this many tokens.
MOST_TOKENS = 2000


def changed_tokens(old: Sequence[str], new: Sequence[str]) -> tuple[set[int], set[int]]:
    """The positions in each sequence that the other lacks."""
    everything = set(range(len(old))), set(range(len(new)))
    if max(len(old), len(new)) > MOST_TOKENS:
        return everything
    # A shared start and end come off first: the matcher alone may pair a term with its twin further on.
    shortest = min(len(old), len(new))
    head = next((k for k in range(shortest) if old[k] != new[k]), shortest)
    tail = next((k for k in range(shortest - head) if old[-1 - k] != new[-1 - k]), shortest - head)
    matcher = SequenceMatcher(None, old[head : len(old) - tail], new[head : len(new) - tail], autojunk=False)
    removed: set[int] = set()
    added: set[int] = set()
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if kind != "equal":
            removed.update(range(head + old_start, head + old_end))
            added.update(range(head + new_start, head + new_end))
    alike = len(old) - len(removed) >= LEAST_LIKENESS * shortest
    return (removed, added) if alike else everything


def changed_characters(old: str, new: str) -> tuple[set[int], set[int]]:
    """The offsets in each piece of LaTeX that the other lacks. Spacing is no difference."""
    before, after = list(TOKEN.finditer(old)), list(TOKEN.finditer(new))
    removed, added = changed_tokens([token[0] for token in before], [token[0] for token in after])
    return _offsets(before, removed), _offsets(after, added)


def _offsets(tokens: Sequence[re.Match[str]], chosen: set[int]) -> set[int]:
    """The offsets of the chosen tokens, with the spaces between neighbours."""
    ends = {k: tokens[k + 1].start() if k + 1 in chosen else tokens[k].end() for k in chosen}
    return {offset for k, end in ends.items() for offset in range(tokens[k].start(), end)}


def runs(text: str, marked: set[int]) -> list[tuple[str, bool]]:
    """The text cut into stretches, each with whether it is marked."""
    stretches = groupby(enumerate(text), key=lambda pair: pair[0] in marked)
    return [("".join(character for _, character in stretch), is_marked) for is_marked, stretch in stretches]
