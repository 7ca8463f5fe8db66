"""Every Python example in the README and the docs runs, in a folder that has the files it names."""

import re
import shutil
from pathlib import Path

import pytest

from tests.service.harness import running_service

ROOT = Path(__file__).parents[2]
RELEASED = ROOT / "tests" / "released" / "0.1.0"
SERVICE_URL = "http://127.0.0.1:8000"

SAMPLES = {
    "lobby.json": RELEASED / "profile.json",
    "tracks.json": RELEASED / "fall-tracks.json",
}
SHARED_SAMPLES = {"take.tsv": "mocap/five-ball-juggling.tsv", "today.tsv": "mocap/five-ball-juggling.tsv"}


def examples():
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]:
        blocks = re.findall(r"^```python\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
        yield from (pytest.param(code, id=f"{page.name}-{number}") for number, code in enumerate(blocks, 1))


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with running_service(tmp_path_factory.mktemp("service")) as service:
        yield service


@pytest.mark.parametrize("code", list(examples()))
def test_the_example_runs(code, request, tmp_path, monkeypatch, released_fall):
    monkeypatch.chdir(tmp_path)
    for name, sample in (SAMPLES | {"clip.mp4": released_fall, "lobby.mp4": released_fall}).items():
        shutil.copy(sample, name)
    for name, sample in SHARED_SAMPLES.items():
        if name in code:
            shutil.copy(request.getfixturevalue("shared_data") / sample, name)
    if SERVICE_URL in code:
        code = code.replace(SERVICE_URL, request.getfixturevalue("service").url)
    exec(compile(code, request.node.name, "exec"), {"__name__": "__main__"})
