"""A predictor is one ONNX file. Its metadata holds what scoring needs, and a checkpoint."""

import hashlib
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import BaseModel, ValidationError

from bipoco.arrays import Floats
from bipoco.errors import ModelError
from bipoco.networks.cpus import thread_count
from bipoco.networks.sessions import OnnxSession
from bipoco.results.kinds import KINDS, SCORED_KINDS, Kind
from bipoco.scoring.recipe import Recipe
from bipoco.settings import Device, ModelSettings
from bipoco.tracks.windows import Windows

SHIPPED_PREDICTOR = Path(__file__).parents[1] / "weights" / "predictor.onnx"

MODEL_FORMAT = 2
SPEC_KEY = "bipoco.spec"
CHECKPOINT_KEY = "bipoco.checkpoint"

_LEAST_PER_THREAD = 128


class TermScale(BaseModel):
    """A term's median and spread on the training tracks."""

    centre: float
    spread: float

    @classmethod
    def fit(cls, values: Floats) -> Self:
        """The spread comes from the upper tail, the side that matters."""
        centre, two_deviations = np.nanpercentile(values, [50, 97.7])
        return cls(centre=centre, spread=max((two_deviations - centre) / 2, 1e-3))

    def apply(self, values: Floats) -> Floats:
        return (values - self.centre) / self.spread


class PredictorSpec(BaseModel):
    """joint_scales: for each timescale, the typical error of each joint on the training tracks
    allowances: log odds taken off each kind, for what is normal in the footage that it was trained on
    """

    format: int = MODEL_FORMAT
    recipe: Recipe
    trained_on: str
    joint_scales: list[list[float]] = []
    prediction_scale: TermScale = TermScale(centre=0, spread=1)
    allowances: dict[Kind, float] = {}

    @property
    def allowances_by_kind(self) -> Floats:
        return np.array([self.allowances.get(kind, 0.0) for kind in KINDS])

    @classmethod
    def from_metadata(cls, metadata: dict[str, str], source: object) -> Self:
        try:
            stored = json.loads(metadata[SPEC_KEY])
            if stored["format"] > MODEL_FORMAT:
                raise ModelError(f"{source} has format {stored['format']}; upgrade BiPOCO to use it.")
            return cls.model_validate(_from_format_1(stored) if stored["format"] == 1 else stored)
        except (KeyError, TypeError, json.JSONDecodeError, ValidationError) as error:
            raise ModelError(f"{source} is not a predictor made by `bipoco train`.") from error


def _from_format_1(stored: dict[str, Any]) -> dict[str, Any]:
    """It had one threshold on a raw error: 2.88 for the shipped model, with 0.825 to a unit of log odds."""
    raised = ((stored.get("calibration") or {}).get("threshold_error", 0) - 2.88) / 0.825
    allowances = {kind: raised for kind in SCORED_KINDS if raised > 0 and kind is not Kind.FALL}
    return stored | {"format": MODEL_FORMAT, "allowances": allowances}


class Predictor:
    """The loaded file: `settings.predictor`, or else the shipped one, unless the bytes are given.

    It runs on the CPU. So small a network gains little from a GPU, and would round differently there.
    """

    def __init__(self, settings: ModelSettings, model: bytes | None = None) -> None:
        path = settings.predictor or SHIPPED_PREDICTOR
        try:
            model = path.read_bytes() if model is None else model
            self._session = OnnxSession(model, Device.CPU, threads=1)
        except (OSError, ModelError) as error:
            raise ModelError(f"Could not load the predictor {path}: {error}") from error
        self._threads = thread_count(settings)
        self.spec = PredictorSpec.from_metadata(self._session.metadata, path)
        self.version = hashlib.sha256(model).hexdigest()[:12]

    def run(self, windows: Windows) -> list[Floats]:
        """Its layers are too small to share between cores, so each core takes its own windows."""
        count = min(self._threads, len(windows.points) // _LEAST_PER_THREAD)
        if count < 2:
            return self._run(windows.points, windows.confidence)
        with ThreadPoolExecutor(count) as pool:
            parts = pool.map(
                self._run, *(np.array_split(each, count) for each in (windows.points, windows.confidence))
            )
            return [np.concatenate(outputs) for outputs in zip(*parts, strict=True)]

    def _run(self, points: Floats, confidence: Floats) -> list[Floats]:
        return self._session.run({"points": points, "confidence": confidence})
