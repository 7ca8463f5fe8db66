"""Read a track file, whichever program wrote it. A folder with a file for each frame counts as one."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bipoco.errors import InputError, LimitError
from bipoco.tracks.files.alphapose import read_alphapose
from bipoco.tracks.files.coco import read_coco
from bipoco.tracks.files.mmpose import mmpose_poses, read_mmpose
from bipoco.tracks.files.poses import Poses, frame_number, is_list_of
from bipoco.tracks.files.recording import Recording, check_fps
from bipoco.tracks.files.ultralytics import is_detection, read_label_files, ultralytics_poses

MAX_BYTES = 512 * 2**20
SUFFIXES = (".json", ".jsonl", ".ndjson")

_SPACE = re.compile(r"\s*")
_JSON_START = re.compile(rb'[\xef\xbb\xbf\xff\xfe\s\0]*[\[{][\s\0]*([\[\]{}"]|$)')
_FRAME_KEYS = ("frame", "frame_id", "frame_index", "frame_idx")


def is_track_file(path: Path) -> bool:
    """By its first bytes as well as its suffix, since a stored upload has none."""
    if path.is_dir():
        return bool(_frame_files(path))
    if path.suffix.lower() in SUFFIXES:
        return True
    with path.open("rb") as file:
        start = file.read(256)
    return bool(_JSON_START.match(start))


def read_track_file(path: Path, fps: float | None = None, size: tuple[int, int] | None = None) -> Recording:
    """No format gives the frame rate, so without `fps` one is assumed, with a warning."""
    if fps is not None:
        check_fps(fps)
    files = _frame_files(path) if path.is_dir() else [path]
    if not files:
        raise InputError("A folder of tracks must hold a numbered file for each frame.")
    if sum(file.stat().st_size for file in files) > MAX_BYTES:
        raise LimitError(f"A track file can have {MAX_BYTES // 2**20} MB at most. Split the recording.")
    return Recording.from_poses(_read_folder(files) if path.is_dir() else _read_document(path), fps, size)


def _read_document(path: Path) -> Poses:
    document = _parse_file(path)
    for read in (read_coco, read_mmpose, _read_frame_list, read_alphapose):
        if poses := read(document):
            return poses
    raise InputError(
        "This is not AlphaPose's, Ultralytics', MMPose's or COCO's JSON with the poses of a video's frames."
    )


def _read_frame_list(document: Any) -> Poses | None:
    """Each frame's own output in turn, as it is or as text; or all in one list, with frame numbers added."""
    if not document:
        return None
    if is_list_of(document, str):
        document = [_parse(text) for text in document]
    if isinstance(document, list) and all(is_list_of(frame, dict) for frame in document):
        return _read_frames(list(enumerate(document)), len(document))
    if is_list_of(document, dict) and not any("image_id" in record for record in document):
        if key := next((key for key in _FRAME_KEYS if all(key in record for record in document)), None):
            return _read_frames([(frame_number(record[key]), [record]) for record in document], None)
        if _is_one_frame(document):
            raise InputError("These poses have no frame numbers. Write a list for each frame, in order.")
    return None


def _read_frames(frames: list[tuple[int, list[dict[str, Any]]]], frame_count: int | None) -> Poses:
    from_ultralytics = any(is_detection(record) for _, records in frames for record in records)
    return Poses(ultralytics_poses(frames) if from_ultralytics else mmpose_poses(frames), frame_count)


def _read_folder(files: Sequence[Path]) -> Poses:
    if len({file.stem.rstrip("0123456789") for file in files}) > 1:
        raise InputError("These frames are of several videos. Give each a folder of its own.")
    if files[0].suffix.lower() == ".txt":
        return read_label_files(files)
    frames = []
    for file in files:
        try:
            records = _parse_file(file)
        except InputError as error:
            raise InputError(f"{file.name}: {error}") from error
        if not _is_one_frame(records):
            raise InputError(f"{file.name} is not a list of one frame's poses.")
        frames.append((frame_number(file.name), records))
    return _read_frames(frames, max(number for number, _ in frames) + 1)


def _frame_files(folder: Path) -> list[Path]:
    """None, if the folder's files are whole recordings or something else."""
    if (folder / "labels").is_dir():  # Ultralytics' run folder.
        folder = folder / "labels"
    numbered = sorted(path for path in folder.glob("[!.]*[0-9].*") if path.is_file())
    numbered += sorted(folder.glob("[0-9].*"))
    texts = [path for path in numbered if path.suffix.lower() == ".txt"]
    documents = [path for path in numbered if path.suffix.lower() == ".json"]
    if documents:
        return documents if all(map(_holds_one_frame, documents[:2])) else []
    return texts if texts and _starts_with_numbers(texts[0]) else []


def _holds_one_frame(file: Path) -> bool:
    try:
        return file.stat().st_size < 2**22 and _is_one_frame(_parse_file(file))
    except InputError:
        return False


def _is_one_frame(document: Any) -> bool:
    return is_list_of(document, dict) and all(
        "keypoints" in record and not record.keys() & {"image_id", *_FRAME_KEYS} for record in document
    )


def _starts_with_numbers(file: Path) -> bool:
    with file.open(encoding="utf-8-sig", errors="replace") as text:
        return bool(re.match(r"\s*([-+.e0-9]+\s+){4}", text.read(200)))


def _parse_file(path: Path) -> Any:
    data = path.read_bytes()
    return _parse(data.decode(json.detect_encoding(data), "replace"))


def _parse(text: str) -> Any:
    """Several documents in a row, as in JSON Lines, count as a list of them."""
    documents: list[Any] = []
    decoder, at = json.JSONDecoder(), 0
    text = text.rstrip()
    try:
        while at < len(text) or not documents:
            space = _SPACE.match(text, at)
            document, at = decoder.raw_decode(text, space.end() if space else at)
            documents.append(document)
    except (ValueError, RecursionError) as error:
        raise InputError(f"This is not valid JSON: {error}.") from error
    return documents[0] if len(documents) == 1 else documents
