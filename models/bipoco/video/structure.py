"""What a file's outer structure tells that FFmpeg keeps to its log: a missing index, box or end."""

import struct
from collections.abc import Iterator

from bipoco.video.file_view import FileView

_FRAGMENT_START = b"moof\0\0\0\x10mfhd"
_LARGE_HEADER_BYTES = 16
_SEARCH_BYTES = 1 << 20
_MAX_BRIDGES = 1000
_MAX_BOXES = 500_000
_MATROSKA_MAGIC = b"\x1a\x45\xdf\xa3"
_MATROSKA_SEGMENT = b"\x18\x53\x80\x67"
_MATROSKA_CLUSTER = b"\x1f\x43\xb6\x75"
_MATROSKA_VOID = b"\xec\x01"
_VOID_HEADER_BYTES = 9
_CLUSTER_SEARCH_BYTES = (1 << 12, 8 << 20)


def is_mp4(file: FileView) -> bool:
    return file.read_at(4, 4) in (b"ftyp", b"moov", b"mdat", b"wide")


def mp4_boxes(file: FileView, offset: int = 0) -> Iterator[tuple[bytes, int]]:
    """The name and end of each top-level box, up to the end of the file or the first broken one."""
    for _ in range(_MAX_BOXES):
        header = file.read_at(offset, _LARGE_HEADER_BYTES).ljust(8, b"\0")
        size, name = struct.unpack_from(">I4s", header)
        if size == 1:
            size = int.from_bytes(header[8:])
        elif size == 0 and name == b"mdat":
            size = file.size - offset
        if size < 8 or not name.isalpha():
            return
        offset += size
        yield name, offset


def bridge_broken_fragments(file: FileView) -> None:
    """FFmpeg stops for good at a broken box. Show it padding from there to the next whole fragment."""
    offset = 0
    while is_mp4(file) and len(file.patches) < _MAX_BRIDGES:
        boxes = [(b"", offset), *mp4_boxes(file, offset)]
        if not any(name == b"moof" for name, _ in boxes):
            return
        broken = next(end for name, end in reversed(boxes) if name != b"moof")
        resume = _next_fragment(file, broken + _LARGE_HEADER_BYTES)
        if resume is None:
            return
        file.patches[broken] = struct.pack(">I4sQ", 1, b"free", resume - broken)
        offset = resume


def _next_fragment(file: FileView, offset: int) -> int | None:
    for start in range(offset, file.size, _SEARCH_BYTES):
        found = file.read_at(start + 4, _SEARCH_BYTES + len(_FRAGMENT_START)).find(_FRAGMENT_START)
        if found >= 0:
            return start + found
    return None


def hide_clusters_before(file: FileView, position: int) -> None:
    """Without an index, FFmpeg seeks in Matroska by reading all the way. Show it padding up to there."""
    if not position or file.read_at(0, 4) != _MATROSKA_MAGIC:
        return
    first = file.read_at(0, min(position, 1 << 16)).find(_MATROSKA_CLUSTER)
    for reach in _CLUSTER_SEARCH_BYTES if first >= 0 else ():
        start = max(first, position - reach)
        if (found := file.read_at(start, position - start).rfind(_MATROSKA_CLUSTER)) >= 0:
            if (length := start + found - first - _VOID_HEADER_BYTES) >= 0:
                file.patches[first] = _MATROSKA_VOID + length.to_bytes(7)
            return


def lacks_mp4_index(file: FileView) -> bool:
    return is_mp4(file) and not any(name == b"moov" and end <= file.size for name, end in mp4_boxes(file))


def is_cut_short(file: FileView) -> bool:
    """Whether an MP4, AVI or Matroska file has fewer bytes than it says. Durations lie more often."""
    return declared_size(file) > file.size


def declared_size(file: FileView) -> int:
    head = file.read_at(0, 256)
    if is_mp4(file):
        return max((end for name, end in mp4_boxes(file) if name in (b"mdat", b"moof")), default=0)
    if head.startswith(b"RIFF"):
        return _riff_size(file)
    if head.startswith(_MATROSKA_MAGIC) and _MATROSKA_SEGMENT in head[:-12]:
        start = head.index(_MATROSKA_SEGMENT) + 4
        length = 9 - head[start].bit_length()
        unknown = (1 << 7 * length) - 1
        size = int.from_bytes(head[start : start + length]) & unknown
        return 0 if size == unknown else start + length + size
    return 0


def _riff_size(file: FileView) -> int:
    """An AVI file over a gigabyte is a chain of RIFF chunks."""
    end = 0
    while (header := file.read_at(end, 8)).startswith(b"RIFF"):
        size = int.from_bytes(header[4:], "little")
        if size == 0xFFFFFFFF:
            return 0
        end += 8 + size
    return end
