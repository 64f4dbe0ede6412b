import re
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from derive.report.findings.html import findings_html
from derive.report.findings.markdown import findings_markdown
from tests.report.findings.samples import doubts, finding, found_in, lecture, report_of, report_on, unruly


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


def words(html):
    return " ".join(Page(html.rpartition("</style>")[2]).text.split())


@either_document
def test_coverage_comes_first_and_then_the_errata(render):
    opening, errata = re.split("Errata|Every formula|The notes", words(render([lecture()])))[:2]
    assert "4 of 5 claims decided (80%)" in opening
    assert re.findall(r"(?i)line (\d+)", errata) == ["12", "5", "16", "18"]


def test_markdown_lists_every_formula_in_order():
    formulas = words(rendered_markdown([lecture()])).lower().partition("every formula")[2]
    labelled = re.findall(r"line (\d+):? . (wrong|warning|given|proved|tested|unchecked)", formulas)
    assert labelled == [(str(one.place.line), one.verdict) for one in lecture().findings]
    for fact in ("i ∈ {-1, 1}", "alpha = (1)", "as written: -1", "read as", "corrected"):
        assert fact in formulas


def test_the_page_shows_the_notes_with_each_formula_opening_to_its_finding():
    html = findings_html([lecture()])
    marks = [attributes["class"] for tag, attributes in Page(html).tags if tag == "details"]
    assert marks[1:] == ["inline given", *(f"row {one.verdict}" for one in lecture().findings[1:])]
    notes = words(html).partition("The notes")[2]
    for fact in (
        "Let C>0.",
        "Read as",
        "yi ∈ {-1, 1}",
        "α = (1)",
        "as written: -1",
        "the error on line 12",
        "Should be",
    ):
        assert fact in notes


def test_headings_nest_under_those_of_the_page_and_a_mention_does_not_open():
    notes = "## On $w$\n\nWords.\n\n#### Deeper\n"
    html = findings_html([report_on(notes, found_in(notes, "w", "given", code="mention"))])
    assert re.findall(r'<(h\d) class="title[^>]*>(\w+)', html) == [("h3", "On"), ("h4", "Deeper")]
    assert words(html).endswith("On w Words. Deeper")
    assert html.count("<details") == 1  # the legend


@either_document
def test_the_errata_show_a_repeated_formula_once(render):
    first = finding("a + b", line=1, fix="a - b")
    copies = [finding("a+b", line=line, fix="a-b", follows_from=first.place) for line in (4, 7)]
    errata = re.split("Every formula|The notes", words(render([report_of(first, *copies)])))[0]
    assert errata.rstrip(". ").endswith("The same on line 4; line 7")


@either_document
def test_doubts_suggestions_and_our_own_faults_stand_before_the_formulas(render):
    opening, formulas = re.split("Every formula|The notes", words(render([doubts()])))
    assert re.search("doubtful.* it may be a case", opening)
    assert re.search("(Suggestion|perhaps) ?x ?= ?2", opening)
    assert "met a fault in dualcheck: KeyError: z" in opening
    assert "should be" not in opening.lower()
    for fact in ("the problem on line 9", "an optimum exists", "u is read as a multiplier"):
        assert fact in formulas


@either_document
def test_several_files_get_a_table(render):
    html = render([lecture(), report_on("Only words.", path="b.md")])
    table = re.search("<table.*?</table>", html, re.S)[0]
    rows = [words(row) for row in table.replace("><", "> <").split("</tr>")[1:-1]]
    assert rows == ["notes.md 4 of 5 line 12 1 0 right (line 22)", "b.md no formula found unchecked"]


def test_the_page_shows_the_problem_that_was_set():
    text = words(findings_html([report_on("$x$", problem="Find the least $y$.")]))
    assert "Final answer" in text
    assert "The problem that was set Find the least y." in text


@either_document
def test_users_text_stays_text(render):
    page = Page(render(unruly()))
    assert not {"script", "img"} & {tag for tag, _ in page.tags}
    assert all(attributes["href"].startswith("#") for tag, attributes in page.tags if tag == "a")
    assert "<script>alert(1)</script> <img src=x> [a](b) `` ``` **c** x[i] | &" in page.text
    assert not set(page.text) & set("\x1b\x07\x9b\u202e")


@either_document
def test_notes_without_formulas_never_look_clean(render):
    text = words(render([report_on("Only words.")]))
    assert "No formula was found, so nothing was checked" in text
    assert "found wrong" not in text


def test_the_difference_is_marked_in_the_source_and_in_the_typeset_forms():
    html = findings_html([lecture()])
    assert re.findall(r"<(del|ins)>(.*?)<", html) == [("del", "+"), ("ins", "-"), ("del", "-")]
    assert re.findall(r'class="changed"[^>]*>(.*?)<', html) == ["+", "−", "−"]


def test_indices_in_a_message_are_lowered_but_names_stay_whole():
    html = findings_html([report_of(finding("x", message="Σ_i x^(i) < xi_star x_iᵀ"))])
    assert "Σ<sub>i</sub> x<sup>(i)</sup> &lt; xi_star x<sub>i</sub>ᵀ" in html


def test_every_link_has_its_one_target():
    tags = Page(findings_html([lecture(), lecture("copy.md")])).tags
    targets = [attributes["id"] for _, attributes in tags if "id" in attributes]
    links = {attributes["href"][1:] for tag, attributes in tags if tag == "a"}
    assert len(targets) == len(set(targets))
    assert len(links) == 11
    assert links <= set(targets)
