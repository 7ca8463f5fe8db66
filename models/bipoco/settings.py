"""Settings of the library, read from `BIPOCO_*` variables."""

from enum import StrEnum
from pathlib import Path

from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict


class Device(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"


class ModelSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="BIPOCO_", env_ignore_empty=True, protected_namespaces=())

    model_dir: Path = Field(default_factory=lambda: Path.home() / ".cache" / "bipoco" / "models")
    """Where the networks are cached. A filled folder works offline."""

    device: Device = Device.AUTO

    detector: Path | None = None
    """A YOLO or YOLO-pose ONNX file, in place of DETR."""

    pose: Path | None = None
    """An RTMPose or YOLO-pose ONNX file, in place of BlazePose."""

    inference_socket: Path | None = None
    """Where an inference process listens, to use its networks. A worker sets it for its own processes."""

    predictor: Path | None = None
    """A predictor made by `bipoco train`, in place of the shipped one."""

    scorer: Path | None = None
    """A scorer made by `bipoco fit`, in place of the shipped one."""

    threads: int | None = Field(default=None, ge=1)
    """By default, as many as the container's CPU limit allows."""
