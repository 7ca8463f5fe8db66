import pytest

from bipoco import VideoScorer
from bipoco.errors import DeviceError
from bipoco.networks.cpus import thread_count
from bipoco.networks.sessions import choose_device, cuda_problem
from bipoco.settings import Device, ModelSettings


@pytest.mark.skipif(cuda_problem() is None, reason="needs a machine without a GPU")
def test_without_a_gpu_auto_takes_the_cpu_and_cuda_refuses():
    assert choose_device(Device.AUTO) is Device.CPU
    with pytest.raises(DeviceError, match="BIPOCO_DEVICE is cuda"):
        VideoScorer(ModelSettings(device="cuda"))


@pytest.mark.skipif(cuda_problem() is not None, reason="needs a GPU with the CUDA provider")
@pytest.mark.parametrize("name", ["shanghaitech-01_0014.mp4", "avenue-test-21.avi", "fall-forward.mp4"])
def test_the_gpu_finds_the_events_that_the_cpu_does(name, shared_data):
    cpu, gpu = (
        VideoScorer(ModelSettings(device=each)).score(shared_data / "video" / name)
        for each in ("cpu", "cuda")
    )
    assert gpu.model.device == "cuda"
    assert len(gpu.events) == len(cpu.events) > 0
    for ours, theirs in zip(gpu.events, cpu.events, strict=True):
        assert (ours.start_s, ours.end_s) == pytest.approx((theirs.start_s, theirs.end_s), abs=0.5)


def test_threads_follow_the_container_limit(tmp_path):
    limit, settings = tmp_path / "cpu.max", ModelSettings(threads=None)
    all_cores = thread_count(settings, limit)
    limit.write_text("max 100000\n")
    assert thread_count(settings, limit) == all_cores
    limit.write_text("50000 100000\n")
    assert thread_count(settings, limit) == 1
    assert thread_count(ModelSettings(threads=7), limit) == 7
