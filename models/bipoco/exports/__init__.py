"""Results as files for people and spreadsheets."""

from bipoco.exports.tables import events_csv, frames_csv
from bipoco.results.timeline import timeline_png

__all__ = ["events_csv", "frames_csv", "timeline_png"]
