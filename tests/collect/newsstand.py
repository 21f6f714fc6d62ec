"""A stand-in for news sites and for NewsAPI, on loopback."""

import hashlib
import http.server
import json
import threading
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit
from xml.sax.saxutils import escape

KEY = "a-made-up-key-0123"


def rss(items, title="The Gazette"):
    """Each item is a dict of RSS elements."""
    written = ("".join(f"<{name}>{escape(value)}</{name}>" for name, value in item.items()) for item in items)
    entries = "".join(f"<item>{item}</item>" for item in written)
    return f'<?xml version="1.0"?><rss version="2.0"><channel><title>{title}</title>{entries}</channel></rss>'.encode()


def item(number, **more):
    link, day = f"https://gazette.example/{number}", "Mon, 15 Apr 2013 23:30:00 -0400"
    return {"title": f"Story number {number}", "link": link, "pubDate": day} | more


def stored(inbox):
    files = sorted(Path(inbox).glob("*.jsonl"))
    return [json.loads(line) for file in files for line in file.read_bytes().splitlines()]


class Handler(http.server.BaseHTTPRequestHandler):
    """A page is bytes, (status, headers, bytes), a function of the handler, or a list of those to give in turn."""

    def do_GET(self):
        parts = urlsplit(self.path)
        self.query = dict(parse_qsl(parts.query))
        seen = SimpleNamespace(path=parts.path, query=self.query, headers=self.headers, status=None)
        self.server.requests.append(seen)
        page = self.server.pages.get(parts.path, (404, {}, b""))
        if isinstance(page, list):
            page = page.pop(0) if len(page) > 1 else page[0]
        with suppress(OSError):  # the collector has given up, or was killed
            if (page := page(self) if callable(page) else page) is None:
                return
            if isinstance(page, bytes):
                tag = f'"{hashlib.sha256(page).hexdigest()[:12]}"'
                page = (304, {}, b"") if self.headers["If-None-Match"] == tag else (200, {"ETag": tag}, page)
            seen.status, headers, body = page
            self.send_response(seen.status)
            for name, value in ({"Content-Length": len(body)} | headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class Server(http.server.ThreadingHTTPServer):
    request_queue_size = 256

    def server_bind(self):
        http.server.socketserver.TCPServer.server_bind(self)  # HTTPServer's own looks up the address's name

    def paths(self):
        return [request.path for request in self.requests]


@contextmanager
def serving(host="127.0.0.1"):
    with Server((host, 0), Handler) as server:
        server.pages, server.requests, server.closing = {}, [], threading.Event()
        server.url = f"http://{host}:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()


def silence(handler):
    handler.connection.recv(1)  # until the collector hangs up


def refusal(status, code, message="No."):
    return status, {}, json.dumps({"status": "error", "code": code, "message": message}).encode()


class NewsApi:
    """Pages, sorts and refuses as NewsAPI's documentation says."""

    def __init__(self, cap=10_000, earliest=""):
        self.articles, self.cap, self.earliest = [], cap, earliest

    def add(self, title, link, time, outlet="The Wire"):
        source = {"id": None, "name": outlet}
        self.articles.append({"source": source, "title": title, "description": None, "url": link, "publishedAt": time})

    def __call__(self, handler):
        query = handler.query
        if handler.headers["X-Api-Key"] != KEY:
            return refusal(401, "apiKeyInvalid", f"Your API key {handler.headers['X-Api-Key']} is invalid.")
        if query.get("from", self.earliest) < self.earliest:
            return refusal(426, "parameterInvalid", "You are trying to request results too far in the past.")
        size, page = int(query["pageSize"]), int(query["page"])
        if size > 100 or size * page > self.cap:
            return refusal(426, "maximumResultsReached")
        found = [each for each in self.articles if each["publishedAt"] >= query.get("from", self.earliest)]
        if query.get("sortBy") == "publishedAt":
            found.sort(key=lambda each: each["publishedAt"], reverse=True)
        answer = {"status": "ok", "totalResults": len(found), "articles": found[size * (page - 1) : size * page]}
        return 200, {}, json.dumps(answer).encode()
