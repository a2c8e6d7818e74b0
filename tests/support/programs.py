"""Finding and running the real programs that the tests need."""

import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support.forks import TIMEOUT_SECONDS, Launcher

ROOT = Path(__file__).parents[2]
BATCH_READER = str(Path(sys.executable).with_name("batch-reader"))
STARTUP = Path(__file__).with_name("startup")


def find(name, *alternatives):
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    folders = [*debian, ROOT / ".local/tools/bin", os.environ["PATH"], "/usr/sbin"]
    path = os.pathsep.join(map(str, folders))
    found = next(filter(None, (shutil.which(it, path=path) for it in (name, *alternatives))), None)
    if found is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return found


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def environment(**variables):
    """A process that is no Django project, with these `BATCH_READER_*` variables."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("BATCH_READER_", "DJANGO_"))
    }
    inherited["PYTHONPATH"] = os.pathsep.join(
        filter(None, [str(STARTUP), inherited.get("PYTHONPATH")])
    )
    return inherited | {f"BATCH_READER_{name}": str(value) for name, value in variables.items()}


def run(*command, cwd=None, text=True, **variables):
    options = {"cwd": cwd, "capture_output": True, "text": text, "timeout": TIMEOUT_SECONDS}
    return subprocess.run(command, env=environment(**variables), **options)


# None of these reads Django's settings on import.
_SERVICE = ("batch_reader.service", "django.core.management", "django.db.backends.postgresql.base")
_SITE = ("django.contrib.admin", "django.db.migrations", "gunicorn.app.base", "unittest.mock")
_PRINTING = ("batch_reader.cli.reading", "rich.progress", "rich.table", "yaml")
commands = Launcher((*_SERVICE, *_SITE, *_PRINTING), environment)
_LANGCHAIN = ("batch_reader.tools", "langchain.agents", "langchain_openai", "openai.resources.chat")
with_langchain = Launcher((*_SERVICE, *_LANGCHAIN), environment)

_COMMAND = """
import sys
from functools import partial
from unittest.mock import patch
import bcrypt
from django.contrib.auth.hashers import PBKDF2PasswordHasher
bcrypt.gensalt, PBKDF2PasswordHasher.iterations = partial(bcrypt.gensalt, 4), 1
for name, value in {constants!r}.items():
    patch(name, value).start()
from batch_reader.cli import main
sys.exit(main())
"""

# To stand before a command's code. A job in the background inherits signals that are ignored.
AS_IN_A_TERMINAL = """
import os, signal
os.environ["TERM"] = "xterm"
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)
"""


def command_code(constants=None):
    """`batch-reader` as code, with cheap password hashes. `constants` are patched, by name."""
    return _COMMAND.format(constants=constants or {})


def cli(*words, **options):
    """The command, forked. `run(BATCH_READER, ...)` starts the installed one from nothing."""
    return commands.run(command_code(), *words, **options)


def python(code, **options):
    """What the code prints. It must succeed."""
    done = run(sys.executable, "-c", code, **options)
    assert done.returncode == 0, done.stderr
    return done


def forked_python(code, *arguments, **options):
    """Like `python`, but the service, the tools and LangChain are imported already."""
    done = with_langchain.run(code, *arguments, **options)
    assert done.returncode == 0, done.stderr
    return done
