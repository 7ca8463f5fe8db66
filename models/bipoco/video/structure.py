"""What a file's outer structure tells that FFmpeg keeps to its log: a missing index, a missing end."""

import struct
from collections.abc import Iterator

from bipoco.video.file_view import FileView

_MATROSKA_MAGIC = b"\x1a\x45\xdf\xa3"
_MATROSKA_SEGMENT = b"\x18\x53\x80\x67"


def is_mp4(file: FileView) -> bool:
    return file.read_at(4, 4) in (b"ftyp", b"moov", b"mdat", b"wide")


def mp4_boxes(file: FileView, offset: int = 0) -> Iterator[tuple[bytes, int]]:
    """The name and end of each top-level box, up to the end of the file or the first broken one."""
    while len(header := file.read_at(offset, 16)) >= 8:
        size, name = struct.unpack_from(">I4s", header)
        if size == 1:
            size = int.from_bytes(header[8:])
        elif size == 0:
            size = file.size - offset
        if size < 8 or not name.isalnum():
            return
        offset += size
        yield name, offset


def lacks_mp4_index(file: FileView) -> bool:
    return is_mp4(file) and not any(name == b"moov" and end <= file.size for name, end in mp4_boxes(file))


def is_cut_short(file: FileView) -> bool:
    """Whether an MP4, AVI or Matroska file has fewer bytes than it says. Durations lie more often."""
    return _declared_size(file) > file.size


def _declared_size(file: FileView) -> int:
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
