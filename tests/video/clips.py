"""Make small video files for tests."""

from fractions import Fraction

import av
import cv2
import numpy as np

from bipoco.video.reader import VideoReader

TICK = Fraction(1, 90000)


def moving_square(count=25, width=160, height=120):
    """RGB pictures without people: a white square crosses a background that differs in every corner."""
    x, y = np.meshgrid(np.linspace(30, 200, width), np.linspace(30, 200, height))
    background = np.dstack([x, y, np.full_like(x, 90)]).astype(np.uint8)
    side = height // 5
    for index in range(count):
        left = 3 * index % (width - side)
        yield cv2.rectangle(background.copy(), (left, side), (left + side, 2 * side), (255, 255, 255), -1)


def read_pictures(path, start=0, stop=None, size=None):
    """RGB pictures of frames `start` to `stop` (exclusive) as stored, read without the code under test."""
    width, height = size or (None, None)
    pictures = []
    with av.open(str(path)) as container:
        for index, frame in enumerate(container.decode(video=0)):
            if index == stop:
                break
            if index >= start:
                pictures.append(frame.to_ndarray(format="rgb24", width=width, height=height))
    return pictures


def write_clip(
    path,
    pictures=None,
    *,
    fps=25,
    times=None,
    container="mp4",
    codec="libx264",
    pix_fmt="yuv420p",
    options=None,
    container_options=None,
    prepare=None,
):
    """Encode RGB pictures (by default `moving_square()`) and return the path.

    `times` gives each picture's time in seconds. `prepare(output, stream)` runs before the header is written.
    """
    pictures = list(moving_square() if pictures is None else pictures)
    rate = Fraction(fps).limit_denominator(1001)
    if options is None:
        options = {"preset": "veryfast", "crf": "18"} if codec == "libx264" else {}
    with av.open(str(path), "w", format=container, container_options=container_options) as output:
        stream = output.add_stream(codec, rate=rate, options=options)
        stream.height, stream.width = pictures[0].shape[:2]
        stream.pix_fmt = pix_fmt
        stream.thread_count = 1
        stream.codec_context.time_base = time_base = 1 / rate if times is None else TICK
        if prepare:
            prepare(output, stream)
        for index, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), format="rgb24")
            frame.pts = index if times is None else round(times[index] / time_base)
            frame.time_base = time_base
            output.mux(stream.encode(frame))
        output.mux(stream.encode())
    return path


def write_audio_only(path):
    with av.open(str(path), "w", format="mp4") as output:
        mux_silence(output, output.add_stream("aac", rate=8000, layout="mono"), 1)
    return path


def mux_silence(output, stream, seconds):
    frame = av.AudioFrame.from_ndarray(np.zeros((1, int(8000 * seconds)), np.float32), "fltp", "mono")
    frame.sample_rate, frame.pts = 8000, 0
    output.mux(stream.encode(frame))
    output.mux(stream.encode())


def read_all(path, **options):
    """The frames of a video, and the reader that has finished with them."""
    with VideoReader(path, **options) as reader:
        return list(reader), reader


def times_of(frames):
    return np.array([frame.time_s for frame in frames])


def difference(image, other):
    return np.abs(image.astype(int) - other).mean()
