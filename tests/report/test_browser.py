"""Both HTML reports in Chromium. Run with `pytest -m browser`."""

import shutil

import pytest

from derive.cli import main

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
