"""What depends on layout, focus or the one script."""

from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from batch_reader.demo import logins
from tests.browser.steps import sign_in, submit
from tests.support.hosts import failed
from tests.support.sites import serve, with_logins

CONCLUSION = "".join(f"Paragraph {n} says that the port is dry.\n\n" for n in range(30))
PENDING = {"status": "pending"}


def report(n):
    return {"result": f"Cost: ${n + 1}M\n\n## Conclusion\n\n{CONCLUSION}The last word."}


@pytest.fixture(scope="module")
def host(new_host):
    with ExitStack() as stack:
        yield new_host(stack, "sqlite")


@pytest.fixture(scope="module")
def batches(host, tmp_path_factory):
    host.add_batch(*map(report, range(3)), id="b")
    host.add_batch(failed("A frame\n" * 200 + "The needle\n" * 2), id="long")
    host.add_batch(report(0), report(1), PENDING, PENDING, id="running", status="running")
    with serve(**with_logins(host, tmp_path_factory.mktemp("site"))) as (url, _):
        yield f"{url}/api/batches"


def test_a_phone_without_javascript_folds_and_unfolds_and_next_stays_put(page, batches):
    phone = {"viewport": {"width": 320, "height": 700}, "java_script_enabled": False}
    page = page.context.browser.new_page(**phone)
    sign_in(page, f"{batches}/b/items/?columns=Conclusion", logins.OWNER_EMAIL)
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to main content")).to_be_focused()

    cell = page.locator(".br-folds").first
    folded = cell.bounding_box()["height"]
    cell.get_by_label("Show all").check()
    assert cell.bounding_box()["height"] > 3 * folded

    page.get_by_text("Search, filter, group or compare").click()
    submit(page, {"Search reports": "last word"})
    expect(page.locator("#searchbar")).to_be_hidden()

    page.get_by_role("link", name="key-0").click()
    box = page.get_by_role("link", name="Next item").bounding_box()
    assert box["x"] + box["width"] <= 320
    for key in ("#1 key-1", "#2 key-2"):
        with page.expect_navigation():
            page.mouse.click(box["x"] + 5, box["y"] + 5)
        expect(page.locator(".br-current strong")).to_have_text(key)
    expect(page.locator(".br-current")).to_be_in_viewport()


def test_a_hit_in_a_long_error_comes_into_view_and_next_stays_put(page, batches):
    sign_in(page, f"{batches}/long/items/?q=needle", logins.OWNER_EMAIL)
    page.get_by_role("link", name="key-0").click()
    expect(page.locator("#error mark").first).to_be_in_viewport()
    for following in ("hit-2", "hit-3"):
        page.mouse.click(1_230, 815)
        expect(page.locator(":target")).to_have_id(following)
        expect(page.locator(":target")).to_be_in_viewport()


def test_a_running_batch_refreshes_around_its_reader(page, batches, host):
    def wait_a_minute():
        with page.expect_request_finished():
            page.clock.fast_forward(60_000)

    page.clock.install()
    sign_in(page, f"{batches}/running/", logins.OWNER_EMAIL)
    page.get_by_label("Search reports").fill("half a thou")
    page.evaluate("scrollTo(0, 150)")
    host.update_item("running", 2, status="succeeded", **report(2))
    wait_a_minute()
    expect(page.locator("#found")).to_contain_text("What 3 reports found")
    expect(page.get_by_label("Search reports")).to_have_value("half a thou")
    expect(page.get_by_label("Search reports")).to_be_focused()
    assert page.evaluate("scrollY") == 150

    page.locator("#found h2").first.select_text()
    host.update_item("running", 3, status="succeeded", **report(3))
    wait_a_minute()
    assert page.evaluate("getSelection().toString()") == "What 3 reports found"


def test_on_a_phone_bars_and_downloads_are_large_enough_for_a_finger(page, batches):
    page.set_viewport_size({"width": 360, "height": 700})
    sign_in(page, f"{batches}/b/", logins.OWNER_EMAIL)
    links = page.locator(".br-choice[href], #downloads a")
    heights = [link.bounding_box()["height"] for link in links.all()]
    page.goto(f"{batches}/b/items/?group_by=status")
    heights += [link.bounding_box()["height"] for link in page.locator(".br-listed nav a").all()]
    assert (len(heights) > 10, min(heights)) == (True, 44)


def test_the_admin_greets_an_owner_by_address(page, batches):
    sign_in(page, f"{batches}/", logins.OWNER_EMAIL)
    page.goto(batches.replace("api/batches", "admin/"))
    expect(page.locator(".errornote")).to_contain_text(f"authenticated as {logins.OWNER_EMAIL}")
