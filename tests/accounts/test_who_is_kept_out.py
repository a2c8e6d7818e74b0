"""Nobody gets in whom DeerFlow keeps out."""

import pytest
import yaml
from django.core.exceptions import ImproperlyConfigured
from django.test import Client

from batch_reader.deerflow.checkout import Checkout
from batch_reader.deerflow.roles import role_may_read
from tests.support.corpus import ANALYST, token_of

pytestmark = pytest.mark.usefixtures("our_database")

BUILT_IN = "deerflow.authz.rbac:RbacAuthorizationProvider"
LOGIN = {"username": ANALYST["email"], "password": ANALYST["password"]}
TOKEN = {"Authorization": f"Bearer {token_of(ANALYST['id'])}"}
ALL_WAYS = {"session", "password", "token", "mcp"}
DENIED = {"routes": {"allow": "*", "deny": ["threads:read"]}}


@pytest.fixture
def session(corpus):
    client = Client()
    client.post("/accounts/login/", LOGIN)
    return client


@pytest.fixture
def set_rules(tmp_path, monkeypatch):
    monkeypatch.setenv("BATCH_READER_DEERFLOW", str(tmp_path))

    def write(roles, use=BUILT_IN, **section):
        section = {"enabled": True, "provider": {"use": use, "config": {"roles": roles}}} | section
        (tmp_path / "config.yaml").write_text(yaml.safe_dump({"authorization": section}))
        return Checkout.read(tmp_path)

    write({}, enabled=False)
    return write


def open_ways(session):
    is_open = {
        "session": session.get("/api/batches/").status_code == 200,
        "password": Client().post("/accounts/login/", LOGIN).status_code == 302,
        "token": Client().get("/api/batches/", headers=TOKEN).status_code == 200,
        "mcp": Client().get("/mcp", headers=TOKEN).status_code == 405,
    }
    return {way for way in is_open if is_open[way]}


def test_a_suspended_account_loses_every_way_in(corpus, session):
    assert open_ways(session) == ALL_WAYS
    corpus.execute("ALTER TABLE users ADD COLUMN disabled boolean NOT NULL DEFAULT false")
    corpus.execute("UPDATE users SET disabled = true WHERE id != %s", [ANALYST["id"]])
    assert open_ways(session) == ALL_WAYS
    corpus.execute("UPDATE users SET disabled = true")
    assert open_ways(session) == set()
    assert b"suspended" in Client().post("/accounts/login/", LOGIN).content
    assert b"suspended" not in Client().post("/accounts/login/", LOGIN | {"password": "x"}).content


def test_a_role_is_judged_anew_at_each_request(corpus, set_rules, session):
    assert open_ways(session) == ALL_WAYS
    set_rules({"user": DENIED, "analyst": {}})
    assert open_ways(session) == set()
    assert "threads:read" in Client().get("/api/batches/", headers=TOKEN).json()["detail"]
    corpus.execute("UPDATE users SET system_role = 'analyst'")
    assert open_ways(session) == ALL_WAYS


def test_rules_that_we_cannot_apply_let_nobody_in(set_rules, session, tmp_path, caplog):
    set_rules({"user": {}}, use="company.authz:Provider", fail_closed=False)
    assert (open_ways(session), "not the built-in one" in caplog.text) == (set(), True)
    (tmp_path / "config.yaml").write_text("authorization: [")
    assert open_ways(session) == set()
    (tmp_path / "config.yaml").unlink()
    assert open_ways(session) == set()


@pytest.mark.parametrize(
    ("routes", "may_read"),
    [
        ({}, True),
        ({"allow": "*"}, True),
        ({"allow": True, "deny": ["threads:write"]}, True),
        ({"allow": ["threads:read"]}, True),
        ({"allow": False}, False),
        ({"allow": []}, False),
        ({"allow": ["*", "runs:read"]}, False),
        ({"deny": ["threads:read"]}, False),
        ({"allow": ["threads:read"], "deny": ["threads:read"]}, False),
    ],
)
def test_deny_wins_and_only_a_bare_star_is_all(set_rules, routes, may_read):
    assert role_may_read(set_rules({"user": {"routes": routes}}), "user") is may_read


def test_a_missing_role_is_the_default_and_an_unknown_one_is_denied(set_rules):
    roles = {"user": {}, "guest": DENIED}
    assert role_may_read(set_rules(roles), "")
    assert not role_may_read(set_rules(roles, default_role="guest"), "")
    assert not role_may_read(set_rules(roles), "stranger")
    assert role_may_read(set_rules(roles, fail_closed=False), "stranger")


def test_variables_in_the_rules_are_resolved(set_rules, tmp_path):
    (tmp_path / ".env").write_text("ROLES_ON=true\nTHIS=threads:read")
    checkout = set_rules({"user": {"routes": {"deny": ["$THIS"]}}}, enabled="$ROLES_ON")
    assert not role_may_read(checkout, "user")


@pytest.mark.parametrize(
    ("roles", "section"),
    [
        ({"user": {"routes": {"denny": ["threads:read"]}}}, {}),
        ({"user": {"route": {"deny": ["threads:read"]}}}, {}),
        ({"user": {"routes": {"deny": "threads:read"}}}, {}),
        ({"user": {"tools": {"allow": None}}}, {}),
        ({"user": {}}, {"default_role": "guest"}),
        ({"user": {}}, {"provider": None}),
        ({"user": {}}, {"enabled": "$NOT_SET"}),
    ],
)
def test_rules_that_deerflow_rejects_are_not_guessed_at(set_rules, roles, section):
    with pytest.raises(ImproperlyConfigured):
        role_may_read(set_rules(roles, **section), "user")


@pytest.mark.parametrize("path", ["/api/batches/", "/mcp"])
def test_a_suspension_ends_every_session_for_good(corpus, session, path):
    idle = Client()
    idle.post("/accounts/login/", LOGIN)
    corpus.execute("ALTER TABLE users ADD COLUMN disabled boolean NOT NULL DEFAULT true")
    session.get(path, headers=TOKEN if path == "/mcp" else {})
    corpus.execute("UPDATE users SET disabled = false")
    assert open_ways(session) == open_ways(idle) == ALL_WAYS - {"session"}


@pytest.mark.parametrize("content", ["", "# To do\n", "{}"])
def test_an_empty_config_lets_nobody_in(set_rules, session, tmp_path, content):
    (tmp_path / "config.yaml").write_text(content)
    assert open_ways(session) == set()


def test_the_roots_files_win_as_they_do_in_deerflow(set_rules, tmp_path, monkeypatch):
    (backend := tmp_path / "backend").mkdir()
    (backend / "config.yaml").write_text("models: []")
    (backend / ".env").write_text("ROLES_ON=false")
    (tmp_path / ".env").write_text("ROLES_ON=true")
    monkeypatch.setenv("ROLES_ON", "false")
    assert not role_may_read(set_rules({"user": DENIED}, enabled="$ROLES_ON"), "user")
    assert not role_may_read(Checkout.read(backend), "user")
