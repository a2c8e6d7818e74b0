import logging

import pytest
from django.contrib.auth.models import Permission, User

from batch_reader.models import OwnerLink
from tests.support.programs import forked_python
from tests.support.sites import body, signed_in

BATCH_PAGES = ["/admin/batches/batch/", "/admin/batches/batch/b/change/"]
ITEM_PAGES = [
    f"/admin/batches/batchitem/{rest}"
    for rest in ("", "?batch=b&q=secret", "i/change/", "of/b/0/", "of/b/results.csv")
]
LINKS = "/admin/batch_reader/ownerlink/"

STDERR = {"class": "logging.StreamHandler"}
A_PROJECTS_ADMIN = """
import django
from django.conf import settings
from batches.database import host_database
settings.configure(
    INSTALLED_APPS=[f"django.contrib.{app}" for app in ("admin", "auth", "contenttypes")]
    + ["batches", "batch_reader"],
    DATABASES={"default": {}, "deerflow": host_database(URL)},
    LOGGING=LOGGING,
)
django.setup()
from django.contrib import admin, auth
from django.test import RequestFactory
from batches.models import BatchItem
request = RequestFactory().get("/")
request.user = auth.get_user_model()(username="root")
admin.site.get_model_admin(BatchItem).export_view(request, "b", "results", "csv")
"""


@pytest.fixture(autouse=True)
def _batch(sqlite_host, our_database):
    item = {"id": "i", "status": "failed", "error": "secret", "acceptance_criteria": ["secret"]}
    sqlite_host.add_batch(item, id="b")


def staff(*codenames):
    user = User.objects.create_user("staff", is_staff=True)
    user.user_permissions.set([Permission.objects.get(codename=name) for name in codenames])
    return signed_in(user)


def codes(client, urls):
    return {client.get(url).status_code for url in urls}


@pytest.mark.parametrize(
    ("permissions", "batches", "items"),
    [((), 403, 403), (("view_batch",), 200, 403), (("view_batchitem",), 403, 200)],
)
def test_staff_see_what_their_permissions_allow(permissions, batches, items):
    client = staff(*permissions)
    assert (codes(client, BATCH_PAGES), codes(client, ITEM_PAGES)) == ({batches}, {items})
    assert codes(client, [LINKS, f"{LINKS}add/"]) == {403}


def test_the_batch_permission_alone_shows_no_error_report_or_export(root):
    assert b"secret" in root.get(BATCH_PAGES[1]).content
    client = staff("view_batch")
    for url in BATCH_PAGES:
        assert b"secret" not in client.get(url).content
        assert b"batchitem" not in client.get(url).content
    probe = client.get("/admin/batches/batch/?items__error__startswith=s", follow=True)
    assert b"no such filter" in probe.content


def test_an_owner_is_sent_to_the_login():
    user = User.objects.create_user("owner")
    OwnerLink.objects.create(user=user, host_user_id="user-1")
    assert codes(signed_in(user), BATCH_PAGES + ITEM_PAGES) == {302}


def test_not_even_a_superuser_can_change_anything(root):
    for base in ("/admin/batches/batch/", "/admin/batches/batchitem/"):
        key = "i" if "item" in base else "b"
        assert codes(root, [f"{base}add/", f"{base}{key}/delete/"]) == {403}
        for rest in ("", "add/", f"{key}/", f"{key}/change/", f"{key}/delete/"):
            assert root.post(base + rest, {"action": "delete_selected"}).status_code == 403
    for url in BATCH_PAGES + ITEM_PAGES:
        page = body(root.get(url))
        assert not any(part in page for part in (b"_save", b"deletelink", b'name="action"'))
        assert b"/batches/batch/add/" not in page


def test_owner_links_have_permissions_of_their_own():
    client = staff("add_ownerlink", "change_ownerlink", "delete_ownerlink")
    user = User.objects.create_user("owner")
    client.post(f"{LINKS}add/", {"user": user.pk, "host_user_id": " user-2 "})
    link = OwnerLink.objects.get(host_user_id="user-2")
    client.post(f"{LINKS}{link.pk}/change/", {"user": user.pk, "host_user_id": "user-1"})
    assert signed_in(user).get("/api/batches/b/").status_code == 200
    client.post(f"{LINKS}{link.pk}/delete/", {"post": "yes"})
    assert signed_in(user).get("/api/batches/b/").status_code == 404


def test_who_viewed_or_exported_whose_items_is_logged(root, caplog):
    caplog.set_level(logging.INFO, "batch_reader.audit")
    assert codes(root, BATCH_PAGES + ITEM_PAGES) == {200}
    deeds = [
        "viewed the summary",
        *["listed items"] * 2,
        *["viewed item 0"] * 2,
        "exported the csv",
    ]
    assert caplog.messages == [f"'root' {deed} of batch 'b', owner 'user-1'" for deed in deeds]


@pytest.mark.parametrize(
    "logging_setting",
    [
        {},
        {"version": 1, "handlers": {"h": STDERR | {"level": "ERROR"}}, "root": {"handlers": ["h"]}},
        {"version": 1, "handlers": {"h": STDERR}, "root": {"handlers": ["h"]}},
    ],
    ids=["Django's default", "only errors", "a handler of its own"],
)
def test_in_a_project_the_audit_log_reaches_stderr_once(sqlite_host, logging_setting):
    code = f"LOGGING, URL = {logging_setting}, {sqlite_host.url!r}{A_PROJECTS_ADMIN}"
    assert forked_python(code).stderr.count("'root' exported the csv of batch 'b'") == 1


def test_the_permissions_say_what_they_open():
    ours = Permission.objects.filter(content_type__app_label="batches").order_by("codename")
    names = list(ours.values_list("name", flat=True))
    assert ["no report" in names[0], "every owner's reports" in names[1]] == [True, True]
