"""Remove the bytes that a full disk leaves at the end of Neo4j's logs, and that its recovery rejects as corruption.

- Transaction log. Preallocation does not cover the last transaction of a file, which ends beyond the rotation size.
  If ENOSPC interrupts that write, Neo4j panics and keeps its write buffer. At shutdown it flushes the buffer again, and
  so appends a second copy of the bytes that it had written. Recovery accepts the first copy but not the second.
- Checkpoint log. Recovery rejects an incomplete last record.

Neither repair removes a committed transaction. Any other corruption is left for Neo4j to report: its own setting
`fail_on_corrupted_log_files=false` would discard every transaction after the first unreadable byte.
"""

import os
import shutil
import tempfile
import time
from bisect import bisect_left
from functools import cache
from pathlib import Path
from typing import Any

from assocnet.core.errors import AssocnetError

# Add a version only after `ASSOCNET_TESTS_NEO4J=VERSION python -m tests.endurance full-log-neo4j` has passed.
TESTED_VERSIONS = ("5.26.30", "2026.08.1")
BLOCK_BYTES = 512  # ENOSPC ends a write at a multiple of the file system's block size
LOG_FORMAT = 9  # the first byte of a log file, in each of TESTED_VERSIONS
HEADER_BYTES = 128
CHECKPOINT_RECORD_BYTES = (232, 486)  # in Neo4j 5.26 and 2026.08; the last 4 bytes are the CRC-32C of the others
# A commit ends in its transaction id, timestamp and checksum, so its last 16 bytes occur nowhere else in the log.
MINIMUM_DUPLICATE_BYTES = 16
_SEARCH_BYTES = 2**24  # more than twice Neo4j's largest default write buffer


def repair_logs(transactions_directory: Path, version: str, backup_root: Path) -> list[dict[str, Any]]:
    """Copy the damaged logs to a new directory in `backup_root`, truncate them, and return one row for each.

    Neo4j must be stopped, and `version` is the one that wrote the logs. No log changes until all copies are on disk.
    """
    if version not in TESTED_VERSIONS:
        raise AssocnetError(
            f"Neo4j {version} wrote the logs in {transactions_directory}, and the repair is tested only on "
            f"{' and '.join(TESTED_VERSIONS)}. No file was changed."
        )
    try:
        valid_sizes = _find_valid_sizes(transactions_directory)
        backup_paths = _back_up_logs(list(valid_sizes), backup_root) if valid_sizes else []
    except OSError as error:
        raise AssocnetError(
            f"Could not copy Neo4j's logs to {backup_root}, so no file was changed: {error}. "
            "If the disk is full, free some space and try again."
        ) from None
    rows = []
    for (path, size), backup_path in zip(valid_sizes.items(), backup_paths, strict=True):
        try:
            os.truncate(path, size)
        except OSError as error:
            raise AssocnetError(
                f"Could not truncate {path}: {error.strerror}. The original logs are in {backup_path.parent.parent}."
            ) from None
        rows.append({"file": str(path), "removed_bytes": backup_path.stat().st_size - size, "backup": str(backup_path)})
    return rows


def _find_valid_sizes(transactions_directory: Path) -> dict[Path, int]:
    """Return the valid size of each database's newest transaction log and checkpoint log, if that log is damaged."""
    valid_sizes = {}
    for name, find_valid_size in [("neostore.transaction.db", find_duplicate_offset), ("checkpoint", find_torn_offset)]:
        for database_directory in sorted(transactions_directory.glob("*/")):
            paths = [path for path in database_directory.glob(f"{name}.*") if path.suffix[1:].isdecimal()]
            if not paths:
                continue
            path = max(paths, key=lambda path: int(path.suffix[1:]))
            content = path.read_bytes()
            if not content.rstrip(b"\0"):  # only preallocated space
                continue
            if content[0] != LOG_FORMAT:
                raise AssocnetError(
                    f"{path} has log format {content[0]}, and the repair is tested only on format {LOG_FORMAT}. "
                    "No file was changed."
                )
            if (size := find_valid_size(content)) is not None:
                valid_sizes[path] = size
    return valid_sizes


def _back_up_logs(paths: list[Path], backup_root: Path) -> list[Path]:
    """Copy `paths` to a new directory in `backup_root`, and return the copies. A failure deletes that directory."""
    directory = Path(tempfile.mkdtemp(prefix=time.strftime("log-backup-%Y%m%d-%H%M%S-"), dir=backup_root))
    backup_paths = [directory / path.parent.name / path.name for path in paths]
    try:
        for path, backup_path in zip(paths, backup_paths, strict=True):
            backup_path.parent.mkdir(exist_ok=True)
            shutil.copyfile(path, backup_path)
            with backup_path.open("r+b") as file:
                os.fsync(file.fileno())  # with delayed allocation, ENOSPC can first appear here
    except BaseException:
        shutil.rmtree(directory, ignore_errors=True)
        raise
    return backup_paths


def find_duplicate_offset(content: bytes) -> int | None:
    """Return the first block boundary after which a transaction log only repeats earlier bytes, or None."""
    content = content.rstrip(b"\0")  # preallocated space
    start = max(0, len(content) - _SEARCH_BYTES) // BLOCK_BYTES * BLOCK_BYTES
    offsets = range(start, len(content) - MINIMUM_DUPLICATE_BYTES + 1, BLOCK_BYTES)
    # Bisection is valid because each suffix of a repeated suffix is also repeated.
    index = bisect_left(offsets, True, key=lambda offset: content.find(content[offset:], start, offset) >= 0)
    return offsets[index] if index < len(offsets) else None


def find_torn_offset(content: bytes) -> int | None:
    """Return the offset of an incomplete record at the end of a checkpoint log, or None."""
    offset = find_checkpoints_end(content)
    remainder = content[offset:].rstrip(b"\0")
    is_torn = 0 < len(remainder) < 2 * max(CHECKPOINT_RECORD_BYTES)  # the partial write, and its copy
    has_later_record = is_torn and any(_get_record_size(content, offset + size) for size in CHECKPOINT_RECORD_BYTES)
    return offset if is_torn and not has_later_record else None


def find_checkpoints_end(content: bytes) -> int:
    """Return the offset after the consecutive valid records at the start of a checkpoint log."""
    offset = HEADER_BYTES
    while record_size := _get_record_size(content, offset):
        offset += record_size
    return offset


def _get_record_size(content: bytes, offset: int) -> int | None:
    """Return the size of the checkpoint record at `offset`, or None unless its checksum matches."""
    for size in CHECKPOINT_RECORD_BYTES:
        record = content[offset : offset + size]
        if len(record) == size and _compute_crc32c(record[:-4]) == int.from_bytes(record[-4:], "little"):
            return size
    return None


def _compute_crc32c(data: bytes) -> int:
    checksum = 0xFFFFFFFF
    for byte in data:
        checksum = (checksum >> 8) ^ _compute_crc32c_remainder((checksum ^ byte) & 0xFF)
    return checksum ^ 0xFFFFFFFF


@cache
def _compute_crc32c_remainder(value: int) -> int:
    for _ in range(8):
        value = (value >> 1) ^ (0x82F63B78 * (value & 1))
    return value
