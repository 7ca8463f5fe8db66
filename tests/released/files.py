import shutil
import subprocess
from pathlib import Path

RELEASE = Path(__file__).parent / "0.1.0"

FALL_SHA256 = "97b2e0f56f2151e32db90d4dcbc35e4a474e91fd626507ee6d0e2231b9a7dcf1"
"""Of the clip that the release was given. Debian 12's FFmpeg makes the same bytes again."""

_AVI = "f3e7695c433144458dd4604bea733a18/video/upload-1"
_MP4S = (
    "1e940e4d80bc47c48849d565cd14d301/video/upload-1",
    "889297d13dcb43b4b0471b13e3e474d2/video/upload-1",
    "9b82122a6907465597932b35cbeebc2f/video/upload-1",
    "fd387fa231594d69a9f596f53680b86e/video/upload-1",
    # The release drew these two. The plain clip stands in for them.
    "889297d13dcb43b4b0471b13e3e474d2/video/clip-647e7d6900244aa18b898e9fd2610d8c",
    "f3e7695c433144458dd4604bea733a18/video/preview-79bed4c5a62448b7a7b319b1a6bfaff1",
)


def cut_footage(source, folder):
    """As make.py did. No footage is kept in the repository."""
    filters = "fps=15,crop=ih*4/3:ih,scale=320:240,null"
    for name, codec in (("fall.mp4", "libx264 -crf 26"), ("fall.avi", "mpeg4 -q:v 14")):
        options = f"-vf {filters} -an -map_metadata -1 -c:v {codec} -threads 3".split()
        subprocess.run(["ffmpeg", "-v", "error", "-i", source, *options, folder / name], check=True)
    return folder / "fall.mp4"


def restore_footage(files, fall):
    for key in (*_MP4S, _AVI):
        (files / key).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(fall.with_suffix(".avi") if key == _AVI else fall, files / key)


def shared_part(now, then):
    """`now` without the fields that were added since."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {name: shared_part(now.get(name), value) for name, value in then.items()}
    if isinstance(then, list) and isinstance(now, list) and len(now) == len(then):
        return list(map(shared_part, now, then))
    return now
