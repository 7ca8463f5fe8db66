"""SigLIP's picture tower, a ViT-B/16 (Zhai et al., 2023), as an ONNX graph of its published weights."""

from collections.abc import Mapping

import cv2
import numpy as np

from bipoco.arrays import Floats
from bipoco.networks.graphs.graph import Graph

PATCH_PX, PATCHES = 16, 10
IMAGE_SHAPE = ("batch", PATCHES * PATCH_PX, PATCHES * PATCH_PX, 3)
LAYERS = 12
HEADS = 12
WIDTH = 768


def add_siglip(graph: Graph, weights: Mapping[str, Floats]) -> dict[str, str]:
    """From RGB `images`, give their `embedding`, which is not yet of unit length."""
    return _Siglip(graph, weights).outputs()


class _Siglip:
    def __init__(self, graph: Graph, weights: Mapping[str, Floats]) -> None:
        self.graph, self.weights = graph, weights

    def outputs(self) -> dict[str, str]:
        graph, tokens = self.graph, self._tokens()
        for layer in range(LAYERS):
            name = f"encoder.layers.{layer}"
            normed = self._norm(f"{name}.layer_norm1", tokens)
            mixed = self._attend(*(self._linear(f"{name}.self_attn.{part}_proj", normed) for part in "qkv"))
            tokens = graph.op("Add", tokens, self._linear(f"{name}.self_attn.out_proj", mixed))
            tokens = self._feed_forward(f"{name}.mlp", f"{name}.layer_norm2", tokens)
        pooled = self._pool(self._norm("post_layernorm", tokens))
        return {"embedding": graph.reshape(self._feed_forward("head.mlp", "head.layernorm", pooled), 0, -1)}

    def _tokens(self) -> str:
        """The patches, row by row."""
        graph = self.graph
        rows = graph.reshape("images", 0, PATCHES, PATCH_PX, PATCHES, -1)
        patches = graph.reshape(graph.op("Transpose", rows, perm=[0, 1, 3, 2, 4]), 0, PATCHES**2, -1)
        scaled = graph.op(
            "Sub", graph.op("Div", graph.to_float(patches), graph.floats(127.5)), graph.floats(1)
        )
        weight, bias = self._parameters("embeddings.patch_embedding")
        embedded = graph.linear(scaled, weight.transpose(0, 2, 3, 1).reshape(WIDTH, -1), bias)
        learned = self.weights["vision_model.embeddings.position_embedding.weight"]
        planes = learned.T.reshape(WIDTH, round(len(learned) ** 0.5), -1)
        places = [cv2.resize(each, (PATCHES, PATCHES), interpolation=cv2.INTER_CUBIC) for each in planes]
        return graph.op("Add", embedded, graph.floats(np.reshape(places, (WIDTH, -1)).T))

    def _pool(self, tokens: str) -> str:
        """One learned query attends to all tokens."""
        weights, biases = (
            np.split(self.weights[f"vision_model.head.attention.in_proj_{part}"], 3)
            for part in ("weight", "bias")
        )
        query = self.graph.floats(self.weights["vision_model.head.probe"] @ weights[0].T + biases[0])
        keys, values = (self.graph.self_ranging_linear(tokens, weights[at], biases[at]) for at in (1, 2))
        return self._linear("head.attention.out_proj", self._attend(query, keys, values))

    def _attend(self, queries: str, keys: str, values: str) -> str:
        graph = self.graph

        def heads(value: str, order: list[int]) -> str:
            return graph.op("Transpose", graph.reshape(value, 0, 0, HEADS, WIDTH // HEADS), perm=order)

        scaled = graph.op("Mul", heads(queries, [0, 2, 1, 3]), graph.floats((WIDTH // HEADS) ** -0.5))
        attention = graph.op("Softmax", graph.op("MatMul", scaled, heads(keys, [0, 2, 3, 1])), axis=-1)
        mixed = graph.op("MatMul", attention, heads(values, [0, 2, 1, 3]))
        return graph.reshape(graph.op("Transpose", mixed, perm=[0, 2, 1, 3]), 0, 0, WIDTH)

    def _feed_forward(self, name: str, norm: str, tokens: str) -> str:
        hidden = self._gelu(self._linear(f"{name}.fc1", self._norm(norm, tokens)))
        return self.graph.op("Add", tokens, self._linear(f"{name}.fc2", hidden))

    def _gelu(self, value: str) -> str:
        graph = self.graph
        erf = graph.op("Erf", graph.op("Div", value, graph.floats(np.sqrt(2))))
        return graph.op(
            "Mul", graph.op("Mul", value, graph.op("Add", erf, graph.floats(1))), graph.floats(0.5)
        )

    def _linear(self, name: str, value: str) -> str:
        return self.graph.self_ranging_linear(value, *self._parameters(name))

    def _norm(self, name: str, value: str) -> str:
        parameters = map(self.graph.floats, self._parameters(name))
        return self.graph.op("LayerNormalization", value, *parameters, epsilon=1e-6)

    def _parameters(self, name: str) -> tuple[Floats, Floats]:
        return self.weights[f"vision_model.{name}.weight"], self.weights[f"vision_model.{name}.bias"]
