"""Do the catches hold when each clip is encoded again, or mirrored?

    python -m benchmarks.accuracy.copies FOLDER

FOLDER keeps the copies of the clips with a happening, so that a second run takes a minute.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import cv2

from benchmarks.accuracy.bench import Bench
from benchmarks.accuracy.footage import DATA
from bipoco.arrays import Image
from bipoco.evaluation.labels import read_labels
from bipoco.scoring.scorer import Scorer
from bipoco.settings import ModelSettings
from bipoco.video.encoding import write_mp4
from bipoco.video.reader import VideoReader

QUALITY = 26
"""H.264's constant rate factor."""


def copy_of(clip: Path, out: Path, *, mirrored: bool) -> Path:
    def pictures(reader: VideoReader) -> Iterator[tuple[float, Image]]:
        for frame in reader:
            picture = frame.rgb(reader.width, reader.height)
            yield frame.time_s, cv2.flip(picture, 1) if mirrored else picture

    if not out.exists():
        out.parent.mkdir(parents=True, exist_ok=True)
        with VideoReader(clip) as reader:
            unfinished, size = out.with_suffix(".part"), (reader.width, reader.height)
            write_mp4(unfinished, pictures(reader), size, reader.nominal_fps, QUALITY)
        unfinished.replace(out)
    return out


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--data", type=Path, default=DATA)
    arguments = parser.parse_args()
    bench = Bench(Scorer(ModelSettings()))
    clips = [clip for clip in read_labels(arguments.data / "cameras" / "labels.csv") if clip.happenings]
    originals = [bench.judge(clip) for clip in clips]
    before = [bool(each.events) for judged in originals for each in judged.happenings]
    print(f"As they are: {sum(before)} caught, {sum(len(each.false_events) for each in originals)} false")
    for form in ("encoded", "mirrored"):
        paths = (
            copy_of(clip.path, arguments.folder / form / clip.path.name, mirrored=form == "mirrored")
            for clip in clips
        )
        copies = [bench.judge(replace(clip, path=path)) for clip, path in zip(clips, paths, strict=True)]
        after = [(judged.clip.name, bool(each.events)) for judged in copies for each in judged.happenings]
        changed = [(name, now) for (name, now), was in zip(after, before, strict=True) if now != was]
        lost, won = ([name for name, now in changed if now == wanted] for wanted in (False, True))
        print(f"{form}: lost {lost}, won {won}; {sum(len(each.false_events) for each in copies)} false")


if __name__ == "__main__":
    main()
