"""The labelled footage, and its altered copies."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.accuracy.altering import (
    FITTED_MOUNTS,
    OUT_OF_SIGHT,
    SCENES,
    VIEWS,
    Descent,
    Mount,
    copy_of,
    remounted,
)
from bipoco.boxes import extent
from bipoco.evaluation.cache import ObservationsCache
from bipoco.evaluation.clip_list import read_clip_list
from bipoco.evaluation.event_measures import JudgedClip
from bipoco.evaluation.labelled_clips import judge_result
from bipoco.evaluation.labels import IGNORE, ClipLabels, Label, read_labels
from bipoco.results.result import Result
from bipoco.rules import NO_RULES, Rules
from bipoco.scoring.rescoring import rescore
from bipoco.scoring.scorer import Scorer
from bipoco.settings import ModelSettings
from bipoco.tracks.observations import Observed
from bipoco.tracks.observations_file import iter_observations, read_header
from bipoco.video.reader import VideoReader

DATA = Path(__file__).parents[3] / "shared" / "data"

FOLDERS = ("more-cameras", "cameras", "beds", "fights")

COPIED_PER_CAMERA, COPIED_BED_FALLS = 2, 6

_ALIKE = ("hall-calm", "upfall-fall", "upfall-stand", "urfall-0", "urfall-1", "ped2", "j")
"""Long or much like each other, so a remounted copy would teach little for its time."""

_VIDEO_KINDS = {
    "avenue-test-20": "unusual",
    "avenue": "run",
    "shanghai": "ride",
    "fall": "fall",
    "umn": "run",
}
"""`video/clips.csv` says when, but not what. Model-labelled."""

_VIDEO_CAMERAS = {
    **dict.fromkeys(("fall", "indoor"), "home-2"),
    **{"jumping": "upfall-1", "waving": "kth-field", "umn-lawn": "umn-lawn", "umn-hall": "umn-hall"},
}


class Bench:
    """Scores clips from their cached observations."""

    def __init__(self) -> None:
        self._cache = ObservationsCache(ModelSettings())

    def observations(self, clip: ClipLabels) -> Path:
        return self._cache.observations_of(clip.path)

    def score(self, clip: ClipLabels, scorer: Scorer, rules: Rules = NO_RULES) -> Result:
        return rescore(self.observations(clip), scorer, rules=rules)

    def judge(self, clip: ClipLabels, scorer: Scorer, rules: Rules = NO_RULES) -> JudgedClip:
        return judge_result(clip, self.score(clip, scorer, rules))


def development_clips(data: Path, bench: Bench) -> list[ClipLabels]:
    filmed = [clip for folder in FOLDERS[:3] for clip in labelled(data, folder)]
    originals = [*filmed, *labelled(data, "fights"), *other_clips(data)]
    remounts = [clip for mount in FITTED_MOUNTS for clip in remounted_clips(data, mount)]
    return [*originals, *remounts, *copies(filmed, bench)]


def remounted_clips(data: Path, mount: Mount) -> list[ClipLabels]:
    clips = [clip for folder in ("more-cameras", "cameras", "fights") for clip in labelled(data, folder)]
    varied = (clip for clip in [*clips, *other_clips(data)] if not clip.path.stem.startswith(_ALIKE))
    return [remounted(clip, mount) for clip in varied]


def labelled(data: Path, folder: str, *, held_out: bool = False) -> list[ClipLabels]:
    """Held out are the set-aside cameras, every second bed clip, and every third fight source by name."""
    aside = held_out and folder == "more-cameras"
    clips = read_labels(data / folder / ("set-aside.csv" if aside else "labels.csv"))
    if folder == "beds":
        return clips[held_out::2]
    if folder == "fights":
        sources = sorted({clip.camera for clip in clips} - {"source-unknown"})[1::3]
        return [clip for clip in clips if (clip.camera in sources) == held_out]
    return clips if aside or not held_out else []


def other_clips(data: Path) -> Iterator[ClipLabels]:
    """Those of `video` and `repeated`, which have no labels of this form."""

    def clip_of(path: Path, spans: list[tuple[str, float, float]]) -> ClipLabels:
        camera = _by_prefix(_VIDEO_CAMERAS, path.stem) or path.stem.split("-")[0]
        return ClipLabels(path.name, path, camera, tuple(Label(*span, row=None) for span in spans))

    for clip in read_clip_list(data / "video" / "clips.csv"):
        with VideoReader(clip.path) as reader:
            time_s, kind = [frame.time_s for frame in reader], _by_prefix(_VIDEO_KINDS, clip.path.stem)
        spans = [(kind, time_s[first], time_s[last]) for first, last in clip.anomalies]
        if "panic" in clip.path.stem:  # Only its first seconds are labelled.
            spans.append((IGNORE, 0, time_s[-1]))
        if kind == "unusual":  # After the toss he picks the papers up, which is ordinary anywhere else.
            spans[1:] = [(IGNORE, *span[1:]) for span in spans[1:]]
        yield clip_of(clip.path, spans)
    for path in sorted((data / "repeated").glob("j*.mp4")):
        with VideoReader(path) as reader:
            yield clip_of(path, [("unusual", 0, max(frame.time_s for frame in reader))])


def copies(clips: list[ClipLabels], bench: Bench) -> Iterator[ClipLabels]:
    """Of a few clips from each camera in which someone goes down, be it a fall or a bend.

    The first few get half of the views, and their falls all of the scenes. Twice as many go out of sight.
    """
    counts, views = Counter(), list(VIEWS)
    for clip in clips:
        kinds = {label.kind for label in clip.labels}
        few = COPIED_BED_FALLS if kinds and "beds" in clip.camera else COPIED_PER_CAMERA
        key = clip.camera, bool(kinds)
        wanted = kinds <= {"fall"} and counts[key] < 2 * few
        if wanted and (descent := _descent(clip, bench.observations(clip))):
            counts[key] += 1
            forms = list(OUT_OF_SIGHT)
            if counts[key] <= few:
                counts["first"] += 1
                forms += [*views[counts["first"] % 2 * 3 :][:3], *(SCENES if kinds else ())]
            yield from (copy_of(clip, form, descent) for form in dict.fromkeys(forms))


def _descent(clip: ClipLabels, observations: Path) -> Descent | None:
    """The deepest one in the clip, or in its fall."""
    video, found = read_header(observations).video, []
    observed = Observed.concatenate(list(iter_observations(observations)))
    if clip.labels:
        observed = observed.between(clip.labels[0].start_s - 1, clip.labels[0].end_s)
    for person in observed.people.by_track():
        top, recent = person.box[:, 1], np.abs(person.time_s[:, None] - 1.5 - person.time_s) <= 1.5
        body_px = (recent * extent(person.box).max(axis=1)).max(axis=1)
        drop = (top - np.where(recent, top, np.inf).min(axis=1)) * (body_px > 0.25 * video.height)
        # Someone who walks out under the camera also sinks.
        drop *= bool(clip.labels) | (top < 0.75 * video.height) & (person.time_s < person.time_s[-1] - 1)
        low = drop.argmax()
        if drop[low] > 0.25 * body_px[low]:
            halfway = np.flatnonzero(recent[low] & (top > top[low] - drop[low] / 2))[0]
            box = np.median(person.box[low:][: 10 if clip.labels else 3], axis=0)
            found.append(
                (drop[low], Descent(person.time_s[halfway], box / ((video.width, video.height) * 2)))
            )
    return max(found, key=lambda each: each[0])[1] if found else None


def _by_prefix(table: dict[str, str], name: str) -> str | None:
    return next((value for prefix, value in table.items() if name.startswith(prefix)), None)
