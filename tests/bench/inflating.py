"""The least that reading a recording of perf record -z can cost."""
import struct
from pathlib import Path

from measure import pipeline, side_by_side
from system import Setting, require

COMPRESSED, COMPRESSED2 = 81, 83
LAST_BLOCK = b"\1\0\0"  # perf never ends its frame
FRAME_HEADER_SIZE, BLOCK_HEADER_SIZE = 6, 3
REPEATED_BYTE = 1


def whole_blocks(frame: bytes) -> bytes:
    """perf may also stop within a block."""
    end = FRAME_HEADER_SIZE
    while True:
        header = int.from_bytes(frame[end:end + BLOCK_HEADER_SIZE], "little")
        size = BLOCK_HEADER_SIZE + (1 if header >> 1 & 3 == REPEATED_BYTE else header >> 3)
        if end + size > len(frame):
            return frame[:end]
        end += size


def zstd_frame(recording: bytes) -> bytes:
    at, size = struct.unpack_from("=QQ", recording, 40)
    end = at + size
    parts = []
    while at < end:
        kind, _, size = struct.unpack_from("=IHH", recording, at)
        if kind == COMPRESSED:
            parts.append(recording[at + 8:at + size])
        elif kind == COMPRESSED2:
            parts.append(recording[at + 16:at + 16 + struct.unpack_from("=Q", recording, at + 8)[0]])
        at += max(size, 8)
    return whole_blocks(b"".join(parts)) + LAST_BLOCK


def seconds(setting: Setting, recording: Path) -> float:
    """What zstd takes to inflate the records and throw them away."""
    require("zstd")
    frame = recording.with_suffix(".zst")
    try:
        frame.write_bytes(zstd_frame(recording.read_bytes()))
        return side_by_side(setting, [pipeline("zstd -q --test {}", frame)])[0].seconds
    finally:
        frame.unlink(missing_ok=True)
