from contextlib import ExitStack

import pytest
import requests
from django.contrib.auth.models import User
from django.test import Client

from tests.support import corpus as recorded, postgres
from tests.support.hosts import reading
from tests.support.sites import Markup, serve

ANALYST = recorded.ANALYST

pytestmark = pytest.mark.usefixtures("our_database")


def attempt(username, password="wrong", client=None, **options):
    form = {"username": username, "password": password}
    return (client or Client()).post("/accounts/login/", form, **options)


def test_a_success_clears_that_accounts_failures(corpus):
    for _ in range(4):
        attempt(ANALYST["email"].upper())
    assert attempt(ANALYST["email"], ANALYST["password"]).status_code == 302
    assert attempt(ANALYST["email"]).status_code == 200


@pytest.mark.parametrize("victim", ["root", ANALYST["email"]], ids=["another", "namesake"])
def test_a_success_buys_no_more_guesses_at_another_account(sqlite_corpus, victim):
    User.objects.create_superuser(victim, password="local password")
    for _ in range(4):
        attempt(victim)
    assert attempt(ANALYST["email"], ANALYST["password"]).status_code == 302
    locked = attempt(victim)
    assert (locked.status_code, locked["Retry-After"]) == (429, "300")


@pytest.mark.parametrize("site_database", ["sqlite", "postgres"])
def test_a_forwarded_address_with_a_port_counts(
    sqlite_corpus, postgres_url, tmp_path, site_database
):
    site = {"DATABASE_URL": sqlite_corpus.url, "HOME": tmp_path, "BEHIND_TLS_PROXY": "true"}
    with ExitStack() as stack:
        if site_database == "postgres":
            site["SITE_DATABASE_URL"] = stack.enter_context(postgres.new_database(postgres_url))
        url, _ = stack.enter_context(serve(**site))
        secure = {"X-Forwarded-Proto": "https"}
        (cookie,) = requests.get(f"{url}/accounts/login/", headers=secure).cookies.keys()

        def guess(address):
            headers = {"X-Forwarded-For": address, **secure}
            headers |= {"Origin": url.replace("http", "https"), "Cookie": f"{cookie}={'a' * 32}"}
            form = {"username": "x", "password": "y", "csrfmiddlewaretoken": "a" * 32}
            return requests.post(f"{url}/accounts/login/", form, headers=headers).status_code

        assert [guess(f"9.9.9.{n}, 203.0.113.7:5123{n}") for n in range(5)] == [200] * 4 + [429]
        assert guess("[2001:db8::1]:443") == guess("unknown") == 200


def test_signing_out_works_while_the_host_is_down(corpus, client, tmp_path):
    attempt(ANALYST["email"], ANALYST["password"], client)
    session = client.cookies["sessionid"].value
    with reading(tmp_path / "gone.db"):
        assert client.post("/accounts/logout/", follow=True).status_code == 200
    client.cookies["sessionid"] = session
    assert client.get("/api/batches/").status_code == 401


@pytest.mark.parametrize(("path", "way_on"), [("login", "Sign in again"), ("logout", "Sign out")])
def test_a_stale_tab_gets_our_own_page(path, way_on):
    response = Client(enforce_csrf_checks=True).post(f"/accounts/{path}/")
    page = response.content.decode()
    assert (response.status_code, way_on in page) == (403, True)
    assert "/api/batches/" in Markup(page).links
