"""A real inference process, and clients in this one."""

import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest

from bipoco.errors import ModelError
from bipoco.networks.loading import Networks
from bipoco.networks.poses import Crop
from bipoco.networks.sharing.client import InferenceLostError
from bipoco.networks.sharing.server import serve
from bipoco.settings import ModelSettings
from tests.networks.generated import Still, write_yolo
from tests.networks.reference import drawn_figure

SERVE = """
import sys
from pathlib import Path
from bipoco.networks.sharing.server import serve
from bipoco.settings import ModelSettings
serve(Path(sys.argv[1]), ModelSettings(detector=sys.argv[2] or None), lambda _: print(flush=True))
"""
RED = np.full((64, 64, 3), [255, 0, 0], np.uint8)


@pytest.fixture
def socket():
    with TemporaryDirectory(dir="/tmp") as folder:  # pytest's own may be too long for a socket
        yield Path(folder, "inference")


@contextmanager
def inference_process(socket, detector=""):
    with subprocess.Popen([sys.executable, "-c", SERVE, socket, detector], stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline()
            yield process
        finally:
            process.kill()


def test_several_callers_get_the_answers_of_networks_of_their_own(socket, tmp_path):
    def ask(networks, shift):
        picture = np.roll(drawn_figure(320, 224), shift, axis=1)
        (found,) = networks.detector.detect([picture])
        crops = [Crop(np.array([160.0 + shift, 112]), side) for side in (220, 260)]
        poses = networks.pose.estimate([(Still(picture), crop) for crop in crops])
        return np.concatenate([found.boxes, *(pose.as_array() for pose in poses)], axis=None)

    own = Networks.load(ModelSettings())
    with ThreadPoolExecutor(3) as callers:
        early = callers.submit(Networks.load, ModelSettings(inference_socket=socket, model_dir=tmp_path))
        with inference_process(socket):
            shared = early.result()
            answers = list(callers.map(ask, [shared] * 3, (0, 20, 40)))
    assert (shared.version, shared.device) == (own.version, own.device)
    assert list(tmp_path.iterdir()) == []
    for answer, shift in zip(answers, (0, 20, 40), strict=True):
        np.testing.assert_allclose(answer, ask(own, shift), atol=1 if own.device == "cuda" else 1e-3)


def test_a_client_outlives_failures_and_restarts_but_takes_no_other_networks(socket, tmp_path, monkeypatch):
    options = {
        "classes": 1,
        "poses": True,
        "shape": "1, 3, h, w",
        "metadata": {"imgsz": "[64, 64]", "stride": "2"},
    }
    model = write_yolo(tmp_path / "model.onnx", "v8", **options)
    with inference_process(socket, model):
        detector = Networks.load(ModelSettings(inference_socket=socket)).detector
        with pytest.raises(InferenceLostError, match="process failed"):
            detector.detect([RED[:8]])  # too flat for the pixel that this model reads
        assert len(detector.detect([RED])[0]) == 1
    with inference_process(socket, model):
        assert len(detector.detect([RED])[0]) == 1
    monkeypatch.setattr("bipoco.networks.sharing.client.RECONNECT_S", 0)
    with pytest.raises(InferenceLostError, match="not running"):
        detector.detect([RED])
    with (
        inference_process(socket, write_yolo(model, "v5", **options)),
        pytest.raises(InferenceLostError, match="other networks"),
    ):
        detector.detect([RED])


def test_a_call_that_the_process_dies_in_is_answered_by_the_next_one(socket, tmp_path):
    model = write_yolo(tmp_path / "model.onnx", "v8", classes=1, poses=True)
    with ThreadPoolExecutor(1) as caller:
        with inference_process(socket, model) as process:
            detector = Networks.load(ModelSettings(inference_socket=socket)).detector
            caller.submit(detector.detect, [RED]).result()
            process.send_signal(signal.SIGSTOP)
            found = caller.submit(detector.detect, [RED])
            time.sleep(0.2)
        with inference_process(socket, model):
            assert len(found.result()[0]) == 1


def test_it_refuses_a_folder_that_others_can_enter(socket):
    socket.parent.chmod(0o755)
    with pytest.raises(ModelError, match="Others can enter"):
        serve(socket, ModelSettings())
