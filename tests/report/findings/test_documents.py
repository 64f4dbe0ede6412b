import re
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from derive.check.finding import FileReport
from derive.report.findings.html import findings_html
from derive.report.findings.markdown import findings_markdown
from tests.report.findings.samples import finding, lecture, unruly


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def rendered_markdown(reports):
    return MarkdownIt("commonmark").enable("table").render(findings_markdown(reports))


either_document = pytest.mark.parametrize("render", [findings_html, rendered_markdown])


@either_document
def test_errata_come_first_and_then_every_formula_in_order(render):
    errata, formulas = Page(render([lecture()])).text.lower().split("errata")[-1].split("every formula")
    assert re.findall(r"line (\d+)", errata) == ["12", "5", "16", "18"]
    labelled = re.findall(r"line (\d+):? . (wrong|warning|given|proved|tested|unchecked)", formulas)
    assert labelled == [(str(one.place.line), one.verdict) for one in lecture().findings]
    for fact in ("i ∈ {-1, 1}", "alpha = (1)", "as written: -1", "read as", "corrected"):
        assert fact in formulas


@either_document
def test_the_errata_show_a_repeated_formula_once(render):
    first = finding("a + b", line=1, fix="a - b")
    copies = [finding("a+b", line=line, fix="a-b", follows_from=first.place) for line in (4, 7)]
    errata = Page(render([FileReport("n.md", (first, *copies))])).text.partition("Every formula")[0]
    assert "The same on line 4; line 7." in errata
    assert "a+b" not in errata


@either_document
def test_users_text_stays_text(render):
    page = Page(render(unruly()))
    assert not {"script", "img"} & {tag for tag, _ in page.tags}
    assert all(attributes["href"].startswith("#") for tag, attributes in page.tags if tag == "a")
    assert "<script>alert(1)</script> <img src=x> [a](b) `` ``` **c** x[i] | &" in page.text
    assert not set(page.text) & set("\x1b\x07\x9b\u202e")


@either_document
def test_notes_without_formulas_get_a_report_that_says_so(render):
    assert "No formula was found wrong." in render([FileReport("empty.md")])


def test_the_difference_is_marked_in_the_source_and_in_the_typeset_forms():
    html = findings_html([lecture()])
    assert re.findall(r"<(del|ins)>(.*?)<", html) == [("del", "+"), ("ins", "-"), ("del", "-")]
    assert re.findall(r'class="changed"[^>]*>(.*?)<', html) == ["+", "−", "−"]


def test_indices_in_a_message_are_lowered_but_names_stay_whole():
    html = findings_html([FileReport("n.md", (finding("x", message="Σ_i x^(i) < xi_star"),))])
    assert "Σ<sub>i</sub> x<sup>(i)</sup> &lt; xi_star" in html


def test_every_link_has_its_one_target():
    tags = Page(findings_html([lecture(), FileReport("copy.md", lecture().findings)])).tags
    targets = [attributes["id"] for _, attributes in tags if "id" in attributes]
    links = {attributes["href"][1:] for tag, attributes in tags if tag == "a"}
    assert len(targets) == len(set(targets))
    assert len(links) == 6
    assert links <= set(targets)
