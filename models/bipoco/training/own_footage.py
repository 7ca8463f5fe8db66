"""Train on a user's own footage, and learn from it what is normal there."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from bipoco.progress import ProgressCallback, ignore_progress, share
from bipoco.results.kinds import Kind
from bipoco.scoring.grid import Grid, tick_of
from bipoco.scoring.model_file import PredictorSpec
from bipoco.scoring.paths import steady_path
from bipoco.scoring.scorer import Scorer
from bipoco.settings import ModelSettings
from bipoco.tracks.files.recording import Recording
from bipoco.tracks.resample import RATE_HZ
from bipoco.tracks.track import Track
from bipoco.training.allowances import Footage, with_allowances
from bipoco.training.body_training import train_model
from bipoco.training.checkpoint import Checkpoint

HELD_OUT_SHARE = 0.25
"""A model scores the people it was trained on too low, so its allowances also rest on others."""

_MOST_CLIPS_FOR_ALLOWANCES = 80


def train_on_footage(
    footage: Sequence[Footage],
    spec: PredictorSpec,
    settings: ModelSettings,
    start: Checkpoint | None = None,
    on_progress: ProgressCallback = ignore_progress,
) -> Checkpoint:
    shipped = Scorer(settings.model_copy(update={"predictor": None}))
    footage = [replace(clip, riders=tuple(_riders(clip, shipped))) for clip in footage]
    tracks = _without_held_out([track for clip in footage for track in _tracks(clip)])
    trained = train_model(tracks, spec, settings, start, share(on_progress, 0, 0.9))
    return with_allowances(trained, footage, settings, share(on_progress, 0.9, 0.1))


def train_on_track_set(
    clips: Sequence[list[Track]],
    spec: PredictorSpec,
    settings: ModelSettings,
    start: Checkpoint | None = None,
    on_progress: ProgressCallback = ignore_progress,
) -> Checkpoint:
    """A published set is trained on whole, as the papers that it is compared with do."""
    tracks = [track for clip in clips for track in clip]
    trained = train_model(tracks, spec, settings, start, share(on_progress, 0, 0.9))
    sample = [Recording(clip, RATE_HZ) for clip in clips[:: 1 + len(clips) // _MOST_CLIPS_FOR_ALLOWANCES]]
    footage = [Footage(recording.observed(), recording.picture_size) for recording in sample]
    return with_allowances(trained, footage, settings, share(on_progress, 0.9, 0.1))


def _riders(clip: Footage, scorer: Scorer) -> set[int]:
    """Trained on riders, the predictor could no longer tell them from runners. An allowance covers them."""
    changes = (change for settled in scorer.stream([clip.observed], clip.size) for change in settled.changes)
    return {track_id for each in changes if each.event.kind is Kind.RIDE for track_id in each.event.track_ids}


def _tracks(clip: Footage) -> Iterator[Track]:
    """As the scorer shows them to the predictor."""
    for person in clip.observed.people.by_track():
        if person.track_id[0] in clip.riders:
            continue
        ticks = tick_of(person.time_s)
        grid = Grid.of([person], clip.observed.frame_times_s, clip.size, range(ticks[0], ticks[-1] + 1))
        yield steady_path(person, np.nan_to_num(grid.height_px[0, ticks - ticks[0]], nan=1)).track


def _without_held_out(tracks: Sequence[Track]) -> list[Track]:
    training = []
    samples = held_out_samples = 0
    for track in tracks:
        samples += len(track)
        if held_out_samples + len(track) / 2 < HELD_OUT_SHARE * samples:
            held_out_samples += len(track)
        else:
            training.append(track)
    return training
