"""The HTML reports in Chromium. Run with `pytest -m browser`."""

import shutil
from dataclasses import replace

import pytest

from derive.cli import main
from derive.report.findings.html import findings_html
from tests.report.findings.samples import doubts, found_in, lecture, report_on, unruly

pytestmark = pytest.mark.browser

# Without MathML layout a numerator would stand beside its denominator.
MEASURE = """() => {
    const shown = selector => [...document.querySelectorAll(selector)].filter(node => node.checkVisibility());
    const box = node => node.getBoundingClientRect();
    return {
        formulas: shown("math").length,
        stacked: shown("mfrac").map(node => box(node.firstChild).bottom <= box(node.lastChild).top + 1),
        raw: shown("math").map(node => node.textContent).filter(text => text.includes("\\\\")),
        broken: [...document.images].filter(image => !image.naturalWidth).length,
        overflow: document.documentElement.scrollWidth - innerWidth,
        scripts: document.scripts.length,
    };
}"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    assert main(["demo", "-o", str(folder)]) == 0
    return folder


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    executable = shutil.which("chromium")
    assert executable, "these tests need chromium on the PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@pytest.mark.parametrize("width", [1100, 375])
@pytest.mark.parametrize("name", ["derivation.html", "proofreading.html"])
def test_the_mathematics_renders_and_nothing_is_requested(folder, browser, name, width):
    address, requests, complaints = (folder / name).as_uri(), [], []
    page = browser.new_page(viewport={"width": width, "height": 800}, offline=True)
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))  # where a blocked request would show
    page.goto(address)
    found = page.evaluate(MEASURE)

    assert [url for url in requests if not url.startswith("data:")] == [address]
    assert complaints == []
    assert found["formulas"] > 10
    assert found["stacked"] and all(found["stacked"])
    assert (found["raw"], found["broken"], found["overflow"], found["scripts"]) == ([], 0, 0, 0)


LONG = " + ".join(rf"\alpha_{{{k}}} x_{{{k}}}" for k in range(40))
NOTES = rf"""# Steps

We have $u = v$, and then

$$\begin{{aligned}} f(x, y, z) &= \sum_i \left( \frac{{a}}{{b}} \right) + (c) \\
g &= {LONG} \end{{aligned}}$$
"""


@pytest.fixture
def opened(browser, tmp_path):
    """Open the page on these reports."""

    def run(reports, width=1100):
        (tmp_path / "page.html").write_text(findings_html(reports), encoding="utf-8")
        page = browser.new_page(viewport={"width": width, "height": 600}, offline=True)
        page.goto((tmp_path / "page.html").as_uri())
        page.evaluate("document.fonts.ready")
        return page

    return run


def steps():
    slip = replace(found_in(NOTES, "g &=", "wrong"), fix="h &=", fix_latex="h &=", read_as="g = 0")
    return report_on(NOTES, found_in(NOTES, "u = v", message="by symmetry"), found_in(NOTES, "f(x"), slip)


def test_a_formula_opens_to_its_own_finding(opened):
    page = opened([steps()])
    assert page.locator(".card:visible").count() == 0
    page.click(".row.wrong > summary")
    assert page.locator(".card:visible").count() == 1
    assert page.locator(".card:visible dt").all_inner_texts() == ["Read as", "Should be", "In the source"]
    page.focus(".inline > summary")
    page.keyboard.press("Enter")
    assert page.get_by_text("by symmetry").is_visible()


def test_rows_are_aligned_and_a_closed_formula_stays_in_its_sentence(opened):
    page = opened([steps()])
    first, second = (side.bounding_box()["x"] for side in page.locator(".right").all())
    assert first == pytest.approx(second)
    assert page.locator(".paragraph").bounding_box()["height"] < 45


def test_the_embedded_font_enlarges_sums_and_stretches_brackets(opened):
    page = opened([steps()])
    assert page.evaluate("[...document.fonts].map(font => font.status)") == ["loaded"]
    heights = [sign.bounding_box()["height"] for sign in page.locator(".row mo", has_text="(").all()]
    assert max(heights) > 1.5 * min(heights)
    assert page.locator(".row mo", has_text="∑").bounding_box()["height"] > 1.3 * min(heights)


@pytest.mark.parametrize(("media", "width"), [("screen", 375), ("print", 680)])
def test_a_long_formula_wraps_on_a_phone_and_on_paper(opened, media, width):
    page = opened([steps(), lecture(), doubts()], width)
    page.emulate_media(media=media)
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    edges = page.evaluate("[...document.querySelectorAll('math')].map(each => each.getBoundingClientRect().right)")
    assert 0 < max(edges) <= width
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_the_index_leads_to_the_first_error_of_a_file(opened):
    page = opened([lecture(), steps()])
    page.locator(".index tr", has_text="n.md").locator("[data-title='First error'] a").click()
    target = page.locator("#file-2 .row.wrong:target")
    assert 0 <= target.bounding_box()["y"] < 600


def test_users_text_is_shown_and_makes_no_element(opened):
    page = opened(unruly())
    assert page.locator("script, img").count() == 0
    assert "<script>alert(1)</script> <img src=x>" in page.locator(".title").inner_text()
