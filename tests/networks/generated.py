"""Tiny ONNX files in the layouts of YOLO and RTMPose. They look for red, so their input matters."""

from dataclasses import dataclass

import cv2
import numpy as np
import onnx
from onnx import numpy_helper, parser

SIDE_PX = 64
CELLS = 8**2 + 4**2 + 2**2
JOINTS = np.column_stack([np.linspace(22, 30, 17), np.linspace(18, 38, 17), np.linspace(0.1, 0.9, 17)])


@dataclass
class Still:
    pixels: np.ndarray

    def cut_out(self, to_picture, size, border):
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(self.pixels, to_picture, size, flags=flags, borderMode=border)


def write_graph(path, text, metadata=None, **constants):
    model = parser.parse_model(f'<ir_version: 9, opset_import: ["" : 18]> graph {text}')
    model.graph.initializer.extend(numpy_helper.from_array(value, name) for name, value in constants.items())
    onnx.helper.set_model_props(model, metadata or {})
    onnx.save(model, path)
    return path


def write_yolo(
    path,
    rows,
    *,
    classes=80,
    person=0,
    poses=False,
    shape="1, 3, 64, 64",
    number="float",
    unit=1,
    metadata=None,
):
    """In the input's pixels: a person at (20, 16, 32, 40), twice, and with 80 classes a bicycle and a car.

    Their confidences are 0.9, 0.7, 0.6 and 0.8, times the red of the pixel at (26, 28).
    """
    things = [((20, 16, 32, 40), person, 0.9), ((21, 16, 33, 40), person, 0.7)]
    if classes == 80:
        things += [((14, 28, 38, 42), 1, 0.6), ((40, 20, 60, 30), 2, 0.8)]
    count, head = {"v8": (CELLS, 4 + classes), "v5": (3 * CELLS, 5 + classes), "end-to-end": (30, 6)}[rows]
    fixed, by_red = np.zeros((2, count, head + JOINTS.size * poses), np.float32)
    for row, (box, kind, confidence) in enumerate(things):
        low, high = np.reshape(box, (2, 2)) * unit
        fixed[row, :4] = np.r_[low, high] if rows == "end-to-end" else np.r_[(low + high) / 2, high - low]
        fixed[row, head:] = JOINTS.ravel() if poses else []
        if rows == "v8":
            by_red[row, 4 + kind] = confidence
        elif rows == "v5":
            by_red[row, 4], fixed[row, 5 + kind] = confidence**0.5, confidence**0.5
        else:
            by_red[row, 4], fixed[row, 5] = confidence, kind
    if rows == "v8":
        fixed, by_red = fixed.T, by_red.T
    text = f"""({number}[{shape}] images) => ({number}[n, a, b] output0) {{
        pixel = Slice(images, start, end, axes)
        red = Squeeze(pixel, last)
        scores = Mul(red, by_red)
        output0 = Add(scores, fixed)
    }}"""
    start, kind = np.array([0, 28, 26]), np.float16 if number == "float16" else np.float32
    slices = {"start": start, "end": start + 1, "axes": np.array([1, 2, 3]), "last": np.array([3])}
    return write_graph(path, text, metadata, fixed=fixed.astype(kind), by_red=by_red.astype(kind), **slices)


def write_rtmpose(path, *, joints=17, shape="batch, 3, 256, 192", outputs=("simcc_x", "simcc_y")):
    """Every joint is at the reddest pixel. Pure red scores 0.9, if it was normalised as ImageNet is."""
    text = f"""(float[{shape}] input) => (float[n, k, a] {outputs[0]}, float[n, k, b] {outputs[1]}) {{
        red = Gather<axis = 1>(input, first)
        columns = ReduceMax<keepdims = 0>(red, down)
        rows = ReduceMax<keepdims = 0>(red, across)
        fine_columns = Resize(columns, , twice)
        fine_rows = Resize(rows, , twice)
        simcc_x = Mul(fine_columns, gain)
        simcc_y = Mul(fine_rows, gain)
    }}"""
    axes = {"first": np.array([0]), "down": np.array([2]), "across": np.array([3])}
    gain = np.full((joints, 1), 0.9 * 58.395 / (255 - 123.675), np.float32)
    return write_graph(path, text, twice=np.float32([1, 1, 2]), gain=gain, **axes)
