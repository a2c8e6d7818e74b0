"""An OpenAI-compatible server on loopback. Each report says how it is to be answered."""

import json
import re
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SECRET = "sk-SECRET-KEY"
ERRORS = {
    "throttle": (429, "rate_limit_exceeded"),
    "refuse": (401, "invalid_api_key"),
    "moderated": (403, "flagged"),
    "quota": (429, "insufficient_quota"),
    "overflow": (400, "context_length_exceeded"),
}


def saying(reply, text="The port was sued twice by its tenants."):
    """A report to which the server gives this reply. In hex, it cannot pass for a quote."""
    return f"{text}\n\n@say {reply.encode().hex()}"


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        prompt = request["messages"][-1]["content"]
        with server.lock:
            server.count += 1
            server.times.append(time.monotonic())
            server.requests += [request] if server.keeps_requests else []
            server.running += 1
            server.most_at_once = max(server.most_at_once, server.running)
        try:
            time.sleep(server.seconds)
            if "@hold" in prompt:
                server.go_on.wait(30)
        finally:
            with server.lock:
                server.running -= 1
        with suppress(ConnectionError):
            self.answer(prompt)

    def answer(self, prompt):
        acts = set(re.findall(r"@(\w+)", prompt)) if self.server.has_faults else set()
        if "drop" in acts:
            self.close_connection = True
            return
        for act in acts & ERRORS.keys():
            status, code = ERRORS[act]
            self.send(status, {"error": {"message": f"{SECRET} at 10.0.0.1", "code": code}})
            return
        said = re.search(r"@say (\w*)", prompt)
        text = bytes.fromhex(said[1]).decode() if said else self.server.reply_to(prompt)
        message = {"role": "assistant", "content": text}
        told = dict(re.findall(r"@(ending|tokens) (\w+)", prompt) if acts else ())
        ending, seen = told.get("ending", "stop"), int(told.get("tokens", 100))
        if self.path == "/api/chat":  # Ollama's.
            counts = {"prompt_eval_count": seen, "eval_count": 10}
            self.send(200, {"message": message, "done": True, "done_reason": ending, **counts})
            return
        choice = {"index": 0, "message": message, "finish_reason": ending}
        usage = {"prompt_tokens": seen, "completion_tokens": 10, "total_tokens": seen + 10}
        self.send(200, {"id": "1", "model": "m", "choices": [choice], "usage": usage})

    def send(self, status, body):
        content = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


class ModelServer(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, seconds, keeps_requests):
        super().__init__(("127.0.0.1", 0), Handler)
        self.seconds, self.keeps_requests, self.has_faults = seconds, keeps_requests, True
        self.reply_to = lambda prompt: "Answer: no\nQuote: none"
        self.lock, self.go_on = threading.Lock(), threading.Event()
        self.requests, self.count, self.running, self.most_at_once = [], 0, 0, 0
        self.times = []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def handle_error(self, *_):
        """A client that gives up resets its connection."""


@contextmanager
def model_server(seconds=0, keeps_requests=True):
    with ModelServer(seconds, keeps_requests) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.go_on.set()
            server.shutdown()
