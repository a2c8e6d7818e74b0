"""Gunicorn, configured in code."""

from typing import Any

from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from django.db import connections
from gunicorn.app.base import BaseApplication

WORKERS = 2
THREADS = 8  # Fewer than a process has connections, so no request waits for one.


class Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, bind: str) -> None:
        self.bind = bind
        self.application = get_wsgi_application()
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": self.bind,
            "workers": WORKERS,
            "threads": THREADS,
            "graceful_timeout": 5,
            "limit_request_line": 8_190,  # The longest search text, percent-encoded.
            "control_socket_disable": True,
        }
        for name in options.keys() & self.cfg.settings.keys():
            self.cfg.set(name, options[name])

    def load(self) -> Any:
        return self.application

    def migrate(self) -> None:
        call_command("migrate", interactive=False, verbosity=0)

    def run(self) -> None:
        connections.close_all()  # The workers must not inherit one.
        super().run()
