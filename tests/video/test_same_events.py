"""Events survive the way a clip was saved. benchmarks/formats.py tries every form."""

import pytest

from tests.video.clips import read_pictures, write_clip
from tests.video.forms import FORMS, SAME_EVENT_S, event_shift_s


@pytest.fixture(scope="module")
def original(shared_data, video_scorer, tmp_path_factory):
    pictures = read_pictures(shared_data / "video" / "avenue-test-21.avi")
    events = video_scorer.score(write_clip(tmp_path_factory.mktemp("original") / "clip", pictures)).events
    assert events
    return pictures, events


@pytest.mark.parametrize("form", ["rotated-and-mirrored", "interlaced", "changing-size"])
def test_a_clip_saved_another_way_keeps_its_events(form, original, video_scorer, tmp_path):
    pictures, expected = original
    events = video_scorer.score(FORMS[form](tmp_path / form, pictures)).events
    assert event_shift_s(expected, events) <= SAME_EVENT_S


@pytest.mark.parametrize(
    ("name", "rotate", "kind"),
    [
        ("run-half-width.mp4", 0, "run"),
        ("run-704x576.mp4", 0, "run"),
        ("fall-half-width.mp4", 0, "fall"),
        ("fall-bunched-times.mp4", 0, "fall"),
        ("fall-sideways.mp4", 270, "fall"),
        ("walk-bunched-times.mp4", 0, None),
    ],
)
def test_recorders_files_give_their_events(name, rotate, kind, shared_data, video_scorer):
    events = video_scorer.score(shared_data / "faults" / name, rotate=rotate).events
    assert kind in [event.kind for event in events] if kind else not events
    assert all(event.start_s == pytest.approx(2.3, abs=0.8) for event in events if kind == "fall")
