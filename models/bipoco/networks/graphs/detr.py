"""DETR with a ResNet-50 backbone (Carion et al., 2020), as an ONNX graph of its published weights."""

from collections.abc import Mapping

import numpy as np

from bipoco.arrays import Floats
from bipoco.networks.graphs.graph import Graph

IMAGE_SHAPE = ("batch", "height", "width", 3)
"""The height and the width are even."""

PIXEL_MEAN = 255 * np.array([0.485, 0.456, 0.406])
PIXEL_STD = 255 * np.array([0.229, 0.224, 0.225])
BACKBONE = "model.backbone.conv_encoder.model"
BLOCKS_PER_STAGE = (3, 4, 6, 3)
LAYERS = 6
HEADS = 8
WIDTH = 256


def add_detr(graph: Graph, weights: Mapping[str, Floats]) -> dict[str, str]:
    """From RGB `images`, give 100 queries' probabilities of COCO's `classes`, and `boxes` (centre, size)."""
    return _Detr(graph, weights).outputs()


class _Detr:
    def __init__(self, graph: Graph, weights: Mapping[str, Floats]) -> None:
        self.graph, self.weights = graph, weights

    def outputs(self) -> dict[str, str]:
        graph = self.graph
        features = graph.conv(self._backbone(), *self._parameters("model.input_projection"))
        features = graph.activation("projection", features)
        positions = self._positions(features)
        memory = graph.op("Transpose", graph.reshape(features, 0, WIDTH, -1), perm=[0, 2, 1])
        for layer in range(LAYERS):
            name = f"model.encoder.layers.{layer}"
            placed = graph.op("Add", memory, positions)
            memory = self._feed_forward(
                name, self._attend(f"{name}.self_attn", memory, placed, placed, memory)
            )
        queries = self._decode(memory, graph.op("Add", memory, positions))

        classes = graph.op("Softmax", self._linear("class_labels_classifier", queries), axis=-1)
        boxes = queries
        for layer, squash in enumerate(("Relu", "Relu", "Sigmoid")):
            boxes = graph.op(squash, self._linear(f"bbox_predictor.layers.{layer}", boxes))
        return {"classes": classes, "boxes": boxes}

    def _backbone(self) -> str:
        graph = self.graph
        value = graph.op("MaxPool", self._stem(), kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
        value = graph.activation("conv1", value)  # the same range, so that pooling stays in integers
        for stage, blocks in enumerate(BLOCKS_PER_STAGE, 1):
            for block in range(blocks):
                name = f"layer{stage}.{block}"
                stride = 2 if stage > 1 and block == 0 else 1
                branch = self._conv(value, f"{name}.conv1", f"{name}.bn1")
                branch = self._conv(branch, f"{name}.conv2", f"{name}.bn2", stride)
                branch = self._conv(branch, f"{name}.conv3", f"{name}.bn3", relu=False)
                if block == 0:
                    value = self._conv(
                        value, f"{name}.downsample.0", f"{name}.downsample.1", stride, relu=False
                    )
                value = graph.activation(name, graph.op("Relu", graph.op("Add", branch, value)))
        return value

    def _stem(self) -> str:
        """The first convolution, on blocks of 2x2 pixels: three channels are too few for integer kernels."""
        graph = self.graph
        rows = graph.to_float(graph.reshape("images", 0, 0, -1))
        means = graph.op("Tile", graph.floats(PIXEL_MEAN), graph.op("Shape", "images", start=2, end=3))
        rows = graph.op("Mul", graph.op("Sub", rows, means), graph.floats(1 / PIXEL_STD.mean()))
        height = graph.op("Div", graph.op("Shape", "images", start=1, end=2), graph.ints(2))
        shape = graph.op("Concat", graph.ints(0), height, graph.ints(2, -1, 6), axis=0)
        blocks = graph.op("Transpose", graph.op("Reshape", rows, shape), perm=[0, 1, 3, 2, 4])
        blocks = graph.op("Transpose", graph.reshape(blocks, 0, 0, 0, 12), perm=[0, 3, 1, 2])
        weight, bias = self._folded("conv1", "bn1")
        weight = np.pad(
            weight * (PIXEL_STD.mean() / PIXEL_STD)[:, None, None], [(0, 0), (0, 0), (1, 0), (1, 0)]
        )
        weight = weight.reshape(-1, 3, 4, 2, 4, 2).transpose(0, 3, 5, 1, 2, 4).reshape(-1, 12, 4, 4)
        value = graph.conv(graph.activation("pixels", blocks), weight, bias, pads=[2, 2, 1, 1])
        return graph.activation("conv1", graph.op("Relu", value))

    def _conv(self, value: str, name: str, norm: str, stride: int = 1, *, relu: bool = True) -> str:
        weight, bias = self._folded(name, norm)
        value = self.graph.conv(value, weight, bias, strides=[stride] * 2, pads=[weight.shape[-1] // 2] * 4)
        return self.graph.activation(name, self.graph.op("Relu", value) if relu else value)

    def _folded(self, name: str, norm: str) -> tuple[Floats, Floats]:
        """A convolution's weight and bias, with its batch norm folded in."""
        gain, shift, mean, variance = (
            self.weights[f"{BACKBONE}.{norm}.{part}"]
            for part in ("weight", "bias", "running_mean", "running_var")
        )
        gain = gain / np.sqrt(variance + 1e-5)
        return self.weights[f"{BACKBONE}.{name}.weight"] * gain[:, None, None, None], shift - mean * gain

    def _positions(self, features: str) -> str:
        """Sine waves of each cell's row and column, for whatever size the feature map has."""
        graph, half = self.graph, WIDTH // 2
        ones = graph.op("Expand", graph.floats(1), graph.op("Shape", features, start=2))
        rates = graph.floats(2 * np.pi / 10000 ** (2 * (np.arange(half) // 2) / half))
        cosine_phase = graph.floats(np.arange(half) % 2 * np.pi / 2)
        waves = []
        for axis in (0, 1):
            count = graph.op("CumSum", ones, graph.op("Squeeze", graph.ints(axis)))
            share = graph.reshape(graph.op("Div", count, graph.op("ReduceMax", count)), 1, -1, 1)
            waves.append(graph.op("Sin", graph.op("Add", graph.op("Mul", share, rates), cosine_phase)))
        return graph.op("Concat", *waves, axis=2)

    def _decode(self, memory: str, placed_memory: str) -> str:
        graph = self.graph
        embeddings = self.weights["model.query_position_embeddings.weight"][None]
        positions, queries = graph.floats(embeddings), graph.floats(np.zeros_like(embeddings))
        for layer in range(LAYERS):
            name = f"model.decoder.layers.{layer}"
            placed = graph.op("Add", queries, positions)
            queries = self._attend(f"{name}.self_attn", queries, placed, placed, queries)
            placed = graph.op("Add", queries, positions)
            queries = self._attend(f"{name}.encoder_attn", queries, placed, placed_memory, memory)
            queries = self._feed_forward(name, queries)
        return self._norm("model.decoder.layernorm", queries)

    def _attend(self, name: str, residual: str, query: str, key: str, value: str) -> str:
        graph = self.graph

        def heads(part: str, source: str, order: list[int], gain: float = 1.0) -> str:
            weight, bias = self._parameters(f"{name}.{part}_proj")
            split = graph.reshape(
                graph.linear(source, gain * weight, gain * bias), 0, 0, HEADS, WIDTH // HEADS
            )
            return graph.op("Transpose", split, perm=order)

        queries = heads("q", query, [0, 2, 1, 3], gain=(WIDTH // HEADS) ** -0.5)
        attention = graph.op("Softmax", graph.op("MatMul", queries, heads("k", key, [0, 2, 3, 1])), axis=-1)
        # Only the values are rounded. Rounded queries and keys would shift the boxes of small people.
        values = heads("v", graph.activation(f"{name}.v", value), [0, 2, 1, 3])
        mixed = graph.op("MatMul", attention, values)
        joined = graph.reshape(graph.op("Transpose", mixed, perm=[0, 2, 1, 3]), 0, 0, WIDTH)
        joined = graph.activation(f"{name}.out", joined)
        return self._norm(
            f"{name}_layer_norm", graph.op("Add", residual, self._linear(f"{name}.out_proj", joined))
        )

    def _feed_forward(self, name: str, value: str) -> str:
        graph = self.graph
        hidden = graph.op("Relu", self._linear(f"{name}.fc1", graph.activation(f"{name}.fc1", value)))
        change = self._linear(f"{name}.fc2", graph.activation(f"{name}.fc2", hidden))
        return self._norm(f"{name}.final_layer_norm", graph.op("Add", value, change))

    def _linear(self, name: str, value: str) -> str:
        return self.graph.linear(value, *self._parameters(name))

    def _norm(self, name: str, value: str) -> str:
        return self.graph.op("LayerNormalization", value, *map(self.graph.floats, self._parameters(name)))

    def _parameters(self, name: str) -> tuple[Floats, Floats]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
