"""An outline as one offline HTML page."""

import re
from base64 import b64encode
from html import escape

from markupsafe import Markup

from derive.report.derivation.display import PHONE, Display
from derive.report.derivation.outline import Block, Items, Outline, Paragraph, Table, typeset
from derive.report.mathml import mathml
from derive.report.page import page
from derive.report.plain import one_line

_PUNCTUATED = re.compile("<math(?:(?!</math>).)*</math>[,.:;]")  # no line may start with the mark
_STYLE = """\
nav ol { columns: 15rem; margin: 0; padding: 0.8rem 1rem 0.8rem 2.6rem; background: var(--tint); font-size: 0.9rem; }
nav a { text-decoration: none; }
section li { margin: 0.3rem 0; }
table { margin: 0.6rem auto 1rem; }
th, td { padding: 0.2rem 0.9rem; }
th math { color: var(--ink); font-size: 1.2em; }
figure { margin: 1.5rem 0; text-align: center; }
figure img { max-width: 100%; background: #fff; }
figcaption { color: var(--faint); font-size: 0.85rem; }
.narrow { display: none; }
@media screen and (max-width: 44rem) { .wide { display: none; } .narrow { display: block; } }
@media print { nav { display: none; } }
"""


def as_html(outline: Outline) -> str:
    title = one_line(outline.title)
    links = "".join(f'<li><a href="#{section.key}">{section.title}</a></li>' for section in outline.sections)
    parts = [f"<h1>{escape(title)}</h1>", f'<nav aria-label="Contents"><ol>{links}</ol></nav>']
    for number, section in enumerate(outline.sections, 1):
        parts += [f'<section id="{section.key}">', f"<h2>{number}. {section.title}</h2>"]
        parts += [*map(_block, section.blocks), "</section>"]
    return page(title, Markup("\n".join(parts)), _STYLE)


def _block(block: Block) -> str:
    match block:
        case Paragraph(text):
            return f"<p>{_prose(text)}</p>"
        case Display():
            wide, narrow = block.latex(), block.latex(PHONE)
            forms = {"scroll": wide} if wide == narrow else {"scroll wide": wide, "scroll narrow": narrow}
            return "\n".join(f'<div class="{kind}">{mathml(form, display=True)}</div>' for kind, form in forms.items())
        case Items(items, numbered):
            tag = "ol" if numbered else "ul"
            return f"<{tag}>{_each('li', items)}</{tag}>"
        case Table(header, rows):
            body = "\n".join(f"<tr>{_each('td', row)}</tr>" for row in rows)
            return f'<div class="scroll"><table>\n<tr>{_each("th", header)}</tr>\n{body}\n</table></div>'
    image = f'<img alt="{escape(block.title)}" src="data:image/svg+xml;base64,{b64encode(block.file("svg")).decode()}">'
    return f"<figure>{image}\n<figcaption>{_prose(block.caption)}</figcaption></figure>"


def _each(tag: str, texts: tuple[str, ...]) -> str:
    return "".join(f"<{tag}>{_prose(text)}</{tag}>" for text in texts)


def _prose(text: str) -> str:
    return _PUNCTUATED.sub(r'<span class="whole">\g<0></span>', typeset(text, escape, mathml))
