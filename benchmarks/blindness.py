"""How often a working camera seems blind, and what is made of a picture of each that is altered.

python -m benchmarks.blindness LABELS.csv...
"""

import sys
from collections import Counter, defaultdict
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np

from bipoco.evaluation.labels import read_labels
from bipoco.video.blindness import ViewMonitor
from bipoco.video.losses import BLIND_S
from bipoco.video.reader import VideoReader


def alterations(wide):
    """The camera sees the left 280 px of a picture of 400 by 240."""
    seen, (y, x) = wide[:, :280], np.mgrid[:240, :280]
    return {
        "a tenth of the light": seen * 0.1,
        "one lamp": 0.8 * seen * np.exp(-((x - 40) ** 2 + (y - 60) ** 2) / 15_000),
        "infrared's glare": 255 * (seen / 255) ** 0.4 * np.exp(-((x - 140) ** 2 + (y - 120) ** 2) / 40_000),
        "nudged by 5%": wide[:, 14:294],
        "turned by 20%": wide[:, 56:336],
        "turned by 43%": wide[:, 120:],
        "behind a thin cloth": cv2.GaussianBlur(seen, (0, 0), 30) * 0.4,
        "sprayed": cv2.GaussianBlur(seen, (0, 0), 12),
    }


def watched(scene, view, chance):
    def gray(*size):
        noisy = (scene + chance.normal(0, 2, scene.shape)).clip(0, 255).astype(np.uint8)
        return cv2.resize(noisy, size, interpolation=cv2.INTER_AREA)

    monitor = ViewMonitor(view)
    for second in range(6):
        monitor.watch(SimpleNamespace(time_s=second, is_key=False, gray=gray))
    return monitor


def altered(clips):
    chance, faults = np.random.default_rng(0), defaultdict(Counter)
    for clip in {clip.camera: clip for clip in clips[::-1]}.values():
        with VideoReader(clip.path, threads=1) as reader:
            wide = next(iter(reader)).gray(400, 240).astype(float)
        view = watched(wide[:, :280], None, chance).view
        for name, scene in alterations(wide).items():
            faults[name][watched(scene, view, chance).fault is not None] += 1
    for name, counts in faults.items():
        print(f"{name:24}blind: {counts[True]} of {counts.total()} cameras")


def unaltered(clips):
    seconds, warned = 0.0, 0
    for clip in clips:
        monitor, longest = ViewMonitor(), (0.0, "")
        with VideoReader(clip.path, threads=1) as reader:
            for frame in reader:
                monitor.watch(frame)
                longest = max(longest, (monitor.fault_s, monitor.fault or ""))
        seconds, warned = seconds + frame.time_s, warned + (longest[0] >= BLIND_S)
        if longest[0] > 2:
            print(f"{clip.name:40}{longest[1]:8}{longest[0]:5.0f} s of {frame.time_s:.0f}")
    print(f"{warned} of {len(clips)} clips, of {seconds / 60:.0f} minutes in all, get a warning")


if __name__ == "__main__":
    labelled = [clip for labels in sys.argv[1:] for clip in read_labels(Path(labels))]
    altered(labelled)
    unaltered(labelled)
