"""Track one part of a recording."""

import math
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from bipoco.parts.changes import ChangeRecorder
from bipoco.parts.part_file import TrackedPart
from bipoco.parts.plan import LEAD_IN_S, Part
from bipoco.parts.reading import LEAD_OUT_S, read_part
from bipoco.progress import ProgressCallback, ignore_progress
from bipoco.results.frames import FrameScores
from bipoco.rules import NO_RULES, Rules
from bipoco.scoring.scorer import Adjustment
from bipoco.tracks.observations import Observed
from bipoco.video.file_view import VideoFile
from bipoco.video.frame import Frame
from bipoco.video.limits import DEFAULT_LIMITS, VideoLimits
from bipoco.video.pauses import PAUSE_S
from bipoco.video.reader import VideoReader

if TYPE_CHECKING:
    from bipoco.pipeline import VideoScorer


def track_part(
    scorer: "VideoScorer",
    video: VideoFile,
    part: Part,
    out: Path,
    *,
    fps: float | None = None,
    aspect: str | None = None,
    rotate: int = 0,
    limits: VideoLimits = DEFAULT_LIMITS,
    profile: Adjustment | None = None,
    rules: Rules = NO_RULES,
    on_progress: ProgressCallback = ignore_progress,
) -> FrameScores:
    """Write what `join_parts` needs to `out`, and give preliminary scores of the part's own frames.

    In those, track ids are the part's own, and a fall from an earlier part is not seen to last.
    """
    limits = replace(limits, max_duration_s=math.inf)  # The plan has checked it, and that takes reading.
    recorder, progress = ChangeRecorder(), _Progress(part)
    with VideoReader(
        video,
        fps=fps,
        aspect=aspect,
        rotate=rotate,
        limits=limits,
        threads=scorer.threads,
        start_at=part.start,
    ) as reader:
        reading, frames = read_part(reader, part)

        def watched() -> Iterator[Frame]:
            for frame in frames:
                progress.add(frame.time_s)
                if not reading.is_empty:
                    recorder.look(frame)
                yield frame

        file = scorer.track(reader)
        with closing(file.pieces(lambda _: on_progress(progress.share), watched())) as tracked:
            pieces = list(tracked)
        header = file.header()
    # The reader's warnings are worded anew for the whole recording.
    header.warnings = [warning for warning in header.warnings if warning not in reader.warnings]
    TrackedPart(header, reading, Observed.concatenate(pieces), recorder.changes()).save(out)
    settled = scorer.scorer.stream(pieces, file.size, profile=profile, rules=rules)
    scores = FrameScores.concatenate([each.frames for each in settled])
    return scores[slice(*np.searchsorted(scores.time_s, reading.own_s).tolist())]


class _Progress:
    def __init__(self, part: Part) -> None:
        self._all_s = LEAD_IN_S + part.length_s + LEAD_OUT_S
        self._read_s, self._last_s = 0.0, math.inf

    def add(self, time_s: float) -> None:
        self._read_s += min(max(time_s - self._last_s, 0), PAUSE_S)
        self._last_s = time_s

    @property
    def share(self) -> float:
        return min(self._read_s / self._all_s, 1)
