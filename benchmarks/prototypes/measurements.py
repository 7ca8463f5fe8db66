"""One function for each figure in docs/prototypes.md."""

import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from benchmarks.prototypes import capture, cascade, growth, machines
from benchmarks.prototypes.baseline import nearest_velocity_scores
from benchmarks.prototypes.common import auc, write_csv
from benchmarks.prototypes.rendering import render
from bipoco.arrays import Bools
from bipoco.prototypes import PrototypeModel, Source, learn_prototype, score_recording
from bipoco.prototypes.input.recording import MotionRecording, load_recording
from bipoco.results.result import Result

Figures = dict[str, Any]

_NEAR_FRAMES = 15


def _detection(results: Sequence[Result], labels: Sequence[Bools]) -> Figures:
    """An event is false if no anomalous frame lies within `_NEAR_FRAMES` of it."""
    anomalies = caught = false = 0
    for result, anomalous in zip(results, labels, strict=True):
        for first, end in np.flatnonzero(np.diff(anomalous, prepend=False, append=False)).reshape(-1, 2):
            anomalies += 1
            caught += any(event.start_frame < end and event.end_frame >= first for event in result.events)
        for event in result.events:
            false += not anomalous[
                max(event.start_frame - _NEAR_FRAMES, 0) : event.end_frame + _NEAR_FRAMES
            ].any()
    pooled = auc(np.concatenate([result.frames.score for result in results]), np.concatenate(labels))
    return {"auc": round(pooled, 3), "anomalies": anomalies, "raised_an_event": caught, "false_events": false}


def _quiet(results: Sequence[Result]) -> Figures:
    return {
        "recordings": len(results),
        "events": sum(len(result.events) for result in results),
        "highest_score": round(max(float(np.nanmax(result.frames.score)) for result in results), 2),
    }


def _peak(result: Result) -> list[float]:
    frame = np.nanargmax(result.frames.score)
    return [round(float(result.frames.time_s[frame]), 2), round(float(result.frames.score[frame]), 2)]


def _capture_model(path: Path) -> PrototypeModel:
    return learn_prototype([Source(path, *span_s) for span_s in capture.TRAINING_S])


def real_capture(path: Path) -> Figures:
    model, real = _capture_model(path), capture.Capture.load(path)
    rest_s, after_s = capture.TRAINING_S[-1][1], capture.INJECTED_AFTER_S
    figures = {
        "peak_s_and_score": _peak(score_recording(real.between(rest_s), model)),
        "moved": [_peak(score_recording(real.moved(seed).between(rest_s), model)) for seed in range(3)],
        "after_the_high_throws": _quiet([score_recording(real.between(after_s), model)]),
    }
    for kind in capture.KINDS:
        injected = [real.injected(kind, throw) for throw in real.throws(after_s + 0.1, 14.9)]
        results = [score_recording(changed.between(after_s), model) for changed, _ in injected]
        labels = [anomalous[real.time_s >= after_s] for _, anomalous in injected]
        lowest = min(auc(result.frames.score, label) for result, label in zip(results, labels, strict=True))
        figures[kind] = {**_detection(results, labels), "lowest_auc": round(lowest, 3)}
    return figures


def simulated_cascade(seed: int) -> Figures:
    training, testing = cascade.study(seed)
    model = learn_prototype([sequence.recording() for sequence in training])
    figures = {}
    for name, turned in (("similar", False), ("different", True)):
        sequences = [sequence for is_turned, sequence in testing if is_turned == turned]
        labels = [sequence.anomalous for sequence in sequences]
        figures[name] = _detection([score_recording(one.recording(), model) for one in sequences], labels)
        for key, tracks in (("baseline_auc", None), ("baseline_auc_juggler_only", cascade.JUGGLER_TRACKS)):
            known, tests = (
                [replace(one, points=one.points[:, :tracks]).recording() for one in group]
                for group in (training, sequences)
            )
            figures[name][key] = round(auc(nearest_velocity_scores(known, tests), np.concatenate(labels)), 3)
    normal = [cascade.simulate(1000 * seed + 500 + number, turned=number % 2 == 0) for number in range(10)]
    figures["normal"] = _quiet([score_recording(one.recording(), model) for one in normal])
    return figures


def rendered_cascade(seed: int) -> Figures:
    """The study's training sequences and first eight tests, and two normal sequences, from pixels."""
    training, testing = cascade.study(seed, tests=8)
    normal = [cascade.simulate(1000 * seed + 501 + 2 * number) for number in range(2)]
    tracked: dict[int, list[MotionRecording]] = {}
    for sequence in [*training, *(sequence for _, sequence in testing), *normal]:
        with TemporaryDirectory() as folder:
            tracked[sequence.seed] = [load_recording(source) for source in render(sequence, Path(folder))]
    figures: Figures = {}
    for at, name in enumerate(("without_depth", "with_depth")):
        model = learn_prototype([tracked[sequence.seed][at] for sequence in training])
        figures[name] = {"normal": _quiet([score_recording(tracked[one.seed][at], model) for one in normal])}
        for view, turned in (("similar", False), ("different", True)):
            sequences = [sequence for is_turned, sequence in testing if is_turned == turned]
            results = [score_recording(tracked[sequence.seed][at], model) for sequence in sequences]
            figures[name][view] = _detection(results, [sequence.anomalous for sequence in sequences])
    return figures


def simulated_machines(seed: int) -> Figures:
    """Three mechanisms, each at three speeds, sampling rates, units and levels of noise."""
    settings: list[dict[str, Any]] = [
        {"cycle_s": 0.25, "rate_hz": 60, "unit": 1000, "noise": 0, "cycles": 20},
        {"cycle_s": 1, "rate_hz": 25, "unit": 300, "noise": 0.002, "cycles": 10},
        {"cycle_s": 5, "rate_hz": 200, "unit": 1, "noise": 0.005, "cycles": 10},
    ]
    normal, caught = [], dict.fromkeys(("weak", "stopped", "lost"), 0)
    for mechanism, options in product((machines.pendulum, machines.crank, machines.presses), settings):
        examples = [
            machines.run(mechanism, 100 * seed + number, **{**options, "cycles": 4}) for number in range(3)
        ]
        model = learn_prototype(examples)
        normal += [
            score_recording(machines.run(mechanism, 100 * seed + at, **options), model) for at in (3, 4)
        ]
        for fault in caught:
            result = score_recording(machines.run(mechanism, 100 * seed + 5, fault=fault, **options), model)
            middle = len(result.frames) / 2
            caught[fault] += any(abs(event.peak_frame / middle - 1) < 0.3 for event in result.events)
    return {"normal": _quiet(normal), "runs_per_fault": 3 * len(settings), "raised_an_event": caught}


def simulated_growth(seed: int) -> Figures:
    model = learn_prototype([growth.grow(100 * seed + number) for number in range(3)])

    def score(number: int, alteration: str = "", time_scale: float = 1) -> float:
        result = score_recording(growth.grow(100 * seed + number, alteration), model, time_scale=time_scale)
        return round(result.recording_score or 0, 2)

    figures = {"normal": [score(number) for number in range(3, 12)]}
    for at, alteration in enumerate(growth.ALTERATIONS):
        figures[alteration] = [score(20 + 3 * at + number, alteration) for number in range(3)]
    slow = 20 + 3 * growth.ALTERATIONS.index("slow")
    figures["slow, rescaled"] = [score(slow + number, "slow", growth.SLOWDOWN) for number in range(3)]
    return figures


def _timed(path: Path, model: PrototypeModel) -> Figures:
    started, cpu_started = time.perf_counter(), time.process_time()
    lasts_s = score_recording(path, model).video.duration_s
    wall_s, cpu_s = time.perf_counter() - started, time.process_time() - cpu_started
    return {"lasts_s": round(lasts_s, 1), "wall_s": round(wall_s, 2), "cpu_s": round(cpu_s, 2)}


def capture_time(path: Path) -> Figures:
    return _timed(path, _capture_model(path))


def real_video_time(data: Path) -> Figures:
    first, second = (data / "repeated" / f"jumping-{take}.mp4" for take in (1, 2))
    return _timed(second, learn_prototype([Source(first, 0, 10)]))


def time_by_length(seed: int) -> Figures:
    """From file to result, for ever longer tables and for one video."""
    training, _ = cascade.study(seed, tests=0)
    model = learn_prototype([sequence.recording() for sequence in training])
    with TemporaryDirectory() as name:
        folder = Path(name)
        recordings = (cascade.simulate(seed, duration_s=length_s).recording() for length_s in (15, 60, 240))
        tables = [_timed(write_csv(recording, folder / "long.csv"), model) for recording in recordings]
        first, second = (render(sequence, folder)[0].path for sequence in training[:2])
        return {"tables": tables, "video": _timed(second, learn_prototype([first]))}
