from bipoco_service.upkeep.removal import apply_retention
from bipoco_store import keys
from bipoco_store.jobs.job import ScoreJob
from tests.service.harness import eventually
from tests.service.upkeep import backdate, upkeep_for


def bytes_on_disk(service):
    contents = []
    for path in (service.data_dir / "redis").rglob("*"):
        try:
            contents.append(path.read_bytes())
        except OSError:  # A socket, a folder, or a file that a rewrite has just replaced.
            continue
    return b"".join(contents)


def test_delete_erases_the_video_the_tracks_and_the_scores(service, avi_clip):
    job = service.score(avi_clip, name="a-private-name.avi")
    service.wait(job["id"], lambda job: job["playback"] == "ready")
    annotated = service.wait(service.client.post(f"/v1/jobs/{job['id']}/clips").json()["id"])
    traces = (b"a-private-name", keys.frames(job["id"]).encode())
    assert len([path for path in service.stored_files() if job["id"] in path.parts]) == 5
    assert all(trace in bytes_on_disk(service) for trace in traces)

    assert service.client.delete(job["links"]["self"]).status_code == 204

    assert not (service.data_dir / "files" / job["id"]).exists()
    assert not any(trace in bytes_on_disk(service) for trace in traces)
    assert "a-private-name" not in service.program.log
    for address in (*job["links"].values(), *annotated["links"].values()):
        assert service.client.get(address).status_code == 404


def test_videos_and_results_expire_separately_and_only_when_asked(service, clip):
    job, recent = service.score(clip), service.score(clip)
    gateway = upkeep_for(service)
    for schedule in (keys.VIDEOS, keys.ENDED):
        backdate(gateway, schedule, job["id"], days=10)

    apply_retention(gateway)
    assert service.client.get(job["links"]["video"]).status_code == 200

    apply_retention(upkeep_for(service, video_retention_days=7, result_retention_days=30))
    assert not (service.data_dir / "files" / job["id"] / "video").exists()
    statuses = {name: service.client.get(address).status_code for name, address in job["links"].items()}
    assert {name for name, status in statuses.items() if status != 200} == {"video", "thumbnail"}
    assert statuses["video"] == service.client.post(f"/v1/jobs/{job['id']}/clips").status_code == 410

    apply_retention(upkeep_for(service, result_retention_days=7))
    assert service.client.get(job["links"]["self"]).status_code == 404
    assert not (service.data_dir / "files" / job["id"]).exists()
    assert service.client.get(recent["links"]["video"]).status_code == 200


def test_files_of_a_job_that_was_never_accepted_are_removed(service, tmp_path):
    gateway, job = upkeep_for(service), ScoreJob(owner="default", name="orphan")
    folder = service.data_dir / "files" / job.id
    (tmp_path / "upload").write_bytes(b"video")
    gateway.jobs.announce_files(job)
    gateway.files.put(job.input_key(), tmp_path / "upload")

    gateway.trash.sweep()
    assert folder.exists()  # It may still be accepted.
    backdate(gateway, keys.TRASH, job.id, days=1)
    eventually(lambda: not folder.exists(), 60)
