"""A model's weights and description, as safetensors. An exported file carries a copy."""

import base64
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import onnx
import safetensors.torch
from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
from safetensors import SafetensorError

from bipoco.errors import ModelError
from bipoco.scoring.model_file import CHECKPOINT_KEY, SPEC_KEY, PredictorSpec
from bipoco.scoring.recipe import Recipe, RecipeName
from bipoco.training.body_model import BodyModel
from bipoco.training.paper_model import PaperModel

Model = BodyModel | PaperModel


def build_model(recipe: Recipe) -> Model:
    return PaperModel(recipe) if recipe.name is RecipeName.PAPER else BodyModel(recipe)


@dataclass(frozen=True)
class Checkpoint:
    model: Model
    spec: PredictorSpec

    def to_bytes(self) -> bytes:
        return safetensors.torch.save(self.model.state_dict(), {SPEC_KEY: self.spec.model_dump_json()})

    @classmethod
    def load(cls, path: Path) -> Self:
        """From a checkpoint, or from an `.onnx` file made of one."""
        try:
            packed = path.read_bytes()
            if path.suffix.lower() == ".onnx":
                metadata = {entry.key: entry.value for entry in onnx.load_from_string(packed).metadata_props}
                packed = base64.b64decode(metadata[CHECKPOINT_KEY])
            weights = safetensors.torch.load(packed)
        except (KeyError, DecodeError, SafetensorError) as error:
            raise ModelError(f"{path} is not a predictor made by `bipoco train`.") from error
        # safetensors reads metadata only from files; it is in the JSON header, after its 8-byte length.
        header = json.loads(packed[8 : 8 + int.from_bytes(packed[:8], "little")])
        spec = PredictorSpec.from_metadata(header.get("__metadata__", {}), path)
        model = build_model(spec.recipe)
        model.load_state_dict(weights)
        return cls(model.eval(), spec)
