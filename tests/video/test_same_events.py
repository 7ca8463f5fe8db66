"""benchmarks/formats.py does this for every form."""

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
