"""Write a trained model as one self-contained ONNX file."""

import base64
import io
import warnings

import onnx
import torch

from bipoco.scoring.model_file import CHECKPOINT_KEY, SPEC_KEY
from bipoco.tracks.windows import POINT_COUNT
from bipoco.training.checkpoint import Checkpoint

_INPUT_NAMES = ("points", "confidence")


def export_onnx(checkpoint: Checkpoint) -> bytes:
    model = checkpoint.model.eval()
    shape = (2, len(model.recipe.window_offsets), POINT_COUNT)
    graph = io.BytesIO()
    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but needs no further package and takes a second.
        warnings.simplefilter("ignore", DeprecationWarning)
        torch.onnx.export(
            model,
            (torch.zeros(*shape, 2), torch.ones(shape)),
            graph,  # type: ignore[arg-type]
            input_names=_INPUT_NAMES,
            output_names=model.output_names,
            dynamic_axes={name: {0: "batch"} for name in (*_INPUT_NAMES, *model.output_names)},
            opset_version=18,
            dynamo=False,
        )
    exported = onnx.load_from_string(graph.getvalue())
    packed = base64.b64encode(checkpoint.to_bytes()).decode()
    onnx.helper.set_model_props(
        exported, {SPEC_KEY: checkpoint.spec.model_dump_json(), CHECKPOINT_KEY: packed}
    )
    serialised: bytes = exported.SerializeToString()
    return serialised
