"""One line for each event, on standard error. Pass fields such as `job_id` in `extra`."""

import json
import logging
import sys
from datetime import UTC, datetime
from typing import Any

from bipoco_store.settings import ServiceSettings

_BUILT_IN = {*vars(logging.makeLogRecord({})), "message", "asctime", "color_message"}


def _fields(record: logging.LogRecord) -> dict[str, Any]:
    return {name: value for name, value in vars(record).items() if name not in _BUILT_IN}


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "pid": record.process,
            "message": record.getMessage(),
            **_fields(record),
        }
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return json.dumps(line, default=str)


class TextFormatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        fields = (f"{name}={value!r}" for name, value in _fields(record).items())
        return " ".join(
            [self.formatTime(record, "%H:%M:%S"), f"{record.levelname:7}", record.message, *fields]
        )


def configure_logs(settings: ServiceSettings) -> None:
    log_format = settings.log_format or ("text" if sys.stderr.isatty() else "json")
    handler = logging.StreamHandler()
    handler.setFormatter(TextFormatter() if log_format == "text" else JsonFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    for package in ("bipoco", "bipoco_store", "bipoco_worker", "bipoco_service"):
        logging.getLogger(package).setLevel(logging.INFO)
