"""Real Chromium, on pages that the command wrote."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.support.quality import invoke


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "these tests need chromium on PATH; `make test` installs it"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def context(browser):
    return browser.new_context(viewport={"width": 1400, "height": 800}, offline=True)


@pytest.fixture
def show(context, tmp_path):
    """Previews a file and opens the page. The test fails if the page asks for anything or logs anything."""
    page, output = context.new_page(), tmp_path / "preview.html"
    requests, noise = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: noise.append(message.text))
    page.on("pageerror", noise.append)

    def opened(file, *options, anchor=""):
        invoke("preview", file, "-o", output, *options)
        page.goto(output.as_uri() + anchor)
        return page

    yield opened
    page.close()
    assert [url for url in requests if not url.startswith("data:")] == [output.as_uri()]
    assert noise == []
