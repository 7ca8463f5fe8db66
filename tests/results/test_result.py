import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from bipoco.errors import BipocoError, InputError
from bipoco.results.tracks_file import TracksWriter
from bipoco.track_pipeline import score_tracks
from tests.tracks.people import faller


@pytest.fixture(scope="module")
def keypoints():
    """Ten empty frames, and then someone who falls three seconds later. The nose is never seen."""
    joints = np.concatenate([np.full((10, 17, 2), np.nan), faller().joints])
    joints[:, 0] = np.nan
    return joints


@pytest.fixture(scope="module")
def result(keypoints):
    return score_tracks(keypoints, fps=25)


def test_arrays_are_scored(keypoints, result):
    assert [event.end_s >= 3.4 and event.start_s <= 4.2 for event in result.events] == [True]
    assert score_tracks(keypoints, fps=25, threshold=1).events == []
    with pytest.raises(InputError, match="between 0 and 1"):
        score_tracks(keypoints, fps=25, threshold=50)


def test_pandas_takes_the_frames(result):
    frames = pd.DataFrame(result.frame_columns())
    assert len(frames) == 160
    assert frames.loc[0, ["score", "kind", "fall"]].isna().all()
    (event,) = result.events
    peak = frames.loc[event.peak_frame]
    assert (peak.kind, peak.score, peak[event.kind]) == (event.kind, event.peak_score, event.peak_score)
    np.testing.assert_array_equal(result.scores_by_kind[event.kind], frames[event.kind])


def test_pandas_takes_the_events_even_if_there_are_none(result):
    events, none = (pd.DataFrame(replace(result, threshold=level).event_columns()) for level in (0.5, 1))
    assert (events.track_ids.tolist(), events.start_s[0]) == ([[0]], result.events[0].start_s)
    assert (len(none), list(none)) == (0, list(events))


def test_pandas_takes_the_tracks(keypoints, result):
    tracks = pd.DataFrame(result.track_columns()).set_index("frame")
    assert tracks.nose_x.isna().all()
    assert tracks.left_knee_y[40] == pytest.approx(keypoints[40, 13, 1], abs=1)


def test_tracks_may_be_in_a_file_or_absent(result, tmp_path):
    with TracksWriter(tmp_path / "tracks") as writer:
        writer.write(result.tracks)
    for other in (replace(result, tracks_source=tmp_path / "tracks"), pickle.loads(pickle.dumps(result))):
        np.testing.assert_array_equal(other.tracks.score, result.tracks.score)
    with pytest.raises(BipocoError, match="without its tracks"):
        replace(result, tracks_source=None).track_columns()


def test_it_prints_as_a_line_and_shows_as_a_timeline(result):
    warned = replace(result, warnings=["<b>a.mp4</b> is cut short."])
    assert repr(warned) == f"<Result of 6.4 s, 160 frames: 1 {result.events[0].kind}; 1 warning>"
    assert warned._repr_png_().startswith(b"\x89PNG")
    assert warned._repr_html_().endswith("<p>&lt;b&gt;a.mp4&lt;/b&gt; is cut short.</p>")
