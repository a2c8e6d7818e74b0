"""Real servers for the site, and ways to look at its pages."""

import subprocess
import tempfile
from contextlib import contextmanager
from html.parser import HTMLParser

import requests
from django.test import Client

from batch_reader.accounts.passwords import hash_as_host
from batch_reader.demo import logins
from tests.support.factories import SCOPE
from tests.support.programs import (
    BATCH_READER,
    cli,
    environment,
    free_port,
    is_listening,
    wait_until,
)

TOKEN = {"Authorization": f"Bearer {logins.TOKEN}"}
HTML = {"Accept": "text/html"}
# Below /api/batches/{id}/
ROUTES = (
    *("", "summary/", "search/?text=a", "results.jsonl", "results.csv"),
    *("items/", "items/?acceptance=holds", "items/0/", "items/0/window/"),
    *("table/?columns=Grade", "table.csv", "table.jsonl", "table.xlsx", "items/0/report.md"),
)


@contextmanager
def server(command, port, *, cwd=None, **variables):
    """Yields the URL and a function that returns the output so far."""
    with tempfile.NamedTemporaryFile("r") as log, open(log.name, "a") as writer:  # noqa: PTH123

        def output():
            log.seek(0)
            return log.read()

        with subprocess.Popen(
            command, env=environment(**variables), cwd=cwd, stdout=writer, stderr=writer
        ) as process:
            try:
                wait_until(lambda: is_listening(port) or process.poll() is not None, 60)
                assert process.poll() is None, output()
                yield f"http://127.0.0.1:{port}", output
            finally:
                process.terminate()


def with_logins(host, home):
    """The variables of a site on this host, with the demo's owner as `user-1` and its admin."""
    logins.write_owner(host, hash_as_host(logins.PASSWORD), SCOPE.user_id)
    site = {"DATABASE_URL": host.url, "HOME": home}
    code = "from batch_reader.demo import logins; logins.create_admin()"
    assert cli("manage", "shell", "-c", code, **site).returncode == 0
    return site


def serve(*words, **options):
    port = free_port()
    return server([BATCH_READER, "serve", "--bind", f"127.0.0.1:{port}", *words], port, **options)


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
        token = session.get(f"{url}/accounts/login/").cookies["csrftoken"]
        form = {"username": username, "password": password, "csrfmiddlewaretoken": token}
        session.post(f"{url}/accounts/login/", form, allow_redirects=False)
        yield session
