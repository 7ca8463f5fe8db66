"""Jobs that need no pose network: stored observations and track files. And what a camera adds to a job."""

from pathlib import Path

from bipoco import score_tracks
from bipoco_service.upkeep.removal import apply_retention
from bipoco_store import keys
from tests.released.files import RELEASE
from tests.service.upkeep import backdate, upkeep_for

EVERYWHERE = [[[0, 0], [1, 0], [1, 1], [0, 1]]]


def rescore(service, job, **options):
    response = service.client.post(f"/v1/jobs/{job['id']}/rescore", json={}, **options)
    assert response.status_code == 202, response.text
    again = service.wait(response.json()["id"])
    assert again["status"] == "succeeded", again["error"]
    return again


def answers(service, job):
    return service.get(job["links"]["result"]), service.get(job["links"]["tracks"])


def test_observations_give_the_same_result_and_outlive_the_video_and_the_first_job(service, released_fall):
    first = service.score(released_fall)
    expected = answers(service, first)
    assert first["result"]["peak_score"] > 0
    assert {len(row["box"]) for row in expected[1]["tracks"]} == {4}
    gateway = upkeep_for(service, video_retention_days=7)
    kept_since = gateway.redis.zscore(keys.VIDEOS, first["id"])

    second = rescore(service, first)
    assert service.client.delete(first["links"]["self"]).status_code == 204
    assert (second["rescored_from"], answers(service, second)) == (first["id"], expected)
    assert service.client.get(second["links"]["video"]).content == released_fall.read_bytes()

    assert gateway.redis.zscore(keys.VIDEOS, second["id"]) == kept_since
    backdate(gateway, keys.VIDEOS, second["id"], days=10)
    apply_retention(gateway)
    third = rescore(service, second)
    assert (third["playback"], answers(service, third)) == ("expired", expected)


def test_a_repeated_request_is_one_job_and_a_wrong_one_is_refused(service, scored):
    key, address = {"Idempotency-Key": "again"}, f"/v1/jobs/{scored['id']}/rescore"
    assert rescore(service, scored, headers=key)["id"] == rescore(service, scored, headers=key)["id"]
    assert service.client.post(address, json={"profil": "yard"}).status_code == 422
    assert service.client.post(address, json={"profile": "yard"}).status_code == 404


def test_a_private_cameras_upload_leaves_skeletons_only_and_is_rescored_by_its_new_rules(
    service, released_fall
):
    service.client.put("/v1/cameras/bedroom", json={"privacy": "skeleton"}).raise_for_status()
    job = service.score(released_fall, camera="bedroom")
    drawn = service.wait(service.client.post(f"/v1/jobs/{job['id']}/clips?end_frame=3").json()["id"])

    assert (job["playback"], job["result"]["peak_score"] > 0) == ("private", True)
    assert {service.client.get(job["links"][name]).status_code for name in ("video", "thumbnail")} == {410}
    assert service.client.get(drawn["links"]["video"]).status_code == 200
    assert {path.name for path in (service.data_dir / "files" / job["id"]).iterdir()} == {
        "result",
        "skeletons",
    }

    service.client.put("/v1/cameras/bedroom", json={"privacy": "skeleton", "ignore": EVERYWHERE})
    assert rescore(service, job)["result"]["peak_score"] is None


def test_scoring_again_applies_the_cameras_present_zones_and_lists_each_event_once(service):
    def listed():
        return sorted(
            (each["kind"], each["zone"], each["verdict"])
            for each in service.get("/v1/events", camera="store")["events"]
        )

    job = service.score(Path(__file__).parents[1] / "clips" / "fall-forward.mp4", camera="store")
    [fall] = service.get("/v1/events", camera="store", kind="fall")["events"]
    service.client.patch(fall["links"]["self"], json={"verdict": "real"}).raise_for_status()
    before, zone = listed(), {"name": "store room", "role": "keep_out", "area": EVERYWHERE[0]}
    service.client.put("/v1/cameras/store", json={"zones": [zone]}).raise_for_status()

    again = rescore(service, job)

    assert [each["name"] for each in again["zones"]] == ["store room"]
    assert listed() == sorted([*before, ("intrusion", "store room", None)])
    for _ in range(2):
        service.client.get(
            fall["links"]["clip"], headers={"Authorization": "Bearer viewing-key"}
        ).raise_for_status()
    views = [each for each in service.get("/v1/audit")["entries"] if each["event"] == fall["id"]]
    assert [(each["by"], each["action"]) for each in views] == [
        ("default (viewer)", "clip.viewed"),
        ("default", "event.judged"),
    ]


def test_a_track_file_is_scored_as_the_library_does(service):
    tracks = RELEASE / "fall-tracks.json"
    job = service.score(tracks, raw_fps=15, size="320x240")
    expected = score_tracks(tracks, 15, size=(320, 240)).to_dict()

    assert job["playback"] == "none"
    assert job["result"]["peak_score"] > 0
    assert service.get(job["links"]["result"]) == expected
    assert service.get(rescore(service, job)["links"]["result"]) == expected
