import numpy as np
import pytest

from bipoco.video.stream import feed
from bipoco.video.stream.clock import StreamClock, WallClock
from bipoco.video.stream.feed import Encoding, Feed, Received

EVEN = np.arange(100) / 10
LATER = EVEN >= 5


@pytest.mark.parametrize(
    ("stamps", "arrivals", "expected"),
    [
        (700 + EVEN, EVEN, EVEN),
        (EVEN, np.where(LATER, np.maximum(EVEN, 8), EVEN), EVEN),
        (EVEN + 3600 * LATER, EVEN, EVEN),
        (EVEN - 3600 * LATER, EVEN, EVEN),
        (EVEN + 3 * LATER, EVEN + 3 * LATER, EVEN + 3 * LATER),
        (0 * EVEN, EVEN, EVEN),
        ([None] * 100, EVEN, EVEN),
    ],
    ids=["steady", "held up", "set forward", "set back", "frames lost", "stuck", "no stamps"],
)
def test_stream_clock(stamps, arrivals, expected):
    clock = StreamClock()
    times = [clock.time_of(stamp, 5000 + arrived) for stamp, arrived in zip(stamps, arrivals, strict=True)]
    assert times == pytest.approx(expected)


@pytest.mark.parametrize("rate", [0.999, 1.001])
def test_the_time_of_day_follows_a_drifting_camera_through_network_delays(rate):
    clock, times = WallClock(), np.arange(0, 3600, 0.2)
    filmed_at = 1e9 + times * rate
    for time_s, arrived_at in zip(
        times, filmed_at + np.random.default_rng(0).exponential(0.1, len(times)), strict=True
    ):
        clock.observe(time_s, arrived_at)
    told = np.array([clock.at(time_s) for time_s in times])
    assert np.abs(told - filmed_at).max() < 0.2
    assert (np.diff(told) >= 0).all()


def unread(packets):
    waiting = Feed(Encoding("h264", "h264", b""), keep_s=40, max_lag_s=2)
    for packet in packets:
        waiting.add(packet)
    waiting.end("Done.")
    return list(waiting)


def test_unread_packets_reach_back_only_to_the_key_frame_before_the_lag_limit():
    packets = [Received(b"x", index / 10, index % 50 == 0, index / 10) for index in range(1010)]
    assert unread(packets) == packets[950:]


def test_without_key_frames_their_bytes_are_bounded(monkeypatch):
    monkeypatch.setattr(feed, "MAX_BYTES", 100)
    assert len(unread([Received(b"x", index, index == 0, index) for index in range(500)])) == 100
