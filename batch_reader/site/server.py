"""Gunicorn, configured in code."""

import socket
import struct
from typing import Any

from django.core.wsgi import get_wsgi_application
from django.db import connections
from gunicorn.app.base import BaseApplication

WORKERS = 2
THREADS = 40  # Downloads and scans, running or waiting, can hold at most 32 of them.
STALLED_CLIENT_SECONDS = 10  # It can pass three times, while the kernel's buffers still grow.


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
            "when_ready": _drop_clients_that_read_nothing,
            "graceful_timeout": 5,
            "limit_request_line": 8_190,  # The longest search text, percent-encoded.
            "control_socket_disable": True,
        }
        for name in options.keys() & self.cfg.settings.keys():
            self.cfg.set(name, options[name])

    def load(self) -> Any:
        return self.application

    def run(self) -> None:
        connections.close_all()  # The workers must not inherit one.
        super().run()


def _drop_clients_that_read_nothing(arbiter: Any) -> None:
    # Each connection inherits it. Unlike a Python timeout, it starts anew with any progress.
    for listener in arbiter.LISTENERS:
        seconds = struct.pack("ll", STALLED_CLIENT_SECONDS, 0)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, seconds)
