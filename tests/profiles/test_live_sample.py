"""The sample that a live camera keeps, and the profile that is made from it."""

import time

import numpy as np
import pytest

from bipoco.errors import InputError
from bipoco.profiles.fitting import fit_samples
from bipoco.profiles.live_sample import MinuteSampler, samples_of_minutes
from bipoco.profiles.samples import Samples
from bipoco.results.scored_tracks import ScoredTracks
from bipoco_store.cameras import sample
from bipoco_store.cameras.camera import CameraSettings
from bipoco_store.cameras.sample import add_minute, latest_minutes
from tests.profiles.street import SIZE


def minute_of(result, size=SIZE):
    sampler, rows = MinuteSampler(result.model, size), result.tracks
    for number in range(len(result.frames) // 7 + 1):
        sampler.add(rows[rows.frame // 7 == number], min((number + 1) * 7 / 25, result.video.duration_s))
    return sampler.pack(1.8e9)


def put(store, url="rtsp://127.0.0.1:24001/hall", **settings):
    return store.cameras.put("default", "hall", lambda _: CameraSettings(url=url, **settings))


def test_a_stream_in_small_pieces_gives_the_profile_of_its_file(monday):
    live = fit_samples(samples_of_minutes("hall", [minute_of(monday)], None), 1)
    whole = fit_samples([Samples.of("hall", monday, [monday.tracks], None)], 1)
    assert (live.cells, live.norms, live.footage_s) == (whole.cells, whole.norms, whole.footage_s)
    assert (live.level, live.most_straying) == pytest.approx((whole.level, whole.most_straying), abs=0.05)


def test_empty_minutes_count_and_skipped_time_and_another_shape_do_not(monday):
    sampler = MinuteSampler(monday.model, SIZE)
    sampler.add(monday.tracks, 36)
    sampler.skip(100)
    assert (sampler.is_full, sampler.pack(0)) == (False, None)
    sampler.add(ScoredTracks.empty(), 160)
    assert sampler.is_full
    minutes = [minute_of(monday, (360, 640)), sampler.pack(0), minute_of(monday)]
    (seen,) = samples_of_minutes("hall", minutes, None)
    assert (seen.duration_s, seen.size, round(seen.people_s)) == (96, SIZE, 36)


def test_no_minutes_and_a_later_format_are_refused(monday):
    with pytest.raises(InputError, match="hall has not been watched"):
        samples_of_minutes("hall", [], None)
    with pytest.raises(InputError, match="upgrade"):
        samples_of_minutes("hall", [minute_of(monday).replace(b'"format":1', b'"format":2', 1)], None)


def test_the_sample_is_bounded_in_size_and_in_age(backend, monkeypatch):
    camera, now = put(backend), time.time()
    add_minute(backend.redis, camera, b"old", now - 8 * 86400)
    add_minute(backend.redis, camera, b"yesterday", now - 30 * 3600)
    add_minute(backend.redis, camera, b"now", now)
    assert latest_minutes(backend.redis, camera, 1000) == [b"yesterday", b"now"]
    assert latest_minutes(backend.redis, camera, 24) == [b"now"]
    monkeypatch.setattr(sample, "MAX_BYTES", 1000)
    for number in range(1, 100):
        add_minute(backend.redis, camera, b"%020d" % number, now + number)
    kept = latest_minutes(backend.redis, camera, 1000)
    assert 950 < sum(map(len, kept)) <= 1000
    assert int(kept[-1]) == 99
    assert np.diff([int(each) for each in kept if each.isdigit()]).max() > 1  # Thinned, not cut short.


def test_a_watcher_with_older_settings_adds_nothing(backend):
    before, after = put(backend), put(backend, rotate=90)
    add_minute(backend.redis, before, b"sideways", time.time())
    assert latest_minutes(backend.redis, after, 1) == []
