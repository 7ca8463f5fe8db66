"""Write H.264 MP4 and JPEG that every browser and phone shows."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av
import cv2
from av.video.frame import VideoFrame
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc, VideoReformatter

from bipoco.arrays import Image

_TICK = Fraction(1, 90_000)
_KEY_FRAME_EVERY_S = 2
_LONGEST_FRAME_S = 6 * 3600
"""MP4 counts a frame's ticks in 31 bits, so in a longer pause the frame is repeated."""

_BT709 = 1
_ENCODER_THREADS = 2
_JPEG_QUALITY = 85


def even_size(width: int, height: int, scale: float) -> tuple[int, int]:
    """H.264 as browsers take it has no odd sizes."""
    return max(2, 2 * round(width * scale / 2)), max(2, 2 * round(height * scale / 2))


def encode_jpeg(image: Image) -> bytes:
    bgr = cv2.cvtColor(image, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1].tobytes()


def write_mp4(
    out: Path, images: Iterable[tuple[float, Image]], size: tuple[int, int], fps: float, crf: int
) -> None:
    """Encode (time in seconds, RGB image) pairs. If this fails or is stopped, no file is left."""
    try:
        # With the prefix, a colon in the name is not taken for a protocol.
        with av.open(f"file:{out}", "w", format="mp4", options={"movflags": "faststart"}) as output:
            rate = Fraction(min(max(fps, 1), 120)).limit_denominator(1001)
            # Without B-frames no edit list is needed, so every player starts the clock at the first frame.
            options = {"preset": "veryfast", "crf": str(crf), "bf": "0"}
            stream = output.add_stream("libx264", rate=rate, options=options)
            context = stream.codec_context
            context.width, context.height = size
            context.pix_fmt, context.time_base = "yuv420p", _TICK
            context.gop_size = round(_KEY_FRAME_EVERY_S * rate)
            context.thread_type, context.thread_count = "FRAME", _ENCODER_THREADS
            context.colorspace, context.color_range = _BT709, ColorRange.MPEG
            context.color_primaries, context.color_trc = ColorPrimaries.BT709, ColorTrc.BT709
            converter = VideoReformatter()
            held: VideoFrame | None = None
            held_s = 0.0
            for time_s, image in images:
                frame = converter.reformat(
                    VideoFrame.from_numpy_buffer(image),
                    format="yuv420p",
                    dst_colorspace=Colorspace.ITU709,
                    dst_color_range="MPEG",
                    threads=1,
                )
                frame.time_base = _TICK
                while held is not None and time_s - held_s > _LONGEST_FRAME_S:
                    held_s += _LONGEST_FRAME_S / 2
                    held.pts = round(held_s / _TICK)
                    output.mux(stream.encode(held))
                frame.pts = round(time_s / _TICK)
                output.mux(stream.encode(frame))
                held, held_s = frame, time_s
            output.mux(stream.encode())
    except BaseException:
        out.unlink(missing_ok=True)
        raise
