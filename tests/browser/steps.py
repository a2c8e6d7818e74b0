from axe_playwright_python.sync_playwright import Axe

from batch_reader.demo import logins


def sign_in(page, url, username, password=logins.PASSWORD):
    page.goto(url)
    page.fill("[name=username]", username)
    page.fill("[name=password]", password)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def submit(page, fields):
    """Fills in fields by their labels, and presses Enter in the last."""
    for label, text in fields.items():
        page.get_by_role("main").get_by_label(label).first.fill(text)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def assert_fits_a_phone(page):
    page.set_viewport_size({"width": 320, "height": 800})
    assert page.locator("html").evaluate("html => html.scrollWidth") <= 320, page.url
    page.set_viewport_size({"width": 1280, "height": 900})


def assert_accessible(page):
    found = Axe().run(page).response["violations"]
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == [], page.url
