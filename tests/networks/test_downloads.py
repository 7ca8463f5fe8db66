import hashlib

import pytest

from bipoco.errors import ModelError
from bipoco.networks.downloads import Download
from bipoco.networks.model_store import Network, ensure_model, model_files
from bipoco.networks.precision import Precision
from bipoco.settings import ModelSettings

WEIGHTS_SHA256 = hashlib.sha256(b"weights").hexdigest()


def serving(content):
    def fetch(scratch):
        (scratch / "file").write_bytes(content)
        return scratch / "file"

    return Download("weights.bin", WEIGHTS_SHA256, fetch)


def unreachable(scratch):
    raise ConnectionError("no route")


def test_a_wrong_hash_is_refused_and_leaves_nothing(tmp_path):
    with pytest.raises(ModelError, match="SHA-256"):
        serving(b"tampered").ensure(tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_a_damaged_file_is_fetched_again(tmp_path):
    (tmp_path / "weights.bin").write_bytes(b"weig")
    assert serving(b"weights").ensure(tmp_path).read_bytes() == b"weights"


def test_a_filled_folder_needs_no_network(tmp_path):
    offline = Download("weights.bin", WEIGHTS_SHA256, unreachable)
    with pytest.raises(ModelError, match="bipoco models pull"):
        offline.ensure(tmp_path)
    assert serving(b"weights").ensure(tmp_path) == offline.ensure(tmp_path)


def test_built_models_need_no_original_weights(tmp_path, video_scorer):
    built = model_files(ModelSettings(device="cpu"))[Network.POSE]
    (tmp_path / built.name).write_bytes(built.read_bytes())
    assert [ensure_model(Network.POSE, Precision.INT8, tmp_path)] == list(tmp_path.iterdir())
