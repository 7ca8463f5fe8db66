"""The report, as JSON and as CSV."""

from collections.abc import Iterator

from fastapi import APIRouter, Response

from bipoco.exports.tables import csv_line
from bipoco.results.kinds import KINDS
from bipoco_service.context import TheCaller
from bipoco_service.downloads import answers_with, attachment
from bipoco_service.events.queries import CamerasAndPeriod, TheTimeZone
from bipoco_service.report.figures import make_report
from bipoco_service.report.schemas import Figures, PeriodReport, VerdictCounts

router = APIRouter(tags=["Report"])


@router.get("/v1/report")
def get_report(caller: TheCaller, wanted: CamerasAndPeriod, zone: TheTimeZone) -> PeriodReport:
    """By default for all time and every camera. Days are those of `timezone`."""
    return make_report(caller.gateway, caller.owner, wanted, zone)


@router.get("/v1/report.csv", **answers_with("text/csv"))
def export_report(caller: TheCaller, wanted: CamerasAndPeriod, zone: TheTimeZone) -> Response:
    """The same: a row for the total, one for each camera, and one for each day."""
    report = make_report(caller.gateway, caller.owner, wanted, zone)
    return Response("".join(_lines(report)), 200, attachment("bipoco", "report.csv"), "text/csv")


def _lines(report: PeriodReport) -> Iterator[str]:
    yield csv_line(["row", "camera", "day", *_cells(report.total)])
    yield csv_line(["total", None, None, *_cells(report.total).values()])
    for camera in report.cameras:
        yield csv_line(["camera", camera.camera, None, *_cells(camera).values()])
    for day in report.days:
        yield csv_line(["day", None, day.day.isoformat(), *_cells(day).values()])


def _cells(figures: Figures) -> dict[str, object]:
    """The kinds come last, so that a new one moves no column."""
    cells: dict[str, object] = figures.model_dump(include={"events", "unacknowledged", "unwatched_s"})
    groups = {"time_on_floor": figures.time_on_floor, "time_to_acknowledge": figures.time_to_acknowledge}
    counts = {kind.value: figures.kinds.get(kind, VerdictCounts()) for kind in KINDS}
    for prefix, group in [*groups.items(), *counts.items()]:
        cells |= {f"{prefix}_{name}": value for name, value in vars(group).items()}
    return cells
