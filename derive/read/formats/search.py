"""Searches ahead in a text without ever covering the same ground twice for one pattern."""

import re


class Search:
    """A thousand openers that nothing closes cost one pass, not a thousand."""

    def __init__(self, text: str, end: int | None = None) -> None:
        self._text = text
        self._end = len(text) if end is None else end
        self._found: dict[str, tuple[int, re.Match[str] | None]] = {}

    def next(self, pattern: str, start: int) -> re.Match[str] | None:
        if pattern in self._found:
            origin, match = self._found[pattern]
            if origin <= start and (match is None or start <= match.start()):
                return match
        match = re.compile(pattern, re.M).search(self._text, start, self._end)
        self._found[pattern] = start, match
        return match

    def start_of(self, pattern: str, start: int) -> int:
        """Where the next match starts, or the end of the text."""
        match = self.next(pattern, start)
        return match.start() if match else self._end
