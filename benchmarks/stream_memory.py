"""Resident memory over an hour of one stream, which is a clip in a loop, scored as fast as it goes.

    python -m benchmarks.stream_memory CLIP [--minutes 60]

The networks' answers are kept on disk, so that later loops cost little. All else runs in full.
"""

import argparse
import os
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from bipoco import VideoScorer
from bipoco.networks.answers import remembering
from bipoco.networks.loading import Networks
from bipoco.settings import ModelSettings
from bipoco.video.frame import Frame
from bipoco.video.reader import VideoReader


def looped(clip: Path) -> Iterator[Frame]:
    start_s = 0
    while True:
        with VideoReader(clip) as reader:
            for frame in reader:
                yield replace(frame, time_s=start_s + frame.time_s)
        start_s += int(frame.time_s) + 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clip", type=Path)
    parser.add_argument("--minutes", type=int, default=60)
    arguments, settings, next_minute = parser.parse_args(), ModelSettings(), 5
    with tempfile.TemporaryDirectory() as folder, VideoReader(arguments.clip) as reader:
        scorer = VideoScorer(settings, remembering(Networks.load(settings), Path(folder)))
        for settled in scorer.stream(looped(arguments.clip), (reader.width, reader.height)):
            if settled.frames.time_s[-1] >= 60 * next_minute:
                kilobytes = int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(os.getpid())]))
                print(f"minute {next_minute}: {kilobytes / 1024:.0f} MB", flush=True)
                if (next_minute := next_minute + 5) > arguments.minutes:
                    return


if __name__ == "__main__":
    main()
