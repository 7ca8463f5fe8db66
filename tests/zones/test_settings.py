import json
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from bipoco.errors import InputError
from bipoco.results.kinds import SCORED_KINDS, Kind
from bipoco.results.reasons import Reason
from bipoco.rules import RuleSettings
from bipoco.zones.hours import in_hours
from tests.zones.scenes import SIZE, events_of, rows_of, starts, upright

SQUARE = [[0.4, 0.6], [0.8, 0.6], [0.8, 0.9], [0.4, 0.9]]
STORE = {"name": "store", "role": "keep_out", "area": SQUARE}
INTRUDER = {0: upright(500), 20: upright(500)}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"zones": [STORE | {"area": [[0, 0], [1, 1], [1, 0], [0, 1]]}]}, "zones.0.area: .* crosses itself"),
        ({"zones": [STORE | {"area": [[0, 0], [0.5, 0.5], [1, 1]]}]}, "zones.0.area: .* encloses nothing"),
        ({"zones": [STORE | {"area": [[0, 0], [640, 0], [640, 360]]}]}, "zones.0.area: .* not pixels"),
        ({"zones": [STORE | {"area": SQUARE * 26}]}, "zones.0.area: .* at most 100"),
        ({"zones": [STORE | {"role": "sofa"}]}, "zones.0.role: .*'keep_out'"),
        ({"zones": [STORE | {"name": " \u200b"}]}, "zones.0.name: .* blank"),
        ({"zones": [STORE | {"after_s": 5}]}, "zones.0.after_s: Only .* `loiter`"),
        ({"zones": [STORE, STORE | {"name": "Store "}]}, "zones: Two zones have the name 'store'"),
        ({"zones": [STORE | {"name": str(number)} for number in range(21)]}, "zones: .* at most 20"),
        ({"zones": [STORE | {"hours": ["10pm-6am"]}]}, "zones.0.hours.0: '10pm-6am' can't be read"),
        ({"hours": {"run": ["25:00-26:00"]}}, "hours.run.0: .* can't be read"),
        ({"hours": {"run": ["Mo-Fr 08:00-17:00"]}}, "hours.run.0: .* can't be read"),
        ({"hours": {"run": ["08:00-08:00"]}}, "hours.run.0: .* 00:00-24:00"),
        ({"hours": {"fall": ["08:00-17:00"]}}, "hours: .* `fall` can't have hours"),
        ({"timezone": "Europe/Atlantis"}, "timezone: There is no time zone"),
        ({"timezone": "../zoneinfo"}, "timezone: There is no time zone"),
        ({"sensitivity": {"fight": "highest"}}, "sensitivity.fight: "),
        ({"zone": []}, "zone: Extra"),
    ],
)
def test_a_refusal_names_the_field(settings, message):
    with pytest.raises(InputError, match=message):
        RuleSettings.load(settings)


def test_a_file_may_be_what_the_service_takes_or_what_it_answers(tmp_path):
    path, sent = tmp_path / "camera.json", {"url": "rtsp://camera/1", "notify": ["ward-3"], "zones": [STORE]}
    for document in (sent, sent | {"name": "hall", "status": {}, "links": {}}):
        path.write_text(json.dumps(document), "utf-8-sig")
        assert RuleSettings.load(path).rules.kinds == (*SCORED_KINDS, Kind.INTRUSION)
    for text in ("zones: []", "[]"):
        path.write_text(text)
        with pytest.raises(InputError, match=r"camera\.json"):
            RuleSettings.load(path)


@pytest.mark.parametrize(
    ("span", "within", "outside"),
    [
        ("22:00-06:00", ["03-13T22:00+01", "03-14T05:59+01"], ["03-13T21:59+01", "03-14T06:00+01"]),
        ("Mon-Fri 8:00 - 17:00", ["03-13T16:59+01"], ["03-14T12:00+01"]),
        ("Fri 22:00-06:00", ["03-14T03:00+01"], ["03-13T03:00+01", "03-14T23:00+01"]),
        ("Sun 22:00-06:00", ["03-16T03:00+01"], ["03-15T03:00+01"]),
        ("Sat-Mon", ["03-14T00:00+01", "03-16T23:59+01"], ["03-17T00:00+01"]),
        ("tuesday, Thu 18:00-24:00", ["03-12T23:59+01"], ["03-11T20:00+01", "03-13T00:00+01"]),
        # Summer time begins on 29 March, and ends on 25 October, when 02:30 comes twice.
        ("22:00-06:00", ["03-28T04:30Z", "03-29T03:59Z"], ["03-29T04:00Z"]),
        ("02:00-03:00", ["10-25T00:30Z", "10-25T01:30Z"], ["10-25T02:00Z", "03-29T01:00Z"]),
    ],
)
def test_hours_follow_the_clock_on_the_wall(span, within, outside):
    epoch_s = np.array([datetime.fromisoformat(f"2026-{each}").timestamp() for each in within + outside])
    found = in_hours([span], epoch_s, ZoneInfo("Europe/Berlin"))
    assert found.tolist() == [True] * len(within) + [False] * len(outside)


@pytest.mark.parametrize(
    "settings",
    [
        {"zones": [STORE | {"hours": ["22:00-06:00"]}]},
        {"zones": [STORE], "hours": {"intrusion": ["22:00-06:00"]}},
    ],
)
def test_hours_apply_to_a_zone_or_a_kind_and_an_unknown_time_is_within_them(settings):
    settings |= {"timezone": "Asia/Tokyo"}
    for recorded_at in ("2026-03-14T21:59:50", "2026-03-14T12:59:50Z"):
        assert starts(events_of(settings, INTRUDER, recorded_at=recorded_at)) == [("intrusion", 10)]
        assert RuleSettings.load(settings).rules_at(recorded_at).warnings == []
    assert starts(events_of(settings, INTRUDER)) == [("intrusion", 0)]
    assert "time isn't known" in RuleSettings.load(settings).rules.warnings[0]


@pytest.mark.parametrize(("level", "raised"), [("low", 1), ("normal", 2), ("high", 3)])
def test_sensitivity_moves_one_kinds_threshold_and_keeps_the_order(level, raised):
    tracks = rows_of({0: upright(500), 0.3: upright(500)})
    tracks.by_kind[:, Kind.RUN.column] = tracks.by_kind[:, Kind.FALL.column] = [0.2, 0.4, 0.6, 0.8]
    by_kind = RuleSettings.load({"sensitivity": {"run": level}}).rules.apply(tracks, SIZE).by_kind
    assert (by_kind[:, Kind.RUN.column] > 0.5).sum() == raised
    assert (np.diff(by_kind[:, Kind.RUN.column]) > 0).all()
    assert by_kind[:, Kind.FALL.column].tolist() == [0.2, 0.4, 0.6, 0.8]


def test_high_sensitivity_makes_no_event_of_what_a_profile_only_ranks():
    tracks, unusual = rows_of({0: upright(500), 0.1: upright(500)}), Kind.UNUSUAL.column
    tracks.by_kind[:, unusual], tracks.reason[:, unusual] = 0.45, [Reason.STANDS_OUT, Reason.UNPREDICTED]
    by_kind = RuleSettings.load({"sensitivity": {"unusual": "high"}}).rules.apply(tracks, SIZE).by_kind
    assert (by_kind[:, unusual] > 0.5).tolist() == [False, True]
