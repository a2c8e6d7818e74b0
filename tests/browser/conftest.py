import re

import pytest
from playwright.sync_api import sync_playwright

from tests.support.programs import find
from tests.support.sites import SMALL_DEMO, serve


@pytest.fixture(scope="module")
def demo_site():
    with serve("--demo", constants=SMALL_DEMO) as (url, _):
        yield url


@pytest.fixture
def page():
    """Fails the test on any dialog, console error or request that is not for our own server."""
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    # Nothing else can be reached. `page.route` could do that too, but it turns the cache off.
    flags.append("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    chromium = find("chromium-headless-shell", "chromium")  # The first takes half the time.
    trouble = []

    def ours_only(request):
        if not request.url.startswith("http://127.0.0.1:"):
            trouble.append(request.url)

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=flags)
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        page.on("request", ours_only)
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda line: is_trouble(line) and trouble.append(line.text))
        yield page
        browser.close()
    assert trouble == []


def is_trouble(line):
    return line.type == "error" and not re.search("favicon|/nowhere", line.location["url"])
