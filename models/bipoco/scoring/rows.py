"""From the scores at each tick to a row for each person in each frame."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bipoco.arrays import Bools, Floats, Ints, interpolate_rows
from bipoco.results.kinds import KINDS, Kind
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.scoring.classifier import score_of
from bipoco.scoring.decision import Decision
from bipoco.scoring.evidence import Evidence
from bipoco.scoring.falls import Unseen
from bipoco.scoring.grid import LONGEST_STEP_S, tick_of
from bipoco.scoring.paths import GUESSED_CONFIDENCE
from bipoco.scoring.ranking import ranked
from bipoco.tracks.skeleton import JOINT_COUNT


def rows_of_people(evidence: Evidence, decision: Decision, first_frame: int) -> ScoredTracks:
    """The evidence's frames count from `first_frame`."""
    grid, time_s = evidence.grid, evidence.time_s
    ticks = tick_of(time_s) - grid.first_tick
    parts, rankings = [], []
    for index, (person, path, predicted) in evidence.people.items():
        track = path.track
        frames = np.flatnonzero(_is_between_rows(time_s, track.time_s) & grid.present[index, ticks])
        if len(frames) == 0:
            continue
        at_s, own_ticks = time_s[frames], ticks[frames]
        observed, confidence, expected, box = (
            interpolate_rows(at_s, track.time_s, values).astype(np.float32)
            for values in (
                track.joints + path.to_picture[:, None],
                track.confidence,
                predicted + path.to_picture[:, None],
                person.box.clip(0, grid.size * 2),
            )
        )
        if grid.has_pictures:
            confidence[confidence < GUESSED_CONFIDENCE / 2] = 0
        error = evidence.terms[index, own_ticks, 0].astype(np.float32)
        expected[np.isnan(error)] = np.nan
        height_px = grid.height_px[index, own_ticks].astype(np.float32)
        miss = np.linalg.norm(expected - observed, axis=-1) / height_px[:, None]
        poses = observed, confidence, expected, np.where(confidence > 0, miss, np.float32(np.nan))
        ids = np.full(len(frames), track.id)
        rows = _rows(
            first_frame + frames, ids, at_s, poses, height_px, decision.log_odds[index, own_ticks], box
        )
        parts.append(replace(rows, prediction_error=error, reason=decision.reason[index, own_ticks]))
        rankings += [] if decision.ranking is None else [decision.ranking[index, own_ticks]]
    tracks = ScoredTracks.concatenate(parts)
    return ranked(tracks, score_of(np.concatenate(rankings))) if rankings else tracks


def rows_of_unseen(unseen: Sequence[Unseen], time_s: Floats, first_frame: int) -> ScoredTracks:
    starts, stops = (
        np.searchsorted(tick_of(time_s), [each.tick for each in unseen], side) for side in ("left", "right")
    )
    frames = np.concatenate([np.arange(start, stop) for start, stop in zip(starts, stops, strict=True)])
    fallen = [each for each, count in zip(unseen, stops - starts, strict=True) for _ in range(count)]
    box = np.array([each.box for each in fallen], np.float32).reshape(-1, 4)
    log_odds = np.full((len(fallen), len(KINDS)), np.nan)
    log_odds[:, Kind.FALL.column] = [each.log_odds for each in fallen]
    observed = np.repeat((box[:, None, :2] + box[:, None, 2:]) / 2, JOINT_COUNT, axis=1)
    poses = observed, np.zeros_like(observed[..., 0]), observed * np.nan, observed[..., 0] * np.nan
    ids, height_px = (
        np.array([each.track_id for each in fallen]),
        np.array([each.height_px for each in fallen], np.float32),
    )
    rows = _rows(first_frame + frames, ids, time_s[frames], poses, height_px, log_odds, box)
    rows.reason[:, Kind.FALL.column] = [each.reason for each in fallen]
    return rows


def _is_between_rows(time_s: Floats, rows_s: Floats) -> Bools:
    """A row that is far ahead may not have been observed yet, so it can't count."""
    edges_s = np.concatenate([[-np.inf], rows_s, [np.inf]])
    before_s = edges_s[np.searchsorted(edges_s, time_s + 1e-6) - 1]
    return np.asarray(edges_s[np.searchsorted(edges_s, time_s - 1e-6)] - before_s < LONGEST_STEP_S)


def _rows(
    frame: Ints,
    track_id: Ints,
    time_s: Floats,
    poses: tuple[Floats, Floats, Floats, Floats],
    height_px: Floats,
    log_odds: Floats,
    box: Floats,
) -> ScoredTracks:
    strongest = np.fmax.reduce(log_odds, axis=1).astype(np.float32)
    scores = score_of(strongest), score_of(log_odds.astype(np.float32))
    return ScoredTracks(
        frame.astype(np.int32), track_id.astype(np.int32), time_s, *poses, height_px, strongest, *scores, box
    )
