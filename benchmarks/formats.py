"""Does a clip keep its events however it is saved? Run from the repository's root:

    python -m benchmarks.formats CLIP [--frames FIRST:STOP] [--only FORM...]

The clip is written again at 25 fps in each form of tests/video/forms.py, and compared with a plain H.264 MP4.
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from bipoco import VideoScorer
from tests.video.clips import read_pictures, write_clip
from tests.video.forms import FORMS, SAME_EVENT_S, event_shift_s


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clip", type=Path)
    parser.add_argument("--frames", default="0:1000", metavar="FIRST:STOP")
    parser.add_argument("--only", nargs="+", choices=FORMS, default=list(FORMS), metavar="FORM")
    arguments = parser.parse_args()
    pictures = read_pictures(arguments.clip, *map(int, arguments.frames.split(":")))
    scorer = VideoScorer()
    shifts_s = []
    with TemporaryDirectory() as folder:
        expected = scorer.score(write_clip(Path(folder, "reference"), pictures)).events
        if not expected:
            sys.exit("The clip has no event to keep.")
        print(f"{'reference':22} {'':8} {[(event.start_s, event.end_s) for event in expected]}")
        for form in arguments.only:
            events = scorer.score(FORMS[form](Path(folder, form), pictures)).events
            shifts_s.append(event_shift_s(expected, events))
            spans = [(event.start_s, event.end_s) for event in events]
            print(f"{form:22} {shifts_s[-1]:6.2f} s {spans}", flush=True)
    kept = sum(shift_s <= SAME_EVENT_S for shift_s in shifts_s)
    print(f"{kept} of {len(shifts_s)} forms keep the events; the largest shift is {max(shifts_s):.2f} s.")
    sys.exit(kept < len(shifts_s))


if __name__ == "__main__":
    main()
