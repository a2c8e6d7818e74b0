"""Real servers for the site, and ways to look at its pages."""

import subprocess
import tempfile
from contextlib import contextmanager
from html.parser import HTMLParser

from tests.support.programs import BATCH_READER, environment, free_port, is_listening, wait_until

HTML = {"Accept": "text/html"}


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


def body(response):
    return b"".join(response.streaming_content) if response.streaming else response.content
