"""Do the catches hold when each clip is encoded again or mirrored, and the falls at night or from afar?

    python -m benchmarks.accuracy.copies

The first run writes and tracks the copies. Later ones take a minute.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from benchmarks.accuracy.altering import FORMS, copy_of
from benchmarks.accuracy.bench import Bench
from benchmarks.accuracy.footage import DATA
from bipoco.evaluation.labels import read_labels
from bipoco.scoring.scorer import Scorer
from bipoco.settings import ModelSettings

ONLY_FALLS = ("night", "far")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, default=DATA)
    bench = Bench(Scorer(ModelSettings()))
    clips = [
        clip for clip in read_labels(parser.parse_args().data / "cameras" / "labels.csv") if clip.happenings
    ]
    originals = [bench.judge(clip) for clip in clips]
    for form in FORMS:
        caught, lost, won, false = 0, [], [], 0
        for original in originals:
            clip = original.clip
            if form in ONLY_FALLS and {label.kind for label in clip.happenings} != {"fall"}:
                continue
            copy = bench.judge(replace(clip, path=copy_of(clip.path, form)))
            false += len(copy.false_events)
            for was, now in zip(original.happenings, copy.happenings, strict=True):
                caught += bool(was.events)
                if bool(was.events) != bool(now.events):
                    (lost if was.events else won).append(clip.name)
        print(f"{form}: of {caught} catches, lost {lost}, won {won}; {false} false", flush=True)


if __name__ == "__main__":
    main()
