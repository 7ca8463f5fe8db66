"""Read BlazePose's TFLite file as a list of layers."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import tflite

from bipoco.arrays import Floats
from bipoco.errors import ModelError

INPUT = "pixels"


@dataclass(frozen=True)
class Layer:
    """`kind` and `attributes` are an ONNX operator's, and `sources` name layers. Channels go first."""

    kind: str
    sources: tuple[str, ...]
    attributes: dict[str, Any] = field(default_factory=dict)
    weight: Floats = field(default_factory=lambda: np.empty(0))
    bias: Floats = field(default_factory=lambda: np.empty(0))
    relu6: bool = False


def read_layers(flatbuffer: bytes, outputs: int) -> tuple[dict[str, Layer], list[str]]:
    """The layers that the first `outputs` need, by name and in running order, and those outputs' names."""
    reader = _Reader(flatbuffer)
    return reader.layers, [reader.read(reader.network.Outputs(index)) for index in range(outputs)]


class _Reader:
    def __init__(self, flatbuffer: bytes) -> None:
        self.model = tflite.Model.GetRootAsModel(flatbuffer, 0)
        self.network = self.model.Subgraphs(0)
        operators = map(self.network.Operators, range(self.network.OperatorsLength()))
        self.producers = {operator.Outputs(0): operator for operator in operators}
        self.layers: dict[str, Layer] = {}

    def read(self, tensor: int) -> str:
        if tensor not in self.producers:
            return INPUT
        if str(tensor) not in self.layers:
            self.layers[str(tensor)] = self._layer(self.producers[tensor])
        return str(tensor)

    def _layer(self, operator: Any) -> Layer:
        match self._kind(operator):
            case "CONV_2D":
                return self._conv(operator, depthwise=False)
            case "DEPTHWISE_CONV_2D":
                return self._conv(operator, depthwise=True)
            case "ADD":
                sources = self.read(operator.Inputs(0)), self.read(operator.Inputs(1))
                return Layer("Add", sources, relu6=_has_relu6(_options(operator, tflite.AddOptions)))
            case "MAX_POOL_2D":
                options = _options(operator, tflite.Pool2DOptions)
                kernel = [options.FilterHeight(), options.FilterWidth()]
                window = self._window(operator, options, kernel[0]) | {"kernel_shape": kernel}
                return Layer("MaxPool", (self.read(operator.Inputs(0)),), window)
            case "LOGISTIC":
                return Layer("Sigmoid", (self.read(operator.Inputs(0)),))
            case "RESHAPE":  # only ever flattens a 1x1 map
                return Layer("Flatten", (self.read(operator.Inputs(0)),))
            case other:
                raise ModelError(f"The pose network has an unexpected {other} operator.")

    def _conv(self, operator: Any, *, depthwise: bool) -> Layer:
        options = _options(operator, tflite.DepthwiseConv2DOptions if depthwise else tflite.Conv2DOptions)
        weight = self._weights(operator.Inputs(1)).transpose((3, 0, 1, 2) if depthwise else (0, 3, 1, 2))
        source = operator.Inputs(0)
        attributes = self._window(operator, options, weight.shape[-1])
        if source in self.producers and self._kind(padding := self.producers[source]) == "PAD":
            source = padding.Inputs(0)
            margins = self._buffer(padding.Inputs(1)).view(np.int32).reshape(4, 2)
            attributes["pads"] = margins[1:3].T.ravel().tolist()
        if depthwise:
            attributes["group"] = len(weight)
        bias = self._weights(operator.Inputs(2))
        return Layer("Conv", (self.read(source),), attributes, weight, bias, _has_relu6(options))

    def _window(self, operator: Any, options: Any, kernel: int) -> dict[str, Any]:
        """Strides and explicit padding. Every map and kernel is square."""
        size_in, size_out = (
            self.network.Tensors(end).Shape(1) for end in (operator.Inputs(0), operator.Outputs(0))
        )
        margin = max((size_out - 1) * options.StrideH() + kernel - size_in, 0)
        return {"strides": [options.StrideH()] * 2, "pads": [margin // 2] * 2 + [margin - margin // 2] * 2}

    def _weights(self, tensor: int) -> Floats:
        """Each is stored in float16, behind a DEQUANTIZE operator."""
        stored = self.producers[tensor].Inputs(0)
        shape = self.network.Tensors(stored).ShapeAsNumpy()
        return np.asarray(self._buffer(stored).view(np.float16).reshape(shape), np.float32)

    def _buffer(self, tensor: int) -> Any:
        return self.model.Buffers(self.network.Tensors(tensor).Buffer()).DataAsNumpy()

    def _kind(self, operator: Any) -> str:
        return str(tflite.opcode2name(self.model.OperatorCodes(operator.OpcodeIndex()).BuiltinCode()))


def _has_relu6(options: Any) -> bool:
    match options.FusedActivationFunction():
        case tflite.ActivationFunctionType.NONE:
            return False
        case tflite.ActivationFunctionType.RELU6:
            return True
        case other:
            raise ModelError(f"The pose network has an unexpected activation, number {other}.")


def _options(operator: Any, kind: Any) -> Any:
    options, table = kind(), operator.BuiltinOptions()
    options.Init(table.Bytes, table.Pos)
    return options
