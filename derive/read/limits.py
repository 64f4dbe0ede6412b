"""How much a file may ask of the reader. Each limit is far above real use."""

from derive.errors import InputError

TEXT_BYTES = 5_000_000
NOTEBOOK_BYTES = 100_000_000  # outputs and images included
FORMULA_LENGTH = 20_000  # characters, before and after expansion
MACRO_DEPTH = 100
MACRO_TOKENS = 50_000  # produced within one formula, or by one call in prose
FENCE_DEPTH = 20  # of Markdown within Markdown
INPUT_DEPTH = 20
INPUT_FILES = 1_000
INPUT_BYTES = 20_000_000


class Budget:
    """The tokens that one document may produce by expansion, or read twice. It is spent within seconds."""

    def __init__(self, size: int = 0) -> None:
        self._left = 1_000_000 + min(2 * size, 1_000_000)

    def spend(self, tokens: int) -> None:
        self._left -= tokens
        if self._left < 0:
            raise InputError("its macros expand too far, or too many of its braces and formulas are never closed")
