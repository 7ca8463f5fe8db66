"""Does a recording keep its result when it is scored in parts, and at what cost? From the repository's root:

    python -m benchmarks.parts CLIP... [--part-s SECONDS]

Each clip is written again with a key frame every 2 s, and scored both in one run and in parts.
"""

import argparse
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from bipoco import VideoScorer
from bipoco.parts import join_parts, plan_parts, track_part
from bipoco.parts.plan import PART_S
from bipoco.results.events import Event
from bipoco.results.result import Result
from bipoco.results.tracks_file import read_tracks
from bipoco.video.encoding import even_size, write_mp4
from bipoco.video.reader import VideoReader

cpu_s = Counter[str]()


@contextmanager
def timed(step: str) -> Iterator[None]:
    started_s = time.process_time()
    yield
    cpu_s[step] += time.process_time() - started_s


def rewritten(clip: Path, out: Path) -> Path:
    with VideoReader(clip) as reader:
        size = even_size(reader.width, reader.height, 1)
        write_mp4(out, ((frame.time_s, frame.rgb(*size)) for frame in reader), size, reader.nominal_fps, 20)
    return out


def found_in(result: Result, event: Event) -> bool:
    return any(
        other.kind == event.kind and other.start_s <= event.end_s and event.start_s <= other.end_s
        for other in result.events
    )


def compare(scorer: VideoScorer, video: Path, part_s: float) -> str:
    tracks = video.with_name("whole.tracks"), video.with_name("joined.tracks")
    with timed("one run"):
        whole = scorer.score(video, tracks_path=tracks[0])
    with timed("plan"):
        parts = plan_parts(video, part_s=part_s)
    paths = [video.with_name(f"{number}.part") for number in range(len(parts))]
    with timed("parts"):
        for part, path in zip(parts, paths, strict=True):
            track_part(scorer, video, part, path)
    with timed("join"):
        observations = video.with_name("observations")
        joined = join_parts(paths, scorer.scorer, observations_path=observations, tracks_path=tracks[1])
    same_frames = joined.video == whole.video and np.array_equal(joined.frames.time_s, whole.frames.time_s)
    ids = [len(np.unique(read_tracks(path).track_id)) for path in tracks]
    return (
        f"{len(parts)} parts, {'the same' if same_frames else 'OTHER'} frames, {ids[1]} tracks for {ids[0]}, "
        f"{sum(found_in(joined, event) for event in whole.events)} of {len(whole.events)} events kept, "
        f"{sum(not found_in(whole, event) for event in joined.events)} new"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clips", type=Path, nargs="+", metavar="CLIP")
    parser.add_argument("--part-s", type=float, default=PART_S, metavar="SECONDS")
    arguments = parser.parse_args()
    scorer = VideoScorer()
    for clip in arguments.clips:
        with TemporaryDirectory() as folder:
            print(f"{clip.name}: {compare(scorer, rewritten(clip, Path(folder, 'clip')), arguments.part_s)}")
    print("CPU seconds:", ", ".join(f"{step} {seconds:.1f}" for step, seconds in cpu_s.items()))


if __name__ == "__main__":
    main()
