"""Finds the smallest edit that makes a wrong formula right."""

from dataclasses import dataclass

from derive.check.judgement import Judgement


@dataclass(frozen=True)
class Fix:
    source: str  # replaces the finding's text in the file
    latex: str  # the same, with macros expanded


def find_fix(judgement: Judgement, span: tuple[int, int]) -> Fix | None:
    """`span` is the stretch of the file that the finding points at."""
    return None
