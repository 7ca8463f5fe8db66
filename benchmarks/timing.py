"""Time one release's scoring. It uses only the documented interface, so `speed.py` can run it on any release.

Each line of the input names a clip. Each line of the output has its seconds of CPU time and on the clock.
"""

import json
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from bipoco import VideoScorer


def main() -> None:
    scorer = VideoScorer()
    with TemporaryDirectory() as folder:
        for line in sys.stdin:
            cpu_s, clock_s = time.process_time(), time.perf_counter()
            video = scorer.score(line.strip(), tracks_path=Path(folder, "tracks")).video
            spent = {"cpu_s": time.process_time() - cpu_s, "clock_s": time.perf_counter() - clock_s}
            print(json.dumps({**spent, "frames": video.frames, "lasts_s": video.duration_s}), flush=True)


if __name__ == "__main__":
    main()
