"""Measure the shipped formula on the labelled footage.

    python -m benchmarks.accuracy [--held-out] [--speed-only] [--list]

Look at the held-out figures rarely: every choice made in view of them spends them.
"""

import argparse
from pathlib import Path

from benchmarks.accuracy.bench import Bench
from benchmarks.accuracy.footage import DATA, labelled_clips
from benchmarks.accuracy.priors import SPEED_ONLY
from bipoco.evaluation.clip_list import Role, read_clip_list
from bipoco.evaluation.clips import measure_clips
from bipoco.evaluation.event_measures import JudgedClip, measure_events, measure_whole_clips
from bipoco.results.kinds import Kind
from bipoco.scoring.scorer import Scorer
from bipoco.settings import ModelSettings


def print_cameras(title: str, clips: list[JudgedClip]) -> None:
    found = measure_events(clips)
    print(f"{title}: {found['caught']} of {found['happenings']} caught, {found['named']} named")
    for kind, each in found["kinds"].items():
        delay = f", median delay {each['median_delay_s']:.1f} s" if each["caught"] else ""
        print(f"  {kind}: {each['caught']} of {each['happenings']} caught, {each['named']} named{delay}")
    false = "{false_events} in {normal_s:.0f} s, {false_events_per_hour:.1f} an hour, alarm {alarm_share:.2%}"
    print("  false events:", false.format(**found))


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
            clips = labelled_clips(arguments.data, folder, held_out=held_out)
            judged = [bench.judge(clip) for clip in clips]
            show(f"{folder}, {part}", judged)
            if folder == "fights":
                show("  by the fight score alone", [bench.judge_kind(clip, Kind.FIGHT) for clip in clips])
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
