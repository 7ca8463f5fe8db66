import json
from functools import partial

import pytest

from bipoco.scoring.classifier import SHIPPED_SCORER
from tests.cli.running import run_in_process
from tests.tracks.people import as_alphapose, faller, walker

HEADER = "file,camera,kind,start_s,end_s\n"


@pytest.fixture
def bipoco(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BIPOCO_SCORER", "")  # `--scorer` sets it, and this undoes that.
    return partial(run_in_process, monkeypatch, capsys)


def write(folder, rows, **clips):
    for name, track in clips.items():
        (folder / f"{name}.json").write_text(json.dumps(as_alphapose([track])))
    (folder / "labels.csv").write_text(HEADER + "".join(f"{row}\n" for row in rows))


def test_a_site_where_people_hurry(bipoco, tmp_path):
    hurried = {f"hurry{number}": walker(speed=1.75 + number / 50, seconds=6) for number in range(6)}
    rows = [f"{name}.json,gate,,," for name in hurried]
    rows += ["sprint.json,gate,run,0,4", "dash.json,gate,run,0,4", "fall.json,gate,fall,3,5.9"]
    others = {
        "sprint": walker(speed=3.5, seconds=4),
        "dash": walker(speed=3.2, seconds=4),
        "fall": faller(at_s=3),
    }
    write(tmp_path, rows, **hurried, **others)

    def measures(*options):
        return json.loads(bipoco("evaluate", "labels.csv", "--json", "-", *options).out)

    before = measures()
    run = bipoco("fit", "labels.csv", "--out", "gate.scorer")
    assert run.code == 0, run.err
    assert "with clips left out" in run.out
    after = measures("--scorer", "gate.scorer")
    assert before["overall"]["false_events"] >= 6
    assert (after["overall"]["false_events"], after["overall"]["caught"]) == (0, 3)
    assert before["model"]["scorer"].startswith("shipped-")
    assert after["model"]["scorer"].startswith("gate-")


def test_a_scorer_that_would_lose_a_fall_is_not_written(bipoco, tmp_path):
    same = {f"same{number}": faller(at_s=3) for number in range(12)}
    write(tmp_path, ["same0.json,hall,fall,3,5.9", *(f"{name}.json,hall,,," for name in [*same][1:])], **same)
    run = bipoco("fit", "labels.csv", "--out", "hall.scorer")
    assert run.code == 1
    assert "same0.json at 3 s" in run.err
    assert not (tmp_path / "hall.scorer").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"features": 1}, "other networks or features"),
        ({"appearance": "dinov2"}, "other networks or features"),
        ({"format": 99}, "upgrade BiPOCO"),
        ({"with_pictures": 3}, "is not a scorer"),
    ],
)
def test_a_scorer_that_does_not_fit_is_refused(change, message, bipoco, tmp_path):
    write(tmp_path, ["walk.json,hall,,,"], walk=walker())
    (tmp_path / "old.scorer").write_text(json.dumps(json.loads(SHIPPED_SCORER.read_text()) | change))
    run = bipoco("evaluate", "labels.csv", "--scorer", "old.scorer")
    assert (run.code, message in run.err) == (1, True)
