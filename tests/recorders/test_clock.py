"""When a recording began: zones, summer time and metadata."""

import os
import time
from datetime import UTC, datetime, timedelta

import pytest

from bipoco.errors import InputError
from bipoco_cli.recorders.clock import RecorderClock, parse_zone
from tests.video.clips import write_clip

LONG_AFTER = "2026-12-01T00:00:00Z"


@pytest.fixture(autouse=True)
def in_berlin():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()


@pytest.fixture
def remarks():
    return []


@pytest.fixture
def start_of(tmp_path, remarks):
    def start_of(name, written=LONG_AFTER, zone=None, creation_time=None, **options):
        tags = {"creation_time": creation_time} if creation_time else {}
        write_clip(tmp_path / name, prepare=lambda output, _: output.metadata.update(tags))
        os.utime(tmp_path / name, (0, datetime.fromisoformat(written).timestamp()))
        start = RecorderClock(remarks.append, zone and parse_zone(zone), **options).start_of(tmp_path / name)
        return start and f"{start.astimezone(UTC):%m-%d %H:%M:%S}"

    return start_of


@pytest.mark.parametrize(
    ("name", "options", "utc", "remark"),
    [
        ("0001.mp4", {}, None, "--use-mtime"),
        ("0001.mp4", {"creation_time": "1970-01-01T00:00:01Z"}, None, "--use-mtime"),
        ("0001.mp4", {"creation_time": "2026-07-01T10:00:00Z"}, "07-01 10:00:00", "metadata"),
        ("0001.mp4", {"use_mtime": True}, "11-30 23:59:59", None),
        ("20260701_120000.mp4", {}, "07-01 10:00:00", "this machine's"),
        (
            "20260701_120000.mp4",
            {"creation_time": "2026-09-01T10:00:00Z"},
            "07-01 10:00:00",
            "this machine's",
        ),
        ("20260701_120000.mp4", {"zone": "America/New_York"}, "07-01 16:00:00", None),
        ("20260701_120000.mp4", {"zone": "+05:30"}, "07-01 06:30:00", None),
        ("20260701_120000Z.mp4", {"zone": "+05:30"}, "07-01 12:00:00", None),
        ("20261025_023000.mp4", {"written": "2026-10-25T00:30:02Z"}, "10-25 00:30:00", "this machine's"),
        ("20261025_023000.mp4", {"written": "2026-10-25T01:30:02Z"}, "10-25 01:30:00", "this machine's"),
        ("03-04-2026 12.00.00.mp4", {"written": "2026-04-03T12:01Z", "zone": "UTC"}, "04-03 12:00:00", None),
    ],
)
def test_a_start_is_found_and_each_assumption_is_told(start_of, remarks, name, options, utc, remark):
    assert start_of(name, **options) == utc
    assert [remark in each for each in remarks] == ([True] if remark else [])


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("03-04-2026 12.00.00.mp4", {}, "4 March or 3 April. Add --date-order"),
        ("20261025_023000.mp4", {}, r"clocks were changed.*\+0200 or \+0100"),
        ("20261025_023000.mp4", {"zone": "Europe/Berlin"}, "clocks were changed"),
        ("20260329_023000.mp4", {"zone": "Europe/Berlin"}, "clocks were changed"),
        ("20260701_120000.mp4", {"written": "2026-07-01T12:00:05Z"}, "2 h from.*--timezone"),
        ("0001.mp4", {"zone": "CET"}, "no time zone for certain"),
        ("0001.mp4", {"zone": "Europe/Bonn"}, "no time zone for certain"),
    ],
)
def test_an_ambiguous_time_gets_a_message(start_of, name, options, message):
    with pytest.raises(InputError, match=message):
        start_of(name, **options)


def test_a_time_that_has_not_come_gets_a_message(start_of):
    with pytest.raises(InputError, match="180 min ahead"):
        start_of(f"{datetime.now(UTC) + timedelta(hours=3):%Y%m%d_%H%M%S}.mp4", zone="UTC")
