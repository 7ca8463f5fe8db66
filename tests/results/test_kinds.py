"""Stored scores name their kinds, so they outlast changes to the table."""

import numpy as np
import pytest

from bipoco.errors import InputError
from bipoco.results.events import find_events
from bipoco.results.frames import FrameScores
from bipoco.results.kinds import Kind
from bipoco.results.reasons import Reason
from bipoco.results.tracks_file import TracksWriter, read_tracks
from tests.zones.scenes import rows_of, upright


@pytest.fixture
def tracks():
    tracks = rows_of({0: upright(100), 3: upright(100)}, {0: upright(500), 3: upright(500)})
    fall, intrusion, second = Kind.FALL.column, Kind.INTRUSION.column, tracks.track_id == 1
    tracks.by_kind[~second, fall], tracks.reason[:, fall] = 0.3, Reason.FOUND_DOWN
    tracks.by_kind[second, intrusion], tracks.reason[second, intrusion] = 0.9, Reason.ENTERED
    tracks.zone[second, intrusion] = "Büro\n=1"
    tracks.prediction_error[2:] = tracks.track_id[2:] - 0.5
    return tracks


def test_reasons_zones_and_errors_reach_events_at_any_threshold_through_storage(tracks, tmp_path):
    with TracksWriter(tmp_path / "tracks") as writer:
        writer.write(tracks)
    frames = FrameScores.from_tracks(np.arange(31) / 10, read_tracks(tmp_path / "tracks"))
    frames = FrameScores.from_bytes(frames.to_bytes(), frames.raised_bytes())

    assert [(each.kind, each.witnessed, each.zone, each.reason) for each in find_events(frames, 0.2)] == [
        ("fall", False, None, "Found on the floor, with no fall seen; there for 3 s"),
        ("intrusion", None, "Büro\n=1", "Was in Büro\n=1 for 3 s"),
    ]
    assert [frame["prediction_error"] for frame in frames[:2].to_dicts()] == [None, 0.5]


def test_a_kind_of_a_later_release_is_refused_by_name(tracks):
    packed = FrameScores.from_tracks(np.arange(31) / 10, tracks).to_bytes()
    with pytest.raises(InputError, match="`climb`; upgrade"):
        FrameScores.from_bytes(packed.replace(b'"run"', b'"climb"'))
