"""BlazePose's landmark network (Bazarevsky et al., 2020), converted from TFLite to an ONNX graph."""

from pathlib import Path

import numpy as np

from bipoco.arrays import Floats
from bipoco.networks.graphs.equalising import equalise
from bipoco.networks.graphs.graph import Graph
from bipoco.networks.graphs.tflite_layers import INPUT, read_layers
from bipoco.networks.precision import Precision

IMAGE_SHAPE = ("batch", 256, 256, 3)
STATISTICS = Path(__file__).with_name("blazepose_statistics.npz")

INTEGER_LAYERS = [str(tensor) for tensor in range(206, 300)]
"""The trunk. The first three layers are too narrow for the integer kernels, and the head costs little."""


def add_blazepose(graph: Graph, flatbuffer: bytes) -> dict[str, str]:
    """From RGB `images`, give 39 `landmarks` (x, y, z, visibility logit, presence logit) and `present`."""
    layers, (landmarks, present) = read_layers(flatbuffer, outputs=2)  # without the mask and the heat maps
    means: dict[str, Floats] = {}
    if graph.precision is Precision.INT8:
        with np.load(STATISTICS) as stored:
            layers, statistics = equalise(layers, {name: stored[name].astype(np.float32) for name in stored})
        graph.ranges = {name: (rows.min(initial=0), rows.max()) for name, rows in statistics.items()}
        means = {name: rows[1] for name, rows in statistics.items()}
    pixels = graph.op("Div", graph.to_float("images"), graph.floats(255))
    values = {INPUT: graph.op("Transpose", pixels, perm=[0, 3, 1, 2])}
    for name, layer in layers.items():
        sources = [values[source] for source in layer.sources]
        if layer.kind == "Conv":
            value = graph.conv(
                sources[0], layer.weight, layer.bias, means.get(layer.sources[0]), **layer.attributes
            )
        else:
            value = graph.op(layer.kind, *sources, **layer.attributes)
        if layer.relu6:
            value = graph.op("Clip", value, graph.floats(0), graph.floats(6))
        values[name] = graph.activation(name, value) if name in INTEGER_LAYERS else value
    return {
        "landmarks": graph.reshape(values[landmarks], -1, 39, 5),
        "present": graph.reshape(values[present], -1),
    }
