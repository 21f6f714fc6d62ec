"""Web addresses, against a server on loopback."""

import email.utils
import http.server
import io
import pickle
import socket
import threading
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from mining.errors import InputError, MiningError
from mining.settings.reading import ReadingSettings
from mining.sources import downloads, find_sources, has_changed, read, web

CSV = b"title\nA story\n"


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self)
        status, headers, body = self.server.replies.pop(0) if self.server.replies else (200, {}, CSV)
        self.send_response(status)
        stamps = {"Content-Length": len(body), "Last-Modified": email.utils.formatdate(len(self.server.requests))}
        for name, value in (stamps | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    pauses = []
    monkeypatch.setattr(web.time, "sleep", pauses.append)
    monkeypatch.setenv("no_proxy", "*")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.requests, running.replies, running.pauses = [], [], pauses
        running.url = f"http://127.0.0.1:{running.server_port}"
        threading.Thread(target=running.serve_forever, args=(0.01,)).start()
        yield running
        running.shutdown()


def find(*inputs):
    return find_sources(inputs, ReadingSettings(), out="/nowhere")


def zipped(**members):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, member in members.items():
            archive.writestr(f"{name}.csv", member)
    return content.getvalue()


@pytest.mark.parametrize(
    ("path", "body", "rows"),
    [
        ("/a.csv?Signature=a%2fb%2Bc%3D%7E&path=x%20y", CSV, 1),
        ("/a.txt", CSV, 1),
        ("/a.parquet", pd.DataFrame({"title": ["A story"]}).to_parquet(), 1),
        ("/a.zip?dl=1", zipped(a=CSV, b=CSV), 2),
        ("/download?id=7", zipped(a=CSV, b=CSV), 2),
    ],
    ids=range(5),
)
def test_an_address_costs_one_request_which_is_sent_as_given(path, body, rows, server, load):
    server.replies = [(200, {}, body)]
    assert load(server.url + path).texts == ["A story"] * rows
    assert [request.path for request in server.requests] == [path]
    assert server.requests[0].headers["User-Agent"].startswith("headline-mining/")


def test_an_address_is_known_by_its_content_and_not_its_date(server):
    (first,), (again,) = find(server.url), find(server.url)
    server.replies = [(200, {}, CSV.upper())]
    assert first == again != find(server.url)[0]
    assert not has_changed(first)


@pytest.mark.parametrize("name", ["keywords", "author", "design", "passage", "page", "pageToken", "sort_key"])
def test_addresses_that_differ_in_their_query_are_two_inputs(name, server):
    assert len(find(f"{server.url}/?{name}=oil", f"{server.url}/?{name}=gold")) == 2


@pytest.mark.parametrize("name", ["apiKey", "api-key", "access_token", "key", "sig", "X-Amz-Date", "AWSAccessKeyId"])
def test_secrets_are_no_part_of_a_name_or_the_log(name, server, caplog):
    caplog.set_level("INFO")
    (source,) = find(server.url.replace("//", "//me:hush@") + f"/a.csv?{name}=hush")
    assert source.name == f"{server.url}/a.csv"
    assert "hush" not in repr(source) + caplog.text


@pytest.mark.parametrize(
    ("text", "encoding", "charset"), [("Šťastný", "iso8859-2", "ISO-8859-2"), ("Café", "utf-8", "ISO-8859-1")]
)
def test_the_replys_charset_is_used_unless_the_text_is_unicode(text, encoding, charset, server, load):
    server.replies = [(200, {"Content-Type": f"text/csv; charset={charset}"}, f"title\n{text}\n".encode(encoding))]
    assert load(server.url).texts == [text]


def test_the_proxy_variables_are_obeyed(server, load, monkeypatch):
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("http_proxy", server.url)
    assert load(f"{server.url}/a.csv").texts == ["A story"]
    assert server.requests[0].path == f"{server.url}/a.csv"  # only a proxy is asked for the whole address


def test_passing_faults_are_tried_again(server, load):
    broken_off = (200, {"Content-Length": 99}, b"title\nAn earlier and longer st")
    server.replies = [(429, {"Retry-After": 7}, b""), (503, {}, b""), broken_off, (302, {"Location": "/b"}, b"")]
    assert load(server.url).texts == ["A story"]
    assert server.pauses == [7, 1, 2]


@pytest.mark.parametrize(("status", "exit_status", "requests"), [(503, 1, 6), (429, 1, 6), (404, 2, 1), (403, 2, 1)])
def test_only_a_lasting_fault_is_bad_input(status, exit_status, requests, server):
    server.replies = [(status, {}, b"")] * 9
    with pytest.raises(MiningError, match=rf"/a\.csv: .*{status}") as failure:
        find(f"{server.url}/a.csv?key=hush")
    assert (failure.value.exit_status, len(server.requests)) == (exit_status, requests)


def test_a_time_without_dns_is_a_passing_fault(server, monkeypatch):
    def fail(*arguments, **options):
        raise socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution")

    monkeypatch.setattr(socket, "getaddrinfo", fail)
    with pytest.raises(MiningError, match="name resolution") as failure:
        find(server.url)
    assert (failure.value.exit_status, server.pauses) == (1, list(web.PAUSES))


def test_a_large_download_waits_in_a_file_and_a_distant_worker_fetches_its_own(server, monkeypatch, tmp_path):
    monkeypatch.setattr(downloads, "_HELD_BYTES", 1)
    monkeypatch.setattr(downloads.tempfile, "tempdir", str(tmp_path))
    sources = find(server.url)
    sent = pickle.loads(pickle.dumps(sources[0]))
    for requests in (1, 2):
        assert [batch.rows["text"].to_pylist() for batch in read(sent, ReadingSettings())] == [["A story"]]
        assert len(server.requests) == requests
        sources.clear()
        assert list(Path(tmp_path).iterdir()) == []


def test_conditional_requests_and_limits(server):
    server.replies = [(200, {"ETag": '"v1"'}, CSV), (304, {}, b"")]
    first = web.fetch(server.url, io.BytesIO())
    assert first.is_new
    assert not web.fetch(server.url, io.BytesIO(), headers=first.validators).is_new
    assert server.requests[1].headers["If-None-Match"] == '"v1"'
    with pytest.raises(InputError, match="over the limit"):
        web.fetch(server.url, io.BytesIO(), most_bytes=5)
