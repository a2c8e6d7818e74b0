import socket
import stat
import sys

import requests

from batch_reader.demo import logins
from tests.support import postgres
from tests.support.corpus import ANALYST, token_of
from tests.support.programs import cli, run
from tests.support.sites import BOTH_WAYS_IN, serve, serve_as_installed, session_at

TOKEN = {"Authorization": f"Bearer {token_of(ANALYST['id'])}"}


def can_sign_in(url, username=ANALYST["email"], password=ANALYST["password"]):
    with session_at(url, username, password) as session:
        return session.get(f"{url}/api/batches/").ok


def test_the_first_start_sets_up_private_state(corpus, tmp_path):
    site = {"DATABASE_URL": corpus.url, "HOME": tmp_path / "home", **BOTH_WAYS_IN}
    with serve_as_installed(**site) as (url, output):
        assert requests.get(f"{url}/healthz").json() == {"status": "ok"}
        assert requests.get(f"{url}/static/batch_reader/parts.css").ok
        assert requests.get(f"{url}/healthz", headers={"Host": "other.example"}).status_code == 400
        missing = requests.get(f"{url}/nothing")
        assert "default-src 'self'" in missing.headers["Content-Security-Policy"]
        assert "DEBUG" not in missing.text
        assert can_sign_in(url)
        assert not can_sign_in(url, logins.ADMIN_NAME, logins.PASSWORD)
        assert "Warning" not in output()
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in (tmp_path / "home").iterdir()}
    assert modes == {"secret_key": 0o600, "site.sqlite3": 0o600}


def test_two_machines_share_sessions_and_either_way_in_can_be_off(
    sqlite_corpus, postgres_url, tmp_path
):
    with postgres.new_database(postgres_url) as ours:
        site = {
            "DATABASE_URL": sqlite_corpus.url,
            "SITE_DATABASE_URL": ours,
            "SECRET_KEY": "k" * 50,
        }
        site |= {"HOME": tmp_path, **BOTH_WAYS_IN}
        with serve(**site | {"HOST_TOKENS": "off"}) as (one, _), serve(**site) as (other, _):
            with session_at(one, ANALYST["email"], ANALYST["password"]) as session:
                assert session.get(f"{other}/api/batches/").ok
            assert not requests.get(f"{one}/api/batches/", headers=TOKEN).ok
        with serve(**site | {"HOST_PASSWORDS": "False"}) as (url, _):
            assert not can_sign_in(url)
            assert requests.get(f"{url}/api/batches/", headers=TOKEN).ok
    assert list(tmp_path.iterdir()) == []


def test_the_demo_site_never_touches_real_data_or_state(sqlite_host, tmp_path):
    sqlite_host.add_batch(title="Real data")
    with serve("--demo", DATABASE_URL=sqlite_host.url, HOME=tmp_path) as (url, output):
        assert can_sign_in(url, logins.OWNER_EMAIL, logins.PASSWORD)
        with session_at(url, logins.ADMIN_NAME, logins.PASSWORD) as session:
            page = session.get(f"{url}/admin/batches/batch/").text
        assert ("Night buses" in page, "Real data" in page) == (True, False)
        assert requests.get(f"{url}/api/batches/", headers={"Authorization": "Bearer dfp_demo"}).ok
        assert f"{logins.OWNER_EMAIL} / {logins.PASSWORD}" in output()
    assert list(tmp_path.iterdir()) == []


def test_without_the_extra_it_says_what_to_install():
    code = (
        "import sys, batch_reader.cli as c; sys.modules['gunicorn'] = None; exit(c.main(['serve']))"
    )
    done = run(sys.executable, "-c", code)
    assert (done.returncode, "batch-reader[site]" in done.stderr) == (1, True)


def test_without_a_database_it_says_what_to_set(tmp_path):
    done = cli("serve", HOME=tmp_path / "home")
    assert done.stderr.startswith("batch-reader: BATCH_READER_DATABASE_URL is not set.")
    assert list(tmp_path.iterdir()) == []


def test_a_busy_port_is_refused_before_any_password_is_printed():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = cli("serve", "--demo", "--bind", f"127.0.0.1:{taken.getsockname()[1]}")
    assert (done.returncode, done.stdout) == (1, "")
    assert "Give another with --bind" in done.stderr
