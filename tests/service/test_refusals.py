"""Limits and outages, on a gateway without a key and without workers."""

import socket

import pytest

from tests.service.harness import Cluster, eventually, paused, running_service
from tests.video.clips import moving_square, write_audio_only, write_clip

LIMITS = {"MAX_UPLOAD_BYTES": 1_000_000, "MAX_PIXELS": 320 * 240, "MAX_DURATION_S": 5, "MAX_QUEUE": 2}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("refusals"), **LIMITS) as cluster:
        yield cluster


@pytest.fixture
def api(cluster):
    yield cluster.gateway
    for job in cluster.gateway.get("/v1/jobs")["jobs"]:
        cluster.gateway.client.delete(job["links"]["self"])
    eventually(lambda: not cluster.gateway.stored_files(), 30)


def assert_problem(response, status, words):
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    assert response.json()["status"] == status
    assert words in response.json()["detail"]


def begin_upload(api, announced_bytes):
    connection = socket.create_connection(("127.0.0.1", api.settings["PORT"]), timeout=60)
    connection.sendall(
        f"POST /v1/jobs HTTP/1.1\r\nHost: localhost\r\nContent-Length: {announced_bytes}\r\n\r\n".encode()
    )
    return connection


@pytest.mark.parametrize(
    ("make", "status", "words"),
    [
        (lambda path: path.touch(), 422, "empty"),
        (lambda path: path.write_text("Dear diary,\n" * 50), 422, "video"),
        (write_audio_only, 422, "video"),
        (lambda path: write_clip(path, moving_square(2, 640, 480)), 413, "640x480"),
        (lambda path: write_clip(path, moving_square(20), fps=1), 413, "5 s"),
        (lambda path: path.write_bytes(bytes(1_000_001)), 413, "1,000,000 bytes"),
    ],
    ids=["empty", "text", "audio", "pixels", "duration", "bytes"],
)
def test_bad_uploads_are_refused_with_the_cause(api, tmp_path, make, status, words):
    make(tmp_path / "upload.mp4")
    assert_problem(api.post_file(tmp_path / "upload.mp4"), status, words)
    assert api.get("/v1/jobs")["jobs"] == []
    assert api.stored_files() == []


def test_a_playlist_is_not_followed(api, clip):
    for text in (f"ffconcat version 1.0\nfile '{clip}'\n", f"#EXTM3U\n#EXTINF:1,\n{clip}\n#EXT-X-ENDLIST\n"):
        assert api.client.post("/v1/jobs", content=text).status_code == 422


def test_an_announced_size_is_refused_before_the_body(api):
    with begin_upload(api, 10**12) as connection:
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_an_unannounced_size_is_refused_on_the_way(api):
    assert_problem(api.client.post("/v1/jobs", content=iter([bytes(600_000)] * 2)), 413, "limit")


@pytest.mark.parametrize(
    ("request_options", "status", "words"),
    [
        ({"files": {"video": b"x"}}, 422, "`file`"),
        ({"files": [("file", b"x"), ("file", b"y")]}, 422, "too many"),
        ({"files": {"file": b"x"}, "data": {"fps": "10"}}, 422, "?fps="),
        ({"content": b"x", "headers": {"content-type": "multipart/form-data"}}, 400, "malformed"),
        (
            {"content": b"--b\r\n\r\nx", "headers": {"content-type": "multipart/form-data; boundary=b"}},
            400,
            "cut",
        ),
        ({"content": b"x", "params": {"fps": "nan"}}, 422, "fps"),
        ({"content": b"x", "params": {"profile": "yard"}}, 404, "profile"),
        ({"content": b"x", "params": {"profile": "a", "prototype": "b"}}, 422, "not both"),
        ({"content": b"x", "params": {"profil": "yard"}}, 422, "no option `profil`"),
        ({"content": b"x", "params": {"aspect": "wide"}}, 422, "16:9"),
        ({"content": b"x", "params": {"rotate": 45}}, 422, "270"),
        ({"content": b"x", "params": {"camera": "a/b"}}, 422, "camera"),
        ({"content": b"x", "params": {"recorded_at": "2026-03-01T10:00:00"}}, 422, "timezone"),
        ({"content": b"x", "params": {"recorded_at": "1970-01-01T00:10:00Z"}}, 422, "clock"),
        ({"content": b"x", "params": {"stretch": "1-2"}}, 422, "with a prototype"),
        ({"content": b"track,time_s,x,y\n1,0,0,0\n"}, 422, "choose a motion prototype"),
    ],
)
def test_bad_requests_are_refused_with_the_cause(api, request_options, status, words):
    assert_problem(api.client.post("/v1/jobs", **request_options), status, words)


@pytest.mark.parametrize("killed", [False, True], ids=["sender-leaves", "gateway-is-killed"])
def test_a_broken_upload_leaves_no_file(api, killed):
    with begin_upload(api, 900_000) as connection:
        connection.sendall(bytes(100_000))
        eventually(lambda: any(path.name == "upload-1" for path in api.stored_files()))
        if killed:
            api.program.kill()
            api.program.start()
            api.wait_until_up()
    eventually(lambda: not api.stored_files(), 60)
    assert api.get("/v1/jobs")["jobs"] == []


def test_every_route_refuses_an_option_that_it_does_not_have(api):
    for template, methods in api.get("/openapi.json")["paths"].items():
        for method in methods:
            assert_problem(api.client.request(method, template, params={"treshold": 1}), 422, "`treshold`")
    assert api.client.get("/?from=mail").status_code == 200


def test_an_upload_that_is_given_up_while_it_is_checked_is_not_stored(api, clip):
    api.upload(clip, name="kept")
    with paused(api.program.children("to_process")):
        with begin_upload(api, clip.stat().st_size) as connection:
            connection.sendall(clip.read_bytes())
            eventually(lambda: [path.name for path in api.stored_files()].count("upload-1") == 2)
        eventually(lambda: len(api.stored_files()) == 1, 20)
    assert [job["name"] for job in api.get("/v1/jobs")["jobs"]] == ["kept"]


def test_an_upload_keeps_its_camera_and_time_and_is_found_by_them(api, clip):
    job = api.client.post(
        "/v1/jobs?name=hall/0001.mp4&camera=hall&recorded_at=2026-03-01T10:00:00+01:00&raw_fps=5",
        content=clip.read_bytes(),
    ).json()
    api.upload(clip)
    assert (job["camera"], job["recorded_at"], job["fps"]) == ("hall", "2026-03-01T09:00:00Z", None)
    for query in ({"camera": "hall"}, {"q": "HALL/", "status": "queued", "kind": "score"}):
        assert api.get("/v1/jobs", **query) == {"jobs": [job], "next": None, "total": 1}


def test_a_raw_frame_rate_counts_for_a_raw_stream(api, tmp_path):
    raw = write_clip(tmp_path / "raw.h264", moving_square(3), container="h264")
    assert api.upload(raw, raw_fps=5)["fps"] == 5


def test_a_full_queue_gives_429_until_there_is_room(api, clip):
    first = api.post_file(clip, {"Idempotency-Key": "first"}).json()
    api.upload(clip)

    refused = api.post_file(clip)
    assert_problem(refused, 429, "queue")
    assert "retry-after" in refused.headers
    assert api.post_file(clip, {"Idempotency-Key": "first"}).json()["id"] == first["id"]
    metrics = api.client.get("/metrics").text
    assert 'bipoco_queue_depth{lane="scoring"} 2.0' in metrics
    assert 'bipoco_queue_age_seconds{lane="scoring"} 0.0\n' not in metrics

    assert api.client.post(f"/v1/jobs/{first['id']}/cancel").json()["status"] == "canceled"
    assert api.post_file(clip).status_code == 202


def test_an_absent_redis_gives_503_until_it_is_back(cluster, api, clip):
    job = api.upload(clip)
    cluster.redis.kill()
    try:
        for response in (
            api.post_file(clip),
            api.client.get(job["links"]["self"]),
            api.client.get("/readyz"),
        ):
            assert_problem(response, 503, "Redis")
        assert api.client.get("/healthz").status_code == 200
    finally:
        cluster.redis.start()
    assert api.wait(job["id"], lambda job: True)["status"] == "queued"
    assert api.post_file(clip).status_code == 202


def test_a_redis_out_of_memory_gives_507(cluster, api, clip):
    cluster.redis.client.config_set("maxmemory", 1)
    try:
        assert_problem(api.post_file(clip), 507, "memory")
    finally:
        cluster.redis.client.config_set("maxmemory", 0)
    assert api.post_file(clip).status_code == 202


def test_a_full_disk_gives_507(cluster, tmp_path, clip):
    with running_service(tmp_path, "gateway", REDIS_URL=cluster.redis.url, MIN_FREE_BYTES=2**60) as api:
        assert_problem(api.post_file(clip), 507, "disk")
        assert api.stored_files() == []


def test_a_wrong_method_is_told_the_right_ones(api):
    assert api.client.put("/v1/jobs/any").headers["allow"] == "GET, DELETE"
    assert api.client.put("/").status_code == 405


def test_not_ready_without_a_worker(api):
    assert_problem(api.client.get("/readyz"), 503, "worker")


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:8000", "Origin": "http://localhost:8000"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Sec-Fetch-Site": "same-origin"}, 200),
        ({"Host": "rebound.example"}, 403),
        ({"Host": "localhost.example"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:8000", "Origin": "http://localhost:3000"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
    ],
)
def test_other_sites_in_the_browser_are_kept_out(api, headers, status):
    assert api.client.get("/v1/jobs", headers=headers).status_code == status
    if status == 403:
        assert api.client.post("/v1/jobs", content=b"x", headers=headers).status_code == 403
