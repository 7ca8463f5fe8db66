"""Settings that the gateway and the workers share, each default with its reason."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, SecretStr, field_validator
from pydantic_core import PydanticCustomError
from pydantic_settings import BaseSettings, SettingsConfigDict

from bipoco.video.limits import VideoLimits

MAX_TRIES = 3
"""A clip that has brought down three workers will bring down a fourth."""

Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]


def refusal(message: str) -> ValueError:
    """For validators. Unlike a plain ValueError, it is shown without a prefix."""
    return PydanticCustomError("setting", "{message}", {"message": message})


class ServiceSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="BIPOCO_", env_ignore_empty=True, hide_input_in_errors=True)

    data_dir: Folder = Path("~/.local/share/bipoco")

    redis_url: SecretStr | None = None
    """Without it, the Redis that `bipoco serve` runs in the data folder."""

    s3_url: str | None = Field(default=None, pattern=r"^s3://[^/]+")
    """`s3://bucket/prefix`, to keep files there and not in the data folder."""

    s3_endpoint: str | None = None

    max_pixels: int = Field(default=VideoLimits.max_pixels, ge=1)
    max_duration_s: float = Field(default=VideoLimits.max_duration_s, gt=0)

    min_free_bytes: int = Field(default=256 * 2**20, ge=0)
    """Uploads stop short of a full disk, to leave room for events and their pictures."""

    lease_s: float = Field(default=10, ge=1)
    """How long a silent worker keeps its job. Well under the 30 s in which a killed job must run again."""

    stall_s: float = Field(default=120, ge=1)
    """A job that reports no progress for this long has hung. There is no limit on a job's whole time."""

    processes: int | None = Field(default=None, ge=1)
    """How many clips a worker scores at a time. By default, enough to keep its networks busy."""

    part_s: float = Field(default=90, ge=1)
    """Of a long recording. Shorter parts lose less to a restart, but each tracks a few seconds twice."""

    camera_offline_s: float = Field(default=10, gt=0)
    """How long a camera is in trouble before that is an alert. A reconnection takes less."""

    camera_blind_s: float = Field(default=45, gt=0)
    """How long a picture is frozen, covered or turned before its camera is blind."""

    camera_max_lag_s: float = Field(default=2, gt=0)
    """How far a live camera may fall behind before frames are left out."""

    log_format: Literal["text", "json"] | None = None
    """By default text on a terminal, and JSON elsewhere."""

    @field_validator("s3_endpoint")
    @classmethod
    def _check_endpoint(cls, endpoint: str | None) -> str | None:
        if endpoint and not endpoint.lower().startswith(("http://", "https://")):
            raise refusal("begin the address with https:// or http://")
        return endpoint

    @property
    def video_limits(self) -> VideoLimits:
        return VideoLimits(max_pixels=self.max_pixels, max_duration_s=self.max_duration_s)

    @property
    def redis_dir(self) -> Path:
        return self.data_dir / "redis"

    @property
    def redis_socket(self) -> Path:
        return self.redis_dir / "redis.sock"
