"""The wheel holds everything: run it from outside the checkout."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

from tests.video.clips import write_clip

SCORE_WITHOUT_TORCH = """
import sys
sys.modules["torch"] = None
import bipoco, bipoco_service.page
from bipoco_cli.main import main
assert "unpacked" in bipoco.__file__
main()
"""


def test_the_wheel_scores_a_clip_without_torch(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=Path(__file__).parents[1], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "unpacked")
        assert wheel.getinfo("bipoco/weights/predictor.onnx").file_size < 10_000_000
    score = [sys.executable, "-c", SCORE_WITHOUT_TORCH, "score", write_clip(tmp_path / "clip"), "--json", "-"]
    printed = subprocess.check_output(score, cwd=tmp_path, env={**os.environ, "PYTHONPATH": "unpacked"})
    assert json.loads(printed)["video"]["frames"] == 25
