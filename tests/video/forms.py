"""The same 25 fps pictures, saved in the many ways that cameras and export tools save them."""

from fractions import Fraction
from functools import partial

import av
import cv2
import numpy as np

from tests.video.clips import mux_silence, write_clip

FPS = 25
X265 = {"preset": "ultrafast", "crf": "18", "x265-params": "log-level=none:pools=none"}
FINE = {"qmin": "2", "qmax": "2"}
SHORT_GOP = {"preset": "veryfast", "crf": "18", "g": "10", "sc_threshold": "0"}
B_FRAMES = {"preset": "veryfast", "crf": "18", "x264-params": "bframes=3:b-adapt=0"}
FRAGMENTS = {"movflags": "frag_keyframe+empty_moov+default_base_moof"}


def resized(pictures, width, height):
    return [cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA) for picture in pictures]


def transport_stream(path, pictures, start_s=0, **options):
    offset = {"output_ts_offset": str(start_s)}
    return write_clip(path, pictures, container="mpegts", container_options=offset, **options)


def joined(path, first, second, second_start_s):
    """Two transport streams, end to end, as recorders append them."""
    head = transport_stream(path, first, 100).read_bytes()
    path.write_bytes(head + transport_stream(path, second, 100 + second_start_s).read_bytes())
    return path


def clock_jump(path, pictures, to_s):
    half = len(pictures) // 2
    return joined(path, pictures[:half], pictures[half:], to_s)


def changing_size(path, pictures):
    half = len(pictures) // 2
    height, width = pictures[0].shape[:2]
    return joined(
        path, pictures[:half], resized(pictures[half:], width * 3 // 4 * 2, height * 3 // 4 * 2), half / FPS
    )


def turned(path, pictures, degrees, mirrored=False):
    """A player turns the stored picture counter-clockwise by `degrees`, then mirrors it."""
    stored = [np.rot90(picture[:, ::-1] if mirrored else picture, -degrees // 90) for picture in pictures]
    return write_clip(path, stored, prepare=lambda _, stream: stream.set_display_rotation(degrees, mirrored))


def anamorphic(path, pictures, **options):
    height, width = pictures[0].shape[:2]
    stored_width = width * 3 // 8 * 2

    def stretch(_, stream):
        stream.codec_context.sample_aspect_ratio = Fraction(width, stored_width)

    return write_clip(path, resized(pictures, stored_width, height), prepare=stretch, **options)


def interlaced(path, pictures):
    woven = [picture.copy() for picture in pictures]
    for picture, later in zip(woven, pictures[1:], strict=False):
        picture[::2] = later[::2]
    options = {"preset": "veryfast", "crf": "18", "flags": "+ildct+ilme", "x264-params": "bff=1"}
    return write_clip(path, woven, options=options)


def kept_at_variable_rate(count):
    """The first half keeps every frame; the second loses every third."""
    return [index for index in range(count) if index < count // 2 or index % 3 or index == count - 1]


def variable_rate(path, pictures):
    kept = kept_at_variable_rate(len(pictures))
    return write_clip(path, [pictures[index] for index in kept], times=[index / FPS for index in kept])


def remuxed(path, source, container="mp4", prepare=None, edit=None):
    """`prepare(output)` may add streams ahead of the video, and return a function that fills them."""
    with av.open(str(source)) as original, av.open(str(path), "w", format=container) as output:
        fill = prepare(output) if prepare else None
        stream = output.add_stream_from_template(original.streams.video[0])
        for index, packet in enumerate(packet for packet in original.demux(video=0) if packet.size):
            if edit:
                edit(index, packet)
            packet.stream = stream
            output.mux(packet)
        if fill:
            fill()
    return path


def with_audio(path, pictures):
    def add_audio(output):
        return partial(
            mux_silence, output, output.add_stream("aac", rate=8000, layout="mono"), len(pictures) / FPS + 2
        )

    return remuxed(path, write_clip(path.with_name("plain"), pictures), prepare=add_audio)


def with_data(path, pictures):
    def add_data(output):
        stream = output.add_data_stream("klv")

        def fill():
            for index in range(5):
                packet = av.Packet(b"position 52.5 13.4")
                packet.stream, packet.time_base, packet.pts, packet.dts = stream, Fraction(1, 5), index, index
                output.mux(packet)

        return fill

    return remuxed(path, write_clip(path.with_name("plain"), pictures), "mpegts", add_data)


def with_cover_art(path, pictures):
    def add_cover(output):
        stream = output.add_stream("mjpeg", width=1600, height=1600, pix_fmt="yuvj420p")
        stream.disposition = av.stream.Disposition.attached_pic
        cover = av.VideoFrame.from_ndarray(np.zeros((1600, 1600, 3), np.uint8))
        return lambda: output.mux(stream.encode(cover) + stream.encode())

    return remuxed(path, write_clip(path.with_name("plain"), pictures), prepare=add_cover)


def times_in_decoding_order(path, pictures):
    """What copying a raw stream with B-frames into MP4 gives."""

    def count(index, packet):
        packet.time_base, packet.pts, packet.dts, packet.duration = Fraction(1, FPS), index, index, 1

    return remuxed(path, write_clip(path.with_name("plain"), pictures, options=B_FRAMES), edit=count)


FORMS = {
    "h265": partial(write_clip, codec="libx265", options=X265),
    "ts-late-start": partial(transport_stream, start_s=40_000),
    "ts-clock-wraps": partial(transport_stream, start_s=2**33 / 90_000 - 0.5),
    "ts-clock-reset": partial(clock_jump, to_s=-50),
    "ts-clock-set-forward": partial(clock_jump, to_s=90_000),
    "ps-named.mp4": partial(write_clip, container="mpeg", codec="mpeg2video", options={**FINE, "bf": "2"}),
    "ps-h264": partial(write_clip, container="mpeg"),
    "mjpeg-avi": partial(write_clip, container="avi", codec="mjpeg", pix_fmt="yuvj420p", options=FINE),
    "avi-h264-b-frames": partial(write_clip, container="avi", options=B_FRAMES),
    "avi-mpeg4-b-frames": partial(write_clip, container="avi", codec="mpeg4", options={**FINE, "bf": "2"}),
    "mp4-decoding-order": times_in_decoding_order,
    "webm": partial(
        write_clip,
        container="webm",
        codec="libvpx-vp9",
        options={"deadline": "realtime", "cpu-used": "8", "crf": "18", "b": "0"},
    ),
    "mkv": partial(write_clip, container="matroska"),
    "flv": partial(write_clip, container="flv"),
    "wmv": partial(write_clip, container="asf", codec="wmv2", options=FINE),
    "fragmented-mp4": partial(write_clip, options=SHORT_GOP, container_options=FRAGMENTS),
    "rotated-90": partial(turned, degrees=90),
    "rotated-180": partial(turned, degrees=180),
    "rotated-270": partial(turned, degrees=270),
    "mirrored": partial(turned, degrees=0, mirrored=True),
    "rotated-and-mirrored": partial(turned, degrees=90, mirrored=True),
    "anamorphic": anamorphic,
    "anamorphic-ts": partial(anamorphic, container="mpegts"),
    "interlaced": interlaced,
    "10-bit": partial(write_clip, codec="libx265", pix_fmt="yuv420p10le", options=X265),
    "grey": partial(write_clip, container="matroska", codec="ffv1", pix_fmt="gray"),
    "variable-rate": variable_rate,
    "with-audio": with_audio,
    "with-data": with_data,
    "with-cover-art": with_cover_art,
    "changing-size": changing_size,
    "raw-h264": partial(write_clip, container="h264"),
    "raw-h265": partial(write_clip, container="hevc", codec="libx265", options=X265),
    "raw-mjpeg": partial(write_clip, container="mjpeg", codec="mjpeg", pix_fmt="yuvj420p", options=FINE),
}
"""Each takes a path and RGB pictures of even size."""

SAME_EVENT_S = 0.5


def event_shift_s(expected, found):
    """How far the furthest start or end has moved; infinite if an event came or went."""
    if len(expected) != len(found):
        return float("inf")
    pairs = zip(expected, found, strict=True)
    return max((max(abs(a.start_s - b.start_s), abs(a.end_s - b.end_s)) for a, b in pairs), default=0)
