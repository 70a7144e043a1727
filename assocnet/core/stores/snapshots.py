"""Consistent copies of an SQLite file that a server is writing.

Closing any descriptor of a file releases all POSIX locks that the process holds on it. SQLite defers closing its own
descriptors for that reason, so this module opens a file in use only through SQLite, even to recognise it.
"""

import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar
from pathlib import Path
lazy import shutil
lazy import sqlite3
lazy import subprocess
lazy import tempfile

from assocnet.core import limits
from assocnet.core.errors import InputError
from assocnet.core.files import FileVersion, read_file_version
lazy from assocnet.core.stores import snapshot_worker

SQLITE_SIGNATURE = b"SQLite format 3\0"
_MIN_WORKER_BYTES = 1 << 21  # SQLite itself copies a smaller file in a few milliseconds
_PREVIEW_SECONDS = 30

_pinned_snapshots: ContextVar[dict[Path, bytes] | None] = ContextVar("pinned_snapshots", default=None)


def is_sqlite_file(path: Path) -> bool:
    """Return whether `path` is a regular file with an SQLite header. This takes no lock."""
    try:
        if not path.is_file() or path.stat().st_size < len(SQLITE_SIGNATURE):
            return False
        with closing(_open_connection(path, "mode=ro&immutable=1")) as connection:
            connection.execute("PRAGMA application_id")
    except sqlite3.DatabaseError as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_CORRUPT  # it is truncated, or in the middle of a commit
    except OSError:
        return False
    return True


def read_preview_version(path: Path) -> FileVersion:
    """Return a cache key like `read_file_version`, which changes only every `_PREVIEW_SECONDS` for a store in use."""
    now = time.time()
    if is_sqlite_file(path) and 0 <= now - path.stat().st_mtime < _PREVIEW_SECONDS:
        return path.absolute(), path.stat().st_ino, int(now // _PREVIEW_SECONDS)
    return read_file_version(path)


@contextmanager
def pin_snapshots() -> Iterator[None]:
    """Make `read_snapshot` read each file only once in the block, so that a checksum describes what was loaded."""
    with _pinned_snapshots.set({}):
        yield


def read_snapshot(path: Path) -> bytes:
    """Return the content of an SQLite file as of its last commit. The file is not modified."""
    snapshots = _pinned_snapshots.get()
    if snapshots is None:
        return _take_snapshot(path)
    if path not in snapshots:
        snapshots[path] = _take_snapshot(path)
    return snapshots[path]


@contextmanager
def open_snapshot(path: Path) -> Iterator[sqlite3.Connection]:
    """Yield a connection to `read_snapshot(path)` in memory. Raise InputError if it is damaged."""
    content = bytearray(read_snapshot(path))
    content[18:20] = b"\1\1"  # the header's journal mode: a database in memory can't have a write-ahead log
    try:
        with closing(sqlite3.connect(":memory:")) as connection:
            connection.deserialize(content)
            del content
            yield connection
    except sqlite3.DatabaseError as error:
        raise _create_damage_error(path, error) from None


def _create_uri(path: Path, parameters: str) -> str:
    # A URI can have no host, so the server of a UNC path must be part of its path.
    uri_path = path.resolve().as_uri().removeprefix("file:")
    return f"file:{'' if uri_path.startswith('///') else '//'}{uri_path}?{parameters}"


def _open_connection(path: Path, parameters: str) -> sqlite3.Connection:
    return sqlite3.connect(_create_uri(path, parameters), timeout=0, uri=True)


def _create_damage_error(path: Path, reason: object) -> InputError:
    return InputError(f"{path} is a damaged or truncated SQLite file ({reason}). Copy it again, or restore a backup.")


def _take_snapshot(path: Path) -> bytes:
    try:
        limits.check_limit(str(path), byte_count := path.stat().st_size, limits.FILE_BYTES, "bytes")
        content = _copy_in_worker(path) if byte_count >= _MIN_WORKER_BYTES else None
        while content is None:
            try:
                content = _copy_pages(path, "mode=ro")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_READONLY_ROLLBACK:
                    raise
                content = _recover_copy(path.resolve())
    except sqlite3.OperationalError as error:
        raise InputError(f"{path} can't be read: {error}.") from None
    except sqlite3.DatabaseError as error:
        raise _create_damage_error(path, error) from None
    except OSError as error:
        raise InputError(f"{path} can't be read: {error.strerror}.") from None
    return content


def _copy_in_worker(path: Path) -> bytes | None:
    """Return None after any failure, which `_copy_pages` then handles or reports."""
    command = [sys.executable, "-I", snapshot_worker.__file__, str(path), _create_uri(path, "mode=ro")]
    process = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    return None if process.returncode or len(process.stdout) % _get_page_size(process.stdout) else process.stdout


def _get_page_size(content: bytes) -> int:
    """The header stores 65,536 as 1."""
    return size if (size := int.from_bytes(content[16:18])) > 1 else 1 << 16


def _copy_pages(path: Path, parameters: str) -> bytes:
    with closing(_open_connection(path, parameters)) as connection:
        snapshot_worker.acquire_shared_lock(connection)
        connection.execute("SELECT 1 FROM sqlite_master").fetchall()  # `serialize` would not say what is damaged
        content = connection.serialize()
        if path.stat().st_size % _get_page_size(content):  # SQLite fills the rest of the page with zeros
            raise sqlite3.DatabaseError("its last page is incomplete")
    return content


def _recover_copy(path: Path) -> bytes | None:
    """Roll back a killed writer's hot journal in a temporary copy. Return None if a writer has done so meanwhile."""
    paths = [path.with_name(f"{path.name}-journal"), path]
    versions = [*map(read_file_version, paths)]
    with tempfile.TemporaryDirectory() as directory:
        try:
            copies = [shutil.copyfile(item, Path(directory, item.name)) for item in paths]
        except FileNotFoundError:
            return None
        return _copy_pages(copies[-1], "mode=rw") if versions == [*map(read_file_version, paths)] else None
