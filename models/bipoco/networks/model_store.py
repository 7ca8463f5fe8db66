"""Build the default networks' ONNX files once, and keep them in the model folder."""

import json
import sys
import tempfile
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING

from bipoco.networks.downloads import BLAZEPOSE_WEIGHTS, DETR_WEIGHTS, SIGLIP_WEIGHTS
from bipoco.networks.precision import Precision
from bipoco.networks.sessions import choose_device
from bipoco.settings import Device, ModelSettings

if TYPE_CHECKING:
    from bipoco.networks.graphs.graph import Graph

BUILD_VERSION = 2
"""Part of each file's name. Raise it when a graph or its statistics change, so that old files are rebuilt."""

DETR_RANGES = Path(__file__).parent / "graphs" / "detr_ranges.json"


class Network(StrEnum):
    DETECTOR = "detr-resnet-50"
    POSE = "blazepose-full"
    APPEARANCE = "siglip2-base"


PRECISIONS = {Device.CPU: Precision.INT8, Device.CUDA: Precision.FLOAT16}


def model_files(settings: ModelSettings) -> dict[Network, Path]:
    """The default networks' files for the device in use, built or not, unless the user replaced them."""
    precision = PRECISIONS[choose_device(settings.device)]
    own = {Network.DETECTOR: settings.detector, Network.POSE: settings.pose}
    return {each: _path(each, precision, settings.model_dir) for each in Network if not own.get(each)}


def ensure_model(network: Network, precision: Precision, model_dir: Path) -> Path:
    path = _path(network, precision, model_dir)
    if not path.exists():
        model = _build(network, precision, model_dir)
        # Renamed into place, so that a worker starting at the same time never reads half a file.
        with tempfile.TemporaryDirectory(dir=model_dir) as scratch:
            draft = Path(scratch) / path.name
            draft.write_bytes(model)
            draft.replace(path)
        print(f"Built {path}", file=sys.stderr)
    return path


def _path(network: Network, precision: Precision, model_dir: Path) -> Path:
    return model_dir / f"{network}-{precision}-v{BUILD_VERSION}.onnx"


def add_network(
    graph: "Graph", network: Network, model_dir: Path
) -> tuple[tuple[int | str, ...], dict[str, str]]:
    """The shape of its images, and its outputs."""
    # Imported here, because a warm model folder needs none of them.
    from safetensors.numpy import load_file

    from bipoco.networks.graphs import blazepose, detr, siglip

    if network is Network.DETECTOR:
        return detr.IMAGE_SHAPE, detr.add_detr(graph, load_file(DETR_WEIGHTS.ensure(model_dir)))
    if network is Network.APPEARANCE:
        return siglip.IMAGE_SHAPE, siglip.add_siglip(graph, load_file(SIGLIP_WEIGHTS.ensure(model_dir)))
    flatbuffer = BLAZEPOSE_WEIGHTS.ensure(model_dir).read_bytes()
    return blazepose.IMAGE_SHAPE, blazepose.add_blazepose(graph, flatbuffer)


def _build(network: Network, precision: Precision, model_dir: Path) -> bytes:
    from bipoco.networks.graphs.graph import Graph

    graph = Graph(precision, json.loads(DETR_RANGES.read_text()) if network is Network.DETECTOR else None)
    return graph.model(*add_network(graph, network, model_dir))
