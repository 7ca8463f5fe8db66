"""An event's snapshot and clip. Where its pictures are private or gone, they show skeletons alone."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from bipoco.zones.settings import Zoning
from bipoco_service.context import Gateway
from bipoco_service.events.drawing import StoredExcerpt, draw_clip, draw_snapshot, narrow
from bipoco_store.events.event import (
    LEAD_IN_S,
    LEAD_OUT_S,
    LONGEST_CLIP_S,
    Clock,
    Part,
    StoredEvent,
    clip_span,
)
from bipoco_store.jobs.job import ScoreJob

CLIP_TIMEOUT_S = 180

_FASTEST_FPS = 120
_EVERY_FRAME = (0, 2**62)


def snapshot_jpeg(gateway: Gateway, event: StoredEvent, width: int | None = None) -> bytes:
    """Raises FileNotFoundError if there is nothing left to draw it from."""
    if event.clock is Clock.LIVE and not event.media_expired:
        with (
            suppress(FileNotFoundError),
            gateway.files.open(event.snapshot_key(_is_private(gateway, event))) as file,
        ):
            jpeg = file.read()
            if width is None:
                return jpeg
            return gateway.drawings.get((jpeg, width), partial(gateway.isolation.call, narrow, jpeg, width))
    part = event.strongest
    source = _source(gateway, event, part)
    moment_s = min(part.peak_s, source.end_s) if event.clock is Clock.LIVE else part.peak_s
    if event.clock is not Clock.LIVE:
        source = replace(source, frames=(part.event.peak_frame, part.event.peak_frame))
    return still_of(gateway, replace(source, start_s=moment_s, end_s=moment_s), width)


def still_of(gateway: Gateway, source: StoredExcerpt, width: int | None) -> bytes:
    return _drawn(
        gateway, [source], width, lambda ready: gateway.isolation.call(draw_snapshot, ready[0], width)
    )


def clip_mp4(gateway: Gateway, event: StoredEvent, *, skeletons: bool) -> bytes:
    def draw(ready: tuple[StoredExcerpt, ...]) -> bytes:
        if not skeletons:
            ready = tuple(
                replace(source, tracks_key=None) if source.video_key else source for source in ready
            )
        with gateway.scratch.folder() as folder:
            return gateway.isolation.call(draw_clip, ready, folder / "clip.mp4", timeout_s=CLIP_TIMEOUT_S)

    sources: list[StoredExcerpt] = []
    left_s: float = LONGEST_CLIP_S
    for part in event.parts:
        if left_s > 0:
            source = _source(gateway, event, part)
            sources.append(replace(source, end_s=min(source.end_s, source.start_s + left_s)))
            left_s -= source.end_s - source.start_s
    return _drawn(gateway, sources, ("clip", skeletons), draw)


def job_source(
    job: ScoreJob, size: tuple[int, int], frames: tuple[int, int], span_s: tuple[float, float]
) -> StoredExcerpt:
    video_key = job.input_key() if job.has_video else None
    return StoredExcerpt(
        video_key, job.output_key, frames, size, *span_s, **job.reading, zoning=job.zoning.model_dump_json()
    )


def _drawn(
    gateway: Gateway,
    sources: Sequence[StoredExcerpt],
    manner: object,
    draw: Callable[[tuple[StoredExcerpt, ...]], bytes],
) -> bytes:
    def remembered(ready: tuple[StoredExcerpt, ...]) -> bytes:
        for key in (key for source in ready for key in (source.video_key, source.tracks_key) if key):
            gateway.files.open(key).close()  # What has been removed is not served from memory either.
        return gateway.drawings.get((ready, manner), partial(draw, ready))

    try:
        return remembered(tuple(sources))
    except FileNotFoundError:  # The camera was private for a while.
        return remembered(tuple(replace(source, video_key=None) for source in sources))


def _source(gateway: Gateway, event: StoredEvent, part: Part) -> StoredExcerpt:
    source = _uploaded(gateway, part) if part.recording else _live(gateway, event, part)
    return replace(source, video_key=None) if _is_private(gateway, event) else source


def _uploaded(gateway: Gateway, part: Part) -> StoredExcerpt:
    assert part.recording
    if (job := gateway.jobs.get_scoring(part.recording.job)) is None:
        raise FileNotFoundError
    start_s, end_s = clip_span(part.event)
    first = part.event.start_frame - LEAD_IN_S * _FASTEST_FPS
    last = min(part.event.end_frame + LEAD_OUT_S * _FASTEST_FPS, first + LONGEST_CLIP_S * _FASTEST_FPS)
    return job_source(job, part.size, (first, last), (max(0, start_s), min(end_s, part.recording.duration_s)))


def _live(gateway: Gateway, event: StoredEvent, part: Part) -> StoredExcerpt:
    if (footage := event.footage) is None or event.media_expired:
        raise FileNotFoundError
    camera = gateway.cameras.get(event.owner, event.camera or "")
    return StoredExcerpt(
        None if footage.video_start_s is None else event.video_key,
        event.tracks_key,
        _EVERY_FRAME,
        part.size,
        footage.start_s,
        footage.end_s,
        footage.video_start_s or 0,
        aspect=footage.aspect,
        rotate=footage.rotate,
        zoning=(camera.settings.rules.zoning if camera else Zoning()).model_dump_json(),
    )


def _is_private(gateway: Gateway, event: StoredEvent) -> bool:
    camera = gateway.cameras.get(event.owner, event.camera) if event.camera else None
    if camera and camera.settings.private:
        return True
    return event.footage is not None and event.footage.video_start_s is None
