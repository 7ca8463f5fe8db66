"""Every provider and thread setting, and the check of which device really runs."""

import contextlib
import functools
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import onnxruntime
from numpy.typing import NDArray

from bipoco.errors import DeviceError, ModelError
from bipoco.networks.cpus import thread_count
from bipoco.networks.nvidia import find_gpu
from bipoco.settings import Device, ModelSettings

CUDA = "CUDAExecutionProvider"
CPU = "CPUExecutionProvider"
NO_DRIVER = "no NVIDIA driver was found."

# The exhaustive search costs hundreds of milliseconds for each new input shape.
CUDA_OPTIONS = {"cudnn_conv_algo_search": "HEURISTIC", "arena_extend_strategy": "kSameAsRequested"}

onnxruntime.disable_telemetry_events()  # Windows' builds don't read the variable that the package sets


class Input(NamedTuple):
    """`shape` has None for a size that is left open."""

    name: str
    number_type: str
    shape: tuple[int | None, ...]


class Session(Protocol):
    device: Device
    inputs: list[Input]
    output_names: list[str]
    metadata: dict[str, str]

    def run(self, inputs: Mapping[str, NDArray[Any]]) -> list[NDArray[Any]]: ...


class OnnxSession:
    def __init__(self, model: Path | bytes, device: Device, threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        # Spinning threads would take cores from the decoder and from the other networks.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        providers = [(CUDA, CUDA_OPTIONS), CPU] if device is Device.CUDA else [CPU]
        try:
            self._session = onnxruntime.InferenceSession(model, options, providers)
        except Exception as error:  # ONNX Runtime's errors share no base class
            name = model if isinstance(model, Path) else "the model"
            raise ModelError(f"Could not load {name}: {error}") from error
        self._session.disable_fallback()
        self.device = Device.CUDA if CUDA in self._session.get_providers() else Device.CPU
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map
        self.inputs = [
            Input(each.name, each.type, tuple(size if isinstance(size, int) else None for size in each.shape))
            for each in self._session.get_inputs()
        ]
        self.output_names = [each.name for each in self._session.get_outputs()]

    def run(self, inputs: Mapping[str, NDArray[Any]]) -> list[NDArray[Any]]:
        binding = self._session.io_binding()
        for name, value in inputs.items():
            binding.bind_cpu_input(name, value)
        for name in self.output_names:
            binding.bind_output(name, self.device.value)
        self._session.run_with_iobinding(binding)
        return list(binding.copy_outputs_to_cpu())


def open_session(model: Path | bytes, settings: ModelSettings) -> Session:
    device = choose_device(settings.device)
    session = OnnxSession(model, device, thread_count(settings))
    if session.device is not device:
        raise DeviceError("ONNX Runtime could not put a model on the GPU. Is its memory full?")
    return session


@functools.cache  # so that the note is given once
def choose_device(wanted: Device) -> Device:
    if wanted is Device.CPU:
        return Device.CPU
    problem = cuda_problem()
    if problem is None:
        return Device.CUDA
    if wanted is Device.CUDA:
        raise DeviceError(f"BIPOCO_DEVICE is cuda, but {problem}")
    if problem != NO_DRIVER:
        print(f"Running on the CPU, because {problem}", file=sys.stderr)
    return Device.CPU


@functools.cache
def cuda_problem() -> str | None:
    """Why CUDA can't be used, if it can't. ONNX Runtime lists it even where there is no GPU, so try it."""
    try:
        gpu = find_gpu()
    except DeviceError as error:
        return str(error)
    if gpu is None:
        return NO_DRIVER
    # The trial decides, since another build of ONNX Runtime may suit other cards and drivers.
    failure = _trial_failure()
    return failure and (gpu.incompatibility() or failure)


def _trial_failure() -> str | None:
    if CUDA not in onnxruntime.get_available_providers():
        return "this build of ONNX Runtime has no CUDA provider. Replace `onnxruntime` with the `cuda` extra."

    from bipoco.networks.graphs.graph import convolution_probe

    model, inputs = convolution_probe()
    try:
        # Both calls print their complaints, and standard output may be carrying a result.
        with contextlib.redirect_stdout(sys.stderr):
            onnxruntime.preload_dlls()
            session = OnnxSession(model, Device.CUDA, threads=1)
        session.run(inputs)
    except Exception as error:
        return f"a trial run on the GPU failed: {error}"
    if session.device is not Device.CUDA:
        return "CUDA 13 and cuDNN 9 could not be loaded. Install the `cuda` extra."
    return None
