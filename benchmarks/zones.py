"""What a bed zone and each step of sensitivity catch and cost, and what zones add to the CPU time.

python -m benchmarks.zones ../shared/data

The outlines in bed_zones.csv are model-labelled, from the first frame of each clip of beds/.
"""

import argparse
import csv
import time
from collections import Counter
from pathlib import Path

import numpy as np

from bipoco import VideoScorer
from bipoco.evaluation.clip_scorer import ClipScorer
from bipoco.evaluation.event_measures import judge_clip
from bipoco.evaluation.labels import ClipLabels, read_labels
from bipoco.results.events import Event, find_events
from bipoco.results.frames import FrameScores
from bipoco.results.kinds import KINDS, SCORED_KINDS, Kind
from bipoco.results.result import Result
from bipoco.rules import RuleRun, RuleSettings
from bipoco.settings import ModelSettings
from bipoco.zones.settings import Sensitivity, ZoneRole

BED_ZONES = Path(__file__).with_name("bed_zones.csv")
TIMED_CLIPS = ("video/avenue-test-21.avi", "video/fall-forward.mp4")

Scored = list[tuple[ClipLabels, Result]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds beds/, cameras/ and more-cameras/")
    parser.add_argument("--only", choices=["beds", "sensitivity", "cpu"])
    arguments, scorer = parser.parse_args(), ClipScorer(ModelSettings())

    def scored(*folders: str) -> Scored:
        clips = [clip for name in folders for clip in read_labels(arguments.data / name / "labels.csv")]
        return [(clip, scorer.score(clip.path)) for clip in clips]

    if arguments.only in (None, "beds"):
        beds = scored("beds")
        for title, half in (
            ("The half that the rules were chosen on", beds[::2]),
            ("The other half", beds[1::2]),
        ):
            print(f"{title}:")
            show_beds(half)
    if arguments.only in (None, "sensitivity"):
        show_sensitivity(scored("cameras", "more-cameras"))
    if arguments.only in (None, "cpu"):
        show_cpu([arguments.data / name for name in TIMED_CLIPS])


def events_with(result: Result, **settings: object) -> list[Event]:
    tracks = RuleSettings.load(settings).rules.apply(result.tracks, (result.video.width, result.video.height))
    return find_events(FrameScores.from_tracks(result.frames.time_s, tracks))


def show_beds(scored: Scored) -> None:
    rows = csv.DictReader(BED_ZONES.read_text().splitlines())
    areas = {row["file"]: np.array(row["corners"].split(), float).reshape(-1, 2).tolist() for row in rows}
    totals = Counter(bool(clip.happenings) for clip, _ in scored)
    for level in (None, *Sensitivity):
        counts: Counter[tuple[bool, Kind]] = Counter()
        for clip, result in scored:
            zones = [{"name": "bed", "role": "bed", "area": areas[clip.name]}] if level else []
            events = events_with(result, zones=zones, sensitivity={"bed_exit": level or "normal"})
            counts.update({(bool(clip.happenings), event.kind) for event in events})
        found = (
            f"{kind}: {counts[True, kind]}/{totals[True]} falls, {counts[False, kind]}/{totals[False]} others"
            for kind in (Kind.BED_EXIT, Kind.FALL)
        )
        print(f"{level or 'no zone':8}", "; ".join(found))


def show_sensitivity(scored: Scored) -> None:
    for level in Sensitivity:
        sensitivity = dict.fromkeys(KINDS, level)
        judged = [
            judge_clip(clip, events_with(result, sensitivity=sensitivity), result.video.duration_s)
            for clip, result in scored
        ]
        print(f"{level}, with {sum(each.normal_s for each in judged) / 60:.0f} min of normal time:")
        for kind in SCORED_KINDS:
            own = [each for clip in judged for each in clip.happenings if each.label.kind == kind]
            false = sum(event.kind == kind for clip in judged for event in clip.false_events)
            print(f"  {kind:8} {sum(each.named for each in own)} of {len(own)} named, {false} false")


def show_cpu(clips: list[Path]) -> None:
    """A zone of each role, applied a second at a time as for a live camera."""
    area = [[0.1, 0.3], [0.5, 0.2], [0.9, 0.3], [0.9, 0.9], [0.5, 1], [0.1, 0.9]]
    zones = [{"name": role, "role": role, "area": area, "hours": ["08:00-17:00"]} for role in ZoneRole]
    rules, scorer = RuleSettings.load({"zones": zones}).rules_at("2026-03-14T12:00"), VideoScorer()
    scorer.networks.warm_up()
    for clip in clips:
        started_s = time.process_time()
        result = scorer.score(clip)
        whole_s, second = time.process_time() - started_s, result.tracks.time_s.astype(int)
        pieces = [result.tracks[second == each] for each in np.unique(second)]
        run, started_s = RuleRun(rules, (result.video.width, result.video.height)), time.process_time()
        for piece in pieces:
            run.apply(piece)
        zones_s = time.process_time() - started_s
        print(f"{clip.name}: {1000 * zones_s:.0f} ms of {whole_s:.1f} CPU-seconds, {zones_s / whole_s:.1%}")


if __name__ == "__main__":
    main()
