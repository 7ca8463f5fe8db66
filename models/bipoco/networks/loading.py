"""Load the networks that the settings name."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bipoco.arrays import Floats, Image
from bipoco.networks.appearance import AppearanceNetwork
from bipoco.networks.choosing import Models, open_models
from bipoco.networks.detections import Detector
from bipoco.networks.poses import Crop, PoseNetwork
from bipoco.networks.sharing.client import remote_models
from bipoco.settings import Device, ModelSettings


@dataclass(frozen=True)
class Networks:
    """`pose` is None where the detector finds the poses too. `version` changes when their answers may."""

    detector: Detector
    pose: PoseNetwork | None
    appearance: AppearanceNetwork
    device: Device
    version: str

    @classmethod
    def load(cls, settings: ModelSettings) -> Self:
        socket = settings.inference_socket
        return cls.from_models(remote_models(socket) if socket else open_models(settings))

    @classmethod
    def from_models(cls, models: Models) -> Self:
        detector, pose, appearance = models.detector, models.pose, models.appearance
        return cls(
            detector.adapt(detector.runner),
            pose.adapt(pose.runner) if pose else None,
            appearance.adapt(appearance.runner),
            models.device,
            "+".join(model.version for model in models),
        )

    def warm_up(self) -> None:
        """Run each network once, so that a device that can't run them fails now and not in a job."""
        self.detector.detect([np.zeros((360, 640, 3), np.uint8)])
        crops = [(_Blank(), Crop(np.zeros(2), 100))]
        self.appearance.describe(crops)
        if self.pose:
            self.pose.estimate(crops)


class _Blank:
    def cut_out(self, to_picture: Floats, size: tuple[int, int], border: int) -> Image:
        return np.zeros((size[1], size[0], 3), np.uint8)
