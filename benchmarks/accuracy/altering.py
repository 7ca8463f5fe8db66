"""Altered copies of a clip. They are kept with the cached observations, and can be deleted with them."""

from collections.abc import Callable, Iterator
from itertools import chain, count
from pathlib import Path

import cv2
import numpy as np

from bipoco.arrays import Image
from bipoco.settings import ModelSettings
from bipoco.video.encoding import even_size, write_mp4
from bipoco.video.reader import VideoReader

QUALITY = 26
"""H.264's constant rate factor."""

FAR_SHARE = 0.4
NIGHT_GAIN, NIGHT_BLACK, NIGHT_NOISE = 0.55, 10, 3

Alteration = Callable[[Image], Image]


def _night(first: Image) -> Alteration:
    """Grey, dim, soft and noisy."""
    noise = (
        np.random.default_rng(0).normal(NIGHT_BLACK, NIGHT_NOISE, (7, *first.shape[:2])).astype(np.float32)
    )
    frames = count()

    def alter(picture: Image) -> Image:
        grey = cv2.GaussianBlur(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), (3, 3), 0)
        dim = grey * np.float32(NIGHT_GAIN) + noise[next(frames) % len(noise)]
        return cv2.cvtColor(dim.clip(0, 255).astype(np.uint8), cv2.COLOR_GRAY2RGB)

    return alter


def _far(first: Image) -> Alteration:
    """Shrunk into the middle of a blurred view."""
    width, height = even_size(*first.shape[1::-1], 640 / first.shape[1])
    view = cv2.resize(cv2.resize(first, (6, 5), interpolation=cv2.INTER_AREA), (width, height))
    small = even_size(width, height, FAR_SHARE)
    left, top = (width - small[0]) // 2, (height - small[1]) // 2

    def alter(picture: Image) -> Image:
        whole = view.copy()
        whole[top : top + small[1], left : left + small[0]] = cv2.resize(
            picture, small, interpolation=cv2.INTER_AREA
        )
        return whole

    return alter


FORMS: dict[str, Callable[[Image], Alteration]] = {
    "encoded": lambda _: lambda picture: picture,
    "mirrored": lambda _: lambda picture: cv2.flip(picture, 1),
    "night": _night,
    "far": _far,
}
"""Each makes an alteration from a clip's first picture."""

ONLY_FOR_FALLS = ("night", "far")


def copy_of(clip: Path, form: str) -> Path:
    def pictures(reader: VideoReader) -> Iterator[tuple[float, Image]]:
        alter = None
        for frame in reader:
            picture = frame.rgb(*even_size(reader.width, reader.height, 1))
            alter = alter or FORMS[form](picture)
            yield frame.time_s, alter(picture)

    out = ModelSettings().model_dir / "evaluation" / form / f"{clip.stem}.mp4"
    if not out.exists():
        out.parent.mkdir(parents=True, exist_ok=True)
        with VideoReader(clip) as reader:
            unfinished, first = out.with_suffix(".part"), next(altered := pictures(reader))
            write_mp4(unfinished, chain([first], altered), first[1].shape[1::-1], reader.nominal_fps, QUALITY)
        unfinished.replace(out)
    return out
