"""A loopback proxy in front of a test's S3 server, which counts requests and spoils some."""

import http.client
import random
import threading
from collections import Counter
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

FAULTS = ("InternalError", "SlowDown", "dropped request", "dropped answer", "cut answer")
REFUSALS = {
    "InternalError": (500, "Try again."),
    "SlowDown": (503, "Try again."),
    "TooManyRequests": (429, "Try again."),
    "ExpiredToken": (400, "The provided token has expired."),
    "AccessDenied": (403, "The role is not authorized to perform: kms:Decrypt"),
    "KMS.DisabledException": (400, "The key is disabled."),
    "InvalidObjectState": (403, "The operation is not valid for the storage class."),
    "NotImplemented": (501, "A header implies functionality that is not implemented."),
}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def relay(self):
        proxy = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with proxy.lock:
            fault = proxy.choose(self.command, self.path)
            if any(name in self.headers for name in proxy.refused):
                fault = "NotImplemented"
            proxy.counts.update({"requests": 1, "bytes up": len(body), fault or "passed": 1})
        self.close_connection = fault in FAULTS[2:]
        if fault == "dropped request":
            return
        if fault in REFUSALS:
            (status, message), headers = REFUSALS[fault], {}
            answer = f"<Error><Code>{fault}</Code><Message>{message}</Message></Error>".encode()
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
def proxy(endpoint, choose=lambda *_: None, *, ignored=(), refused=()):
    """`choose(method, path)` names a fault or None. Yields `url` and `counts`.

    `ignored` headers are dropped, and `refused` ones are answered with NotImplemented.
    """
    with _Proxy(("127.0.0.1", 0), _Handler) as server:
        server.upstream_port, server.choose, server.ignored = urlsplit(endpoint).port, choose, ignored
        server.lock, server.counts, server.refused = threading.Lock(), Counter(), refused
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
