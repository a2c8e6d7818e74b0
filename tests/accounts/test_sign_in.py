from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.contrib.auth.models import User
from django.db.models import F
from django.test import Client

from batch_reader.accounts.passwords import hash_as_host
from tests.support.corpus import ACCOUNTS, ANALYST, token_of
from tests.support.hosts import reading
from tests.support.sites import HTML

pytestmark = pytest.mark.usefixtures("our_database")


def sign_in(client, username=ANALYST["email"], password=ANALYST["password"], **extra):
    return client.post("/accounts/login/", {"username": username, "password": password}, **extra)


def is_signed_in(client):
    return client.get("/api/batches/").status_code == 200


@pytest.mark.parametrize("account", ACCOUNTS, ids=lambda account: account["hash_flavour"])
def test_each_account_is_let_in_or_refused_as_its_kind_says(corpus, client, account):
    for wrong in ("wrong", "x" * 100):
        assert sign_in(client, account["email"], wrong).status_code == 200
    assert not is_signed_in(client)
    sign_in(client, f"  {account['email'].swapcase()} ", account["password"] or "None")
    assert is_signed_in(client) == (account["password"] is not None)


def test_each_token_is_let_in_or_refused_as_its_kind_says(corpus):
    codes = {
        "valid": 200,
        "valid_with_expiry": 200,
        "missing_scope": 403,
        "expired": 401,
        "revoked": 401,
    }
    for token in (token for account in ACCOUNTS for token in account["pats"]):
        client = Client(headers={"Authorization": f"Bearer {token['token']}"})
        assert client.get("/api/batches/").status_code == codes[token["kind"]]
        assert client.get("/api/batches/", headers=HTML).status_code == codes[token["kind"]]


@pytest.mark.parametrize(
    "change", ["UPDATE users SET token_version = token_version + 1", "DELETE FROM users"]
)
def test_a_password_change_or_a_deletion_ends_the_session(corpus, client, change):
    sign_in(client)
    assert is_signed_in(client)
    corpus.execute(change)
    assert not is_signed_in(client)


def test_a_rehash_or_a_new_address_does_not_end_the_session(corpus, client):
    sign_in(client)
    corpus.execute(
        "UPDATE users SET password_hash = %s, email = 'Αθήνα@example.com' WHERE id = %s",
        [hash_as_host(ANALYST["password"]), ANALYST["id"]],
    )
    assert is_signed_in(client)
    assert sign_in(Client(), "ΑΘΉΝΑ@example.com").status_code == 302


def test_a_deleted_users_token_is_refused(corpus):
    corpus.execute("DELETE FROM users")
    assert not is_signed_in(Client(headers={"Authorization": f"Bearer {token_of(ANALYST['id'])}"}))


def test_among_like_addresses_the_oldest_wins(corpus, client):
    corpus.execute("UPDATE users SET email = 'ANALYST@example.com' WHERE system_role = 'admin'")
    assert sign_in(client).status_code == 200
    assert sign_in(client, password=ACCOUNTS[0]["password"]).status_code == 302


def test_five_failures_lock_the_client_out_for_five_minutes(corpus, client):
    for n in range(5):
        sign_in(client, password="wrong", headers={"X-Forwarded-For": f"192.0.2.{n}"})
    assert sign_in(client).status_code == 429
    assert sign_in(Client(REMOTE_ADDR="127.0.0.2")).status_code == 302
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=5, seconds=1))
    assert sign_in(client).status_code == 302


def test_behind_a_proxy_only_its_own_word_names_the_client(corpus, client, settings):
    settings.SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    for n in range(5):
        sign_in(client, password="wrong", headers={"X-Forwarded-For": f"192.0.2.{n}, 192.0.2.99"})
    assert sign_in(client, headers={"X-Forwarded-For": "192.0.2.99"}).status_code == 429
    assert sign_in(client, headers={"X-Forwarded-For": "192.0.2.1"}).status_code == 302


def test_a_host_login_is_never_staff_and_takes_over_no_local_account(corpus, client):
    admin = ACCOUNTS[0]
    local = User.objects.create_superuser(admin["email"], admin["email"], "local password", id=1)
    sign_in(client, admin["email"], admin["password"])
    assert is_signed_in(client)
    assert client.get("/admin/").status_code == 302
    assert client.get("/admin/login/").status_code == 200
    assert list(User.objects.values_list("password", "last_login")) == [(local.password, None)]


def test_while_the_host_is_down_owners_get_a_503_and_admins_get_in(corpus, client, tmp_path):
    User.objects.create_superuser("root", password="local password")
    sign_in(client)
    with reading(tmp_path / "gone.db"):
        for url in ("/api/batches/", "/admin/"):
            assert client.get(url, headers=HTML).status_code == 503
        assert sign_in(Client()).status_code == 503
        assert sign_in(Client(), "root", "a guess").status_code == 200
        assert AccessAttempt.objects.get().username == "root"
        assert sign_in(Client(), "root", "local password").status_code == 302
    assert is_signed_in(client)


@pytest.mark.parametrize("login", ["/accounts/login/", "/admin/login/"])
def test_signing_in_from_a_second_tab_keeps_the_link(sqlite_host, login):
    User.objects.create_user("staff", password="secret", is_staff=True)
    client, wanted = Client(enforce_csrf_checks=True), "/api/batches/b/items/?q=dry"
    token = client.get(login).cookies["csrftoken"].value
    form = {"username": "staff", "password": "secret", "csrfmiddlewaretoken": token}
    assert client.post(login, form).status_code == 302
    assert client.post(login, form | {"next": wanted}).url == wanted
    assert client.post(login, form | {"next": "//other.example/"}).url == "/api/batches/"
    as_another = client.post(login, form | {"username": "other", "next": wanted})
    assert as_another.status_code == 403
    assert b"/accounts/login/?next=%2Fapi%2Fbatches%2Fb%2Fitems%2F%3Fq%3Ddry" in as_another.content


def test_an_outage_tells_an_owner_to_try_again(sqlite_corpus, client, tmp_path):
    sign_in(client)
    with reading(tmp_path / "gone.db"):
        for page in (client.get("/api/batches/", headers=HTML).text, sign_in(Client()).text):
            shown = page.partition("br-json")[0]
            assert ("Try again" in shown, "The log" in shown) == (True, False)


@pytest.mark.parametrize("url", ["/accounts/logout/", "/admin/logout/"])
def test_opening_the_sign_out_address_only_asks(sqlite_corpus, client, url):
    sign_in(client)
    assert "Sign out?" in client.get(url).text
    assert is_signed_in(client)
