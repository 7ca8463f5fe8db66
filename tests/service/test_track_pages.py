import io
import json

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from bipoco.results.scored_tracks import ScoredTracks
from bipoco.results.tracks_file import TracksWriter
from bipoco_service.schemas import TrackPage
from bipoco_service.track_pages import track_page


def tracks_file(frames):
    """A point for each entry of `frames`, numbered in turn; those with odd numbers are unscored."""
    frame, number = np.array(frames, int), np.arange(len(frames))
    score = np.where(number % 2, np.nan, 0.5)
    seen, ones = np.ones((len(frame), 1, 2)), np.ones((len(frame), 1))
    predicted, error = seen * score[:, None, None], ones * score[:, None]
    file = io.BytesIO()
    with TracksWriter(file) as writer:
        writer.write(
            ScoredTracks(frame, number, frame / 25, seen, ones, predicted, error, ones[:, 0], score, score)
        )
    return file


@given(
    frames=st.lists(st.sampled_from([0, 1, 2, 249, 250, 251, 900]), max_size=20).map(sorted),
    start=st.integers(0, 260),
    end=st.none() | st.integers(0, 1000),
    row_limit=st.integers(1, 8),
)
def test_pages_hold_each_row_once_and_split_no_frame(frames, start, end, row_limit):
    file, pages, following = tracks_file(frames), [], start
    while following is not None:
        page = track_page(file, following, end, are_points=True, row_limit=row_limit)
        pages.append(TrackPage.model_validate_json(json.dumps(page, allow_nan=False)).tracks)
        following = page["next"]

    rows = [row for page in pages for row in page]
    wanted = [
        number for number, frame in enumerate(frames) if start <= frame and (end is None or frame <= end)
    ]
    assert [row.track_id for row in rows] == wanted
    assert sum(len({row.frame for row in page}) for page in pages) == len({row.frame for row in rows})
    assert all(sum(row.frame != page[-1].frame for row in page) < row_limit for page in pages)
    assert all((row.score is None) == (row.predicted is None) == bool(row.track_id % 2) for row in rows)
