"""Fetch the networks' published weights, and check them by hash."""

import hashlib
import json
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bipoco.errors import ModelError

MEDIAPIPE_WHEEL = "mediapipe==0.10.21"
BLAZEPOSE_MEMBER = "mediapipe/modules/pose_landmark/pose_landmark_full.tflite"


@dataclass(frozen=True)
class Download:
    """`fetch` downloads into a scratch folder and returns the file."""

    file_name: str
    sha256: str
    fetch: Callable[[Path], Path]

    def ensure(self, model_dir: Path) -> Path:
        path = model_dir / self.file_name
        if path.exists() and _sha256(path) == self.sha256:
            return path
        print(f"Fetching {self.file_name} into {model_dir}", file=sys.stderr)
        model_dir.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=model_dir) as scratch:
            try:
                fetched = self.fetch(Path(scratch))
            except Exception as error:  # the hub's client and pip each fail in many ways
                raise ModelError(
                    f"Could not fetch {self.file_name}: {error}\nWithout a network, run `bipoco models pull` "
                    "on another machine and point BIPOCO_MODEL_DIR at a copy of its folder."
                ) from error
            if _sha256(fetched) != self.sha256:
                raise ModelError(f"The download of {self.file_name} does not have the expected SHA-256.")
            return fetched.replace(path)


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _fetch_from_hub(repository: str, revision: str, scratch: Path) -> Path:
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(repository, "model.safetensors", revision=revision, local_dir=scratch))


def _fetch_tensors(repository: str, revision: str, prefix: str, scratch: Path) -> Path:
    """Only those whose names have the prefix. Sorted by name as they are, they lie side by side."""
    from huggingface_hub import get_session, hf_hub_url
    from huggingface_hub.utils import tqdm  # type: ignore[attr-defined]

    def chunks(start: int, stop: int) -> Iterator[bytes]:
        url = hf_hub_url(repository, "model.safetensors", revision=revision)
        headers = {"Range": f"bytes={start}-{stop - 1}"}
        with get_session().stream("GET", url, headers=headers, follow_redirects=True, timeout=60) as answer:
            if answer.status_code != 206:
                raise OSError(f"{url} answered {answer.status_code} to a request for a range of bytes")
            yield from answer.iter_bytes()

    data_start = 8 + int.from_bytes(b"".join(chunks(0, 8)), "little")
    index = json.loads(b"".join(chunks(8, data_start)))
    tensors = {name: each for name, each in index.items() if name.startswith(prefix)}
    first, *_, last = sorted(offset for each in tensors.values() for offset in each["data_offsets"])
    for each in tensors.values():
        each["data_offsets"] = [offset - first for offset in each["data_offsets"]]
    header, path = json.dumps(tensors).encode(), scratch / "model.safetensors"
    progress = tqdm(total=last - first, unit="B", unit_scale=True)  # type: ignore[no-untyped-call]
    with path.open("wb") as file, progress:
        file.write(len(header).to_bytes(8, "little") + header)
        for chunk in chunks(data_start + first, data_start + last):
            progress.update(file.write(chunk))
    return path


def _fetch_blazepose(scratch: Path) -> Path:
    """Google publishes the network inside a wheel, which pip can fetch on any system."""
    any_system = ["--only-binary=:all:", "--python-version=3.11", "--platform=manylinux_2_28_x86_64"]
    pip = [sys.executable, "-m", "pip", "--disable-pip-version-check"]
    download = [*pip, "download", "--no-deps", *any_system, "--dest", str(scratch)]
    subprocess.run([*download, MEDIAPIPE_WHEEL], stdout=sys.__stderr__, check=True)
    with zipfile.ZipFile(next(scratch.glob("mediapipe-*.whl"))) as wheel:
        return Path(wheel.extract(BLAZEPOSE_MEMBER, scratch))


DETR_WEIGHTS = Download(
    "detr-resnet-50.safetensors",
    "830f5e2eeaada8c8c8281779dcc8ab12833972eb8514ed0a35be6c1d4420ad81",
    partial(_fetch_from_hub, "facebook/detr-resnet-50", "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b"),
)
SIGLIP_REPOSITORY = "google/siglip2-base-patch16-224", "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
SIGLIP_WEIGHTS = Download(
    "siglip2-base-vision.safetensors",
    "559f84ed1e4c2e8e469e94a82f369f817a3c84ea093b5681951d286092f3bcf4",
    partial(_fetch_tensors, *SIGLIP_REPOSITORY, "vision_model."),
)
BLAZEPOSE_WEIGHTS = Download(
    "pose_landmark_full.tflite",
    "e9a5c5cb17f736fafd4c2ec1da3b3d331d6edbe8a0d32395855aeb2cdfd64b9f",
    _fetch_blazepose,
)
