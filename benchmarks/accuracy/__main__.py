"""Measure the scorer on the development footage and its altered copies, or on the held-out footage.

    python -m benchmarks.accuracy [--held-out [FOLDER...] | --checked-mount]

Failures on the held-out footage are not listed. Every choice that is made in view of its figures spends them.
"""

import argparse
from pathlib import Path

from benchmarks.accuracy.altering import CHECKED_MOUNT
from benchmarks.accuracy.footage import DATA, FOLDERS, Bench, development_clips, labelled, remounted_clips
from benchmarks.accuracy.report import print_measures
from bipoco.results.kinds import Kind
from bipoco.rules import Rules
from bipoco.scoring.scorer import Scorer
from bipoco.settings import ModelSettings

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("--data", type=Path, default=DATA)
parser.add_argument("--held-out", nargs="*", choices=FOLDERS, help="all, unless some are named")
parser.add_argument("--checked-mount", action="store_true", help="remounted copies that are in no fit")
arguments = parser.parse_args()
bench, scorer = Bench(), Scorer(ModelSettings())
if arguments.held_out is not None:
    folders = arguments.held_out or FOLDERS
    clips = [clip for folder in folders for clip in labelled(arguments.data, folder, held_out=True)]
elif arguments.checked_mount:
    clips = remounted_clips(arguments.data, CHECKED_MOUNT)
else:
    clips = development_clips(arguments.data, bench)
print_measures([bench.judge(clip, scorer) for clip in clips], failures=arguments.held_out is None)
if fights := [clip for clip in clips if clip.path.parent.name.endswith("fights")]:
    print("For a camera that watches only for fights,", end=" ")
    print_measures([bench.judge(clip, scorer, Rules(kinds=[Kind.FIGHT])) for clip in fights], failures=False)
