import numpy as np
import pytest

from bipoco.results.carryover import Carryover
from bipoco.results.reasons import Reason
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.rules import RuleRun, RuleSettings
from tests.zones.scenes import SIZE, Person, events_in, events_of, lying, rows_of, starts, upright

FLOOR = [[0.4, 0.6], [0.8, 0.6], [0.8, 0.9], [0.4, 0.9]]
EVERYWHERE = [[0, 0], [1, 0], [1, 1], [0, 1]]
DOOR = {"zones": [{"name": "back door", "role": "loiter", "after_s": 20, "area": FLOOR}]}
STORE = {"zones": [{"name": "store room", "role": "keep_out", "area": FLOOR}], "kinds": []}
BED = {"zones": [{"name": "bed", "role": "bed", "area": [[0.4, 0.5], [0.6, 0.5], [0.6, 0.7], [0.4, 0.7]]}]}
IN_BED, ON_FLOOR, AT_BEDSIDE = lying(500, 300), lying(500, 390), upright(500, 390)


def stands(x, start_s, end_s):
    return {start_s: upright(x), end_s: upright(x)}


def test_loitering_starts_at_the_time_limit_and_says_where():
    [event] = events_of(DOOR, {0: upright(300), 2: upright(500), 40: upright(500), 42: upright(300)})
    assert (event.kind, event.zone, round(event.start_s), round(event.end_s)) == (
        "loiter",
        "back door",
        21,
        41,
    )
    assert event.reason == "Stayed in back door past its time limit, for 20 s more"


@pytest.mark.parametrize(
    "people",
    [
        pytest.param(
            [stands(500, 0, 8), stands(505, 15, 18), stands(500, 19, 30)], id="the track is lost twice"
        ),
        pytest.param([stands(500, 0, 10), stands(502, 9, 30)], id="two tracks overlap"),
        pytest.param(
            [{0: upright(500), 10: upright(500), 14: upright(900)}, stands(500, 11, 30)],
            id="a passer-by carries the track off",
        ),
        pytest.param(
            [
                {0: upright(420), 3: upright(720), 4: upright(620)},
                {5: upright(520), 6: upright(420), 30: upright(700)},
            ],
            id="a pacer is hidden for a moment",
        ),
        pytest.param(
            [{0: upright(450), 9: upright(450), 10: upright(350), 12: upright(450), 30: upright(450)}],
            id="they step out for a moment",
        ),
    ],
)
def test_a_stay_survives_when(people):
    assert starts(events_of(DOOR, *people)) == [("loiter", 20)]


@pytest.mark.parametrize("pause_s", [0, 0.3, 1.5, 5])
@pytest.mark.parametrize("to_and_fro", [False, True])
def test_a_stream_of_passers_by_is_not_one_loiterer(pause_s, to_and_fro):
    ends = [(upright(25), upright(975))[:: -1 if to_and_fro and number % 2 else 1] for number in range(8)]
    people = [
        {number * (8 + pause_s): first, number * (8 + pause_s) + 7.9: last}
        for number, (first, last) in enumerate(ends)
    ]
    assert events_of({"zones": [DOOR["zones"][0] | {"area": EVERYWHERE}]}, *people) == []


def test_people_who_take_turns_at_a_door_are_not_one_loiterer():
    turns = [
        {at: upright(25), at + 4: upright(500), at + 14: upright(500), at + 18: upright(975)}
        for at in range(0, 60, 11)
    ]
    assert events_of(DOOR, *turns) == []


def test_intrusion_goes_by_the_feet_and_whatever_the_kinds():
    [event] = events_of(STORE, {0: upright(100), 8: upright(900)})
    assert (event.kind, event.start_s, event.end_s) == (
        "intrusion",
        pytest.approx(3.5),
        pytest.approx(7, abs=0.11),
    )
    walks_in_front, brushes = ({0: upright(100, y), 8: upright(900, y)} for y in (490, 445))
    assert events_of(STORE, walks_in_front) == events_of(STORE, brushes) == []


def test_feet_below_the_picture_are_in_a_zone_that_reaches_its_edge():
    zone = STORE["zones"][0] | {"area": [[0.4, 0.6], [0.8, 0.6], [0.8, 1], [0.4, 1]]}
    assert starts(events_of({"zones": [zone]}, {0: upright(600, 500), 3: upright(600, 500)})) == [
        ("intrusion", 0)
    ]


def test_each_zone_has_its_own_event_and_ignore_areas_come_first():
    other = {"name": "stairs", "role": "keep_out", "area": [[0, 0.6], [0.2, 0.6], [0.2, 0.9], [0, 0.9]]}
    both, people = {"zones": [*STORE["zones"], other]}, (stands(500, 0, 3), stands(100, 0, 3))
    assert {event.zone: event.track_ids for event in events_of(both, *people)} == {
        "stairs": [1],
        "store room": [0],
    }
    assert [event.zone for event in events_of(both | {"ignore": [FLOOR]}, *people)] == ["stairs"]


@pytest.mark.parametrize(
    ("people", "expected"),
    [
        pytest.param(
            [{0: IN_BED, 10: IN_BED, 11: AT_BEDSIDE, 20: AT_BEDSIDE}], [("bed_exit", 11)], id="gets up"
        ),
        pytest.param(
            [{0: IN_BED, 5: IN_BED}, {3600: IN_BED, 3601: AT_BEDSIDE, 3605: upright(900)}],
            [("bed_exit", 3601)],
            id="gets up after an hour under the covers",
        ),
        pytest.param([{0: IN_BED, 5: lying(500, 330), 6: lying(480, 275), 9: IN_BED}], [], id="turns over"),
        pytest.param([{0: AT_BEDSIDE, 3: AT_BEDSIDE, 7: upright(900)}], [], id="stands in front of it"),
        pytest.param(
            [Person({0: upright(200), 3: AT_BEDSIDE, 4: AT_BEDSIDE, 4.8: IN_BED, 30: IN_BED}, down_from_s=4)],
            [],
            id="drops into it",
        ),
        pytest.param(
            [Person({0: IN_BED, 10: IN_BED, 10.5: ON_FLOOR, 20: ON_FLOOR}, down_from_s=10)],
            [("fall", 10), ("bed_exit", 10)],
            id="falls out",
        ),
        pytest.param(
            [Person({0: IN_BED, 20: IN_BED}, 10, Reason.FELL_OUT_OF_SIGHT)],
            [("fall", 11), ("bed_exit", 11)],
            id="rolls off the far side",
        ),
        pytest.param(
            [{0: IN_BED, 20: IN_BED}, Person({10: ON_FLOOR, 20: ON_FLOOR}, down_from_s=10)],
            [("fall", 10), ("bed_exit", 10)],
            id="falls out and leaves their track on the bedding",
        ),
        pytest.param(
            [{0: IN_BED, 20: IN_BED}, {0: IN_BED, 10: IN_BED, 11: AT_BEDSIDE, 20: AT_BEDSIDE}],
            [("bed_exit", 11)],
            id="gets up while another sleeps on",
        ),
        pytest.param(
            [
                Person(
                    {0: upright(100), 5: upright(100), 6: lying(100, 390), 9: lying(100, 390)}, down_from_s=5
                )
            ],
            [("fall", 5)],
            id="falls across the room",
        ),
    ],
)
def test_a_bed_when_someone(people, expected):
    assert starts(events_of(BED, *people)) == expected


@pytest.mark.parametrize("occupant_seen_until_s", [40, 2])
def test_a_carer_who_leans_in_and_walks_away_is_no_exit(occupant_seen_until_s):
    leaning = [450, 245, 560, 350]
    carer = {5: upright(100), 9: AT_BEDSIDE, 10: leaning, 30: leaning, 31: AT_BEDSIDE, 35: upright(900)}
    assert events_of(BED, {0: IN_BED, occupant_seen_until_s: IN_BED}, carer) == []


def test_lying_in_bed_is_no_fall_outside_its_hours_either():
    night = {"zones": [BED["zones"][0] | {"hours": ["22:00-06:00"]}], "timezone": "UTC"}
    falls_out = Person({0: IN_BED, 10: IN_BED, 10.5: ON_FLOOR, 20: ON_FLOOR}, down_from_s=0)
    assert starts(events_of(night, falls_out, recorded_at="2026-03-14T12:00")) == [("fall", 10)]


@pytest.mark.parametrize(
    ("settings", "files", "expected"),
    [
        (DOOR, [stands(500, 0, 8)] * 3, [[], [], [("loiter", 4)]]),
        (BED, [{0: IN_BED, 8: IN_BED}, {0: lying(500, 370), 8: ON_FLOOR}], [[], [("bed_exit", 0)]]),
    ],
)
def test_a_stay_crosses_seams_in_its_stored_form(settings, files, expected):
    stored, found = Carryover().model_dump_json(), []
    for person in files:
        run = RuleRun(RuleSettings.load(settings).rules, SIZE, Carryover.model_validate_json(stored).visitors)
        found.append(starts(events_in(run.apply(rows_of(person)))))
        stored = Carryover(visitors=run.visitors).model_dump_json()
    assert found == expected


@pytest.mark.parametrize("frames", [1, 7, 100])
def test_pieces_of_any_size_give_the_same_scores(frames):
    rules = RuleSettings.load({"zones": DOOR["zones"] + STORE["zones"] + BED["zones"]}).rules
    tracks = rows_of(stands(700, 0, 8), stands(705, 12, 30), Person({0: IN_BED, 9: IN_BED, 12: ON_FLOOR}, 9))
    run = RuleRun(rules, SIZE)
    pieces = [run.apply(tracks[tracks.frame // frames == number]) for number in range(301 // frames + 2)]
    np.testing.assert_array_equal(ScoredTracks.concatenate(pieces).by_kind, rules.apply(tracks, SIZE).by_kind)
