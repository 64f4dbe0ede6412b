"""An outline in Markdown, as GitHub renders it."""

from collections.abc import Mapping
from urllib.parse import quote

from derive.report.derivation.display import Display
from derive.report.derivation.outline import Block, Items, Outline, Paragraph, Table, typeset
from derive.report.markdown import markdown_display, markdown_math, markdown_text


def as_markdown(outline: Outline, pictures: Mapping[str, str], *, github: bool = True) -> str:
    """`pictures` has the file of each plot to show. Without `github`, formulas stand in dollars, as in Jupyter."""
    parts = [f"# {markdown_text(outline.title)}"]
    for number, section in enumerate(outline.sections, 1):
        if blocks := [text for block in section.blocks if (text := block_markdown(block, pictures, github=github))]:
            parts += [f"## {number}. {section.title}", *blocks]
    return "\n\n".join(parts) + "\n"


def block_markdown(block: Block, pictures: Mapping[str, str], *, github: bool = True) -> str:
    def prose(text: str) -> str:
        return typeset(text, markdown_text, lambda latex: markdown_math(latex, github=github))

    match block:
        case Paragraph(text):
            return prose(text)
        case Display():
            return markdown_display(block.latex(), github=github)
        case Items(items, numbered):
            return "\n".join(f"{f'{n}.' if numbered else '-'} {prose(text)}" for n, text in enumerate(items, 1))
        case Table(header, rows):
            lines = [[prose(cell) for cell in row] for row in (header, *rows)]
            lines.insert(1, ["---"] * len(header))
            return "\n".join(f"| {' | '.join(line)} |" for line in lines)
    if block.name not in pictures:
        return ""
    return f"![{block.title}]({quote(pictures[block.name])})\n\n*{prose(block.caption)}*"
