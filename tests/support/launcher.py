"""A process that imports the modules named as its arguments, and forks one child for each request.

Imports are most of what a short command costs. Requests and replies are lines of JSON.
"""

import gc
import json
import os
import sys
from importlib import import_module


def answer_requests():
    """Returns only in a child, with what it is to run."""
    for line in sys.stdin:
        request = json.loads(line)
        if "poll" in request:
            ended, status = os.waitpid(request["poll"], os.WNOHANG)
            reply = os.waitstatus_to_exitcode(status) if ended else None
        elif (reply := os.fork()) == 0:
            return request
        print(json.dumps(reply), flush=True)
    sys.exit()


def become(code, arguments, environment, cwd, stdout, stderr):
    for number, path in enumerate((os.devnull, stdout, stderr)):
        opened = os.open(path, os.O_RDWR | os.O_APPEND)
        os.dup2(opened, number)
        os.close(opened)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv[1:] = arguments
    exec(code, {"__name__": "__main__"})


if __name__ == "__main__":
    for name in sys.argv[1:]:
        import_module(name)
    gc.freeze()  # Or each child's collector would copy all of the memory that it shares.
    become(**answer_requests())
