"""Look at what the service keeps and serves, as a stranger with the disk would."""

import io
import json
import zipfile
from contextlib import suppress
from itertools import islice

import av
import numpy as np

from tests.service.harness import eventually

PLAIN_SHARE = 0.8


def noisy(picture, seconds, fps=15):
    """As a camera shows a still room. A loop of 6 s has more key frames than are compared for a freeze."""
    noise = np.random.default_rng(0).normal(0, 2, (seconds, *picture.shape[:2], 1))
    return [each for each in (picture + noise).clip(0, 255).astype(np.uint8) for _ in range(fps)]


def pictures_in(content):
    """Every tenth picture that FFmpeg can decode from the bytes: a JPEG, a clip, or raw packets."""
    with suppress(av.FFmpegError, IndexError), av.open(io.BytesIO(content)) as container:
        return [frame.to_ndarray(format="rgb24") for frame in islice(container.decode(video=0), 0, None, 10)]
    return []


def plain_share(picture):
    """How much of the picture has its commonest colour."""
    sample = picture[::3, ::3]
    return float((np.abs(sample - np.median(sample, axis=(0, 1))).max(axis=2) < 6).mean())


def shows_a_skeleton_alone(content):
    shares = [plain_share(picture) for picture in pictures_in(content)]
    return bool(shares) and PLAIN_SHARE < min(shares) < 0.999


def shows_the_room(content):
    return any(plain_share(picture) < PLAIN_SHARE for picture in pictures_in(content))


def holds_a_picture(path):
    """As video or JPEG, or as an array of pixels in a zip of arrays."""
    with suppress(FileNotFoundError):
        return _holds_a_picture(path.read_bytes())
    return False


def _holds_a_picture(content):
    if content.startswith(b"\x93NUMPY"):
        array = np.load(io.BytesIO(content))
        return array.dtype == np.uint8 and array.ndim >= 2 and min(array.shape[-2:]) >= 16
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return any(_holds_a_picture(archive.read(name)) for name in archive.namelist())
    return shows_the_room(content)


def fetch(api, address, **query):
    return api.client.get(address, params=query).raise_for_status().content


def put_camera(api, name, **settings):
    return api.client.put(f"/v1/cameras/{name}", json=settings).raise_for_status().json()


def events_of(api, camera, **query):
    response = api.client.get("/v1/events", params={"camera": camera, **query})
    return [] if response.status_code == 503 else response.raise_for_status().json()["events"]


def wait_for_state(api, camera, *states):
    def look():
        status = api.client.get(f"/v1/cameras/{camera}").json()["status"]
        return isinstance(status, dict) and status["state"] in states and status

    return eventually(look)


def messages(response):
    """Server-sent events as (id, name, data)."""
    fields = {}
    for line in response.iter_lines():
        name, _, value = line.partition(": ")
        fields[name] = value
        if not line:
            if "data" in fields:
                yield fields["id"], fields["event"], json.loads(fields["data"])
            fields = {}
