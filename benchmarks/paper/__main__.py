"""Run the paper's ablation, and then each difference from its recipe alone. It resumes where it stopped.

    python -m benchmarks.paper DATA_FOLDER --processes 8 --csv docs/paper.csv

DATA_FOLDER holds the unpacked HR-Avenue and HR-ShanghaiTech. Training takes a GPU if there is one.
"""

import argparse
import multiprocessing
from functools import partial
from itertools import product
from pathlib import Path

from benchmarks.paper.differences import DIFFERENCES
from benchmarks.paper.runs import LOSSES, Run, complete
from benchmarks.paper.table import write_table

DATASETS = ("HR-Avenue", "HR-ShanghaiTech")
TIMESCALES = (3, 5, 13, 25)
SEEDS_FOR_DIFFERENCES = 2

GRID = [Run(*cell) for cell in product(DATASETS, TIMESCALES, LOSSES)]
BEST_CELL = "HR-Avenue", 3, "E"
TRIALS = [Run(*BEST_CELL, *each) for each in product([None, *DIFFERENCES], range(SEEDS_FOR_DIFFERENCES))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--out", type=Path, default=Path("runs/paper"))
    parser.add_argument("--processes", type=int, default=1)
    parser.add_argument("--csv", type=Path, default=Path("runs/paper.csv"))
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    runs = list(dict.fromkeys(GRID + TRIALS))
    with multiprocessing.get_context("spawn").Pool(options.processes) as pool:
        pool.map(partial(complete, data=options.data, out=options.out), runs, chunksize=1)
    write_table(runs, options.out, options.csv)


if __name__ == "__main__":
    main()
