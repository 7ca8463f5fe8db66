"""Remember what the networks answered, so that a change to the tracker doesn't pay for them again."""

import hashlib
import sqlite3
import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from bipoco.arrays import Floats, Image
from bipoco.networks.appearance import AppearanceNetwork
from bipoco.networks.detections import Detections, Detector
from bipoco.networks.loading import Networks
from bipoco.networks.poses import Crop, Croppable, Pose, PoseNetwork
from bipoco.tracks.skeleton import JOINT_COUNT

_FINGERPRINT_SIZE = (32, 32)


def remembering(networks: Networks, folder: Path) -> Networks:
    """The same networks, with their answers kept in a file of that folder."""
    folder.mkdir(parents=True, exist_ok=True)
    answers = _Answers(
        folder / f"answers-{hashlib.sha256(networks.version.encode()).hexdigest()[:12]}.sqlite"
    )
    pose = _RememberingPose(networks.pose, answers) if networks.pose else None
    return replace(
        networks,
        detector=_RememberingDetector(networks.detector, answers),
        pose=pose,
        appearance=_RememberingAppearance(networks.appearance, answers),
    )


class _Answers:
    def __init__(self, path: Path) -> None:
        self._lock = threading.Lock()
        self._database = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
        self._database.executescript(
            "pragma journal_mode=wal; pragma synchronous=normal;"
            "create table if not exists answers (question blob primary key, answer blob)"
        )

    def get(self, question: bytes) -> Floats | None:
        with self._lock:
            row = self._database.execute(
                "select answer from answers where question = ?", [question]
            ).fetchone()
        return None if row is None else np.frombuffer(row[0])

    def put(self, question: bytes, answer: Floats) -> Floats:
        packed = answer.astype(np.float64).tobytes()
        with self._lock:
            self._database.execute("insert or replace into answers values (?, ?)", [question, packed])
        return np.frombuffer(packed)


class _RememberingDetector:
    def __init__(self, detector: Detector, answers: _Answers) -> None:
        self._detector, self._answers = detector, answers
        self.thresholds = detector.thresholds

    def detect(self, pictures: Sequence[Image], share: float = 1.0) -> list[Detections]:
        return [self._detect(np.ascontiguousarray(picture), share) for picture in pictures]

    def _detect(self, picture: Image, share: float) -> Detections:
        question = hashlib.sha1(picture.data).digest() + str(share).encode()
        if (answer := self._answers.get(question)) is None:
            (found,) = self._detector.detect([picture], share)
            poses = [] if found.poses is None else [found.poses.reshape(len(found), 3 * JOINT_COUNT)]
            table = np.column_stack([found.boxes, found.confidence, found.riding, *poses])
            answer = self._answers.put(question, np.append(table.shape[1], table))
        table = answer[1:].reshape(-1, int(answer[0]))
        posed = table[:, 6:].reshape(-1, JOINT_COUNT, 3) if table.shape[1] > 6 else None
        return Detections(table[:, :4], table[:, 4], table[:, 5], posed)


class _RememberingPose:
    def __init__(self, network: PoseNetwork, answers: _Answers) -> None:
        self._network, self._answers = network, answers

    def estimate(self, requests: Sequence[tuple[Croppable, Crop]]) -> list[Pose]:
        questions = [_fingerprint(*request) for request in requests]
        known = {question: self._answers.get(question) for question in questions}
        new = {key: request for key, request in zip(questions, requests, strict=True) if known[key] is None}
        for question, pose in zip(new, self._network.estimate(list(new.values())), strict=True):
            crop = pose.best_crop
            answer = np.append([pose.present, *crop.centre, crop.side_px, crop.tilt], pose.as_array())
            known[question] = self._answers.put(question, answer)
        return [_read_pose(np.asarray(known[question])) for question in questions]


class _RememberingAppearance:
    def __init__(self, network: AppearanceNetwork, answers: _Answers) -> None:
        self._network, self._answers = network, answers

    def describe(self, requests: Sequence[tuple[Croppable, Crop]]) -> list[Floats]:
        return [self._describe(request) for request in requests]

    def _describe(self, request: tuple[Croppable, Crop]) -> Floats:
        question = _fingerprint(*request) + b"embedding"
        if (answer := self._answers.get(question)) is None:
            answer = self._answers.put(question, self._network.describe([request])[0])
        return answer.astype(np.float32)


def _fingerprint(picture: Croppable, crop: Crop) -> bytes:
    to_picture = crop.to_picture(_FINGERPRINT_SIZE)
    pixels = picture.cut_out(to_picture, _FINGERPRINT_SIZE, cv2.BORDER_CONSTANT)
    return hashlib.sha1(to_picture.tobytes() + pixels.tobytes()).digest()


def _read_pose(answer: Floats) -> Pose:
    points = answer[5:].reshape(JOINT_COUNT, 3)
    return Pose(points[:, :2], points[:, 2], float(answer[0]), Crop(answer[1:3], answer[3], answer[4]))
