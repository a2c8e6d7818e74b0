import pytest
from django.contrib.auth.models import User
from django.test import Client

from batch_reader.demo import logins
from batch_reader.models import OwnerLink

BATCHES, ITEMS = "/admin/batches/batch/", "/admin/batches/batchitem/"


@pytest.fixture
def owned(host):
    logins.write_owner(host, "", "user-1")
    host.add_batch({"id": "i", "result": "needle"}, id="subagent-batch-0123abcd", title="Ports")
    host.add_batch(user_id="user-2", title="Canals")
    return host


def test_an_admin_starts_from_an_address(owned, root):
    page = root.get(BATCHES, {"q": "OWNER@example.com "}).content.decode()
    assert ("Ports" in page, "Canals" in page) == (True, False)
    assert "<bdi>owner@example.com</bdi> (unverified)" in page


def test_the_list_works_where_accounts_cannot_be_read(owned, root):
    owned.execute("DROP TABLE personal_access_tokens")
    owned.execute("DROP TABLE users")
    assert b"Ports" in root.get(BATCHES).content
    assert root.get(BATCHES, {"q": "a@b"}).status_code == 200


def test_the_short_id_finds_the_batch_and_words_ask_for_one(owned, root):
    assert b"Ports" in root.get(BATCHES, {"q": "…0123abcd"}).content
    for query in ({"q": "…0123abcd"}, {"batch": "0123abcd", "q": "needle"}):
        assert "1–1 of 1" in root.get(ITEMS, query, follow=True).content.decode()
    assert b"words need a batch" in root.get(ITEMS, {"q": "needle"}).content


def test_an_id_search_keeps_to_the_filters(owned, root):
    query = {"batch": "0123abcd", "q": "i", "status": "failed"}
    assert b"No item matches" in root.get(ITEMS, query).content


@pytest.mark.parametrize(
    ("typed", "said", "saved"),
    [
        (
            "user-1",
            'success">The link of someone is saved. It opens 1 batch of user-1 (owner@',
            True,
        ),
        ("usr-1", 'warning">The link of someone is saved. DeerFlow has no account', True),
        ("Owner@example.com", "It is now used by user-1", False),
    ],
)
def test_the_link_form_says_whose_batches_it_opens(owned, root, typed, said, saved):
    form = {"user": User.objects.create_user("someone").pk, "host_user_id": typed}
    response = root.post("/admin/batch_reader/ownerlink/add/", form, follow=True)
    assert (said in response.content.decode(), OwnerLink.objects.exists()) == (True, saved)


def test_staff_without_a_link_land_in_the_admin(sqlite_host, our_database):
    User.objects.create_user("staff", password="secret", is_staff=True)
    client, login = Client(), {"username": "staff", "password": "secret"}
    assert client.post("/accounts/login/", login).url == "/admin/"
    assert (
        b"Go to the admin" in client.get("/api/batches/", headers={"Accept": "text/html"}).content
    )


def test_a_link_is_found_by_its_owners_address(owned, root):
    for name, owner in (("anna", "user-1"), ("bert", "user-2")):
        OwnerLink.objects.create(user=User.objects.create_user(name), host_user_id=owner)
    response = root.get("/admin/batch_reader/ownerlink/", {"q": "(OWNER@example.com)."})
    assert [link.user.username for link in response.context["cl"].result_list] == ["anna"]
