"""Real footage and the real models, in parts of a few seconds."""

import numpy as np
import pytest

from bipoco.parts import join_parts, plan_parts, track_part
from bipoco.results.frames import FrameScores
from bipoco.tracks.observations_file import read_header
from tests.video.clips import read_pictures, write_clip
from tests.video.forms import SHORT_GOP

FPS = 15


@pytest.fixture(scope="module")
def recording(shared_data, video_scorer, tmp_path_factory):
    """A transport stream of a man who falls across the first seam, and lies there for 40 s more."""
    folder = tmp_path_factory.mktemp("recording")
    fall = read_pictures(shared_data / "video" / "fall-forward.mp4", size=(480, 360))
    pictures = [fall[0]] * 14 * FPS + fall + [fall[-1]] * 48 * FPS
    video = write_clip(folder / "clip", pictures, fps=FPS, container="mpegts", options=SHORT_GOP)
    parts = plan_parts(video, part_s=17)
    paths = [folder / str(number) for number in range(len(parts))]
    looks = [track_part(video_scorer, video, part, path) for part, path in zip(parts, paths, strict=True)]
    return video_scorer.score(video), parts, paths, looks


def test_joined_parts_give_the_result_of_one_run(recording, video_scorer, tmp_path):
    whole, parts, paths, _ = recording
    joined = join_parts(iter(paths), video_scorer.scorer, observations_path=tmp_path / "observations")
    assert (joined.video, joined.model, joined.warnings) == (whole.video, whole.model, whole.warnings)
    assert np.array_equal(joined.frames.time_s, whole.frames.time_s)
    assert read_header(tmp_path / "observations").video == whole.video

    (fall,), (expected,) = (
        [each for each in result.events if each.kind == "fall"] for result in (joined, whole)
    )
    assert abs(expected.start_s - parts[0].length_s) < 2
    assert fall.start_s == pytest.approx(expected.start_s, abs=0.5)
    assert (fall.track_ids, fall.end_frame) == (expected.track_ids, len(whole.frames) - 1)


def test_the_first_parts_can_be_joined_and_each_gives_a_first_look(recording, video_scorer, tmp_path):
    whole, _, paths, looks = recording
    assert np.array_equal(FrameScores.concatenate(looks).time_s, whole.frames.time_s)
    assert np.nanmax(FrameScores.concatenate(looks).score) > 0.5
    joined = join_parts(paths[:2], video_scorer.scorer, observations_path=tmp_path / "observations")
    assert np.array_equal(joined.frames.time_s, whole.frames.time_s[: len(looks[0]) + len(looks[1])])
    assert "fall" in [event.kind for event in joined.events]
