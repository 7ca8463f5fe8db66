"""Do the catches hold when each clip is encoded again or mirrored, and the falls at night or from afar?

    python -m benchmarks.accuracy.copies

The first run writes and tracks the copies. Later ones take a minute.
"""

import argparse
from dataclasses import replace
from itertools import product
from pathlib import Path

from benchmarks.accuracy.altering import FORMS, ONLY_FOR_FALLS, copy_of
from benchmarks.accuracy.bench import Bench
from benchmarks.accuracy.footage import DATA, HELD_OUT_CAMERAS, is_only_falls
from bipoco.evaluation.labels import read_labels
from bipoco.scoring.scorer import Scorer
from bipoco.settings import ModelSettings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, default=DATA)
    bench = Bench(Scorer(ModelSettings()))
    clips = [
        clip for clip in read_labels(parser.parse_args().data / "cameras" / "labels.csv") if clip.happenings
    ]
    originals = [bench.judge(clip) for clip in clips]
    for form, held_out in product(FORMS, (True, False)):
        caught, lost, won, false = 0, [], [], 0
        for original in originals:
            clip = original.clip
            if (clip.camera in HELD_OUT_CAMERAS) != held_out or (
                form in ONLY_FOR_FALLS and not is_only_falls(clip)
            ):
                continue
            copy = bench.judge(replace(clip, path=copy_of(clip.path, form)))
            false += len(copy.false_events)
            for was, now in zip(original.happenings, copy.happenings, strict=True):
                caught += bool(was.events)
                if bool(was.events) != bool(now.events):
                    (lost if was.events else won).append(clip.name)
        part = "held out" if held_out else "development"
        print(f"{form}, {part}: of {caught} catches, lost {lost}, won {won}; {false} false", flush=True)


if __name__ == "__main__":
    main()
