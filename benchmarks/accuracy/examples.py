"""Turn labelled footage into bags of cues.

A label says when something happens, but not to whom. So an example is a bag: everyone's cues over a few
seconds. In a positive bag somebody should pass at some moment, and in a negative bag nobody ever.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from benchmarks.accuracy.altering import ONLY_FOR_FALLS
from benchmarks.accuracy.footage import Footage
from bipoco.arrays import Floats, Ints
from bipoco.evaluation.labels import IGNORE
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.scoring.cues.company import Company
from bipoco.scoring.evidence import gather_evidence
from bipoco.scoring.formula import Judgement, all_cues, is_scored
from bipoco.scoring.model_file import Predictor
from bipoco.scoring.scorer import Scorer
from bipoco.tracks.body import track_from_joints
from bipoco.tracks.from_poses import observed_from_tracks

POSITIVE_S, NEGATIVE_S, FALL_S = 3.0, 2.0, 4.5

# What is positive for each judgement, and which other happenings must not pass it.
KINDS = {
    Judgement.FALL: ({"fall"}, {"run", "ride", "fight", "unusual"}),
    Judgement.FAST: ({"run", "ride"}, {"fall", "unusual"}),
    Judgement.JOG: ({"run"}, {"fall", "unusual"}),
    Judgement.BICYCLE: ({"ride"}, {"run", "fall", "fight", "unusual"}),
    Judgement.WHEELS: ({"ride"}, {"run"}),
    Judgement.FIGHT: ({"fight"}, {"run", "ride", "fall", "unusual"}),
    Judgement.UNUSUAL: ({"unusual"}, {"fall"}),
}

# A kind has two ways to pass, and footage that only one of them can see would mislead the other.
NOT_POSITIVE = {
    Judgement.FALL: ("hall",),  # He is pulled down in a fight, and neither drops far nor lies.
    Judgement.FAST: ("ped2",),  # The frame rate is a guess, and makes the riders as slow as walkers.
    Judgement.WHEELS: ("ped2", "tracks"),
    Judgement.JOG: ("umn",),  # Too small for their limbs to show.
    Judgement.BICYCLE: ("shanghaitech-01_0015",),  # Skateboards.
    Judgement.UNUSUAL: ("waving",),  # It is no fight, but needs no alarm either.
}


@dataclass(frozen=True)
class CueTable:
    """One row for each scored person at each tick of a clip."""

    footage: Footage
    time_s: Floats
    cues: dict[str, Floats]


@dataclass(frozen=True)
class Bag:
    table: CueTable
    rows: Ints
    positive: bool


def cue_table(footage: Footage, predictor: Predictor) -> CueTable:
    times_s, parts = [np.empty(0)], []
    for evidence in gather_evidence([footage.observed], footage.size, predictor):
        if evidence.people:
            grid = evidence.grid
            chosen = is_scored(evidence) & np.isin(
                grid.first_tick + np.arange(len(grid.time_s)), evidence.ticks
            )
            times_s.append(grid.time_s[np.nonzero(chosen)[1]])
            parts.append({name: cue[chosen] for name, cue in all_cues(evidence, Company.of(grid)).items()})
    cues = {
        name: np.concatenate([part[name] for part in parts], dtype=np.float32) for name in (parts or [{}])[0]
    }
    return CueTable(footage, np.concatenate(times_s), cues)


def stopped_while_low(table: CueTable) -> Iterator[Footage]:
    """An ordinary clip that ends in a bend or a squat, so that getting up isn't all that tells a fall."""
    footage = table.footage
    if table.cues and not (footage.labels or footage.whole):
        cues = table.cues
        low = (
            cues["collapse"]
            * cues["near"]
            * cues["upright_before"]
            * cues["sure"]
            * (1 - cues["leaves_below"])
        )
        if low.max() > 0.25:
            end_s = table.time_s[low.argmax()] + 0.5
            yield replace(
                footage, name=f"{footage.name}, stopped", observed=footage.observed.between(end_s - 5, end_s)
            )


def as_track_file(footage: Footage, scorer: Scorer) -> Footage:
    """As if another program had found the same poses."""
    rows = ScoredTracks.concatenate([each.tracks for each in scorer.stream([footage.observed], footage.size)])
    people = (rows[rows.track_id == track_id] for track_id in np.unique(rows.track_id))
    tracks = (
        track_from_joints(int(each.track_id[0]), each.time_s, each.observed, each.confidence)
        for each in people
    )
    return replace(
        footage, observed=observed_from_tracks(list(filter(None, tracks)), footage.observed.frame_times_s)
    )


def bags(table: CueTable, judgement: Judgement) -> Iterator[Bag]:
    footage, time_s = table.footage, table.time_s
    if len(time_s) == 0 or (footage.form in ONLY_FOR_FALLS and judgement is not Judgement.FALL):
        return
    if footage.whole:
        if judgement is Judgement.FIGHT or (
            not footage.labels and judgement in (Judgement.FALL, Judgement.UNUSUAL)
        ):
            yield Bag(table, np.arange(len(time_s)), bool(footage.labels))
        return
    positive_kinds, negative_kinds = KINDS[judgement]
    # Naming only has to tell riders from runners.
    negative = np.full(len(time_s), judgement is not Judgement.WHEELS)
    for kind, start_s, end_s in sorted(footage.labels, key=lambda label: label[0] not in negative_kinds):
        if kind in negative_kinds:
            negative |= (time_s >= start_s) & (time_s <= end_s)
        elif kind != IGNORE or judgement is not Judgement.WHEELS:
            negative &= (time_s < start_s - 1) | (time_s > end_s + 1)
        if kind in positive_kinds and not footage.name.startswith(NOT_POSITIVE.get(judgement, ())):
            edges = np.linspace(start_s, end_s, max(round((end_s - start_s) / POSITIVE_S), 1) + 1)
            for first_s, last_s in pairwise(
                [start_s - 0.3, min(end_s + 0.5, start_s + FALL_S)] if kind == "fall" else edges
            ):
                if len(rows := np.flatnonzero((time_s >= first_s) & (time_s <= last_s))):
                    yield Bag(table, rows, True)
    for stretch in np.unique(time_s[negative] // NEGATIVE_S):
        yield Bag(table, np.flatnonzero(negative & (time_s // NEGATIVE_S == stretch)), False)
