"""A large still picture is not decoded in full, and no moving frame is lost for it."""

import av
import numpy as np
import pytest

from bipoco.video.limits import DEFAULT_LIMITS
from bipoco.video.stream.feed import Encoding, Feed, Received
from bipoco.video.stream.pictures import Pictures
from tests.cameras.conftest import CLIPS
from tests.video.clips import difference, read_pictures, write_clip

FPS, STILL = 10, 70


def played(path, pad_to=0):
    """The pictures that a stream of the file gives, and those that decoding all of it gives."""
    with av.open(str(path)) as container:
        stream = container.streams.video[0]
        name = stream.codec_context.name
        feed = Feed(Encoding(name, name, b""), keep_s=1, max_lag_s=1e9)
        packets = [packet for packet in container.demux(stream) if packet.size]
        for packet in packets:
            time_s = float((packet.pts - packets[0].pts) * packet.time_base)
            feed.add(Received(bytes(packet).ljust(pad_to, b"\0"), time_s, packet.is_keyframe, 1e12))
        feed.end("over")
    with av.open(str(path)) as container:
        return [picture for _, picture in Pictures(feed, DEFAULT_LIMITS, 1e9)], list(
            container.decode(video=0)
        )


def write(path, pictures, **options):
    options = {"preset": "ultrafast", "g": str(FPS), "bf": "0", "sc_threshold": "0", **options}
    return write_clip(path, pictures, fps=FPS, container="mpegts", options=options)


def assert_same(given, expected):
    assert len(given) == len(expected)
    for pair in zip(given, expected, strict=True):
        assert difference(*(each.to_ndarray(width=160, height=90, format="gray") for each in pair)) < 0.5


@pytest.fixture(scope="module")
def fall():
    return read_pictures(CLIPS / "fall-forward.mp4", 30, 50, size=(1280, 720))


def test_still_frames_are_repeats_and_a_fall_is_decoded_from_its_first_frame(fall, tmp_path):
    given, expected = played(write(tmp_path / "clip", fall[:1] * (STILL + 4) + fall + fall[-1:] * STILL))
    assert_same(given, expected)
    assert len(set(map(id, given[40:STILL]))) == 3 and given[-6] is given[-7]
    for pair in zip(given[STILL : STILL + 24], expected[STILL : STILL + 24], strict=True):
        assert np.array_equal(*(each.to_ndarray() for each in pair))


def test_motion_that_packet_sizes_hide_is_found_at_the_next_key_frame(fall, tmp_path):
    room = fall[0] + np.random.default_rng(0).integers(0, 2, fall[0].shape, np.uint8) * (
        fall[0] < 215
    ) * np.uint8(40)
    pictures = [room.copy() for _ in range(STILL + 30)]
    for step, picture in enumerate(pictures[STILL + 2 :]):
        picture[320:400, 16 * step : 16 * step + 64] = 0
    given, expected = played(write(tmp_path / "clip", pictures, qp="24"), pad_to=20_000)
    assert given[STILL - 2] is given[STILL - 3]
    for pair in zip(given[STILL:], expected[STILL:], strict=True):
        assert np.array_equal(*(each.to_ndarray() for each in pair))


def test_a_stream_with_b_frames_is_decoded_in_full(fall, tmp_path):
    given, expected = played(
        write(tmp_path / "clip", fall[:1] * 50, preset="veryfast", bf="2", b_strategy="0")
    )
    assert_same(given, expected)
    assert len(set(map(id, given))) == 50
