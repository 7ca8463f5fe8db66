"""What does int8 save, and how far are its answers from those of float32? On one frame from each camera.

python benchmarks/int8_agreement.py ../shared/data/cameras/labels.csv
"""

import csv
import json
import sys
import time
from pathlib import Path

import cv2
import numpy as np

from bipoco.boxes import centre, longer_side, overlap
from bipoco.networks.adapters.blazepose import COCO_LANDMARKS, CROP_SIZE
from bipoco.networks.adapters.detr import THRESHOLDS, input_size, read_detections
from bipoco.networks.model_store import Network, ensure_model
from bipoco.networks.poses import Crop
from bipoco.networks.precision import Precision
from bipoco.networks.sessions import open_session
from bipoco.settings import ModelSettings
from bipoco.video.reader import VideoReader

SETTINGS = ModelSettings(device="cpu", threads=1)
SHIFT_PX = 2


def run_both(network: Network, images: list[np.ndarray]) -> tuple[list, list, dict]:
    """The outputs in float32 and in int8, and their median CPU times. They take turns, to share any load."""
    sessions = {
        precision: open_session(ensure_model(network, precision, SETTINGS.model_dir), SETTINGS)
        for precision in (Precision.FLOAT32, Precision.INT8)
    }
    outputs, seconds = {each: [] for each in sessions}, {each: [] for each in sessions}
    for image in images:
        for precision, session in sessions.items():
            start_s = time.process_time()
            outputs[precision].append([output[0] for output in session.run({"images": image[None]})])
            seconds[precision].append(time.process_time() - start_s)
    return *outputs.values(), {f"{name}_cpu_ms": 1000 * np.median(each) for name, each in seconds.items()}


def cut_out(picture: np.ndarray, box: np.ndarray, shift_px: float) -> np.ndarray:
    to_picture = Crop(centre(box), 1.45 * longer_side(box)).to_picture(CROP_SIZE)
    to_picture[0, 2] += shift_px * to_picture[0, 0]
    return cv2.warpAffine(picture, to_picture, CROP_SIZE, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)


def pose_difference(reference: list, others: list, shift_px: float) -> dict:
    distances = [
        np.linalg.norm((ours[0] - theirs[0])[COCO_LANDMARKS, :2] - [shift_px, 0], axis=1).mean()
        for ours, theirs in zip(reference, others, strict=True)
        if ours[1] > 0.5
    ]
    flips = sum(
        bool(ours[1] > 0.5) != (theirs[1] > 0.5) for ours, theirs in zip(reference, others, strict=True)
    )
    return {"median_joint_px": float(np.median(distances)), "presence_differs": int(flips)}


def main(labels: Path) -> None:
    pictures = []
    for file in {
        row["camera"]: row["file"] for row in csv.DictReader(labels.read_text().splitlines())
    }.values():
        with VideoReader(labels.parent / file) as reader:
            pictures.append(next(iter(reader)).rgb(*input_size(reader.width, reader.height)))
    exact, rounded, detr = run_both(Network.DETECTOR, pictures)
    people, confidences = [], []
    for picture, *outputs in zip(pictures, exact, rounded, strict=True):
        reference, found = (read_detections(*each, *picture.shape[1::-1]) for each in outputs)
        people += [(picture, box) for box in reference.boxes[reference.confidence > THRESHOLDS.likely]]
        for box in reference.boxes[reference.confidence > THRESHOLDS.start]:
            confidences.append(found.confidence[overlap(box, found.boxes) > 0.5].max(initial=0))
    detr["people_above_start"] = len(confidences)
    for name in ("start", "likely"):
        detr[f"in_int8_above_{name}"] = int(np.sum(np.array(confidences) > getattr(THRESHOLDS, name)))

    exact, rounded, blazepose = run_both(Network.POSE, [cut_out(*person, 0) for person in people])
    shifted, *_ = run_both(Network.POSE, [cut_out(*person, SHIFT_PX) for person in people])
    blazepose |= {
        "crops": len(people),
        "int8": pose_difference(exact, rounded, 0),
        "float32_shifted": pose_difference(exact, shifted, SHIFT_PX),
    }
    print(json.dumps({"frames": len(pictures), "detr": detr, "blazepose": blazepose}, indent=2))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
