"""Decide where to cut a long recording, from its packets alone."""

from itertools import pairwise

from pydantic import BaseModel, ConfigDict

from bipoco.progress import ProgressCallback, ignore_progress
from bipoco.video.bookmarks import Bookmark
from bipoco.video.file_view import VideoFile
from bipoco.video.limits import DEFAULT_LIMITS, VideoLimits
from bipoco.video.packets import Packets
from bipoco.video.pauses import PAUSE_S
from bipoco.video.source import VideoSource

PART_S = 90.0

LEAD_IN_S = 4.0
"""Of footage that a part tracks before its own, to find everyone and to be matched with the part before."""

_BEFORE_THE_FRAME_S = 0.003
_REPORT_EVERY_PACKETS = 500


class Part(BaseModel):
    """Its own frames run from the first one stamped `from_s` or later to before that of the next part.

    Reading starts at `start`, or at the start of the file. `length_s` counts footage, not pauses.
    """

    model_config = ConfigDict(frozen=True)

    start: Bookmark | None = None
    from_s: float | None = None
    until_s: float | None = None
    length_s: float = 0.0


def plan_parts(
    video: VideoFile,
    *,
    fps: float | None = None,
    limits: VideoLimits = DEFAULT_LIMITS,
    part_s: float = PART_S,
    on_progress: ProgressCallback = ignore_progress,
) -> list[Part]:
    """Parts of about `part_s` and of like length, as far as the key frames allow. There is at least one."""
    with VideoSource(video) as source:
        cuts, footage_s = _possible_cuts(source, Packets(source, fps), limits, part_s / 20, on_progress)
    count = max(1, round(footage_s / part_s))
    count += count > 1 and count % 2  # Of two workers, one would wait out an odd last part.
    chosen = [(0.0, Part())]
    for number in range(1, count if cuts else 0):
        wanted_s = number * footage_s / count
        at_s, part = min(cuts, key=lambda cut: abs(cut[0] - wanted_s))
        if min(at_s - chosen[-1][0], footage_s - at_s) > part_s / 4:
            chosen.append((at_s, part))
    return [
        Part(start=part.start, from_s=part.from_s, until_s=following.from_s, length_s=round(end_s - at_s, 3))
        for (at_s, part), (end_s, following) in pairwise([*chosen, (footage_s, Part())])
    ]


def _possible_cuts(
    source: VideoSource, packets: Packets, limits: VideoLimits, apart_s: float, on_progress: ProgressCallback
) -> tuple[list[tuple[float, Part]], float]:
    """Each lies LEAD_IN_S after a key frame, and comes with the footage before it. Also gives all footage."""
    cuts: list[tuple[float, Part]] = []
    waiting: list[tuple[float, Bookmark]] = []
    footage_s, latest_s, marked_s = 0.0, None, 0.0
    for number, timed in enumerate(packets):
        if number % _REPORT_EVERY_PACKETS == 0:
            limits.check_duration(packets.latest_s)
            on_progress(packets.position / source.file.size)
        if timed.time_s is None or (latest_s is None and not timed.packet.is_keyframe):
            continue
        if latest_s is not None and timed.time_s <= latest_s:
            continue
        footage_s += 0 if latest_s is None else min(timed.time_s - latest_s, PAUSE_S)
        latest_s = timed.time_s
        if footage_s - marked_s >= apart_s and (bookmark := Bookmark.at(timed, number)):
            waiting.append((footage_s, bookmark))
            marked_s = footage_s
        if waiting and footage_s - waiting[0][0] >= LEAD_IN_S:
            cuts.append((footage_s, Part(start=waiting.pop(0)[1], from_s=latest_s - _BEFORE_THE_FRAME_S)))
    limits.check_duration(packets.latest_s)
    return cuts, footage_s
