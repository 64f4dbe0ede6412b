"""The solution that the Python API returns, which Jupyter displays."""

from dataclasses import fields
from typing import Self

from derive.numeric.result import Result


class Solution(Result):
    @classmethod
    def of(cls, result: Result) -> Self:
        return cls(**{field.name: getattr(result, field.name) for field in fields(result)})

    def _repr_markdown_(self) -> str:
        # Only a notebook should wait for these, which import the plots and the property tests.
        from derive.report.derivation.as_markdown import block_markdown
        from derive.report.derivation.evidence import solution_tables

        blocks = (block_markdown(block, {}, github=False) for block in solution_tables(self))
        return "\n\n".join([f"**{self.status.capitalize()}.**", *blocks]) + "\n"
