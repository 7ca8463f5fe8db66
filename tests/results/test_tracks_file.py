import zipfile

import numpy as np
import pytest

from bipoco.errors import InputError
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.results.tracks_file import TracksWriter, read_tracks


def rows(frames):
    values = frames.astype(np.float32)
    joints = np.tile(values[:, None], (1, 17))
    points = np.stack([joints, -joints], axis=-1)
    return ScoredTracks(
        frames, frames % 3, frames / 25, points, joints, points, joints, values, values, values
    )


@pytest.mark.parametrize(("start", "end"), [(900, 950), (0, None), (249, 250), (299, 300), (7, 7)])
def test_a_range_reads_back_whatever_the_pieces(tmp_path, start, end):
    with TracksWriter(tmp_path / "tracks") as writer:
        for batch in (ScoredTracks.empty(), rows(np.arange(300)[::-1]), rows(np.arange(300, 600))):
            writer.write(batch)
    expected = rows(np.arange(600)[start : None if end is None else end + 1])
    tracks = read_tracks(tmp_path / "tracks", start, end)
    np.testing.assert_array_equal(tracks.frame, expected.frame)
    np.testing.assert_array_equal(tracks.observed, expected.observed)


def test_a_later_format_asks_for_an_upgrade(tmp_path):
    with zipfile.ZipFile(tmp_path / "tracks", "w") as archive:
        archive.writestr("format", "99")
    with pytest.raises(InputError, match="upgrade"):
        read_tracks(tmp_path / "tracks")
