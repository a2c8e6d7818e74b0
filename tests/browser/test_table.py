import csv
import io
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from batch_reader.demo import logins, suppliers
from tests.browser.steps import assert_accessible, assert_fits_a_phone, sign_in, submit
from tests.support.factories import SCOPE
from tests.support.hosts import failed
from tests.support.sites import serve, with_logins

WIDE = "| " + "a long heading | " * 14 + "\n|" + "---|" * 14 + "\n\n```\n" + "x" * 400 + "\n```\n"


def item(n):
    if n % 3 == 2:
        return failed(f"Client error '403 Forbidden' for url 'https://s{n}.example'")
    filler = "".join(f"## Part {part}\n\n{'Nothing stood out. ' * 90}\n\n" for part in range(6))
    finding = "The port’s **dues** fell." * (n % 2)
    return {"result": f"Grade: {'AB'[n % 3]}\nCost: ${n}M\n\n{filler}{finding}\n\n{filler}{WIDE}"}


@pytest.fixture(scope="module")
def site(new_host, vendor, tmp_path_factory):
    with ExitStack() as stack:
        host = new_host(stack, vendor)
        host.add_batch(*map(item, range(180)), id="b", title="Ports")
        host.add_batch(*map(item, range(1, 181)), id="old", title="Ports before")
        host.add_batch(item(0) | {"item_key": "k" * 128}, id="long", title="w" * 256)
        start = datetime.now(UTC) - timedelta(days=1)
        suppliers.write_batch(host, "Stuck", 90, start=start, done=60, id="stuck", **vars(SCOPE))
        url, _ = stack.enter_context(serve(**with_logins(host, tmp_path_factory.mktemp("site"))))
        yield url


@pytest.fixture(params=["owner", "admin"])
def listed(request, page, site):
    """The item list of the batch, as an owner and as an admin."""
    if request.param == "owner":
        sign_in(page, f"{site}/api/batches/b/items/", logins.OWNER_EMAIL)
    else:
        sign_in(page, f"{site}/admin/batches/batchitem/?batch=b", logins.ADMIN_NAME)
    return page


def click(page, name, role="link"):
    page.get_by_role(role, name=name).first.click()


def test_the_table_is_grouped_filtered_sorted_compared_and_downloaded(listed):
    page, rows = listed, listed.locator("#result_list tbody tr")
    page.get_by_label("Group by").select_option(label="Grade")
    click(page, "Apply", "button")
    expect(rows).to_have_count(3)
    rows.filter(has_text="B").get_by_role("link", name="List these items").click()
    expect(page.locator("#listed")).to_have_text("1–50 of 60")

    page.get_by_text("Choose columns").click()
    page.get_by_role("checkbox", name="Grade", exact=True).uncheck()
    page.get_by_label("Operator").select_option(">")
    submit(page, {"New condition": "Cost", "Value": "150M"})
    for _ in range(2):
        page.locator("#result_list thead").get_by_role("link", name="Cost").click()
    expect(rows.first).to_contain_text("$178M")

    page.select_option("[name=status]", "failed")  # Chosen, and not applied.
    with page.expect_download() as download:
        click(page, "Download 10 items as CSV")
    saved = list(csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig"))))
    assert [row["Cost"] for row in saved] == [f"${n}M" for n in range(178, 150, -3)]
    assert download.value.suggested_filename.startswith("ports-grade-b-cost-150m-")

    click(page, "Reset")
    page.get_by_label("Compare with").select_option("old")
    click(page, "Apply", "button")
    click(page, "Newly failed")
    expect(page.locator("#listed")).to_have_text("1–50 of 60")


def test_a_reader_moves_through_the_hits_and_back(listed):
    page = listed
    submit(page, {"Search reports": "port's dues fell. "})
    click(page, "Last")
    expect(page.locator("#listed")).to_have_text("51–60 of 60")
    click(page, "key-151")
    expect(page.locator("#hit-1")).to_be_in_viewport()
    expect(page.locator(".br-report mark")).to_have_text(["port’s ", "dues", " fell."])
    click(page, "Next item")
    expect(page.get_by_role("heading", name="#153 key-153")).to_be_attached()
    page.get_by_role("navigation", name="Contents").get_by_role("link", name="Part 1").first.click()
    expect(page.locator("#report-part-1")).to_be_in_viewport()
    for block in (".br-report .br-scrolls", ".br-report pre"):
        assert page.locator(block).evaluate("it => it.scrollWidth > it.clientWidth")
    click(page, "Back to the list")
    expect(page.locator("#listed")).to_have_text("51–60 of 60")
    expect(page.locator("tr:target")).to_contain_text("key-153")
    submit(page, {"Go to a number or key": "170"})
    expect(page.locator("#error")).to_contain_text("s170.example")


OWNERS_PAGES = ["", "stuck/", "long/", "long/items/?columns=Grade&q=stood", "long/items/0/"]
TABLES = ["b/items/?group_by=Grade", "b/items/?baseline_batch_id=old&where=position<3"]
ADMINS_PAGES = [
    "batch/",
    "batch/stuck/change/",
    "batchitem/?status=running",
    "batchitem/of/long/0/",
]


@pytest.mark.once
@pytest.mark.parametrize("vendor", ["sqlite"], indirect=True)
def test_every_page_is_accessible_and_fits_a_phone(page, site):
    page.goto(f"{site}/accounts/login/")
    assert_accessible(page)
    for user, start, pages in (
        (logins.OWNER_EMAIL, "api/batches", [*OWNERS_PAGES, *TABLES, "nowhere/"]),
        (logins.ADMIN_NAME, "admin/batches", [*ADMINS_PAGES, "batchitem/?batch=long"]),
    ):
        sign_in(page, f"{site}/accounts/login/", user)
        for rest in pages:
            page.goto(f"{site}/{start}/{rest}")
            assert_accessible(page)
            assert_fits_a_phone(page)
