"""An outline for programs."""

from derive.report.derivation.display import Display
from derive.report.derivation.outline import Block, Items, Outline, Paragraph, Table


def as_json(outline: Outline) -> dict[str, object]:
    """The sections by their stable keys. Plots are left out."""
    sections = {
        section.key: {"title": section.title, "blocks": [fields for b in section.blocks if (fields := _block(b))]}
        for section in outline.sections
    }
    return {"title": outline.title, "sections": sections}


def _block(block: Block) -> dict[str, object]:
    match block:
        case Paragraph(text):
            return {"type": "text", "text": text}
        case Display():
            return {"type": "formula", "latex": block.latex()}
        case Items(items):
            return {"type": "list", "items": list(items)}
        case Table(header, rows):
            return {"type": "table", "header": list(header), "rows": [list(row) for row in rows]}
    return {}
