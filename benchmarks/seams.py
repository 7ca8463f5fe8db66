"""How often a fall goes on after a seam, when a fresh tracker must find the person on the floor.

python -m benchmarks.seams LABELS.csv...
"""

import sys
from dataclasses import replace
from pathlib import Path

from bipoco import VideoScorer
from bipoco.evaluation.labels import read_labels
from bipoco.results.carryover import Carryover
from bipoco.video.reader import VideoReader

BEFORE_S, AFTER_S = 2, 5
STILL_FPS, STILL_S = 5, 10


def goes_on(scorer, path, fall):
    """With the last picture standing still after the seam, and with the first, in which nobody is down yet.

    None if the fall was not open at the seam.
    """
    with VideoReader(path) as reader:
        until_s = min(fall.end_s, fall.start_s + AFTER_S)
        frames = [frame for frame in reader if fall.start_s - BEFORE_S <= frame.time_s <= until_s]
        size = reader.width, reader.height
    *_, last = scorer.stream(frames, size)
    if not (falls := [each for each in last.carryover.falls if each.log_odds > 0]):
        return None
    outcome = []
    for frame in (frames[-1], frames[0]):
        still = [replace(frame, index=at, time_s=at / STILL_FPS) for at in range(STILL_FPS * STILL_S)]
        *_, last = scorer.stream(still, size, carried=Carryover(falls=falls))
        outcome.append(any(each.track_id in last.continued for each in last.carryover.falls))
    return outcome


def main():
    scorer, by_camera = VideoScorer(), {}
    for clip in (clip for labels in sys.argv[1:] for clip in read_labels(Path(labels))):
        falls = [each for each in clip.happenings if each.kind == "fall"]
        if falls and by_camera.get(clip.camera) is None:
            by_camera[clip.camera] = outcome = goes_on(scorer, clip.path, falls[-1])
            print(f"{clip.name:36}{outcome}", flush=True)
    outcomes = [each for each in by_camera.values() if each is not None]
    down, up = map(sum, zip(*outcomes, strict=True))
    print(f"Of {len(outcomes)} falls, {down} went on with the person down, and {up} with them up")


if __name__ == "__main__":
    main()
