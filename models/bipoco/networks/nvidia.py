"""Ask NVIDIA's driver about itself and its first card, and say whether ONNX Runtime's wheel can use them."""

import ctypes
import platform
from dataclasses import dataclass

from bipoco.errors import DeviceError

DRIVER_LIBRARY = "libcuda.so.1"

OLDEST_CUDA = (13, 0)
OLDEST_DRIVER = 580

CAPABILITIES = {
    "x86_64": ("7.5", "8.0", "8.6", "8.7", "8.9", "9.0", "12.0"),
    "aarch64": ("8.7", "8.9", "9.0", "10.0", "10.3", "11.0", "12.0", "12.1"),
}
"""The cards that each wheel has code for, by `cuobjdump --list-elf`. It has no PTX to compile for others."""

_CAPABILITY_MAJOR, _CAPABILITY_MINOR = 75, 76  # CUdevice_attribute


@dataclass(frozen=True)
class Gpu:
    """`cuda` is the newest version of CUDA that the driver runs."""

    name: str
    capability: str
    cuda: tuple[int, int]

    def incompatibility(self) -> str | None:
        supported = CAPABILITIES.get(platform.machine())
        # The card first, since a new driver would not help it.
        if supported and self.capability not in supported:
            return (
                f"ONNX Runtime has no code for the {self.name} (compute capability {self.capability}), "
                f"only for {', '.join(supported)}."
            )
        if self.cuda < OLDEST_CUDA:
            return (
                f"the NVIDIA driver is too old: it runs CUDA {self.cuda[0]}.{self.cuda[1]}, and ONNX Runtime "
                f"needs {OLDEST_CUDA[0]}. Install driver {OLDEST_DRIVER} or later."
            )
        return None


def find_gpu() -> Gpu | None:
    """None without a driver. Raises if there is one, but it offers no card."""
    try:
        driver = ctypes.CDLL(DRIVER_LIBRARY)
    except OSError:
        return None
    version, card, major, minor = (ctypes.c_int() for _ in range(4))
    name = ctypes.create_string_buffer(256)
    _check(driver, driver.cuInit(0))
    _check(driver, driver.cuDriverGetVersion(ctypes.byref(version)))
    _check(driver, driver.cuDeviceGet(ctypes.byref(card), 0))
    _check(driver, driver.cuDeviceGetName(name, len(name), card))
    _check(driver, driver.cuDeviceGetAttribute(ctypes.byref(major), _CAPABILITY_MAJOR, card))
    _check(driver, driver.cuDeviceGetAttribute(ctypes.byref(minor), _CAPABILITY_MINOR, card))
    cuda = version.value // 1000, version.value % 1000 // 10
    return Gpu(name.value.decode(), f"{major.value}.{minor.value}", cuda)


def _check(driver: ctypes.CDLL, status: int) -> None:
    if status:
        text = ctypes.c_char_p()
        driver.cuGetErrorString(status, ctypes.byref(text))
        raise DeviceError(f"the NVIDIA driver says: {(text.value or b'').decode()} (error {status}).")
