"""Processes that start at once, since they are forked from one that has done the slow imports."""

import atexit
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

TIMEOUT_SECONDS = 180


class Launcher:
    """Our end of `launcher.py`, which starts on first use."""

    def __init__(self, modules, environment):
        self._command = [sys.executable, "-P", Path(__file__).with_name("launcher.py"), *modules]
        self._environment = environment
        self._process = None
        self._lock = threading.Lock()

    def ask(self, **request):
        with self._lock:
            if self._process is None:
                pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
                self._process = subprocess.Popen(self._command, env=self._environment(), **pipes)
                atexit.register(self._process.communicate)
            print(json.dumps(request, default=str), file=self._process.stdin, flush=True)
            return json.loads(self._process.stdout.readline())

    def start(self, code, *arguments, stdout, stderr, cwd=None, **variables):
        """As `python -c` would. Its output goes to the two files."""
        pid = self.ask(
            code=code,
            arguments=list(map(str, arguments)),
            environment=self._environment(**variables),
            cwd=Path(cwd or ".").absolute(),
            stdout=stdout.name,
            stderr=stderr.name,
        )
        return Fork(self, pid)

    def run(self, code, *arguments, text=True, **options):
        mode = "r" if text else "rb"
        with tempfile.NamedTemporaryFile(mode) as out, tempfile.NamedTemporaryFile(mode) as err:
            status = self.start(code, *arguments, stdout=out, stderr=err, **options).wait()
            return subprocess.CompletedProcess(arguments, status, out.read(), err.read())


class Fork:
    """As much of `subprocess.Popen` as the tests use."""

    def __init__(self, launcher, pid):
        self._launcher = launcher
        self.pid = pid
        self.returncode = None

    def poll(self):
        if self.returncode is None:
            self.returncode = self._launcher.ask(poll=self.pid)
        return self.returncode

    def terminate(self):
        if self.poll() is None:
            os.kill(self.pid, signal.SIGTERM)

    def wait(self):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while self.poll() is None:
            if time.monotonic() > deadline:
                os.kill(self.pid, signal.SIGKILL)
                raise subprocess.TimeoutExpired(self.pid, TIMEOUT_SECONDS)
            time.sleep(0.02)
        return self.returncode
