"""What a live camera keeps for a profile: minutes of samples, with no pictures and no skeletons."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict

import numpy as np

from bipoco.errors import InputError
from bipoco.profiles.profile import same_shape
from bipoco.profiles.samples import SAMPLE, Sampler, SampleRecords, Samples, one_a_moment
from bipoco.results import packing
from bipoco.results.result import ModelInfo
from bipoco.results.scored_tracks import ScoredTracks

SAMPLE_FORMAT = 1
MINUTE_S = 60


class MinuteSampler:
    """For one segment of a stream. Minutes with nobody in them count too, for the rate of false alarms."""

    def __init__(self, model: ModelInfo, size: tuple[int, int]) -> None:
        self._model, self._size = model, size
        self._sampler = Sampler(size)
        self._records: list[SampleRecords] = []
        self._start_s = self._end_s = 0.0

    @property
    def is_full(self) -> bool:
        return self._end_s - self._start_s >= MINUTE_S

    def add(self, tracks: ScoredTracks, until_s: float) -> None:
        if len(tracks):
            self._records.append(self._sampler.take(tracks))
        self._end_s = until_s

    def skip(self, until_s: float) -> None:
        """Leave out the minute so far, and all before `until_s`."""
        self._records, self._start_s, self._end_s = [], until_s, until_s

    def pack(self, started_at: float) -> bytes | None:
        """The minute so far, if any. `started_at` is the segment's start, in seconds since 1970."""
        records = one_a_moment(np.concatenate([np.empty(0, SAMPLE), *self._records]))
        records["time_s"] += round(started_at)  # Whole seconds keep the samples in their moments.
        about = {"model": asdict(self._model), "size": self._size, "duration_s": self._end_s - self._start_s}
        packed = packing.pack(records, format=SAMPLE_FORMAT, **about) if self._end_s > self._start_s else None
        self.skip(self._end_s)
        return packed


def samples_of_minutes(name: str, minutes: Iterable[bytes], view: list[float] | None) -> list[Samples]:
    """From the oldest minute to the newest. Those with another shape than the newest are another view."""
    blocks = [block for minute in minutes for block in packing.blocks(minute)]
    if not blocks:
        raise InputError(f"{name} has not been watched for a whole minute in that time.")
    if (newest_format := max(header["format"] for header, _ in blocks)) > SAMPLE_FORMAT:
        raise InputError(f"The camera's sample has format {newest_format}; upgrade BiPOCO to use it.")
    size = tuple(blocks[-1][0]["size"])
    records, duration_s = defaultdict(list), defaultdict[ModelInfo, float](float)
    for header, content in blocks:
        if same_shape(header["size"], size):
            model = ModelInfo(**header["model"])
            records[model].append(np.frombuffer(content, SAMPLE))
            duration_s[model] += header["duration_s"]
    return [
        Samples.of_records(name, model, size, duration_s[model], view, np.concatenate(parts))
        for model, parts in records.items()
    ]
