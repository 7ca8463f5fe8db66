"""The tables that `bipoco evaluate` prints."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rich.console import RenderableType
from rich.table import Column, Table

from bipoco_cli.inputs import printable

Report = dict[str, Any]

_PROTOCOLS = {"all_frames": "All frames", "per_clip": "Per-clip mean", "paper_protocol": "Paper's protocol"}
_GROUPS = {"baselines": "no model: {}", "pooling": "{} error"}


def describe(report: Report) -> Iterator[RenderableType]:
    if "cameras" in report:
        yield from _event_measures(report)
    else:
        yield _auc_table(report)
    if "quiet_clips" in report:
        yield from _clip_list(report)


def before_and_after(before: Report, after: Report | None) -> Table:
    reports = {"Before": before, "After": after} if after else {"Before": before}
    table = _table("", *reports)
    for kind, own in before["kinds"].items():
        if own["happenings"]:
            named = (_of(each["kinds"][kind]["named"], own["happenings"]) for each in reports.values())
            table.add_row(f"Named: {kind}", *named)
    table.add_row("False events", *(_alarms(each)[1] for each in reports.values()))
    table.add_row("False events an hour", *(_alarms(each)[2] for each in reports.values()))
    return table


def _event_measures(report: Report) -> Iterator[RenderableType]:
    overall, whole = report["overall"], report["whole_clips"]
    cameras = _table("Camera", "Caught", "Named", "Delay", "Normal", "False", "An hour", "Alarm")
    for name, own in report["cameras"].items():
        cameras.add_row(printable(Path(name)), *_catches(own), _seconds(own["median_delay_s"]), *_alarms(own))
    yield cameras
    kinds = _table("Kind", "Caught", "Named", "Median delay", "Longest", "False")
    for name, own in (*overall["kinds"].items(), ("all", overall)):
        if own["happenings"] or own["false_events"] or own is overall:
            delays = _seconds(own["median_delay_s"]), _seconds(own["longest_delay_s"])
            kinds.add_row(name, *_catches(own, with_share=True), *delays, str(own["false_events"]))
    yield kinds
    normal, false, rate, alarm = _alarms(overall)
    yield (
        f"False events: {false} in {normal} of normal time, or {rate} an hour.\n"
        f"Normal time under alarm: {alarm}."
        if overall["normal_s"]
        else "The clips have no normal time, so false events can't be measured."
    )
    if whole["auc"] is not None:
        eventful, ordinary = (
            _of(whole[key]["with_event"], whole[key]["clips"], True) for key in ("eventful", "ordinary")
        )
        yield (
            f"Clip AUC by peak score: {_figure(whole['auc'])}.\n"
            f"Clips with an event: {eventful} with an incident, {ordinary} without."
        )


def _catches(measures: Report, with_share: bool = False) -> tuple[str, str]:
    caught = measures["caught"]
    return _of(caught, measures["happenings"], with_share), _of(measures["named"], caught, with_share)


def _alarms(measures: Report) -> tuple[str, str, str, str]:
    normal_s, rate, share = measures["normal_s"], measures["false_events_per_hour"], measures["alarm_share"]
    return (
        f"{normal_s:.0f} s" if normal_s < 120 else f"{normal_s / 60:.1f} min",
        str(measures["false_events"]),
        "-" if rate is None else f"{rate:.1f}",
        "-" if share is None else f"{share:.2%}",
    )


def _auc_table(report: Report) -> Table:
    rows = {"score": report["auc"]}
    if "validation" in report:
        rows |= {"  validation clips": report["validation"], "  other clips": report["held_out"]}
    if "with_profile" in report:
        rows["score with a profile"] = report["with_profile"]["auc"]
    if "prediction_error" in report:
        rows["prediction error alone"] = report["prediction_error"]["auc"]
    for group, label in _GROUPS.items():
        rows |= {label.format(name): aucs for name, aucs in report.get(group, {}).items()}
    table = Table("Frame AUC", *_PROTOCOLS.values(), box=None)
    for label, aucs in rows.items():
        table.add_row(label, *(_figure(aucs[protocol]) for protocol in _PROTOCOLS))
    return table


def _clip_list(report: Report) -> Iterator[RenderableType]:
    table = Table("Clip", "Role", "AUC", "Caught", "Events (frames)", box=None)
    for clip in report["clips"]:
        caught = _of(clip["caught"], clip["anomalies"])
        events = " ".join(f"{first}-{last}" for first, last in clip["events"])
        table.add_row(printable(Path(clip["file"])), clip["role"], _figure(clip["auc"]), caught, events)
    events, quiet = report["event_clips"], report["quiet_clips"]
    yield table
    yield (
        f"Event clips caught: {events['caught']} of {events['total']}\n"
        f"Events in {quiet['total']} quiet clips: {quiet['events']}"
    )


def _table(first: str, *figures: str) -> Table:
    columns = (Column(name, justify="right", no_wrap=True) for name in figures)
    return Table(Column(first, overflow="fold"), *columns, box=None, pad_edge=False)


def _of(part: int, whole: int, with_share: bool = False) -> str:
    return "-" if not whole else f"{part} of {whole}" + (f" ({part / whole:.0%})" if with_share else "")


def _seconds(value: float | None) -> str:
    return "-" if value is None else f"{value:.1f} s"


def _figure(auc: float | None) -> str:
    return "-" if auc is None else f"{auc:.3f}"
