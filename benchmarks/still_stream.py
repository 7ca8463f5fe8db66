"""CPU time for a still stream, from packets to scores, against decoding all of it.

python -m benchmarks.still_stream
"""

import tempfile
import time
from pathlib import Path

import av
import numpy as np

from bipoco import VideoScorer
from bipoco.video.blindness import ViewMonitor
from bipoco.video.geometry import Geometry
from bipoco.video.limits import DEFAULT_LIMITS
from bipoco.video.stream import LiveSegment
from bipoco.video.stream.feed import Encoding, Feed, Received
from bipoco.video.stream.pictures import Pictures
from tests.cameras.conftest import CLIPS
from tests.video.clips import read_pictures, write_clip

FPS, KEY_EVERY, KEYS, SECONDS, SETTLED_S = 25, 50, 2, 40, 12
FORMS = {
    "1080p H.264": (
        (1920, 1080),
        "libx264",
        {"preset": "veryfast", "bf": "0", "g": str(KEY_EVERY), "qp": "26"},
    ),
    "4K H.265": (
        (3840, 2160),
        "libx265",
        {
            "preset": "ultrafast",
            "x265-params": f"bframes=0:keyint={KEY_EVERY}:open-gop=0:qp=28:log-level=none",
        },
    ),
}


def still_feed(path, size, codec, options):
    """The part of a room in which nobody is, with fresh noise in each key frame."""
    room = read_pictures(CLIPS / "fall-forward.mp4", 93, 94, size=(size[0] * 2, size[1] * 2))[0][
        : size[1], : size[0]
    ]
    noise = np.random.default_rng(0).integers(0, 5, (KEYS, *room.shape[:2], 1), np.uint8)
    pictures = [each for each in np.minimum(room, 250) + noise for _ in range(KEY_EVERY)]
    write_clip(path, pictures, fps=FPS, container="mpegts", codec=codec, options=options)
    with av.open(str(path)) as container:
        name = container.streams.video[0].codec_context.name
        packets = [(bytes(each), each.is_keyframe) for each in container.demux(video=0) if each.size]
    feed = Feed(Encoding(name, name, b""), keep_s=1, max_lag_s=1e9)
    looped = [packets[number % len(packets)] for number in range(SECONDS * FPS)]
    for number, (data, is_key) in enumerate(looped):
        feed.add(Received(data, number / FPS, is_key, 1e12))
    feed.end("over")
    return feed, [data for data, _ in packets]


def decoding_cost(feed, packets):
    decoder = av.CodecContext.create(feed.encoding.decoder_name, "r")
    decoder.thread_count, began = 1, time.process_time()
    for data in packets:
        decoder.decode(av.Packet(data))
    return (time.process_time() - began) * FPS / len(packets)


def live_cost(feed, scorer):
    pictures, monitor, marks = iter(Pictures(feed, DEFAULT_LIMITS, 1e9)), ViewMonitor(), []
    first = next(pictures)
    segment = LiveSegment(feed, Geometry.of(first[1], None, None, 0), first, pictures)

    def frames():
        for frame in segment:
            monitor.watch(frame)
            if frame.index == SETTLED_S * FPS or frame.index == (SECONDS - 2) * FPS:
                marks.append(time.process_time())
            yield frame

    for _ in scorer.stream(frames(), segment.size):
        pass
    return (marks[1] - marks[0]) / (SECONDS - 2 - SETTLED_S)


def main():
    scorer = VideoScorer()
    for name, form in FORMS.items():
        with tempfile.TemporaryDirectory() as folder:
            feed, packets = still_feed(Path(folder) / "clip", *form)
        decoding, live = decoding_cost(feed, packets), live_cost(feed, scorer)
        print(
            f"{name:14}decoding {decoding:.3f}, live {live:.3f} CPU-seconds a second: {live / decoding:.2f}"
        )


if __name__ == "__main__":
    main()
