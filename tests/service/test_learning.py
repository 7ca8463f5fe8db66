"""Camera profiles and motion prototypes over HTTP."""

import io

import av
import pytest

from benchmarks.prototypes.common import write_csv
from benchmarks.prototypes.machines import crank, run
from bipoco.prototypes import PrototypeModel, score_recording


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
    assert service.client.delete(f"/v1/prototypes/{learned['id']}").status_code == 204
    assert service.post_file(faulty, prototype="crank").status_code == 404


def test_a_bad_example_fails_the_job_by_its_name(service, examples):
    job = learn(service, [examples[0], ("notes.csv", b"track,time_s,x,y\n1,0,0,0\n")])
    assert (job["status"], job["attempts"]) == ("failed", 1)
    assert "notes.csv" in job["error"]
    assert service.client.get(f"/v1/prototypes/{job['id']}").status_code == 404


def test_the_picked_stretch_reaches_the_learner(service, examples):
    assert "within the first example" in learn(service, examples, start_s=900, end_s=901)["error"]


def test_too_little_footage_makes_no_profile(service, scored):
    response = service.client.post("/v1/profiles", json={"name": "yard", "jobs": [scored["id"]]})
    assert response.status_code == 422
    assert "footage" in response.json()["detail"]
