import pytest
from django.contrib.auth.models import User
from django.test import Client

from tests.support import corpus as recorded
from tests.support.factories import CANARY
from tests.support.sites import HTML, ROUTES, Markup, signed_in, text_of

BATCH = recorded.BATCHES["reports"]


@pytest.mark.parametrize("accept", ["application/json", "text/html"])
def test_every_route_against_every_kind_of_user(corpus, our_database, accept):
    owner = Client(headers=recorded.bearer(BATCH))
    others = [
        Client(headers=recorded.bearer(recorded.BATCHES["verdicts"])),
        Client(headers=recorded.bearer(recorded.BATCHES["wide"])),  # An admin of the host.
        signed_in(User.objects.create_superuser("root")),
    ]
    headers = {"Accept": accept}
    for route in ROUTES:
        url = f"/api/batches/{BATCH['id']}/{route}"
        response = owner.get(url, headers=headers)
        assert response.status_code == 200, route
        assert "no-store" in response["Cache-Control"]
        assert owner.post(url, headers=headers).status_code == 405
        assert Client().get(url, headers=headers).status_code == (302 if headers == HTML else 401)
        for other in others:
            assert other.get(url, headers=headers).status_code == 404
            assert other.get(url).json() == owner.get(f"/api/batches/missing/{route}").json()
    for other in others:
        assert BATCH["id"].encode() not in other.get("/api/batches/", headers=headers).content


def test_a_user_with_no_link_is_told_why_and_an_email_links_nobody(corpus, our_database):
    email = recorded.ANALYST["email"]
    client = signed_in(User.objects.create_user(email, email))
    assert client.get("/api/batches/").json()["results"] == []
    assert b"not linked to a DeerFlow user" in client.get("/api/batches/", headers=HTML).content


def host_id_from_last_name(user):
    return user.last_name


def test_a_setting_can_name_the_owner_function(corpus, our_database, settings):
    resolver = f"{__name__}.host_id_from_last_name"
    settings.BATCH_READER = settings.BATCH_READER | {"OWNER_RESOLVER": resolver}
    client = signed_in(User.objects.create_user("someone", last_name=BATCH["user_id"]))
    assert client.get(f"/api/batches/{BATCH['id']}/").json()["title"] == BATCH["title"]


@pytest.mark.once
@pytest.mark.no_cover
def test_no_item_leaks_a_private_column_or_goes_live(corpus):
    for batch in recorded.BATCHES.values():
        client = Client(headers=recorded.bearer(batch))
        items = client.get(f"/api/batches/{batch['id']}/items/").json()["results"]
        urls = [f"/api/batches/{batch['id']}/{route}" for route in (*ROUTES, "search/?text=<")]
        for url in urls + [item["url"] for item in items]:
            page = client.get(url, headers=HTML)
            content = text_of(page)
            assert page.status_code == 200 or url.endswith("report.md"), url
            assert CANARY not in content + text_of(client.get(url))
            assert "html" not in page["Content-Type"] or not list(Markup(content).live_parts()), url
