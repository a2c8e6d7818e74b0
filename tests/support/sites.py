"""Real servers for the site, and ways to look at its pages."""

import subprocess
import tempfile
from contextlib import contextmanager
from functools import cache, partial
from html.parser import HTMLParser
from pathlib import Path
from unittest.mock import patch

import bcrypt
import requests
from django.test import Client

from batch_reader.accounts.passwords import hash_as_host
from batch_reader.demo import logins
from tests.support.factories import SCOPE
from tests.support.programs import (
    BATCH_READER,
    cli,
    command_code,
    commands,
    environment,
    free_port,
    is_listening,
    wait_until,
)

SMALL_DEMO = {"batch_reader.cli.site.SITE_SUPPLIERS": 60}  # For `serve`, as its `constants`.
TOKEN = {"Authorization": f"Bearer {logins.TOKEN}"}
BOTH_WAYS_IN = {"HOST_PASSWORDS": "true", "HOST_TOKENS": "true"}
HTML = {"Accept": "text/html"}
# Below /api/batches/{id}/
ROUTES = (
    *("", "summary/", "search/?text=a", "results.jsonl", "results.csv"),
    *("items/", "items/?acceptance=holds", "items/0/", "items/0/window/"),
    *("table/?columns=Grade", "table.csv", "table.jsonl", "table.xlsx", "items/0/report.md"),
    *("brief.html", "brief.xlsx"),
)


@contextmanager
def _serving(start, port):
    with tempfile.NamedTemporaryFile("a") as log:

        def output():
            return Path(log.name).read_text()

        process = start(stdout=log, stderr=log)
        try:
            wait_until(lambda: is_listening(port) or process.poll() is not None, 60)
            assert process.poll() is None, output()
            yield f"http://127.0.0.1:{port}", output
        finally:
            process.terminate()
            process.wait()


def server(command, port, *, cwd=None, **variables):
    """Yields the URL and a function that returns the output so far."""
    return _serving(partial(subprocess.Popen, command, env=environment(**variables), cwd=cwd), port)


def serve(*words, constants=None, **options):
    """Like `server`, for a forked `batch-reader serve` with one worker. See `command_code`."""
    port = free_port()
    code = command_code({"batch_reader.site.server.WORKERS": 1} | (constants or {}))
    words = ("serve", "--bind", f"127.0.0.1:{port}", *words)
    return _serving(partial(commands.start, code, *words, **options), port)


def serve_as_installed(*words, **options):
    """Slower than `serve`, but nothing differs from what an operator runs."""
    port = free_port()
    return server([BATCH_READER, "serve", "--bind", f"127.0.0.1:{port}", *words], port, **options)


@cache
def _site_database():
    """Migrated, and with the demo's admin."""
    code = "from batch_reader.demo import logins; logins.create_admin()"
    with tempfile.TemporaryDirectory() as home:
        done = cli("manage", "shell", "-c", code, DATABASE_URL=f"{home}/absent.db", HOME=home)
        assert done.returncode == 0, done.stderr
        return Path(home, "site.sqlite3").read_bytes()


def site_on(host, home):
    """The variables of a site on this host that needs no migrating, with the demo's admin."""
    Path(home).mkdir(parents=True, exist_ok=True)
    Path(home, "site.sqlite3").write_bytes(_site_database())
    return {"DATABASE_URL": host.url, "HOME": home, **BOTH_WAYS_IN}


@cache
def _cheap_hash():
    with patch("bcrypt.gensalt", return_value=bcrypt.gensalt(4)):
        return hash_as_host(logins.PASSWORD)


def with_logins(host, home):
    """As `site_on`, and with the demo's owner as `user-1`."""
    logins.write_owner(host, _cheap_hash(), SCOPE.user_id)
    return site_on(host, home)


class Markup(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags = []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    @property
    def links(self):
        return [attrs["href"] for tag, attrs in self.tags if tag == "a" and "href" in attrs]

    def live_parts(self):
        """Whatever could run a script, or load something that is not our own static file."""
        for tag, attrs in self.tags:
            source = attrs.get("src") or (tag == "link" and attrs["href"]) or ""
            loads = source or tag in ("script", "iframe", "object", "embed", "system")
            if (
                (loads and not source.startswith("/static/"))
                or any(name.startswith("on") for name in attrs)
                or (attrs.get("href") or "").strip().lower().startswith(("javascript:", "data:"))
            ):
                yield tag, attrs


def text_of(response):
    return body(response).decode(errors="replace")


def body(response):
    return b"".join(response.streaming_content) if response.streaming else response.content


def signed_in(user):
    client = Client()
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return client


@contextmanager
def session_at(url, username, password):
    """An HTTP session that has tried to sign in."""
    with requests.Session() as session:
        (token,) = session.get(f"{url}/accounts/login/").cookies.values()
        form = {"username": username, "password": password, "csrfmiddlewaretoken": token}
        session.post(f"{url}/accounts/login/", form, allow_redirects=False)
        yield session
