"""Open a LadybugDB file within the process's address space, and name the cause when that fails."""

import re
import sys
from pathlib import Path
from string.templatelib import Template
lazy import resource

lazy import psutil
lazy from ladybug import Database

from assocnet.core.messages import OptionRef
from assocnet.graph.embedded.files import find_side_files
from assocnet.graph.embedded.library import import_ladybug

_MIN_BYTES = 1 << 25
_WRITER_RESERVE_BYTES = 700 << 20  # for the engine's threads, and for polars, which it imports if that is installed
_MAX_PLAUSIBLE_STORAGE_VERSION = 9999  # a larger value in the header is corruption
_VERSION_ERROR = re.compile(r"file version: (\d+), Current build storage version: (\d+)")
_MEMORY_ERROR = re.compile(
    r"Mmap for size|VirtualAlloc|bad.alloc|buffer pool is full|Maximum database size|Resource temporarily unavailable"
)


def open_database(path: Path) -> Database:
    """Open `path` read-only.

    The engine reserves `max_db_size` (8 TB by default) plus `buffer_pool_size` (80% of RAM) of address space.
    """
    stored_bytes = path.stat().st_size + 4 * sum(file.stat().st_size for file in find_side_files(path))
    free_bytes = _get_free_address_space()
    if free_bytes is not None and free_bytes < 4 * _MIN_BYTES:
        raise MemoryError(f"{free_bytes} bytes of address space")  # the engine's threads could abort the process
    return import_ladybug().Database(
        str(path),
        read_only=True,
        max_db_size=_round_up_to_power_of_two(stored_bytes + _MIN_BYTES // 2),
        buffer_pool_size=None if free_bytes is None else max(free_bytes // 8, _MIN_BYTES),
    )


def create_database(path: Path, estimated_bytes: int, pool_bytes: int) -> Database:
    """Create `path` for about `estimated_bytes` of data, with a buffer pool of at most `pool_bytes`."""
    max_bytes = 128 * estimated_bytes  # dictionary-encoded input can expand when stored
    if (free_bytes := _get_free_address_space()) is not None:
        free_bytes -= _WRITER_RESERVE_BYTES
        max_bytes = min(max_bytes, max(free_bytes // 8, estimated_bytes))
        pool_bytes = min(pool_bytes, max(free_bytes // 2, _MIN_BYTES))
    return import_ladybug().Database(
        str(path), max_db_size=_round_up_to_power_of_two(max_bytes), buffer_pool_size=pool_bytes
    )


def explain_memory_error(error: Exception) -> str | None:
    """Return the cause and remedy if `error` reports exhausted memory or address space."""
    if isinstance(error, MemoryError) or _MEMORY_ERROR.search(str(error)):
        return (
            "The process has too little memory or address space. Raise its limit (`ulimit -v`), or close other graphs."
        )
    return None


def explain_open_error(path: Path, error: Exception) -> str | Template:
    """Return the cause and remedy of an `error` from opening `path`."""
    if explanation := explain_memory_error(error):
        return explanation
    if versions := _VERSION_ERROR.search(str(error)):
        file_version, supported_version = map(int, versions.groups())
        if supported_version < file_version <= _MAX_PLAUSIBLE_STORAGE_VERSION:
            return (
                t"A newer version of assocnet or LadybugDB wrote it. Upgrade assocnet, "
                t"or choose another {OptionRef('db')}."
            )
    if isinstance(error, OSError) or "set lock" in str(error):
        return "Check its permissions, and close any program that has it open for writing."
    if side_files := ", ".join(file.name for file in find_side_files(path)):
        return (
            f"Another LadybugDB client left {side_files} beside it. Open and close the database with that client to "
            f"recover its changes. If that fails too, move {side_files} to another directory."
        )
    return "The file is damaged. Move it to another directory and build again."


def _get_free_address_space() -> int | None:
    """Return the bytes that remain under RLIMIT_AS (`ulimit -v`), or None without a limit. Only Linux enforces it."""
    if sys.platform != "linux":
        return None
    limit_bytes = resource.getrlimit(resource.RLIMIT_AS)[0]
    if limit_bytes == resource.RLIM_INFINITY:
        return None
    return min(limit_bytes - psutil.Process().memory_info().vms, 4 * psutil.virtual_memory().total)


def _round_up_to_power_of_two(byte_count: int) -> int:
    return 1 << (byte_count - 1).bit_length()
