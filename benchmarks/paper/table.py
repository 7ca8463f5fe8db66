"""Write the finished runs as a CSV file, beside the published figures."""

import csv
import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.paper.runs import Run

PUBLISHED = Path(__file__).with_name("published.csv")
"""Tables 2 to 4 of Kanu-Asiegbu, Vasudevan and Du, "BiPOCO". Our copy of table 2 has no column "None"."""

_FIGURES = ("summed", "flattened", "normal_error_px", "anomalous_error_px")


def write_table(runs: Sequence[Run], out: Path, path: Path) -> None:
    rows = [row for run in runs if run.path(out).exists() for row in _rows(run, out)]
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0], lineterminator="\n")
        writer.writeheader()
        writer.writerows(sorted(rows, key=lambda row: (bool(row["difference"]), row["dataset"])))


def _rows(run: Run, out: Path) -> Iterator[dict]:
    report = json.loads(run.path(out).read_text())
    reports = {run.dataset: report}
    if run.dataset == "HR-Avenue" and not run.difference:
        reports["Avenue"] = report["with_left_out_frames"]
    for dataset, own in reports.items():
        cell = {"dataset": dataset, "timescale": str(run.timescale), "losses": run.losses}
        published = next(
            (
                row
                for row in csv.DictReader(PUBLISHED.read_text().splitlines())
                if cell.items() <= row.items()
            ),
            {},
        )
        yield {
            **cell,
            "difference": run.difference or "",
            "seed": run.seed,
            "trained_on": report["trained_on"],
            **{
                f"{pooling}_{protocol}": f"{aucs[protocol]:.3f}"
                for pooling, aucs in own["pooling"].items()
                for protocol in ("paper_protocol", "all_frames")
            },
            **{f"{kind}_error_px": f"{error:.2f}" for kind, error in own["joint_error_px"].items()},
            **{f"published_{name}": published.get(name, "") for name in _FIGURES},
        }
