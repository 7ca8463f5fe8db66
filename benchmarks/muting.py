"""What false verdicts teach: false events left, and real ones muted.

    bipoco evaluate ../shared/data/cameras/labels.csv --json report.json
    python -m benchmarks.muting report.json ../shared/data/cameras

Each camera's clips are replayed in turn. Every false event that gets through is marked false when it ends.
"""

import argparse
import json
import random
from collections import Counter
from pathlib import Path
from statistics import mean

from bipoco.evaluation.event_measures import CATCH_SLACK_S
from bipoco.results.events import Event
from bipoco.video.reader import probe_video
from bipoco_store.events.event import Part
from bipoco_store.events.lessons import lesson_from, muting

SHUFFLES = 200


def catches(event, happening):
    return (
        event.start_s <= happening["end_s"] + CATCH_SLACK_S
        and event.end_s >= happening["start_s"] - CATCH_SLACK_S
    )


def replay(clips, sizes):
    counts, lessons = Counter(), {}
    for clip in clips:
        known, heard, all_events = lessons.setdefault(clip["camera"], []), [], []
        for fields in sorted(clip["events"], key=lambda fields: fields["end_s"]):
            event = Event(**{name: value for name, value in fields.items() if name != "false"})
            part = Part(event=event, started_at=0, peak_s=0, size=sizes[clip["file"]])
            is_muted = muting(part, known) is not None
            all_events.append(event)
            heard += [] if is_muted else [event]
            if fields["false"]:
                counts["false events"] += 1
                counts["false events left"] += not is_muted
                if not is_muted and (lesson := lesson_from("", part, 0)):
                    known.append(lesson)
            elif any(catches(event, happening) for happening in clip["happenings"]):
                counts["real events"] += 1
                counts["real events muted"] += is_muted
        for happening in clip["happenings"]:
            if any(catches(event, happening) for event in all_events):
                counts["happenings caught"] += 1
                counts["happenings with every event muted"] += not any(
                    catches(each, happening) for each in heard
                )
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path, help="From `bipoco evaluate --json`.")
    parser.add_argument("folder", type=Path, help="Where its clips are.")
    arguments = parser.parse_args()
    clips = json.loads(arguments.report.read_text())["clips"]
    headers = {clip["file"]: probe_video(arguments.folder / clip["file"]) for clip in clips if clip["events"]}
    sizes = {name: (header.width, header.height) for name, header in headers.items()}
    chance = random.Random(0)
    shuffled = [replay(chance.sample(clips, len(clips)), sizes) for _ in range(SHUFFLES)]
    print(f"{'':36}{'listed order':>14}{f'{SHUFFLES} shuffles: mean':>22}{'range':>10}")
    for name, count in sorted(replay(clips, sizes).items()):
        values = [counts[name] for counts in shuffled]
        print(f"{name:36}{count:14}{mean(values):22.1f}{f'{min(values)}-{max(values)}':>10}")


if __name__ == "__main__":
    main()
