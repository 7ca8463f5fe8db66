"""The options of an upload to score, and what its camera adds to them."""

import re
from typing import Annotated

from fastapi import Query
from pydantic import AfterValidator, AwareDatetime, BaseModel, BeforeValidator, Field

from bipoco.errors import InputError
from bipoco.tracks.files.recording import parse_size
from bipoco.video.shape import check_rotate, parse_aspect
from bipoco_service.context import Caller
from bipoco_service.intake.forms import MAX_NAME_LENGTH
from bipoco_service.intake.submission import Submission
from bipoco_store.cameras.camera import CameraName, CameraSettings
from bipoco_store.jobs.job import ScoreJob

_RECORDED_YEARS = range(1971, 3000)


def _valid_aspect(text: str) -> str:
    parse_aspect(text)
    return text


def _with_plus(text: object) -> object:
    """The + of a time zone arrives as a space unless it was percent-encoded."""
    return re.sub(r"(:\d\d(?:\.\d+)?) (\d\d(?::?\d\d)?)$", r"\1+\2", text) if isinstance(text, str) else text


Aspect = Annotated[
    Annotated[str, AfterValidator(_valid_aspect)] | None,
    Query(description="The picture's true shape, such as 16:9, for files that don't say."),
]
Rotate = Annotated[
    Annotated[int, AfterValidator(check_rotate)] | None, Query(description="0, 90, 180 or 270, clockwise.")
]
_Fps = Annotated[float, Field(ge=0.01, le=1000)]


class ScoreOptions(BaseModel):
    name: str | None = Field(None, max_length=MAX_NAME_LENGTH, description="By default, the file's name.")
    camera: CameraName | None = Field(None, description="Its settings apply. It is added if it is new.")
    recorded_at: Annotated[AwareDatetime, BeforeValidator(_with_plus)] | None = Field(
        None, description="When the recording began, with a time zone."
    )
    aspect: Aspect = None
    rotate: Rotate = None
    fps: _Fps | None = Field(None, description="Overrides the frame rate.")
    raw_fps: _Fps | None = Field(None, description="The frame rate, only if the file has no timestamps.")
    size: str | None = Field(None, description="For a track file: its picture's size, such as 856x480.")
    profile: str | None = Field(None, description="Its id or its name.")
    prototype: str | None = Field(None, description="Its id or its name.")
    time_scale: float = Field(1, ge=0.1, le=10, description="How much slower than the prototype.")
    stretch: str | None = Field(None, description="With a prototype: START-END, the only seconds to score.")


def prepare_scoring(caller: Caller, options: ScoreOptions, idempotency_key: str | None) -> Submission:
    _check(options)
    job = ScoreJob(
        owner=caller.owner,
        name=options.name or "",
        camera=options.camera,
        recorded_at=options.recorded_at.timestamp() if options.recorded_at else None,
        aspect=options.aspect,
        rotate=options.rotate or 0,
        fps=options.fps,
        size=parse_size(options.size) if options.size else None,
        time_scale=options.time_scale,
        stretches=[options.stretch] if options.stretch else [],
    )
    submission = Submission(caller, job, idempotency_key)
    if options.profile:
        submission.use_profile(options.profile)
    if options.prototype:
        submission.use_prototype(options.prototype)
    submission.fix_options(options.raw_fps)
    if settings := apply_camera_rules(caller, job):
        job.aspect = job.aspect or settings.aspect
        job.rotate = (settings.rotate or 0) if options.rotate is None else options.rotate
        if settings.profile and not (job.profile or job.prototype):
            submission.use_profile(settings.profile)
    return submission


def apply_camera_rules(caller: Caller, job: ScoreJob) -> CameraSettings | None:
    """Returns the camera's settings, if the job has one."""
    if (camera := caller.gateway.cameras.get(job.owner, job.camera) if job.camera else None) is None:
        return None
    rules = camera.settings.rules
    job.ignore, job.kinds, job.zoning = camera.settings.ignore, list(rules.kinds), rules.zoning
    if camera.settings.private:
        job.make_private()
    return camera.settings


def _check(options: ScoreOptions) -> None:
    if options.profile and options.prototype:
        raise InputError("Name a camera profile or a prototype, not both.")
    if not options.prototype and (options.time_scale != 1 or options.stretch):
        raise InputError(
            f"`{'stretch' if options.stretch else 'time_scale'}` is for scoring with a prototype."
        )
    if options.recorded_at and options.recorded_at.year not in _RECORDED_YEARS:
        raise InputError(
            f"`recorded_at` lies in the year {options.recorded_at.year}; is the recorder's clock set?"
        )
