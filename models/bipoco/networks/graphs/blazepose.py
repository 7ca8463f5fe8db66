"""BlazePose's landmark network (Bazarevsky et al., 2020), converted from TFLite to an ONNX graph."""

from typing import Any

import numpy as np
import tflite

from bipoco.arrays import Floats
from bipoco.errors import ModelError
from bipoco.networks.graphs.graph import Graph

CROP_PX = 256
IMAGE_SHAPE = ("batch", CROP_PX, CROP_PX, 3)


def add_blazepose(graph: Graph, flatbuffer: bytes) -> dict[str, str]:
    """From RGB `images`, give 39 `landmarks` (x, y, z, visibility logit, presence logit) and `present`."""
    converter = _Converter(graph, flatbuffer)
    landmarks, present = (converter.value(converter.network.Outputs(index)) for index in (0, 1))
    return {"landmarks": graph.reshape(landmarks, -1, 39, 5), "present": graph.reshape(present, -1)}


class _Converter:
    """Works back from the outputs, so the mask and heat map branches are never built. Channels go first."""

    def __init__(self, graph: Graph, flatbuffer: bytes) -> None:
        self.graph = graph
        self.model = tflite.Model.GetRootAsModel(flatbuffer, 0)
        self.network = self.model.Subgraphs(0)
        operators = map(self.network.Operators, range(self.network.OperatorsLength()))
        self.producers = {operator.Outputs(0): operator for operator in operators}
        pixels = graph.op("Div", graph.to_float("images"), graph.floats(255))
        self.values = {self.network.Inputs(0): graph.op("Transpose", pixels, perm=[0, 3, 1, 2])}

    def value(self, tensor: int) -> str:
        if tensor not in self.values:
            self.values[tensor] = self._convert(self.producers[tensor])
        return self.values[tensor]

    def _convert(self, operator: Any) -> str:
        match self._kind(operator):
            case "CONV_2D":
                return self._conv(operator, depthwise=False)
            case "DEPTHWISE_CONV_2D":
                return self._conv(operator, depthwise=True)
            case "ADD":
                total = self.graph.op("Add", self.value(operator.Inputs(0)), self.value(operator.Inputs(1)))
                return self._activate(total, _options(operator, tflite.AddOptions))
            case "MAX_POOL_2D":
                options = _options(operator, tflite.Pool2DOptions)
                kernel = [options.FilterHeight(), options.FilterWidth()]
                window = self._window(operator, options, kernel[0])
                return self.graph.op("MaxPool", self.value(operator.Inputs(0)), kernel_shape=kernel, **window)
            case "LOGISTIC":
                return self.graph.op("Sigmoid", self.value(operator.Inputs(0)))
            case "RESHAPE":  # only ever flattens a 1x1 map
                return self.value(operator.Inputs(0))
            case other:
                raise ModelError(f"The keypoint network has an unexpected {other} operator.")

    def _conv(self, operator: Any, *, depthwise: bool) -> str:
        options = _options(operator, tflite.DepthwiseConv2DOptions if depthwise else tflite.Conv2DOptions)
        weight = self._weights(operator.Inputs(1)).transpose((3, 0, 1, 2) if depthwise else (0, 3, 1, 2))
        source = operator.Inputs(0)
        window = self._window(operator, options, weight.shape[-1])
        if source in self.producers and self._kind(padding := self.producers[source]) == "PAD":
            source = padding.Inputs(0)
            margins = self._buffer(padding.Inputs(1)).view(np.int32).reshape(4, 2)
            window["pads"] = margins[1:3].T.ravel().tolist()
        bias = self._weights(operator.Inputs(2))
        value = self.graph.conv(
            self.value(source), weight, bias, group=len(weight) if depthwise else 1, **window
        )
        return self._activate(value, options)

    def _window(self, operator: Any, options: Any, kernel: int) -> dict[str, list[int]]:
        """Strides and explicit padding. Every map and kernel is square."""
        size_in, size_out = (
            self.network.Tensors(end).Shape(1) for end in (operator.Inputs(0), operator.Outputs(0))
        )
        margin = max((size_out - 1) * options.StrideH() + kernel - size_in, 0)
        return {"strides": [options.StrideH()] * 2, "pads": [margin // 2] * 2 + [margin - margin // 2] * 2}

    def _activate(self, value: str, options: Any) -> str:
        match options.FusedActivationFunction():
            case tflite.ActivationFunctionType.NONE:
                return value
            case tflite.ActivationFunctionType.RELU6:
                return self.graph.op("Clip", value, self.graph.floats(0), self.graph.floats(6))
            case other:
                raise ModelError(f"The keypoint network has an unexpected activation, number {other}.")

    def _weights(self, tensor: int) -> Floats:
        """Each is stored in float16, behind a DEQUANTIZE operator."""
        stored = self.producers[tensor].Inputs(0)
        shape = self.network.Tensors(stored).ShapeAsNumpy()
        return np.asarray(self._buffer(stored).view(np.float16).reshape(shape), np.float32)

    def _buffer(self, tensor: int) -> Any:
        return self.model.Buffers(self.network.Tensors(tensor).Buffer()).DataAsNumpy()

    def _kind(self, operator: Any) -> str:
        return str(tflite.opcode2name(self.model.OperatorCodes(operator.OpcodeIndex()).BuiltinCode()))


def _options(operator: Any, kind: Any) -> Any:
    options, table = kind(), operator.BuiltinOptions()
    options.Init(table.Bytes, table.Pos)
    return options
