"""Stretch each channel of a MobileNet over its tensor's whole range, without changing what it computes.

Its channels differ so much in size that, in 8 bits, the small ones would round to nothing.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from bipoco.arrays import Floats
from bipoco.networks.graphs.tflite_layers import Layer

Statistics = Mapping[str, Floats]
"""For some layers, (3, channels): each channel's lowest, mean and highest value on real footage."""

HEADROOM = 1.1

LOWEST_CEILING = 0.5
"""A channel that the footage hardly woke may still be needed on other footage."""


def equalise(layers: Mapping[str, Layer], statistics: Statistics) -> tuple[dict[str, Layer], Statistics]:
    """Each layer in `statistics` gives `(value - offset) * gain` instead, and its readers undo that."""
    gains, offsets = _gains_and_offsets(layers, statistics)
    changed = dict(layers)
    for name, layer in layers.items():
        if layer.kind != "Conv":
            continue
        weight, bias, (source,) = layer.weight, layer.bias, layer.sources
        if source in gains and "group" in layer.attributes:
            weight = weight / gains[source][:, None, None, None]  # it reads a ReLU6, which has no offset
        elif source in gains:
            bias = bias + weight.sum(axis=(2, 3)) @ offsets[source]
            weight = weight / gains[source][:, None, None]
        if name in gains:
            weight, bias = weight * gains[name][:, None, None, None], (bias - offsets[name]) * gains[name]
        changed[name] = replace(layer, weight=weight, bias=bias)
    stretched = {name: (statistics[name] - offsets[name]) * gains[name] for name in statistics}
    for name, (_, _, highs) in stretched.items():
        if layers[name].relu6:
            highs[:] = 6  # so that the top of 8 bits is the ReLU6, and ONNX Runtime drops it
    return changed, stretched


def _gains_and_offsets(
    layers: Mapping[str, Layer], statistics: Statistics
) -> tuple[dict[str, Floats], dict[str, Floats]]:
    gains, offsets = {}, {}
    streams: dict[str, list[str]] = {}  # what is added together must share its gains
    for name, layer in layers.items():
        if name not in statistics:
            continue
        _, means, highs = statistics[name]
        if layer.relu6:
            gains[name], offsets[name] = (
                6 / np.clip(HEADROOM * highs, LOWEST_CEILING, 6),
                np.zeros_like(means),
            )
        elif layer.kind == "Add":
            offsets[name] = offsets[layer.sources[0]] + offsets[layer.sources[1]]
            streams[name] = [name, *streams.pop(layer.sources[0]), *streams.pop(layer.sources[1])]
        else:
            offsets[name], streams[name] = means, [name]
    for stream in streams.values():
        reach = np.max([np.abs(statistics[name] - offsets[name]) for name in stream], axis=(0, 1))
        gains |= dict.fromkeys(stream, 1 / reach)
    return gains, offsets
