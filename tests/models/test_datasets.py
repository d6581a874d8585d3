import hashlib
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from ermcheck.models import datasets
from ermcheck.models.errors import InputError, Skip

TEXT = b"a,b,label\n1,2,0\n3,5,1\n4,4,1\n"
SHARED = Path(__file__).parents[3] / "shared" / "data"


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A data set on a loopback server, and the paths that were asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(200 if self.path == "/tiny.csv" else 404)
            self.end_headers()
            self.wfile.write(TEXT)

        def log_message(self, *arguments):
            pass

    monkeypatch.setenv("ERMCHECK_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/tiny.csv"
        yield datasets.Dataset("tiny.csv", url, hashlib.sha256(TEXT).hexdigest(), "label", "ours"), asked
        server.shutdown()


def test_missing_data_is_skipped_without_touching_the_network(served):
    dataset, asked = served
    with pytest.raises(Skip, match=r"--download.*ERMCHECK_DATA"):
        dataset.load()
    assert not asked


def test_a_file_is_downloaded_once_and_then_loads(served, monkeypatch):
    dataset, asked = served
    monkeypatch.setattr(datasets, "DATASETS", (dataset,))
    assert datasets.download_all() == datasets.download_all() == [dataset.path]
    assert dataset.load().x.tolist() == [[1, 2], [3, 5], [4, 4]]
    assert asked == ["/tiny.csv"]


def test_a_download_that_fails_its_hash_is_not_kept(served):
    dataset = replace(served[0], sha256="0" * 64)
    with pytest.raises(InputError, match="SHA256"):
        dataset.download()
    assert not list(dataset.path.parent.iterdir())


def test_a_missing_page_is_named(served):
    with pytest.raises(InputError, match=r"cannot download.*404"):
        replace(served[0], url=served[0].url + ".gone").download()


def test_another_file_of_the_same_name_is_neither_read_nor_overwritten(served):
    dataset, asked = served
    dataset.path.parent.mkdir()
    dataset.path.write_text("mine")
    for action in dataset.load, dataset.download:
        with pytest.raises(InputError, match="SHA-256"):
            action()
    assert dataset.path.read_text() == "mine" and not asked


@pytest.mark.skipif(not SHARED.is_dir(), reason="the real data is not here")
def test_the_real_tables_have_their_published_sizes(monkeypatch):
    monkeypatch.setenv("ERMCHECK_DATA", str(SHARED))
    credit, colon = datasets.AUSTRALIAN.load(), datasets.COLON.load()
    assert (credit.x.shape, credit.y.sum()) == ((690, 14), 307)
    assert (colon.x.shape, colon.y.sum()) == ((62, 2000), 40)
