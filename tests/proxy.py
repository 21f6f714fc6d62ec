"""A loopback proxy in front of a test's S3 server, which counts requests and spoils some."""

import http.client
import random
import threading
from collections import Counter
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

FAULTS = ("InternalError", "SlowDown", "dropped request", "dropped answer", "cut answer")


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def relay(self):
        proxy = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with proxy.lock:
            fault = proxy.choose(self.command, self.path)
            proxy.counts.update({"requests": 1, "bytes up": len(body), fault or "passed": 1})
        self.close_connection = fault in FAULTS[2:]
        if fault == "dropped request":
            return
        if fault in FAULTS[:2]:
            status, headers = (503 if fault == "SlowDown" else 500), {}
            answer = f"<Error><Code>{fault}</Code><Message>Try again.</Message></Error>".encode()
        else:
            status, headers, answer = self.forward(body)
        if fault == "dropped answer":
            return
        with proxy.lock:
            proxy.counts["bytes down"] += len(answer)
        self.send_response_only(status)
        for name, value in ({"content-length": len(answer)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(answer[: len(answer) // 2] if fault == "cut answer" else answer)

    def forward(self, body):
        headers = {name: value for name, value in self.headers.items() if name.lower() not in self.server.ignored}
        connection = http.client.HTTPConnection("127.0.0.1", self.server.upstream_port)
        try:
            connection.request(self.command, self.path, body, headers)
            response = connection.getresponse()
            kept = {name.lower(): value for name, value in response.getheaders()}
            for name in ("transfer-encoding", "connection"):
                kept.pop(name, None)
            return response.status, kept, response.read()
        finally:
            connection.close()

    do_GET = do_PUT = do_HEAD = do_POST = do_DELETE = relay


class _Proxy(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, *_):
        """Clients that are killed leave broken connections."""


def at_random(share, seed=0):
    draw = random.Random(seed)
    return lambda *_: draw.choice(FAULTS) if draw.random() < share else None


@contextmanager
def proxy(endpoint, choose=lambda *_: None, *, ignored=()):
    """`choose(method, path)` names a fault or None, and `ignored` headers are dropped. Yields `url` and `counts`."""
    with _Proxy(("127.0.0.1", 0), _Handler) as server:
        server.upstream_port, server.choose, server.ignored = urlsplit(endpoint).port, choose, ignored
        server.lock, server.counts = threading.Lock(), Counter()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
