"""The labelled footage, and which part of it is kept out of every choice."""

from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.accuracy.altering import ONLY_FOR_FALLS, copy_of
from bipoco.evaluation.cache import ObservationsCache
from bipoco.evaluation.clip_list import read_clip_list
from bipoco.evaluation.labels import IGNORE, ClipLabels, read_labels
from bipoco.settings import ModelSettings
from bipoco.tracks.observations import Observed
from bipoco.tracks.observations_file import iter_observations, read_header

DATA = Path(__file__).parents[3] / "shared" / "data"

HELD_OUT_CAMERAS = {
    *("car-park", "corridor", "dim-lab-2", "home-1", "mall-doors"),
    *("pavement-from-above", "platform", "train-door", "upfall-2", "wide-lab"),
}

_VIDEO_KINDS = {
    "avenue-test-20": "unusual",
    "avenue": "run",
    "shanghai": "ride",
    "fall": "fall",
    "umn": "run",
}
"""`video/clips.csv` says when, but not what. Model-labelled."""

_VIDEO_CAMERAS = {
    "fall": "home-2",
    "indoor": "home-2",
    "jumping": "upfall-1",
    "umn-lawn": "umn-lawn",
    "umn-hall": "umn-hall",
}

Span = tuple[str, float, float]


@dataclass(frozen=True)
class Footage:
    """`whole` marks the short clips of `fights/`, whose ordinary ones may hold runners or riders."""

    name: str
    camera: str
    observed: Observed
    size: tuple[int, int]
    labels: list[Span]
    whole: bool = False
    path: Path | None = None
    form: str | None = None


def labelled_clips(data: Path, folder: str, *, held_out: bool) -> list[ClipLabels]:
    """Every third fight source in name order is held out. Clips of unknown source can't be."""
    clips = read_labels(data / folder / "labels.csv")
    sources = sorted({clip.camera for clip in clips} - {"source-unknown"})
    aside = HELD_OUT_CAMERAS if folder == "cameras" else set(sources[1::3])
    return [clip for clip in clips if (clip.camera in aside) == held_out]


def is_only_falls(clip: ClipLabels) -> bool:
    return {label.kind for label in clip.happenings} == {"fall"}


def development_footage(data: Path, form: str | None = None) -> list[Footage]:
    """As it is, or as altered copies of one form."""
    cache, footage = ObservationsCache(ModelSettings()), []

    def read(path: Path) -> Footage:
        path = copy_of(path, form) if form else path
        observations = cache.observations_of(path)
        video = read_header(observations).video
        observed = Observed.concatenate(list(iter_observations(observations)))
        camera = _by_prefix(_VIDEO_CAMERAS, path.stem) or path.stem.split("-")[0]
        return Footage(path.stem, camera, observed, (video.width, video.height), [], path=path, form=form)

    for folder in ("cameras", "fights"):
        for clip in labelled_clips(data, folder, held_out=False):
            if form in ONLY_FOR_FALLS and not is_only_falls(clip):
                continue
            labels = [(label.kind, label.start_s, label.end_s) for label in clip.labels]
            footage.append(
                replace(read(clip.path), camera=clip.camera, labels=labels, whole=folder == "fights")
            )
    if form in ONLY_FOR_FALLS:
        return footage
    for clip in read_clip_list(data / "video" / "clips.csv"):
        one = read(clip.path)
        time_s, kind = one.observed.frame_times_s, _by_prefix(_VIDEO_KINDS, one.name)
        labels = [(kind, time_s[first], time_s[last]) for first, last in clip.anomalies]
        if "panic" in one.name:  # Only its first seconds are labelled.
            labels.append((IGNORE, 0, time_s[-1]))
        if kind == "unusual":  # After the toss he picks the papers up, which is ordinary anywhere else.
            labels[1:] = [(IGNORE, *label[1:]) for label in labels[1:]]
        footage.append(replace(one, labels=labels))
    for path in sorted((data / "repeated").glob("[jw]*.mp4")):
        one = read(path)
        footage.append(replace(one, labels=[("unusual", 0, one.observed.frame_times_s[-1])]))
    return footage


def _by_prefix(table: dict[str, str], name: str) -> str | None:
    return next((value for prefix, value in table.items() if name.startswith(prefix)), None)
