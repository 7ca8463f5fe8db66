"""S3's refusals and other stores' habits, from a small stand-in on loopback. SeaweedFS shows none of them."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from bipoco.errors import BipocoError
from bipoco_store.errors import StorageError
from bipoco_store.files.s3 import S3Store

UNFINISHED = ["bipoco/job/video/upload-1", "bipoco/job2/video/upload-1", "theirs/job/file"]


class FussyStore(BaseHTTPRequestHandler):
    """The bucket's name says how it refuses. It takes no checksums, and lists uploads as MinIO does."""

    protocol_version = "HTTP/1.1"

    def do_PUT(self):
        self.rfile.read(int(self.headers["content-length"]))
        bucket = self.path.split("/")[1]
        if any("checksum" in name.lower() for name in self.headers):
            self.answer(501, "<Error><Code>NotImplemented</Code></Error>")
        elif bucket == "footage":
            self.answer(200)
        else:
            self.answer(403 if bucket == "AccessDenied" else 404, f"<Error><Code>{bucket}</Code></Error>")

    def do_HEAD(self):
        self.answer(403)

    def do_GET(self):
        if self.path.startswith("/limited") and ("uploads" in self.path or "prefix=bipoco" not in self.path):
            return self.answer(403, "<Error><Code>AccessDenied</Code></Error>")
        listed = UNFINISHED if "uploads" in self.path and "prefix=" not in self.path else []
        entries = "".join(f"<Upload><Key>{key}</Key><UploadId>1</UploadId></Upload>" for key in listed)
        self.answer(200, f"<Result>{entries}</Result>")

    def do_DELETE(self):
        self.server.deleted.append(self.path)
        self.answer(204)

    def answer(self, status, body=""):
        self.send_response(status)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    for name in ("ACCESS_KEY_ID", "SECRET_ACCESS_KEY", "DEFAULT_REGION"):
        monkeypatch.setenv(f"AWS_{name}", "test")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    with ThreadingHTTPServer(("127.0.0.1", 0), FussyStore) as server:
        server.deleted, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def upload(tmp_path):
    (tmp_path / "upload").write_bytes(b"video")
    return tmp_path / "upload"


@pytest.mark.parametrize(
    ("code", "words"), [("AccessDenied", "don't allow"), ("NoSuchBucket", "does not exist")]
)
def test_a_refused_upload_names_the_cause(server, upload, code, words):
    with pytest.raises(StorageError, match=f"{code}.*{words}"):
        S3Store(f"s3://{code}", server.url).put("job/video/upload-1", upload)


def test_checksums_are_sent_only_when_asked_for(server, upload, monkeypatch):
    S3Store("s3://footage", server.url).put("job/video/upload-1", upload)
    monkeypatch.setenv("AWS_REQUEST_CHECKSUM_CALCULATION", "when_supported")
    with pytest.raises(StorageError, match="NotImplemented"):
        S3Store("s3://footage", server.url).put("job/video/upload-1", upload)


def test_only_the_jobs_unfinished_uploads_are_aborted(server):
    S3Store("s3://footage/bipoco", server.url).remove("job")
    assert server.deleted == ["/footage/bipoco/job/video/upload-1?uploadId=1"]


def test_credentials_that_are_limited_to_the_prefix_are_enough(server):
    store = S3Store("s3://limited/bipoco", server.url)
    store.check()
    store.remove("job")
    with pytest.raises(FileNotFoundError):
        store.open("job/video/upload-1")
    with pytest.raises(StorageError, match="don't allow"):
        S3Store("s3://limited/theirs", server.url).check()


def test_an_endpoint_without_a_scheme_in_awss_own_setting_gets_a_message(server, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", server.url.removeprefix("http://"))
    with pytest.raises(BipocoError, match="endpoint"):
        S3Store("s3://footage", None)
