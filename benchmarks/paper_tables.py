"""Lay out the ablation's runs beside the published figures, as Markdown."""

from collections import defaultdict
from typing import Any

import numpy as np

Cell = tuple[str, int, str]
"""The data set, timescale and mix of losses."""

CONSTRAINTS = {
    "B": ["bone"],
    "E": ["endpoint"],
    "J": ["joint"],
    "B-E": ["bone", "endpoint"],
    "B-J": ["bone", "joint"],
    "E-J": ["endpoint", "joint"],
    "All": ["bone", "endpoint", "joint"],
    "None": [],
}

# Kanu-Asiegbu, Vasudevan and Du, "BiPOCO", tables 2 to 4, for the subset that we run by default:
# AUC by summed and by flattened error, then the joint error of normal and of anomalous frames.
# The text that we worked from has no "None" column in table 2, and table 4 covers only Avenue.
PUBLISHED: dict[Cell, tuple[float | None, float | None, str]] = {
    ("Avenue", 3, "None"): (None, None, "2.39 / 3.34"),
    ("Avenue", 3, "E"): (0.772, 0.802, "4.83 / 6.78"),
    ("Avenue", 3, "B-J"): (0.677, 0.693, "2.46 / 3.30"),
    ("Avenue", 5, "None"): (None, None, "2.72 / 3.94"),
    ("Avenue", 5, "E"): (0.740, 0.786, "3.93 / 5.24"),
    ("Avenue", 5, "B-J"): (0.725, 0.766, "2.53 / 3.89"),
    ("HR-Avenue", 3, "None"): (None, None, "2.38 / 2.88"),
    ("HR-Avenue", 3, "E"): (0.852, 0.870, "4.84 / 6.68"),
    ("HR-Avenue", 3, "B-J"): (0.697, 0.708, "2.45 / 2.89"),
    ("HR-Avenue", 5, "None"): (None, None, "2.71 / 3.52"),
    ("HR-Avenue", 5, "E"): (0.779, 0.788, "3.92 / 4.92"),
    ("HR-Avenue", 5, "B-J"): (0.754, 0.739, "2.53 / 3.65"),
    ("HR-ShanghaiTech", 3, "None"): (0.715, 0.717, "-"),
    ("HR-ShanghaiTech", 3, "E"): (0.625, 0.627, "-"),
    ("HR-ShanghaiTech", 3, "B-J"): (0.720, 0.715, "-"),
    ("HR-ShanghaiTech", 5, "None"): (0.736, 0.739, "-"),
    ("HR-ShanghaiTech", 5, "E"): (0.680, 0.687, "-"),
    ("HR-ShanghaiTech", 5, "B-J"): (0.742, 0.749, "-"),
}


def render_tables(runs: list[tuple[Cell, dict[str, Any]]]) -> str:
    """Each figure is the mean and standard deviation over seeds."""
    cells: defaultdict[Cell, list[dict[str, Any]]] = defaultdict(list)
    for (dataset, timescale, loss), report in runs:
        cells[dataset, timescale, loss].append(report)
        if dataset == "HR-Avenue":
            cells["Avenue", timescale, loss].append(report["with_left_out_frames"])

    protocols = ("published", "paper's protocol", "all frames")
    auc_rows = [[f"{pooling}: {protocol}" for pooling in ("Summed", "Flattened") for protocol in protocols]]
    error_rows = [["Published: normal / anomalous", "Ours: normal / anomalous"]]
    labels = [["Data set", "Timescale", "Losses"]]
    for cell, reports in sorted(cells.items(), key=lambda item: item[0][:2]):
        *published_aucs, published_errors = PUBLISHED.get(cell, (None, None, "-"))
        row = []
        for pooling, published in zip(("summed", "flattened"), published_aucs, strict=True):
            row.append("-" if published is None else f"{published:.3f}")
            for protocol in ("paper_protocol", "all_frames"):
                aucs = [report["pooling"][pooling][protocol] for report in reports]
                row.append(f"{np.mean(aucs):.3f} ± {np.std(aucs):.3f}")
        errors = [np.mean([r["joint_error_px"][kind] for r in reports]) for kind in ("normal", "anomalous")]
        labels.append([str(part) for part in cell])
        auc_rows.append(row)
        error_rows.append([published_errors, f"{errors[0]:.2f} / {errors[1]:.2f}"])
    return f"Frame AUC\n\n{_table(labels, auc_rows)}\n\nJoint error, pixels\n\n{_table(labels, error_rows)}"


def _table(labels: list[list[str]], values: list[list[str]]) -> str:
    header, *rows = (label + value for label, value in zip(labels, values, strict=True))
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))
