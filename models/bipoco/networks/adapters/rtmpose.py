"""RTMPose: find one person's joints in a crop, from a score for each column and row (SimCC)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from bipoco.arrays import Floats
from bipoco.networks.adapters.user_file import UserFile
from bipoco.networks.batching import Runner
from bipoco.networks.poses import Crop, Croppable, Pose
from bipoco.tracks.skeleton import HIPS, JOINT_COUNT, SHOULDERS

PIXEL_MEAN = (123.675, 116.28, 103.53)
PIXEL_SPREAD = (58.395, 57.12, 57.375)
DEFAULT_SIZE = (192, 256)

SKELETONS = (17, 26, 133)
"""COCO's, Halpe's and COCO-WholeBody's. Each begins with COCO's joints."""

SEEN_SCORE = 0.3
"""The score from which MMPose shows a joint."""

CROP_SHARE = 1.25 / 1.45
"""It was trained on 1.25 times a person's box, and a crop is 1.45 times."""

LEAST_JOINTS = 7
"""A person is present if this many joints are seen, as a head and shoulders have."""


@dataclass(frozen=True)
class SimccLayout:
    """`size` is the input's width and height, and `across_first` the order of the two outputs."""

    size: tuple[int, int]
    across_first: bool


def is_simcc(file: UserFile) -> bool:
    return "task" not in file.session.metadata and len(file.session.output_names) == 2


def read_layout(file: UserFile) -> SimccLayout:
    size = file.size or DEFAULT_SIZE
    across_first = not file.session.output_names[0].endswith("y")
    shapes = [output.shape for output in file.try_out(size)]
    match shapes if across_first else shapes[::-1]:
        case [(_, joints, columns), (_, same, rows)] if (
            joints == same and columns * size[1] == rows * size[0]
        ):
            if joints not in SKELETONS:
                raise file.refusal(f"gives {joints} joints, not a body's 17, 26 or 133.")
            return SimccLayout(size, across_first)
    raise file.refusal(
        f"gives {shapes[0]} and {shapes[1]}. That is no layout of YOLO's or RTMPose's that BiPOCO reads."
    )


class RtmPose:
    def __init__(self, layout: SimccLayout, runner: Runner) -> None:
        self._layout, self._runner = layout, runner

    def estimate(self, requests: Sequence[tuple[Croppable, Crop]]) -> list[Pose]:
        size = self._layout.size
        maps = [replace(crop, side_px=CROP_SHARE * crop.side_px).to_picture(size) for _, crop in requests]
        images = [
            picture.cut_out(to_picture, size, cv2.BORDER_CONSTANT)
            for (picture, _), to_picture in zip(requests, maps, strict=True)
        ]
        return list(map(self._read_pose, self._runner.run(images), maps))

    def _read_pose(self, outputs: Sequence[Floats], to_picture: Floats) -> Pose:
        axes = [output[:JOINT_COUNT] for output in (outputs if self._layout.across_first else outputs[::-1])]
        points = np.column_stack([axis.argmax(axis=1) / axis.shape[1] for axis in axes]) * self._layout.size
        joints = points @ to_picture[:, :2].T + to_picture[:, 2]
        scores = np.min([axis.max(axis=1) for axis in axes], axis=0)
        confidence = np.interp(scores, [0, SEEN_SCORE, 1], [0, 0.5, 1])
        hips = joints[HIPS].mean(axis=0)
        across, down = joints[SHOULDERS].mean(axis=0) - hips
        reach = np.linalg.norm(joints - hips, axis=1).max(where=confidence > 0.5, initial=1)
        best_crop = Crop(hips, 3 * float(reach), float(np.arctan2(across, -down)))
        return Pose(joints, confidence, float(np.sort(confidence)[-LEAST_JOINTS]), best_crop)
