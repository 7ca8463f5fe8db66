"""Join tracked parts into the observations of one run, and score those."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from bipoco.arrays import Floats
from bipoco.errors import InputError
from bipoco.parts.part_file import TrackedPart
from bipoco.parts.reading import WholeReading
from bipoco.parts.stitching import Stitcher
from bipoco.progress import ProgressCallback, ignore_progress
from bipoco.results.events import DEFAULT_THRESHOLD
from bipoco.results.result import Result
from bipoco.rules import NO_RULES, Rules
from bipoco.scoring.rescoring import rescore
from bipoco.scoring.scorer import Adjustment, Scorer
from bipoco.settings import ModelSettings
from bipoco.tracks.observations import Observed
from bipoco.tracks.observations_file import ObservationsHeader, ObservationsWriter


def join_parts(
    paths: Iterable[Path],
    scorer: Scorer | ModelSettings,
    *,
    observations_path: Path,
    tracks_path: Path | None = None,
    profile: Adjustment | None = None,
    rules: Rules = NO_RULES,
    threshold: float = DEFAULT_THRESHOLD,
    on_progress: ProgressCallback = ignore_progress,
) -> Result:
    """`paths` are those of all parts in order, or of the first few. Each is read once, when it is given."""
    _join_observations(paths, observations_path, lambda: on_progress(0))
    return rescore(
        observations_path,
        scorer,
        profile=profile,
        rules=rules,
        threshold=threshold,
        tracks_path=tracks_path,
        on_progress=on_progress,
    )


def _join_observations(paths: Iterable[Path], out: Path, on_part: Callable[[], None]) -> None:
    whole, headers, with_people = WholeReading(), list[ObservationsHeader](), 0
    stitcher: Stitcher | None = None
    with ObservationsWriter(out) as writer:
        for part in map(TrackedPart.load, paths):
            stitcher = stitcher or Stitcher(part.reading.size)
            shift_s = whole.add(part.reading)
            from_s, until_s = _shifted(np.array(part.reading.own_s), shift_s).tolist()
            people = replace(part.observed.people, time_s=_shifted(part.observed.people.time_s, shift_s))
            observed = Observed(_shifted(part.observed.frame_times_s, shift_s), people)
            changes = replace(part.changes, time_s=part.changes.time_s + shift_s)
            own = stitcher.add(observed, (from_s, until_s), changes)
            if len(own.frame_times_s):
                writer.write(own)
                whole.frames, whole.last_s = (
                    whole.frames + len(own.frame_times_s),
                    float(own.frame_times_s[-1]),
                )
            headers.append(part.header)
            with_people += len(own.people) > 0
            on_part()
        if not whole.frames:
            raise InputError("No frame of the video could be decoded: it is damaged, encrypted or empty.")
        summary = {
            "video": whole.info(),
            "warnings": whole.warnings + _common_warnings(headers, with_people),
            "gaps": whole.losses.gaps,
            "view": next((header.view for header in headers if header.view), None),
        }
        writer.write_header(headers[0].model_copy(update=summary))


def _shifted(time_s: Floats, shift_s: float) -> Floats:
    return np.round(time_s + shift_s, 9) if shift_s else time_s


def _common_warnings(headers: list[ObservationsHeader], with_people: int) -> list[str]:
    """The tracker's warnings are about a whole recording, so one odd part doesn't raise them."""
    alike = defaultdict[str, list[str]](list)
    for warning in (warning for header in headers for warning in header.warnings):
        alike[re.sub(r"[\d.]+", "", warning)].append(warning)
    return [warnings[0] for warnings in alike.values() if 2 * len(warnings) >= with_people]
