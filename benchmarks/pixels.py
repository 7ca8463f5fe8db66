"""Fit the shipped calibration, and show what each term gives from pixels.

python benchmarks/pixels.py ../shared/data/video/clips.csv

Each row leaves one term out, or uses one alone, and gets its own calibration from the `calibrate` clips.
"""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np

from bipoco import VideoScorer
from bipoco.analysis.cues import body_speed, tracker_cues
from bipoco.analysis.figure_scorer import carried_over
from bipoco.arrays import interpolate_rows
from bipoco.calibration import Calibration
from bipoco.evaluation.clip_list import Role, read_clip_list
from bipoco.evaluation.clips import measure_clips
from bipoco.results.frames import FrameScores
from bipoco.scoring.terms import PREDICTION, TERM_NAMES, combine

CUES = ("speed", "bicycle")


def find_terms(scorer: VideoScorer, path: Path) -> tuple[np.ndarray, list]:
    """The frames' times, and each person's track and terms."""
    figures, frame_times_s = scorer.find_figures(path)
    people = []
    for figure in figures:
        terms = {}
        for rows in figure.in_view:
            track = figure.track[rows]
            (errors,) = scorer.figure_scorer.track_scorer.score([track])
            baselines = {"speed alone": body_speed(track), "size alone": track.height_px}
            for name, values in (errors.terms | tracker_cues(track, figure.riding[rows]) | baselines).items():
                terms.setdefault(name, np.full(len(figure.track), np.nan))[rows] = values
        if terms:
            people.append((figure.track, terms))
    return frame_times_s, people


def frame_rows(frame_times_s: np.ndarray, people: list, raw_error: Callable) -> list[np.ndarray]:
    """Frame, track id and raw error of each person in each frame."""
    rows = [(np.empty(0, int), np.empty(0, int), np.empty(0))]
    for track, terms in people:
        frames = np.flatnonzero((frame_times_s >= track.time_s[0]) & (frame_times_s <= track.time_s[-1]))
        errors = carried_over(track.time_s, raw_error(terms))
        rows.append(
            (
                frames,
                np.full(len(frames), track.id),
                interpolate_rows(frame_times_s[frames], track.time_s, errors),
            )
        )
    return [np.concatenate(column) for column in zip(*rows, strict=True)]


def leaving_out(name: str | None) -> Callable:
    return lambda terms: combine(terms, name) + sum(terms[cue] for cue in CUES if cue != name)


def main(clip_list: Path) -> None:
    scorer = VideoScorer()
    clips = {clip: find_terms(scorer, clip.path) for clip in read_clip_list(clip_list)}
    variants = {"shipped": leaving_out(None)}
    variants |= {f"without {name}": leaving_out(name) for name in (*TERM_NAMES, *CUES)}
    variants |= {
        name: lambda terms, name=name: terms[name] for name in (PREDICTION, "speed alone", "size alone")
    }

    print("| Score | Pooled | Per clip | Anomalies caught | Events in quiet clips |\n" + "| --- " * 5 + "|")
    for name, raw_error in variants.items():
        rows = {clip: frame_rows(*found, raw_error) for clip, found in clips.items()}
        calibration = Calibration.fit([rows[clip][2] for clip in clips if clip.role is Role.CALIBRATE])
        scores = {
            clip: FrameScores.from_people(clips[clip][0], frames, track_ids, calibration.score(errors))
            for clip, (frames, track_ids, errors) in rows.items()
        }
        report = measure_clips(scores)
        caught, total = (sum(clip[key] for clip in report["clips"]) for key in ("caught", "anomalies"))
        auc, false_alarms = report["auc"], report["quiet_clips"]["events"]
        aucs = f"{auc['all_frames']:.3f} | {auc['per_clip']:.3f}"
        print(f"| {name} | {aucs} | {caught} of {total} | {false_alarms} |")
        if name == "shipped":
            print(f"SHIPPED_CALIBRATION = {calibration}", file=sys.stderr)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
