"""DINOv2 ViT-S/14 (Oquab et al., 2023), as an ONNX graph of its published weights."""

from collections.abc import Mapping

import cv2
import numpy as np

from bipoco.arrays import Floats
from bipoco.networks.graphs.detr import PIXEL_MEAN, PIXEL_STD
from bipoco.networks.graphs.graph import Graph

PATCH_PX, PATCHES = 14, 11
IMAGE_SHAPE = ("batch", PATCHES * PATCH_PX, PATCHES * PATCH_PX, 3)
LAYERS = 12
HEADS = 6
WIDTH = 384


def add_dino(graph: Graph, weights: Mapping[str, Floats]) -> dict[str, str]:
    """From RGB `images`, give `features`: those of the whole image, and the mean of its middle's."""
    return _Dino(graph, weights).outputs()


class _Dino:
    def __init__(self, graph: Graph, weights: Mapping[str, Floats]) -> None:
        self.graph, self.weights = graph, weights

    def outputs(self) -> dict[str, str]:
        graph, tokens = self.graph, self._tokens()
        for layer in range(LAYERS):
            name = f"encoder.layer.{layer}"
            mixed = self._attend(f"{name}.attention.attention", self._norm(f"{name}.norm1", tokens))
            change = self._linear(f"{name}.attention.output.dense", mixed, self._gain(name, 1))
            tokens = graph.op("Add", tokens, change)
            hidden = self._gelu(self._linear(f"{name}.mlp.fc1", self._norm(f"{name}.norm2", tokens)))
            tokens = graph.op("Add", tokens, self._linear(f"{name}.mlp.fc2", hidden, self._gain(name, 2)))
        middle = np.pad(np.ones((PATCHES - 4, PATCHES - 4)), 2).ravel()
        shares = np.stack([np.eye(1 + PATCHES**2)[0], np.append(0, middle / middle.sum())])
        pooled = graph.op("MatMul", graph.floats(shares), self._norm("layernorm", tokens))
        return {"features": graph.reshape(pooled, 0, -1)}

    def _tokens(self) -> str:
        """The class token, and then the patches row by row."""
        graph = self.graph
        rows = graph.reshape("images", 0, PATCHES, PATCH_PX, PATCHES, -1)
        patches = graph.reshape(graph.op("Transpose", rows, perm=[0, 1, 3, 2, 4]), 0, PATCHES**2, -1)
        centred = graph.op("Sub", graph.to_float(patches), graph.floats(np.tile(PIXEL_MEAN, PATCH_PX**2)))
        scaled = graph.op("Div", centred, graph.floats(np.tile(PIXEL_STD, PATCH_PX**2)))
        weight, bias = self._parameters("embeddings.patch_embeddings.projection")
        embedded = graph.linear(scaled, weight.transpose(0, 2, 3, 1).reshape(WIDTH, -1), bias)
        tokens = graph.op("Pad", embedded, graph.ints(0, 1, 0, 0, 0, 0))
        first, learned = np.split(self.weights["embeddings.position_embeddings"][0], [1])
        planes = learned.T.reshape(WIDTH, round(len(learned) ** 0.5), -1)
        places = [cv2.resize(each, (PATCHES, PATCHES), interpolation=cv2.INTER_CUBIC) for each in planes]
        first = first + self.weights["embeddings.cls_token"][0]
        return graph.op("Add", tokens, graph.floats(np.vstack([first, np.reshape(places, (WIDTH, -1)).T])))

    def _attend(self, name: str, tokens: str) -> str:
        graph = self.graph

        def heads(part: str, order: list[int], gain: float = 1.0) -> str:
            split = graph.reshape(self._linear(f"{name}.{part}", tokens, gain), 0, 0, HEADS, WIDTH // HEADS)
            return graph.op("Transpose", split, perm=order)

        queries = heads("query", [0, 2, 1, 3], (WIDTH // HEADS) ** -0.5)
        attention = graph.op("Softmax", graph.op("MatMul", queries, heads("key", [0, 2, 3, 1])), axis=-1)
        mixed = graph.op("MatMul", attention, heads("value", [0, 2, 1, 3]))
        return graph.reshape(graph.op("Transpose", mixed, perm=[0, 2, 1, 3]), 0, 0, WIDTH)

    def _gelu(self, value: str) -> str:
        graph = self.graph
        erf = graph.op("Erf", graph.op("Div", value, graph.floats(np.sqrt(2))))
        return graph.op(
            "Mul", graph.op("Mul", value, graph.op("Add", erf, graph.floats(1))), graph.floats(0.5)
        )

    def _gain(self, layer: str, branch: int) -> Floats:
        return self.weights[f"{layer}.layer_scale{branch}.lambda1"]

    def _linear(self, name: str, value: str, gain: Floats | float = 1.0) -> str:
        weight, bias = self._parameters(name)
        return self.graph.self_ranging_linear(value, (gain * weight.T).T, gain * bias)

    def _norm(self, name: str, value: str) -> str:
        parameters = map(self.graph.floats, self._parameters(name))
        return self.graph.op("LayerNormalization", value, *parameters, epsilon=1e-6)

    def _parameters(self, name: str) -> tuple[Floats, Floats]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
