"""Altered copies of labelled clips. They are kept with the cached observations, and can be deleted."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import cv2
import numpy as np

from bipoco.arrays import Floats, Image
from bipoco.boxes import centre, extent, longer_side
from bipoco.evaluation.cache import cache_folder
from bipoco.evaluation.labels import ClipLabels, Label
from bipoco.settings import ModelSettings
from bipoco.video.encoding import even_size, write_mp4
from bipoco.video.reader import VideoReader

QUALITY = 26
"""H.264's constant rate factor."""

WIDEST_PX, FPS = 640, 15
LEAD_IN_S, DESCENT_S, LYING_S = 3.0, 1.5, 9.0
SLOWER = 4
FAR_SHARE = 0.4
MOUNT_ZOOM = 1.08
NIGHT_GAIN, NIGHT_BLACK, NIGHT_NOISE = 0.55, 10, 3

Alteration = Callable[[Image], Image]


@dataclass(frozen=True)
class Descent:
    """When someone is halfway down, and their box at the lowest, in shares of the picture."""

    time_s: float
    box: Floats


@dataclass(frozen=True)
class Mount:
    """Another camera on the same scene. `prefix` goes before the name of the original's folder."""

    prefix: str
    mirrored: bool
    tilt_degrees: float
    shrunk_to: float
    gamma: float


FITTED_MOUNTS = Mount("remounted-", True, 7, 0.8, 1.3), Mount("lighter-", False, 5, 0.9, 0.75)
CHECKED_MOUNT = Mount("checked-", True, -4, 0.85, 1.0)
"""The tracker makes other mistakes under each. This one is in no fit."""


def night(first: Image, _: Floats | None = None) -> Alteration:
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


def far(first: Image, _: Floats | None = None) -> Alteration:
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


def _behind_a_cupboard(first: Image, edges: Floats) -> Alteration:
    left, top, right = edges.clip(0, [first.shape[1], first.shape[0] - 2, first.shape[1]]).astype(int)
    grain = np.random.default_rng(0).normal(1, 0.08, (3, 30, 1)) * [0.55, 0.4, 0.28] * (first.mean() + 90)
    wood = cv2.resize(grain.clip(0, 255).astype(np.uint8), (right - left, first.shape[0] - top))

    def alter(picture: Image) -> Image:
        covered = picture.copy()
        covered[top:, left:right] = wood
        return covered

    return alter


def _half_covered(first: Image, box: Floats) -> Alteration:
    return _behind_a_cupboard(first, np.array([centre(box)[0], box[1], box[2] + 0.2 * longer_side(box)]))


def _hidden(first: Image, box: Floats) -> Alteration:
    return _behind_a_cupboard(first, box[:3] + longer_side(box) * np.array([-0.2, 0, 0.2]))


def _cut_to(first: Image, edges: Floats) -> Alteration:
    left, top, right, bottom = edges.clip(0, first.shape[1::-1] * 2).astype(int) // 2 * 2
    return lambda picture: picture[top:bottom, left:right]


def _below_the_edge(first: Image, box: Floats) -> Alteration:
    bottom = max(box[1] + 0.15 * extent(box)[1], 0.4 * len(first))
    return _cut_to(first, np.array([0, 0, first.shape[1], bottom]))


def _close(first: Image, box: Floats) -> Alteration:
    (x, _), side = centre(box), longer_side(box)
    return _cut_to(first, np.array([x - 0.6 * side, box[3] - 0.9 * side, x + 0.6 * side, box[3]]))


def _dimmed(picture: Image) -> Image:
    return cv2.convertScaleAbs(picture, alpha=0.3)


def _infrared(picture: Image) -> Image:
    """Grey, with reds bright and blues dark."""
    grey = cv2.transform(picture, np.array([[0.9, 0.35, -0.15, 25]]))
    return cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)


VIEWS: dict[str, Callable[[Image, Floats], Alteration]] = {
    "night": night,
    "hidden": _hidden,
    "close": _close,
    "far": far,
    "half-covered": _half_covered,
    "below-the-edge": _below_the_edge,
}
"""Each makes an alteration from a clip's first picture, and the box of whoever goes down in it."""

OUT_OF_SIGHT = ("hidden", "below-the-edge")

LIGHTS: dict[str, tuple[Alteration, Alteration]] = {
    "light-off": (np.asarray, _dimmed),
    "infrared": (_dimmed, _infrared),
}
"""Before and after someone is halfway down."""

SCENES = (*LIGHTS, "slow", "already-down")


def copy_of(clip: ClipLabels, form: str, descent: Descent) -> ClipLabels:
    """The seconds around the descent. In a scene, whoever fell goes on lying there."""
    fall = next((label for label in clip.happenings if label.kind == "fall"), None)
    source_s = _source_times(form, descent, fall)
    out = _path_of(clip, form)
    if not out.exists():
        pictures = _pictures(clip, source_s)
        if form in VIEWS:
            pictures = list(
                map(VIEWS[form](pictures[0], descent.box * (pictures[0].shape[1::-1] * 2)), pictures)
            )
        elif form in LIGHTS:
            pictures = [
                LIGHTS[form][int(at_s > descent.time_s)](each)
                for at_s, each in zip(source_s, pictures, strict=True)
            ]
        timed = ((index / FPS, np.ascontiguousarray(each)) for index, each in enumerate(pictures))
        _write(out, timed, pictures[0].shape[1::-1])
    start_s = np.argmax(source_s >= fall.start_s) / FPS if fall else 0
    labels = (replace(fall, start_s=start_s, end_s=(len(source_s) - 1) / FPS),) if fall else ()
    return ClipLabels(f"{form}/{out.name}", out, clip.camera, labels)


def remounted(clip: ClipLabels, mount: Mount) -> ClipLabels:
    """All of the clip. A small picture is enlarged as much as a large one is shrunk."""
    out = _path_of(clip, mount.prefix + clip.path.parent.name)
    if not out.exists():
        with VideoReader(clip.path) as reader:
            scale = mount.shrunk_to ** (-1 if reader.width < WIDEST_PX else 1)
            size = even_size(reader.width, reader.height, scale)
            tilt = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), mount.tilt_degrees, MOUNT_ZOOM)
            levels = (255 * np.linspace(0, 1, 256) ** mount.gamma).astype(np.uint8)

            def timed() -> Iterator[tuple[float, Image]]:
                for frame in reader:
                    picture = cv2.LUT(frame.rgb(*size), levels)
                    picture = cv2.flip(picture, 1) if mount.mirrored else picture
                    yield frame.time_s, cv2.warpAffine(picture, tilt, size, borderMode=cv2.BORDER_REPLICATE)

            _write(out, timed(), size)
    return replace(clip, name=f"{out.parent.name}/{out.name}", path=out)


def _path_of(clip: ClipLabels, form: str) -> Path:
    return cache_folder(ModelSettings().model_dir) / form / f"{clip.path.stem}.mp4"


def _write(out: Path, timed: Iterable[tuple[float, Image]], size: tuple[int, int]) -> None:
    out.parent.mkdir(exist_ok=True)
    write_mp4(out.with_suffix(".part"), timed, size, FPS, QUALITY)
    out.with_suffix(".part").replace(out)


def _source_times(form: str, descent: Descent, fall: Label | None) -> Floats:
    """For each frame of the copy, its time in the clip."""
    end_s = min(fall.end_s if fall else np.inf, descent.time_s + 4)
    time_s = np.arange(max(descent.time_s - LEAD_IN_S, 0), end_s, 1 / FPS)
    if form in VIEWS:
        return time_s
    lying_s = end_s - 0.3 * np.abs(np.sin(np.arange(LYING_S * FPS) / FPS))
    if form == "already-down":
        return lying_s
    if form == "slow":
        slowed = np.abs(time_s - descent.time_s) < DESCENT_S / 2
        time_s = np.interp(
            np.arange(len(time_s) + (SLOWER - 1) * slowed.sum()),
            np.cumsum(np.where(slowed, SLOWER, 1)),
            time_s,
        )
    return np.append(time_s, lying_s[: 3 * FPS])


def _pictures(clip: ClipLabels, source_s: Floats) -> list[Image]:
    with VideoReader(clip.path) as reader:
        size = even_size(reader.width, reader.height, min(WIDEST_PX / reader.width, 1))
        frames = [each for each in reader if source_s.min() - 1 < each.time_s < source_s.max() + 1]
    places = np.searchsorted([each.time_s for each in frames], source_s).clip(max=len(frames) - 1).tolist()
    pictures = {place: frames[place].rgb(*size) for place in set(places)}
    return [pictures[place] for place in places]
