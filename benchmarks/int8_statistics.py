"""Measure the activations that an int8 network rounds, on real footage.

python benchmarks/int8_statistics.py detr|blazepose ../shared/data/video/clips.csv

It rewrites that network's statistics in the package. Raise `BUILD_VERSION` in `model_store.py` afterwards.
"""

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from bipoco.boxes import centre, longer_side
from bipoco.evaluation.clip_list import Role, read_clip_list
from bipoco.networks.adapters.blazepose import CROP_SIZE
from bipoco.networks.adapters.detr import DetrDetector, input_size
from bipoco.networks.batching import BatchRunner
from bipoco.networks.graphs.blazepose import STATISTICS
from bipoco.networks.graphs.graph import Graph
from bipoco.networks.model_store import DETR_RANGES, Network, add_network
from bipoco.networks.poses import Crop
from bipoco.networks.sessions import open_session
from bipoco.settings import ModelSettings
from bipoco.video.reader import VideoReader

# Clipping DETR's rarest values leaves finer steps for the rest.
CLIPPED_SHARE = 1e-5


def sample_pictures(clip_list: Path, roles: set[Role], last_frame: int) -> Iterator[np.ndarray]:
    for clip in read_clip_list(clip_list):
        if clip.role in roles:
            with VideoReader(clip.path) as reader:
                for frame in islice(reader, 20, last_frame + 1, last_frame - 20):
                    yield frame.rgb(*input_size(reader.width, reader.height))


def sample_crops(pictures: Iterable[np.ndarray], settings: ModelSettings) -> Iterator[np.ndarray]:
    """People upright and tilted, since the search for a pose tries both."""
    graph = Graph()
    model = graph.model(*add_network(graph, Network.DETECTOR, settings.model_dir))
    detector = DetrDetector(BatchRunner(open_session(model, settings), [1]))
    for picture in pictures:
        for box in detector.detect([picture])[0].boxes[:4]:
            for tilt in (0, 1.3):
                to_picture = Crop(centre(box), 1.45 * longer_side(box), tilt).to_picture(CROP_SIZE)
                yield cv2.warpAffine(
                    picture, to_picture, CROP_SIZE, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
                )


def measure(
    network: Network, images: Iterable[np.ndarray], summarise: Callable, settings: ModelSettings
) -> dict:
    """For each activation, its summary on each image."""
    graph = Graph()
    shape, _ = add_network(graph, network, settings.model_dir)
    session = open_session(graph.model(shape, graph.activations), settings)
    summaries = [list(map(summarise, session.run({"images": image[None]}))) for image in images]
    return dict(zip(graph.activations, map(np.array, zip(*summaries, strict=True)), strict=True))


def write_detr_ranges(clip_list: Path, settings: ModelSettings) -> None:
    pictures = sample_pictures(clip_list, {Role.CALIBRATE}, last_frame=120)
    extremes = partial(np.quantile, q=[CLIPPED_SHARE, 1 - CLIPPED_SHARE])
    lines = [
        f"  {json.dumps(name)}: [{each.min(initial=0):.5g}, {each.max():.5g}]"
        for name, each in measure(Network.DETECTOR, pictures, extremes, settings).items()
    ]
    DETR_RANGES.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def write_blazepose_statistics(clip_list: Path, settings: ModelSettings) -> None:
    def by_channel(value: np.ndarray) -> list[np.ndarray]:
        return [summary(value, axis=(0, 2, 3)) for summary in (np.min, np.mean, np.max)]

    crops = sample_crops(sample_pictures(clip_list, {Role.CALIBRATE, Role.EVENT}, last_frame=70), settings)
    statistics = {
        name: np.float16([each[:, 0].min(axis=0), each[:, 1].mean(axis=0), each[:, 2].max(axis=0)])
        for name, each in measure(Network.POSE, crops, by_channel, settings).items()
    }
    np.savez_compressed(STATISTICS, **statistics)


if __name__ == "__main__":
    write = {"detr": write_detr_ranges, "blazepose": write_blazepose_statistics}[sys.argv[1]]
    write(Path(sys.argv[2]), ModelSettings())
