"""Camera profiles and motion prototypes over HTTP."""

import io
import json

import av
import httpx
import pytest

from benchmarks.prototypes.common import write_csv
from benchmarks.prototypes.machines import crank, run
from bipoco.profiles import Profile
from bipoco.prototypes import PrototypeModel, score_recording
from bipoco_service.upkeep.removal import apply_retention
from bipoco_store import keys
from tests.service.harness import eventually, paused
from tests.service.upkeep import backdate, upkeep_for
from tests.tracks.people import as_alphapose, crowd
from tests.video.clips import read_pictures, write_clip


def learn(service, files, **query):
    response = service.client.post("/v1/prototypes", files=[("file", file) for file in files], params=query)
    assert response.status_code == 202, response.text
    return service.wait(response.json()["id"])


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crank")
    for seed in range(3):
        write_csv(run(crank, seed), folder / f"{seed}.csv")
    return [(path.name, path.read_bytes()) for path in sorted(folder.iterdir())]


def test_a_prototype_is_learned_named_on_upload_and_deleted(service, neighbour, examples, tmp_path):
    learned = learn(service, examples, name="crank")
    assert (learned["kind"], learned["status"]) == ("learn", "succeeded")
    assert [each["id"] for each in service.get("/v1/prototypes")["prototypes"]] == [learned["id"]]
    write_csv(run(crank, 9, fault="weak"), faulty := tmp_path / "faulty.csv")

    job = service.score(faulty, prototype="crank")

    result = service.get(job["links"]["result"])
    assert any(event["start_s"] < 4.8 and event["end_s"] > 3.2 for event in result["events"])
    (tmp_path / "model").write_bytes(service.client.get(f"/v1/prototypes/{learned['id']}/file").content)
    assert (
        result["events"]
        == score_recording(faulty, PrototypeModel.load(tmp_path / "model")).to_dict()["events"]
    )
    assert service.get(job["links"]["tracks"], end=5)["joints"] == ["point"]
    assert (job["playback"], service.client.get(job["links"]["video"]).status_code) == ("none", 404)
    drawn = service.wait(service.client.post(f"/v1/jobs/{job['id']}/clips?end_frame=5").json()["id"])
    with av.open(io.BytesIO(service.client.get(drawn["links"]["video"]).content)) as container:
        assert next(container.decode(video=0)).width > 0

    assert neighbour.post_file(faulty, prototype=learned["id"]).status_code == 404

    backdate(upkeep_for(service), keys.VIDEOS, learned["id"], days=10)
    apply_retention(upkeep_for(service, result_retention_days=7))
    assert [path.name for path in (service.data_dir / "files" / learned["id"]).iterdir()] == ["result"]

    with paused(service.program.children("bipoco_worker prototypes")):
        waiting = service.upload(faulty, prototype="crank")
        assert service.client.delete(f"/v1/prototypes/{learned['id']}").status_code == 204
    waiting = service.wait(waiting["id"])
    assert (waiting["result"], waiting["prototype_name"]) == (job["result"], "crank")
    eventually(lambda: not (service.data_dir / "files" / waiting["id"] / "model").exists(), 60)
    assert service.post_file(faulty, prototype="crank").status_code == 404


def test_a_bad_example_fails_the_job_by_its_name(service, examples):
    job = learn(service, [examples[0], ("notes.csv", b"track,time_s,x,y\n1,0,0,0\n")])
    assert (job["status"], job["attempts"]) == ("failed", 1)
    assert "notes.csv" in job["error"]
    assert service.client.get(f"/v1/prototypes/{job['id']}").status_code == 404


def test_the_picked_stretch_reaches_the_learner(service, examples):
    assert "within the first example" in learn(service, examples, start_s=900, end_s=901)["error"]
    assert "1.csv@900-" in learn(service, examples, stretch=["0-4", "2@900-"])["error"]
    refused = service.client.post("/v1/prototypes?stretch=2@1-2", files=[("file", examples[0])])
    assert (refused.status_code, "file 2" in refused.text) == (422, True)


def test_a_profile_is_made_named_on_upload_and_deleted(
    service, neighbour, cyclist_clip, video_scorer, tmp_path
):
    (tmp_path / "walkers.json").write_text(json.dumps(as_alphapose(crowd(1, seconds=40))))
    jobs = [service.score(tmp_path / "walkers.json", fps=25, size="856x480")["id"]]
    with paused(service.program.children("to_process")), pytest.raises(httpx.ReadTimeout):
        service.client.post("/v1/profiles", json={"name": "given up", "jobs": jobs}, timeout=0.5)
    response = service.client.post("/v1/profiles", json={"name": "campus", "jobs": jobs})
    assert response.status_code == 201, response.text
    address = response.headers["location"]
    assert service.get("/v1/profiles") == {"profiles": [service.get(address)]}
    short = write_clip(tmp_path / "short.mp4", read_pictures(cyclist_clip, 170, 195))

    job = service.score(short, profile="campus")

    profile = Profile.from_json(service.client.get(f"{address}/file").text)
    assert job["profile"] == response.json()["id"]
    assert service.get(job["links"]["result"]) == video_scorer.score(short, profile=profile).to_dict()
    assert neighbour.get("/v1/profiles") == {"profiles": []}
    assert neighbour.post_file(short, profile=job["profile"]).status_code == 404
    assert neighbour.client.delete(address).status_code == 404
    service.client.put("/v1/cameras/campus", json={"profile": "campus"}).raise_for_status()
    assert service.score(short, camera="campus")["result"] == job["result"]
    assert service.client.delete(address).status_code == 409
    service.client.delete("/v1/cameras/campus").raise_for_status()

    with paused(service.program.children("bipoco_worker scoring")):
        waiting = service.upload(short, profile="campus")
        assert service.client.delete(address).status_code == 204
    waiting = service.wait(waiting["id"])
    assert (waiting["result"], waiting["profile_name"]) == (job["result"], "campus")
    assert service.post_file(short, profile="campus").status_code == 404


def test_two_cameras_make_no_profile(service, cyclist_clip, tmp_path):
    pictures = read_pictures(cyclist_clip, 0, 10)
    views = {"gate.mp4": pictures, "yard.mp4": [picture[::-1].copy() for picture in pictures]}
    jobs = [service.score(write_clip(tmp_path / name, each))["id"] for name, each in views.items()]
    response = service.client.post("/v1/profiles", json={"name": "both", "jobs": jobs})
    assert response.status_code == 422
    assert "gate.mp4 and yard.mp4 show different views" in response.json()["detail"]


def test_too_little_footage_makes_no_profile(service, scored):
    response = service.client.post("/v1/profiles", json={"name": "yard", "jobs": [scored["id"]]})
    assert response.status_code == 422
    assert "footage" in response.json()["detail"]
