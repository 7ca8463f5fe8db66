"""How well the tracker keeps people apart: IDF1 on a ShanghaiTech clip.

    python -m benchmarks.accuracy.identities

The truth is the AlphaPose tracks that were published for the clip. No person drew them, so they have errors
of their own. People match if the middles of their poses are within a third of a body height.
"""

from pathlib import Path

import motmetrics
import numpy as np

import bipoco
from benchmarks.accuracy.footage import DATA
from bipoco.boxes import centre
from bipoco.tracks.files.reader import read_track_file


def identity_measures(data: Path) -> dict[str, float]:
    tracks = bipoco.score_video(data / "video" / "shanghaitech-01_0014.mp4").tracks
    truth = read_track_file(data / "tracks" / "01_0014_alphapose_tracked_person.json", 25, None).tracks
    accumulator = motmetrics.MOTAccumulator(auto_id=True)
    for frame in range(tracks.frame.max() + 1):
        people = [(each, row) for each in truth for row in np.flatnonzero(np.rint(each.time_s * 25) == frame)]
        ours = tracks[tracks.frame == frame]
        apart = np.zeros((len(people), len(ours)))
        for index, (person, row) in enumerate(people):
            middle = (person.joints[row].min(axis=0) + person.joints[row].max(axis=0)) / 2
            apart[index] = np.linalg.norm(centre(ours.box) - middle, axis=1) / person.height_px[row]
        accumulator.update(
            [each.id for each, _ in people], ours.track_id, np.where(apart < 1 / 3, apart, np.nan)
        )
    names = ["idf1", "idp", "idr", "num_switches", "num_unique_objects"]
    return motmetrics.metrics.create().compute(accumulator, metrics=names).iloc[0].to_dict()


if __name__ == "__main__":
    print(identity_measures(DATA))
