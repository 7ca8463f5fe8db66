"""Draw a simulated cascade as a compressed video with depth frames."""

from pathlib import Path

import av
import cv2
import numpy as np

from benchmarks.prototypes.cascade import BALLS, FPS, JUGGLER_TRACKS, Cascade
from bipoco.prototypes import Intrinsics, Source

WIDTH, HEIGHT = 480, 360
CAMERA = Intrinsics(525.0, 525.0, WIDTH / 2, HEIGHT / 2)

_WALL_MM = 5000
_BALL_COLOURS = [(230, 60, 50), (240, 210, 60), (70, 130, 240)]
_SKIN = (225, 175, 145)
_SUBPIXEL_BITS = 4


def render(cascade: Cascade, folder: Path) -> tuple[Source, Source]:
    """The same footage without and with depth: plain discs before a mottled wall, with sensor noise."""
    random = np.random.default_rng([cascade.seed, 2])
    mottle = random.uniform(50, 150, (HEIGHT // 12, WIDTH // 12, 1)) + random.uniform(
        -15, 15, (HEIGHT // 12, WIDTH // 12, 3)
    )
    wall = cv2.resize(mottle, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC).astype(np.uint8)
    noise = random.normal(0, 1, (2 * HEIGHT, WIDTH, 3)).astype(np.float32)
    video, depth_file = folder / f"{cascade.seed}.mp4", folder / f"{cascade.seed}.npy"
    depth = np.lib.format.open_memmap(depth_file, "w+", np.uint16, (len(cascade.points), HEIGHT, WIDTH))
    with av.open(str(video), "w") as output:
        stream = output.add_stream("libx264", rate=FPS, options={"preset": "ultrafast", "crf": "23"})
        stream.width, stream.height, stream.thread_count = WIDTH, HEIGHT, 1
        for index, points in enumerate(cascade.points):
            picture, distance = wall.copy(), np.full((HEIGHT, WIDTH), _WALL_MM, np.uint16)
            for track in np.argsort(-points[:, 2])[: np.isfinite(points[:, 2]).sum()]:
                radius_m = 0.035 if track < BALLS else 0.045 if track < JUGGLER_TRACKS else 0.08
                centre = (
                    np.rint((CAMERA.project(points[[track]])[0] - 0.5) * 2**_SUBPIXEL_BITS)
                    .astype(int)
                    .tolist()
                )
                radius = round(radius_m * CAMERA.fx / points[track, 2] * 2**_SUBPIXEL_BITS)
                colour = _BALL_COLOURS[track] if track < BALLS else _SKIN
                cv2.circle(picture, centre, radius, colour, -1, cv2.LINE_AA, _SUBPIXEL_BITS)
                cv2.circle(distance, centre, radius, 1000 * points[track, 2], -1, cv2.LINE_8, _SUBPIXEL_BITS)
            grain = noise[random.integers(HEIGHT) :][:HEIGHT]
            depth[index] = distance + 5 * grain[..., 0]
            noisy = cv2.addWeighted(picture, 1, grain, 2, 0, dtype=cv2.CV_8U)
            output.mux(stream.encode(av.VideoFrame.from_ndarray(np.asarray(noisy, np.uint8), format="rgb24")))
        output.mux(stream.encode())
    depth.flush()
    return Source(video), Source(video, depth=depth_file, intrinsics=CAMERA)
