import re
import socket
import time

import httpx
import pytest
from starlette.requests import HTTPConnection

from bipoco_service.access.keyring import COOKIE, SESSION_S, Keyring
from bipoco_service.settings import GatewaySettings
from tests.service.harness import paused

OPEN_PATHS = {"/healthz", "/readyz", "/v1/session"}
SIGNED_PATH = "/snapshots/{event_id}/{expires}/{signature}.jpg"
SIGNED_ANSWER_PATH = "/acknowledge/{event_id}/{name}/{expires}/{signature}"


@pytest.fixture
def stranger(service):
    with httpx.Client(base_url=service.url, timeout=120) as client:
        yield client


def operations(service, job_id):
    for template, methods in service.get("/openapi.json")["paths"].items():
        path = re.sub(r"{\w+_id}", job_id, template).replace("{export}", "scores.csv")
        yield from (
            (method, path)
            for method in methods
            if template not in {*OPEN_PATHS, SIGNED_PATH, SIGNED_ANSWER_PATH}
        )


@pytest.mark.parametrize(
    "headers", [{}, {"Authorization": "Bearer wrong"}, {"Cookie": f"{COOKIE}=9999999999.0"}]
)
def test_every_route_with_data_needs_a_key(service, stranger, scored, headers):
    answers = [
        stranger.request(method, path, headers=headers) for method, path in operations(service, scored["id"])
    ]
    assert len(answers) > 20
    assert {answer.status_code for answer in answers} == {401}


def test_no_key_stands_in_for_a_snapshots_signature(service, stranger, scored):
    assert list(service.get("/openapi.json")["paths"][SIGNED_PATH]) == ["get"]
    path = SIGNED_PATH.format(event_id=scored["id"], expires=9999999999, signature="0" * 32)
    assert [client.get(path).status_code for client in (stranger, service.client)] == [403, 403]


def test_the_page_and_the_probes_need_none(stranger):
    assert {stranger.get(path).status_code for path in ("/", "/docs", *OPEN_PATHS)} == {200}


def test_the_key_is_checked_before_the_body_is_read(service):
    with socket.create_connection(("127.0.0.1", service.settings["PORT"]), timeout=60) as connection:
        connection.sendall(b"POST /v1/jobs HTTP/1.1\r\nHost: localhost\r\nContent-Length: 1000000\r\n\r\n")
        assert connection.recv(100).startswith(b"HTTP/1.1 401")


def test_a_key_sees_only_its_own_jobs(service, neighbour, scored):
    theirs = [(method, path) for method, path in operations(service, scored["id"]) if scored["id"] in path]
    assert {neighbour.client.request(method, path).status_code for method, path in theirs} == {404}
    assert scored["id"] not in [job["id"] for job in neighbour.get("/v1/jobs")["jobs"]]
    assert (
        neighbour.client.post("/v1/profiles", json={"name": "a", "jobs": [scored["id"]]}).status_code == 404
    )
    assert service.get(scored["links"]["self"]) == scored


def test_the_key_can_be_traded_for_a_cookie(stranger, scored):
    assert stranger.get("/v1/session").json() == {
        "key_required": True,
        "authenticated": False,
        "owner": None,
        "role": None,
        "person": None,
        "may_set_address": False,
    }
    assert stranger.post("/v1/session", headers={"Authorization": "Bearer wrong"}).status_code == 401

    cookie = stranger.post("/v1/session", headers={"Authorization": "Bearer first-key"}).headers["set-cookie"]
    assert "HttpOnly" in cookie
    assert "SameSite=strict" in cookie
    assert "first-key" not in cookie
    assert stranger.get(scored["links"]["video"]).status_code == 200
    # Browsers send even a SameSite cookie from another port of the same host.
    assert (
        stranger.delete(scored["links"]["self"], headers={"Origin": "http://127.0.0.1:1"}).status_code == 403
    )


def sign_in(client, key):
    client.post("/v1/session", headers={"Authorization": f"Bearer {key}"}).raise_for_status()
    return {"Cookie": f"{COOKIE}={client.cookies[COOKIE]}"}


def test_signing_out_ends_that_cookie_and_its_copies_but_no_other(service, stranger):
    elsewhere = sign_in(stranger, "first-key")
    stranger.cookies.clear()
    replaced, signed_out = sign_in(stranger, "first-key"), sign_in(stranger, "first-key")
    assert stranger.delete("/v1/session").status_code == 204

    statuses = [
        stranger.get("/v1/jobs", headers=each).status_code for each in (replaced, signed_out, elsewhere)
    ]
    assert statuses == [401, 401, 200]
    assert not stranger.get("/v1/session", headers=signed_out).json()["authenticated"]


def test_signing_out_ends_an_open_stream(service, stranger, clip):
    sign_in(stranger, "first-key")
    with paused(service.program.children("bipoco_worker scoring")):
        job = service.upload(clip)
        with stranger.stream("GET", job["links"]["progress"]) as stream:
            lines = stream.iter_lines()
            assert "queued" in next(lines)
            stranger.delete("/v1/session")
            time.sleep(1.1)
            service.client.post(f"/v1/jobs/{job['id']}/cancel")
            assert "".join(lines) == ""
    assert "Traceback" not in service.program.log


def test_a_request_meant_for_one_owner_is_not_done_for_another(stranger, clip):
    sign_in(stranger, "second-key")
    assert stranger.get("/v1/session").json()["owner"] == "neighbour"
    assert stranger.get("/v1/jobs", headers={"BiPOCO-Owner": "neighbour"}).status_code == 200
    assert (
        stranger.post("/v1/jobs", content=clip.read_bytes(), headers={"BiPOCO-Owner": "default"}).status_code
        == 401
    )


def test_a_viewer_reviews_but_changes_nothing(service, stranger, scored):
    sign_in(stranger, "viewing-key")
    session = stranger.get("/v1/session").json()
    assert (session["owner"], session["role"], session["may_set_address"]) == ("default", "viewer", False)
    assert {stranger.get(address).status_code for address in scored["links"].values()} == {200}

    changes = [(method, path) for method, path in operations(service, scored["id"]) if method != "get"]
    allowed = {
        (method, path) for method, path in changes if stranger.request(method, path).status_code != 403
    }
    assert len(changes) > 8
    assert allowed <= {
        ("post", f"/v1/jobs/{scored['id']}/clips"),
        ("patch", f"/v1/events/{scored['id']}"),
        ("post", f"/v1/events/{scored['id']}/acknowledge"),
    }
    assert stranger.get("/v1/audit").status_code == 403


def test_a_cookie_ends_with_its_time_or_its_key(monkeypatch):
    def request(name, value):
        return HTTPConnection({"type": "http", "headers": [(name.encode(), value.encode())]})

    keyring = Keyring(GatewaySettings(api_keys="alice=key"))
    visit = request("cookie", f"{COOKIE}={keyring.new_cookie(request('authorization', 'Bearer key'))}")
    assert keyring.identify(visit).owner == "alice"
    assert Keyring(GatewaySettings(api_keys="alice=new-key")).identify(visit) is None
    later = time.time() + SESSION_S + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert keyring.identify(visit) is None


@pytest.mark.parametrize(
    "name", ["../../etc/passwd", '<img src=x onerror="alert(1)">.mp4', "=1+1; 摄像头 é.mp4"]
)
def test_file_names_stay_text(service, clip, name):
    job = service.client.post("/v1/jobs", files={"file": (name, clip.read_bytes())}).json()
    assert service.wait(job["id"])["name"] == name
    assert (service.data_dir / "files" / job["id"] / "video" / "upload-1").read_bytes() == clip.read_bytes()
    disposition = service.client.get(f"/v1/jobs/{job['id']}/exports/scores.csv").headers[
        "content-disposition"
    ]
    assert re.fullmatch(r"attachment; filename\*=UTF-8''[\w%.-]+", disposition)
    assert "%2F" not in disposition
