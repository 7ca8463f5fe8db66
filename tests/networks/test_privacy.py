import os
import subprocess
import sys

RUN_A_MODEL = """
from bipoco.networks.graphs.graph import convolution_probe
from bipoco.networks.sessions import open_session
from bipoco.settings import ModelSettings

model, inputs = convolution_probe()
open_session(model, ModelSettings(device="cpu")).run(inputs)

from huggingface_hub import constants
assert constants.HF_HUB_DISABLE_TELEMETRY
"""


def test_running_a_model_leaves_no_device_id_and_no_telemetry(tmp_path):
    """Without `CI`, under which ONNX Runtime keeps quiet by itself."""
    environment = {"HOME": str(tmp_path), "PYTHONPATH": os.environ.get("PYTHONPATH", "")}
    subprocess.run([sys.executable, "-c", RUN_A_MODEL], env=environment, check=True)
    assert list(tmp_path.rglob("*")) == []
