"""Open the networks that the settings name, and choose each one's adapter."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Generic, Self, TypeVar

from bipoco.networks.adapters import rtmpose, yolo_layout
from bipoco.networks.adapters.blazepose import BlazePose
from bipoco.networks.adapters.detr import DetrDetector
from bipoco.networks.adapters.siglip import Siglip
from bipoco.networks.adapters.user_file import UserFile
from bipoco.networks.adapters.yolo import YoloDetector
from bipoco.networks.appearance import AppearanceNetwork
from bipoco.networks.batching import BatchRunner, Runner
from bipoco.networks.cpus import thread_count
from bipoco.networks.detections import Detector
from bipoco.networks.model_store import PRECISIONS, Network, ensure_model
from bipoco.networks.poses import PoseNetwork
from bipoco.networks.sessions import choose_device, open_session
from bipoco.settings import Device, ModelSettings

GPU_BATCHES = {Network.DETECTOR: (1,), Network.POSE: (1, 4, 16), Network.APPEARANCE: (1, 4)}
"""Few, since a GPU takes up to seconds to prepare for each shape. A CPU gains nothing from batches."""

Adapter = TypeVar("Adapter")


@dataclass(frozen=True)
class Model(Generic[Adapter]):
    """`adapt` can be pickled, so that the adapter can be in another process than the network."""

    runner: Runner
    adapt: Callable[[Runner], Adapter]
    version: str


@dataclass(frozen=True)
class Models:
    detector: Model[Detector]
    pose: Model[PoseNetwork] | None
    appearance: Model[AppearanceNetwork]
    device: Device

    def __iter__(self) -> Iterator[Model[Any]]:
        return filter(None, (self.detector, self.pose, self.appearance))

    def with_runners(self, runner_for: Callable[[Model[Any]], Runner]) -> Self:
        def changed(model: Model[Adapter]) -> Model[Adapter]:
            return replace(model, runner=runner_for(model))

        pose = self.pose and changed(self.pose)
        return type(self)(changed(self.detector), pose, changed(self.appearance), self.device)


def open_models(settings: ModelSettings) -> Models:
    device = choose_device(settings.device)
    detector_file = (
        UserFile("BIPOCO_DETECTOR", settings.detector, _for_pictures(settings)) if settings.detector else None
    )
    pose_file = None
    if settings.pose and settings.pose != settings.detector:
        pose_file = UserFile("BIPOCO_POSE", settings.pose, _for_crops(settings))
    if pose_file and not rtmpose.is_simcc(pose_file):
        if not yolo_layout.read_layout(pose_file).has_poses:
            raise pose_file.refusal("finds people but no poses. Name it in BIPOCO_DETECTOR instead.")
        if detector_file:
            raise pose_file.refusal("finds the people itself. Unset BIPOCO_DETECTOR to use it.")
        return open_models(settings.model_copy(update={"detector": settings.pose}))

    detector: Model[Detector]
    if detector_file is None:
        detector, finds_poses = (
            _default(Network.DETECTOR, DetrDetector, settings, _for_pictures(settings)),
            False,
        )
    else:
        if rtmpose.is_simcc(detector_file):
            rtmpose.read_layout(detector_file)
            raise detector_file.refusal("needs to be shown each person. Name it in BIPOCO_POSE instead.")
        layout = yolo_layout.read_layout(detector_file)
        detector = _of_user(Network.DETECTOR, partial(YoloDetector, layout), "yolo", detector_file, settings)
        finds_poses = layout.has_poses

    pose: Model[PoseNetwork] | None = None
    if pose_file:
        adapt = partial(rtmpose.RtmPose, rtmpose.read_layout(pose_file))
        pose_file.pixels = replace(pose_file.pixels, mean=rtmpose.PIXEL_MEAN, spread=rtmpose.PIXEL_SPREAD)
        pose = _of_user(Network.POSE, adapt, "rtmpose", pose_file, settings)
    elif not finds_poses:
        pose = _default(Network.POSE, BlazePose, settings, _for_crops(settings))
    appearance: Model[AppearanceNetwork] = _default(
        Network.APPEARANCE, Siglip, settings, _for_crops(settings)
    )
    return Models(detector, pose, appearance, device)


def _for_pictures(settings: ModelSettings) -> ModelSettings:
    """Splitting one picture wastes a third of the CPU time, and the other stages can use the other cores."""
    return settings.model_copy(update={"threads": (thread_count(settings) + 1) // 2})


def _for_crops(settings: ModelSettings) -> ModelSettings:
    """A network for crops is too small to share between cores, so each core takes its own crops."""
    return settings.model_copy(update={"threads": 1})


def _default(
    network: Network,
    adapt: Callable[[Runner], Adapter],
    settings: ModelSettings,
    session_settings: ModelSettings,
) -> Model[Adapter]:
    path = ensure_model(network, PRECISIONS[choose_device(settings.device)], settings.model_dir)
    return Model(
        BatchRunner(open_session(path, session_settings), *_batching(network, settings)), adapt, path.stem
    )


def _of_user(
    network: Network, adapt: Callable[[Runner], Adapter], family: str, file: UserFile, settings: ModelSettings
) -> Model[Adapter]:
    sizes, threads = _batching(network, settings)
    runner = BatchRunner(file.session, [file.batch] if file.batch else sizes, threads, file.pixels)
    return Model(runner, adapt, f"{family}-{file.digest}")


def _batching(network: Network, settings: ModelSettings) -> tuple[tuple[int, ...], int]:
    """The batch sizes, and how many batches run at once."""
    if choose_device(settings.device) is Device.CUDA:
        return GPU_BATCHES[network], 1
    return (1,), thread_count(settings)
