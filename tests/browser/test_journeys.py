import re

import pytest
from playwright.sync_api import expect

from batch_reader.demo import logins, research
from tests.browser.steps import assert_fits_a_phone, sign_in, submit
from tests.support import corpus as recorded
from tests.support.sites import serve, site_on

ANALYST = recorded.ANALYST


def test_an_owner_follows_a_failure_searches_reads_and_downloads(page, demo_site):
    sign_in(page, demo_site, logins.OWNER_EMAIL)
    page.get_by_role("link", name="Electric night buses").click()
    assert_fits_a_phone(page)
    page.get_by_role("row").filter(has_text="code: 429").get_by_role("link", name="4 items").click()
    expect(page.locator("#result_list tbody tr")).to_have_count(4)
    assert_fits_a_phone(page)
    page.get_by_role("link", name="lisbon").click()
    expect(page.locator("#error")).to_contain_text("rate limit reached")

    page.get_by_role("link", name="Electric night buses").click()
    submit(page, {"Search reports": "ΑΘΉΝΑ"})
    expect(page.locator("mark")).to_have_text("Αθήνα")
    page.get_by_role("link", name="athens").click()
    expect(page.locator(".br-report h1")).to_have_text("Night buses in Athens")
    assert_fits_a_phone(page)

    page.get_by_role("link", name="Electric night buses").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download 24 items as CSV").click()
    assert download.value.suggested_filename.startswith("electric-night-buses-in-24-cities-")
    assert '"23","malmo","pending"' in download.value.path().read_text("utf-8-sig")
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


def test_an_admin_gets_from_a_batch_id_to_a_failed_items_criterion_in_two_clicks(page, demo_site):
    sign_in(page, f"{demo_site}/admin/batches/batch/", logins.ADMIN_NAME)
    page.fill("#searchbar", f" {research.BATCH_ID} ")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    page.get_by_role("link", name="Electric night buses").click()
    page.locator("#errors").get_by_role("link", name="#2", exact=True).click()
    expect(page.locator("#criteria tbody tr").first).to_contain_text("UNVERIFIED")
    page.go_back()
    page.locator("#unmet").get_by_role("link", name="#4", exact=True).click()
    unmet = page.locator("#criteria tr").filter(has_text="does not hold")
    expect(unmet).to_contain_text("pytest checks/test_figures.py -k kyiv")


def test_hostile_and_huge_reports_stay_text_and_usable(sqlite_corpus, page, tmp_path):
    batch = recorded.BATCHES["texts"]
    position = recorded.position_of(batch, "html")
    huge = "A paragraph with *emphasis*.\n\n" * 33_333 + "THE END"
    sqlite_corpus.add_batch({"id": "huge", "result": huge})
    with serve(**site_on(sqlite_corpus, tmp_path)) as (url, _):
        for path, login in {
            f"/api/batches/{batch['id']}/items/{position}/": (
                ANALYST["email"],
                ANALYST["password"],
            ),
            f"/admin/batches/batchitem/of/{batch['id']}/{position}/": (logins.ADMIN_NAME,),
        }.items():
            sign_in(page, f"{url}{path}?q=script", *login)
            page.wait_for_load_state("networkidle")
            expect(page.locator(".br-report mark").first).to_have_text("script")
            expect(page.locator(".br-report")).to_contain_text("<script>alert('stored')</script>")
            expect(
                page.locator(".br-report :is(img, script, svg, [href^=javascript])")
            ).to_have_count(0)
        page.goto(f"{url}/admin/batches/batchitem/huge/change/")
        page.get_by_text("Raw text, 999,997 characters").click()
        assert page.locator(".br-raw pre").inner_text().endswith("THE END")


@pytest.mark.once
def test_two_sites_keep_their_own_sessions_and_a_link_outlasts_a_change_of_account(
    page, demo_site, tmp_path
):
    (tmp_path / "run.jsonl").write_text('{"position": 0, "item_key": "a", "status": "failed"}')
    wanted = f"{demo_site}/api/batches/{research.BATCH_ID}/items/2/"
    sign_in(page, f"{demo_site}/accounts/login/", logins.ADMIN_NAME)
    with serve(str(tmp_path / "run.jsonl")) as (url, output):
        page.goto(url)
        expect(page.get_by_role("main")).to_contain_text("printed in its terminal")
        expect(page.get_by_role("main")).not_to_contain_text("DeerFlow")
        sign_in(page, url, *re.search(r"(\S+@\S+) / (\S+)", output()).groups())
        expect(page.get_by_role("link", name="run.jsonl")).to_be_visible()
    page.goto(f"{wanted}?from=/nowhere")  # A 404 from there is no trouble.
    page.get_by_role("button", name="Sign in with another account").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    sign_in(page, page.url, logins.OWNER_EMAIL)
    assert page.url.startswith(wanted)
