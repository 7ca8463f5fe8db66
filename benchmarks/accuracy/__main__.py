"""Measure the shipped formula on the labelled footage.

    python -m benchmarks.accuracy [--held-out] [--speed-only] [--list]

Look at the held-out figures rarely: every choice made in view of them spends them.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.accuracy.footage import DATA, labelled_clips
from benchmarks.accuracy.priors import SPEED_ONLY
from bipoco.evaluation.cache import ObservationsCache
from bipoco.evaluation.clip_list import Role, read_clip_list
from bipoco.evaluation.clips import measure_clips
from bipoco.evaluation.event_measures import JudgedClip, judge_clip, measure_events, measure_whole_clips
from bipoco.evaluation.labels import ClipLabels
from bipoco.results.result import Result
from bipoco.scoring.rescoring import rescore
from bipoco.scoring.scorer import Scorer
from bipoco.settings import ModelSettings


class Bench:
    def __init__(self, scorer: Scorer) -> None:
        self._scorer, self._cache = scorer, ObservationsCache(ModelSettings())

    def score(self, video: Path) -> Result:
        return rescore(self._cache.observations_of(video), self._scorer)

    def judge(self, clip: ClipLabels) -> JudgedClip:
        result = self.score(clip.path)
        return judge_clip(clip, result.events, result.video.duration_s, np.fmax.reduce(result.frames.score))


def print_cameras(title: str, clips: list[JudgedClip]) -> None:
    found = measure_events(clips)
    kinds = (
        f"{kind} {each['caught']}/{each['happenings']} ({each['named']} named, delay {each['median_delay_s']:.1f} s)"
        for kind, each in found["kinds"].items()
        if each["caught"]
    )
    print(
        f"{title}: {', '.join(kinds)}; {found['named']} of {found['caught']} named; {found['happenings']} in all"
    )
    rate, share = found["false_events_per_hour"], found["alarm_share"]
    print(
        f"  {found['false_events']} false events in {found['normal_s']:.0f} s: {rate:.1f} an hour, {share:.2%}"
    )


def print_fights(title: str, clips: list[JudgedClip]) -> None:
    found = measure_whole_clips(clips)
    fights, others = (f"{found[key]['with_event']}/{found[key]['clips']}" for key in ("eventful", "ordinary"))
    print(f"{title}: clip AUC {found['auc']:.3f}; an event in {fights} fights and {others} others")


def print_failures(clips: list[JudgedClip], *, misses: bool) -> None:
    for judged in clips:
        for each in judged.happenings if misses else ():
            if not each.named:
                heard = [str(event.kind) for event in each.events]
                print(f"    missed {judged.clip.name} {each.label.kind} at {each.label.start_s} s", *heard)
        for event in judged.false_events:
            when = f"{event.start_s:.1f}-{event.end_s:.1f} s"
            print(
                f"    false {judged.clip.name} {event.kind} {when} {event.peak_score:.2f} {event.track_ids}"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--held-out", action="store_true", help="measure the held-out part too")
    parser.add_argument("--speed-only", action="store_true", help="the baseline, in place of the formula")
    parser.add_argument("--list", action="store_true", help="name each miss and false event")
    arguments = parser.parse_args()
    bench = Bench(Scorer(ModelSettings(), formula=SPEED_ONLY if arguments.speed_only else None))

    parts = {"held out": True, "development": False} if arguments.held_out else {"development": False}
    for folder, show in (("cameras", print_cameras), ("fights", print_fights)):
        everything = []
        for part, held_out in parts.items():
            judged = [bench.judge(clip) for clip in labelled_clips(arguments.data, folder, held_out=held_out)]
            show(f"{folder}, {part}", judged)
            if arguments.list:
                print_failures(judged, misses=folder == "cameras")
            everything += judged
        if arguments.held_out:
            show(f"{folder}, all", everything)

    clips = read_clip_list(arguments.data / "video" / "clips.csv")
    results = {clip: bench.score(clip.path) for clip in clips}
    found = measure_clips(
        {clip: result.frames for clip, result in results.items() if clip.role is not Role.CALIBRATE}
    )
    print("video: frame AUC", {name: round(auc, 3) for name, auc in found["auc"].items()})
    print("  event clips", found["event_clips"], "quiet clips", found["quiet_clips"])
    aucs = {each["file"]: each["auc"] for each in found["clips"]}
    named = {clip.path.name: result for clip, result in results.items()}
    named |= {
        path.name: bench.score(path) for path in sorted((arguments.data / "repeated").glob("[jw]*.mp4"))
    }
    for name, result in named.items() if arguments.list else ():
        events = [
            f"{each.kind} {each.start_s:.1f}-{each.end_s:.1f} {each.peak_score:.2f}" for each in result.events
        ]
        print(f"    {name}", f"AUC {aucs[name]:.3f}" if aucs.get(name) else "", events)


if __name__ == "__main__":
    main()
