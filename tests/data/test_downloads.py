import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from shiftbound._support.errors import InputError
from shiftbound.data import downloads
from shiftbound.data.locate import obtain
from shiftbound.settings.datasets import Download, Origin

CONTENT = b"real data " * 500
CHECKSUM = "md5:" + hashlib.md5(CONTENT).hexdigest()
ANSWERS = {
    "good": (200, CONTENT, len(CONTENT)),
    "cut": (200, CONTENT[:100], len(CONTENT)),
    "wrong": (200, b"other", 5),
    "page": (200, b"\n<!DOCTYPE html>Sign in", 23),
    "gone": (404, b"", 0),
}


@pytest.fixture
def server(monkeypatch):
    """Gives the answers named in its list, in order."""
    monkeypatch.setattr(downloads, "RETRY_SECONDS", 0)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    answers = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body, length = ANSWERS[answers.pop(0)]
            self.send_response(status)
            self.send_header("Content-Length", str(length))
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}/", answers
        running.shutdown()


def origin(url, checksum, names=("set.tar.gz",)):
    return Origin(("set",), "the home page", tuple(Download(url + n, n, checksum) for n in names))


def test_a_download_is_retried_and_then_kept(server, tmp_path):
    url, answers = server
    answers += ["cut", "wrong", "good"]
    for _ in range(2):  # the server has no answer left for the second time
        assert obtain(origin(url, CHECKSUM), tmp_path, "key").read_bytes() == CONTENT
    assert [path.name for path in tmp_path.iterdir()] == ["set.tar.gz"]


@pytest.mark.parametrize(
    ("answer", "checksum", "cause"),
    [
        ("cut", None, "IncompleteRead"),
        ("wrong", CHECKSUM, "MD5 hash"),
        ("page", None, "web page"),
        ("gone", None, "404"),
    ],
)
def test_a_failed_download_leaves_nothing_and_says_what_to_do(
    server, tmp_path, answer, checksum, cause
):
    url, answers = server
    answers += [answer] * 3
    with pytest.raises(
        InputError, match=f"(?s){cause}.*Get it from the home page.*{tmp_path / 'set'}"
    ):
        obtain(origin(url, checksum), tmp_path, "key")
    assert not list(tmp_path.iterdir())


def test_several_files_arrive_together_or_not_at_all(server, tmp_path):
    url, answers = server
    answers += ["good", "gone", "gone", "gone", "good", "good"]
    both = origin(url, CHECKSUM, ("a.gz", "b.gz"))
    with pytest.raises(InputError):
        obtain(both, tmp_path, "key")
    assert not list(tmp_path.iterdir())
    assert sorted(path.name for path in obtain(both, tmp_path, "key").iterdir()) == ["a.gz", "b.gz"]


def test_a_users_own_copy_need_not_match_the_checksum(server, tmp_path):
    (tmp_path / "Set.zip").write_text("a subset")
    assert obtain(origin(server[0], CHECKSUM), tmp_path, "key") == tmp_path / "Set.zip"
