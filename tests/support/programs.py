"""Finding and running the real programs that the tests need."""

import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BATCH_READER = str(Path(sys.executable).with_name("batch-reader"))


def find(name):
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    folders = [*debian, ROOT / ".local/tools/bin", os.environ["PATH"], "/usr/sbin"]
    found = shutil.which(name, path=os.pathsep.join(map(str, folders)))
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
    return inherited | {f"BATCH_READER_{name}": str(value) for name, value in variables.items()}


def run(*command, cwd=None, text=True, **variables):
    return subprocess.run(
        command, env=environment(**variables), cwd=cwd, capture_output=True, text=text, timeout=180
    )


def cli(*words, **options):
    return run(BATCH_READER, *map(str, words), **options)


def python(code, **options):
    """What the code prints. It must succeed."""
    done = run(sys.executable, "-c", code, **options)
    assert done.returncode == 0, done.stderr
    return done
