"""Real video of repeated motion: as it is, seen in other ways, and with a second frozen or slowed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product, takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import av
import cv2
import numpy as np

from bipoco.arrays import Image
from bipoco.errors import InputError
from bipoco.prototypes import PrototypeModel, Source, learn_prototype, score_recording
from bipoco.prototypes.input.recording import MotionRecording, load_recording
from bipoco.video.reader import VideoReader

VIEWS = ("plain", "mirrored", "coarse", "shaken", "beside-a-walker")

EDITS = {"frozen": (1.0, 0.0), "slowed": (2.0, 0.5), "briefly slowed": (1.0, 0.5)}
"""For how many seconds the clip plays at what speed."""

_OTHER_ACTIONS_S = 10
_NEAR_S = 0.5

Edit = tuple[str, float]
"""One of EDITS, and its start in the edited clip."""


@dataclass(frozen=True)
class Footage:
    """The data folder's clips, in one of VIEWS."""

    data: Path
    view: str = "plain"

    def read(self, name: str, edits: Sequence[Edit] = (), until_s: float = np.inf) -> MotionRecording:
        if self.view == "plain" and not edits:
            return load_recording(Source(self.data / name, end_s=until_s), as_field=True)
        with TemporaryDirectory() as folder:
            return load_recording(
                self.write(name, Path(folder) / Path(name).name, edits, until_s), as_field=True
            )

    def write(self, name: str, path: Path, edits: Sequence[Edit] = (), until_s: float = np.inf) -> Path:
        with VideoReader(self.data / name) as reader, av.open(str(path), "w") as output:
            frames = takewhile(lambda frame: frame.time_s <= until_s, reader)
            pictures = (frame.rgb(reader.width, reader.height) for frame in frames)
            options = {"preset": "ultrafast", "crf": "33" if self.view == "coarse" else "23"}
            stream = output.add_stream(
                "libx264", Fraction(reader.nominal_fps).limit_denominator(100), options
            )
            for number, picture in enumerate(self._viewed(_edited(pictures, reader.nominal_fps, edits))):
                if number == 0:
                    stream.height, stream.width = picture.shape[:2]
                output.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="rgb24")))
            output.mux(stream.encode())
        return path

    def _viewed(self, pictures: Iterator[Image]) -> Iterable[Any]:
        views: dict[str, Callable[[], Iterable[Any]]] = {
            "plain": lambda: pictures,
            "mirrored": lambda: (cv2.flip(picture, 1) for picture in pictures),
            "coarse": lambda: (_shrunk(picture, 0.5) for picture in pictures),
            "shaken": lambda: _shaken(pictures),
            "beside-a-walker": lambda: _inset(pictures, self.data / "cameras" / "upfall-walk-take2-cam2.mp4"),
        }
        return views[self.view]()


def _edited(pictures: Iterator[Image], fps: float, edits: Sequence[Edit]) -> Iterator[Image]:
    shown, wanted = 0, 0.0
    for number, picture in enumerate(pictures):
        while int(wanted) == number:
            yield picture
            speeds = (EDITS[kind][1] for kind, at_s in edits if 0 <= shown / fps - at_s < EDITS[kind][0])
            shown, wanted = shown + 1, wanted + next(speeds, 1.0)


def _shrunk(picture: Image, factor: float) -> Any:
    width, height = (2 * round(side * factor / 2) for side in picture.shape[1::-1])
    return cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA)


def _shaken(pictures: Iterator[Image]) -> Iterator[Any]:
    """Each frame jolts by about 0.3% of the width and 0.1 degrees, and the camera drifts back."""
    random, shake = np.random.default_rng(0), np.zeros(3)
    for picture in pictures:
        height, width = picture.shape[:2]
        shake = 0.7 * shake + random.normal(0, [0.003 * width, 0.003 * width, 0.1])
        move = cv2.getRotationMatrix2D((width / 2, height / 2), shake[2], 1)
        move[:, 2] += shake[:2]
        yield cv2.warpAffine(picture, move, (width, height), borderMode=cv2.BORDER_REFLECT)


def _inset(pictures: Iterator[Image], room: Path) -> Iterator[Image]:
    """Small, in the corner of another room, where someone walks about."""
    with VideoReader(room) as reader:
        for picture, frame in zip(pictures, reader, strict=False):
            small, whole = _shrunk(picture, 330 / picture.shape[1]), frame.rgb(640, 480)
            whole[-len(small) :, -small.shape[1] :] = small
            yield whole


def _caught(model: PrototypeModel, recording: MotionRecording, edits: Sequence[Edit]) -> list[str]:
    events = score_recording(recording, model).events
    return [
        kind
        for kind, at_s in edits
        if any(one.start_s - _NEAR_S < at_s + EDITS[kind][0] and one.end_s + _NEAR_S > at_s for one in events)
    ]


def _study(
    takes: Sequence[MotionRecording],
    stretches_s: Sequence[tuple[float, float]],
    edited: Sequence[tuple[MotionRecording, Sequence[Edit]]],
    others: Sequence[MotionRecording] = (),
) -> dict[str, Any]:
    """A model from each stretch of each take, tried on all that it didn't learn from."""
    cycles, refused, caught, events, normal_s, raised = [], [], [], 0, 0.0, 0
    for take, (start_s, end_s) in product(takes, stretches_s):
        try:
            model = learn_prototype([take.within(start_s, end_s)])
        except InputError as error:
            refused.append(str(error))
            continue
        cycles.append(round(model.summary()["cycle_s"], 2))
        rest = [take.within(0, start_s), take.within(end_s, np.inf)]
        for normal in [
            *(part for part in rest if len(part.times_s) > 50),
            *(one for one in takes if one is not take),
        ] or [take]:
            events += len(score_recording(normal, model).events)
            normal_s += normal.duration_s
        caught += [kind for recording, edits in edited for kind in _caught(model, recording, edits)]
        raised += sum(bool(score_recording(other, model).events) for other in others)
    tries = [kind for _, edits in edited for kind, _ in edits] * len(cycles)
    return {
        "cycles_s": cycles,
        "refused": refused,
        "normal": {"minutes": round(normal_s / 60, 1), "events": events},
        **{kind: [caught.count(kind), tries.count(kind)] for kind in EDITS},
        "other actions": [raised, len(others) * len(cycles)],
    }


def jumping(footage: Footage) -> dict[str, Any]:
    takes = [footage.read(f"repeated/jumping-{take}.mp4") for take in (1, 2, 3)]
    edits = [("frozen", 4.0), ("slowed", 9.0), ("briefly slowed", 16.0)]
    actions = ["walk-take2", "pick-up-take2", "fall2-take2"]
    if footage.view == "plain":
        actions += ["walk-take3", "pick-up-take3", *(f"fall{kind}-take2" for kind in (1, 3, 4, 5))]
    others = [
        footage.read(f"cameras/upfall-{action}-cam1.mp4", until_s=_OTHER_ACTIONS_S) for action in actions
    ]
    return _study(
        takes, [(0, 10), (10, 20)], [(footage.read("repeated/jumping-3.mp4", edits), edits)], others
    )


def waving(footage: Footage) -> dict[str, Any]:
    name, edits = "repeated/waving.mp4", [("frozen", 4.0), ("slowed", 11.0), ("briefly slowed", 19.0)]
    return _study([footage.read(name)], [(0, 10), (13, 23)], [(footage.read(name, edits), edits)])


def pendulum(footage: Footage) -> dict[str, Any]:
    """Too short to hold any back: it is scored on what it was learned from."""
    name, plans = "repeated/pendulum.mp4", ([("frozen", 3.0), ("briefly slowed", 8.0)], [("slowed", 5.0)])
    return _study([footage.read(name)], [(0, 11)], [(footage.read(name, edits), edits) for edits in plans])
