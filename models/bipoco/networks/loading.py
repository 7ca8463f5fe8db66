"""Load the pair of networks that the settings name."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bipoco.arrays import Floats, Image
from bipoco.networks.adapters.blazepose import BlazePose
from bipoco.networks.adapters.detr import DetrDetector
from bipoco.networks.batching import BatchRunner
from bipoco.networks.cpus import thread_count
from bipoco.networks.detections import Detector
from bipoco.networks.model_store import PRECISIONS, Network, ensure_model
from bipoco.networks.poses import Crop, PoseNetwork
from bipoco.networks.sessions import choose_device, open_session
from bipoco.settings import Device, ModelSettings

GPU_DETECTOR_BATCHES = (1, 8)
GPU_POSE_BATCHES = (1, 8, 64)


@dataclass(frozen=True)
class Networks:
    """`pose` is None where the detector finds the poses too. `version` changes when their answers may."""

    detector: Detector
    pose: PoseNetwork | None
    device: Device
    version: str

    @classmethod
    def load(cls, settings: ModelSettings) -> Self:
        device = choose_device(settings.device)
        detr, blazepose = (
            ensure_model(name, PRECISIONS[device][name], settings.model_dir) for name in Network
        )
        if device is Device.CUDA:
            detector = BatchRunner(open_session(detr, settings), GPU_DETECTOR_BATCHES)
            pose = BatchRunner(open_session(blazepose, settings), GPU_POSE_BATCHES)
        else:
            detector = BatchRunner(open_session(detr, settings), [1])
            # The pose network is too small to share between cores, so each core takes its own crops.
            pose = BatchRunner(open_session(blazepose, settings, threads=1), [1], thread_count(settings))
        return cls(DetrDetector(detector), BlazePose(pose), device, f"{detr.stem}+{blazepose.stem}")

    def warm_up(self) -> None:
        """Run each network once, so that a device that can't run them fails now and not in a job."""
        self.detector.detect([np.zeros((360, 640, 3), np.uint8)])
        if self.pose:
            self.pose.estimate([(_Blank(), Crop(np.zeros(2), 100))])


class _Blank:
    def cut_out(self, to_picture: Floats, size: tuple[int, int], border: int) -> Image:
        return np.zeros((size[1], size[0], 3), np.uint8)
