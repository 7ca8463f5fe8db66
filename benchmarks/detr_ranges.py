"""Measure the activation ranges of the int8 detector, on the `calibrate` clips.

python benchmarks/detr_ranges.py ../shared/data/video/clips.csv

It rewrites the ranges in the package. Raise `BUILD_VERSION` in `model_store.py` afterwards.
"""

import json
import sys
from itertools import islice
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from bipoco.evaluation.clip_list import Role, read_clip_list
from bipoco.networks.adapters.detr import input_size
from bipoco.networks.downloads import DETR_WEIGHTS
from bipoco.networks.graphs.detr import IMAGE_SHAPE, add_detr
from bipoco.networks.graphs.graph import Graph
from bipoco.networks.model_store import DETR_RANGES
from bipoco.networks.sessions import open_session
from bipoco.settings import ModelSettings
from bipoco.video.reader import VideoReader

# Clipping the rarest values leaves finer steps for the rest.
CLIPPED_SHARE = 1e-5


def main(clip_list: Path) -> None:
    settings, graph = ModelSettings(), Graph()
    add_detr(graph, load_file(DETR_WEIGHTS.ensure(settings.model_dir)))
    session = open_session(graph.model(IMAGE_SHAPE, graph.activations), settings)
    extremes = []
    for clip in read_clip_list(clip_list):
        if clip.role is Role.CALIBRATE:
            with VideoReader(clip.path) as reader:
                for frame in islice(reader, 20, 121, 100):
                    picture = frame.rgb(*input_size(reader.width, reader.height))
                    values = session.run({"images": picture[None]})
                    extremes.append(
                        [np.quantile(value, [CLIPPED_SHARE, 1 - CLIPPED_SHARE]) for value in values]
                    )
    lows, highs = np.min(extremes, axis=(0, 2), initial=0), np.max(extremes, axis=(0, 2))
    lines = [
        f"  {json.dumps(name)}: [{low:.5g}, {high:.5g}]"
        for name, low, high in zip(graph.activations, lows, highs, strict=True)
    ]
    DETR_RANGES.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
