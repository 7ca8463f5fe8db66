"""Time Ultralytics YOLO11n-pose with its tracker. `speed.py` runs this in the peer's own environment.

python peer.py WEIGHTS FRAMES CLIP...
"""

import json
import os
import sys
import tempfile
import time
from itertools import islice


def main(weights: str, frames: int, clips: list[str]) -> None:
    with tempfile.TemporaryDirectory() as config:
        os.environ.update(YOLO_OFFLINE="true", YOLO_AUTOINSTALL="false", YOLO_CONFIG_DIR=config)
        import torch
        from ultralytics import YOLO, settings

        settings.update(sync=False)
        model, seconds_per_frame = YOLO(weights), []
        for clip in [clips[0], *clips]:  # the first run warms it up
            results = model.track(clip, imgsz=640, stream=True, device="cpu", verbose=False)
            next(results)
            torch.set_num_threads(os.cpu_count())  # it would otherwise leave one core idle
            start = time.perf_counter()
            count = sum(1 for _ in islice(results, frames))
            seconds_per_frame.append((time.perf_counter() - start) / count)
            results.close()
    print(json.dumps(seconds_per_frame[1:]))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), sys.argv[3:])
