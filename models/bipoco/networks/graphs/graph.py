"""Assemble ONNX graphs in float32, float16 or int8, without torch."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, NDArray
from onnx import TensorProto, helper, numpy_helper

from bipoco.arrays import Floats
from bipoco.networks.precision import Precision

OPSET = 18
IR_VERSION = 9

# Without VNNI, x86 adds pairs of products in 16 bits. 7-bit weights can't overflow there.
INT8_WEIGHT_LIMIT = 63

Ranges = Mapping[str, Sequence[float]]
"""The lowest and highest value of each named activation on normal footage."""


class Graph:
    """Values are tensor names. In int8, layers whose input went through `activation` run on integers."""

    def __init__(self, precision: Precision = Precision.FLOAT32, ranges: Ranges | None = None) -> None:
        self.activations: dict[str, str] = {}
        self.precision = precision
        self.ranges = ranges if ranges and precision is Precision.INT8 else {}
        self._float = np.dtype(np.float16 if precision is Precision.FLOAT16 else np.float32)
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        self._steps: dict[str, float] = {}

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        output = f"{kind}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def floats(self, values: ArrayLike) -> str:
        return self._constant(np.asarray(values, self._float))

    def ints(self, *values: int) -> str:
        return self._constant(np.array(values, np.int64))

    def to_float(self, value: str) -> str:
        return self.op("Cast", value, to=helper.np_dtype_to_tensor_dtype(self._float))

    def reshape(self, value: str, *shape: int) -> str:
        return self.op("Reshape", value, self.ints(*shape))

    def activation(self, name: str, value: str) -> str:
        """Name a value so that its range can be measured, and round it to 8 bits if it has been."""
        self.activations[name] = value
        low, high = self.ranges.get(name, (0, 0))
        if low == high:
            return value
        step = (high - low) / 255
        grid = self.floats(step), self._constant(np.array(round(-low / step), np.uint8))
        rounded = self.op("DequantizeLinear", self.op("QuantizeLinear", value, *grid), *grid)
        self._steps[rounded] = step
        return rounded

    def conv(
        self, value: str, weight: Floats, bias: Floats, input_means: Floats | None = None, **attributes: Any
    ) -> str:
        """`weight` is (out, in, height, width), and `in` is 1 for a depthwise one.

        Given the mean of each input channel, the bias makes up for what rounding the weights loses.
        """
        attributes["kernel_shape"] = weight.shape[2:]
        if value not in self._steps:
            return self.op("Conv", value, self.floats(weight), self.floats(bias), **attributes)
        depthwise = "group" in attributes  # its kernels add in 32 bits everywhere
        rounded_weight, steps = self._int8_weight(weight, 0, 127 if depthwise else INT8_WEIGHT_LIMIT)
        if input_means is not None:
            each_step = steps[:, None, None, None]
            lost = (weight - np.round(weight / each_step) * each_step).sum(axis=(2, 3))
            bias = bias + (lost[:, 0] * input_means if depthwise else lost @ input_means)
        bias_steps = steps * self._steps[value]
        integer_bias = self._constant(np.round(bias / bias_steps).astype(np.int32))
        rounded_bias = self.op("DequantizeLinear", integer_bias, self.floats(bias_steps), axis=0)
        return self.op("Conv", value, rounded_weight, rounded_bias, **attributes)

    def linear(self, value: str, weight: Floats, bias: Floats) -> str:
        """`weight` is (out, in)."""
        matrix = self._int8_weight(weight.T, axis=1)[0] if value in self._steps else self.floats(weight.T)
        return self.op("Add", self.op("MatMul", value, matrix), self.floats(bias))

    def self_ranging_linear(self, value: str, weight: Floats, bias: Floats) -> str:
        """As `linear`, but in int8 each token is rounded to its own range, so none has to be measured.

        A few of a vision transformer's tokens are so large that a shared range would erase the others.
        """
        if self.precision is not Precision.INT8:
            return self.linear(value, weight, bias)
        largest = self.op(
            "Add", self.op("ReduceMax", self.op("Abs", value), self.ints(-1)), self.floats(1e-6)
        )
        rounded, step, zero = outputs = [f"ranged_{len(self._nodes)}_{each}" for each in range(3)]
        self._nodes.append(
            helper.make_node("DynamicQuantizeLinear", [self.op("Div", value, largest)], outputs)
        )
        steps = np.abs(weight).max(axis=1).clip(min=1e-9) / INT8_WEIGHT_LIMIT
        matrix = self._constant(np.round(weight.T / steps).astype(np.int8))
        product = self.op(
            "MatMulInteger", rounded, matrix, zero, self._constant(np.zeros(len(steps), np.int8))
        )
        scaled = self.op("Mul", self.to_float(product), self.op("Mul", step, self.floats(steps)))
        return self.op("Add", self.op("Mul", scaled, largest), self.floats(bias))

    def model(self, image_shape: Sequence[int | str], outputs: Mapping[str, str]) -> bytes:
        """Close the graph: its input is `images`, in uint8, and its outputs are float32."""
        casts = [
            helper.make_node("Cast", [value], [name], to=TensorProto.FLOAT) for name, value in outputs.items()
        ]
        graph = helper.make_graph(
            [*self._nodes, *casts],
            "bipoco",
            [helper.make_tensor_value_info("images", TensorProto.UINT8, image_shape)],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            self._constants,
        )
        model = helper.make_model(
            graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=IR_VERSION
        )
        return bytes(model.SerializeToString())

    def _constant(self, values: NDArray[Any]) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(values, name))
        return name

    def _int8_weight(self, weight: Floats, axis: int, limit: int = INT8_WEIGHT_LIMIT) -> tuple[str, Floats]:
        others = tuple(other for other in range(weight.ndim) if other != axis)
        # The floor keeps the bias of a dead channel within 32 bits.
        steps = np.maximum(np.abs(weight).max(axis=others, keepdims=True), 1e-4) / limit
        integers = self._constant(np.round(weight / steps).astype(np.int8))
        zeros = self._constant(np.zeros(steps.size, np.int8))
        return self.op(
            "DequantizeLinear", integers, self.floats(steps.ravel()), zeros, axis=axis
        ), steps.ravel()


def convolution_probe() -> tuple[bytes, dict[str, NDArray[Any]]]:
    """The smallest model that needs cuDNN, and an input for it."""
    graph, shape = Graph(), (1, 1, 8, 8)
    output = graph.conv(graph.to_float("images"), np.ones((1, 1, 3, 3)), np.zeros(1))
    return graph.model(shape, {"output": output}), {"images": np.zeros(shape, np.uint8)}
