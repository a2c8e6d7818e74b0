import re

import pytest
from playwright.sync_api import sync_playwright

from tests.support.programs import find
from tests.support.sites import serve


@pytest.fixture(scope="module")
def demo_site():
    with serve("--demo") as (url, _):
        yield url


@pytest.fixture
def page():
    """Fails the test on any dialog, console error or request that is not for our own server."""
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    trouble = []

    def ours_only(route):
        if route.request.url.startswith("http://127.0.0.1:"):
            route.continue_()
        else:
            trouble.append(route.request.url)
            route.abort()

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find("chromium"), args=flags)
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        page.route("**/*", ours_only)
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda line: is_trouble(line) and trouble.append(line.text))
        yield page
        browser.close()
    assert trouble == []


def is_trouble(line):
    return line.type == "error" and not re.search("favicon|/nowhere", line.location["url"])
