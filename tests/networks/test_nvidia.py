import pytest

from bipoco.errors import DeviceError
from bipoco.networks import sessions
from bipoco.networks.nvidia import Gpu
from bipoco.settings import Device

MISSING_LIBRARIES = "CUDA 13 and cuDNN 9 could not be loaded."


@pytest.fixture
def machine(monkeypatch):
    """Stands in for the driver's answer and the trial run's, whatever this machine has."""

    def set_up(processor, gpu, failure=MISSING_LIBRARIES):
        monkeypatch.setattr("platform.machine", lambda: processor)
        monkeypatch.setattr(sessions, "find_gpu", lambda: gpu)
        monkeypatch.setattr(sessions, "_trial_failure", lambda: failure)
        monkeypatch.setattr(sessions, "cuda_problem", sessions.cuda_problem.__wrapped__)
        return sessions.choose_device.__wrapped__

    return set_up


@pytest.mark.parametrize(
    ("processor", "gpu", "cause"),
    [
        ("x86_64", Gpu("RTX 3060", "8.6", cuda=(12, 4)), "runs CUDA 12.4.*driver 580"),
        ("x86_64", Gpu("GTX 1080", "6.1", cuda=(12, 4)), "no code for the GTX 1080"),
        ("x86_64", Gpu("B200", "10.0", cuda=(13, 0)), "no code for the B200"),
        ("aarch64", Gpu("T4G", "7.5", cuda=(13, 0)), "no code for the T4G"),
        ("aarch64", Gpu("GB200", "10.0", cuda=(13, 0)), MISSING_LIBRARIES),
    ],
)
def test_a_gpu_that_fails_gets_its_true_cause(machine, processor, gpu, cause, capsys):
    choose_device = machine(processor, gpu)
    with pytest.raises(DeviceError, match=cause):
        choose_device(Device.CUDA)
    assert choose_device(Device.AUTO) is Device.CPU
    assert "Running on the CPU, because" in capsys.readouterr().err


def test_a_machine_without_a_driver_takes_the_cpu_without_a_word(machine, capsys):
    assert machine("x86_64", None)(Device.AUTO) is Device.CPU
    assert capsys.readouterr().err == ""


def test_a_card_that_passes_the_trial_is_used_whatever_it_is(machine):
    assert machine("x86_64", Gpu("V100", "7.0", cuda=(12, 4)), failure=None)(Device.AUTO) is Device.CUDA
