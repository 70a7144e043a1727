"""The embedded store on Windows, where a file cannot be replaced while any process has it open.

A reader closes the file when idle, and between statements while a build holds the replacement lock. Its next
statement may therefore read a newer build; `Network` detects that and repeats the call, as it does on Neo4j.
"""

import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, override

import pyarrow as pa
from filelock import FileLock, Timeout

from assocnet.core.errors import AssocnetError
from assocnet.graph.embedded.store import EmbeddedStore
from assocnet.graph.store import Row

IDLE_TIMEOUT_SECONDS = 0.5
REPLACE_TIMEOUT_SECONDS = 120.0


class WindowsEmbeddedStore(EmbeddedStore):
    """An embedded store that closes its file when idle, so that another process can replace it."""

    def __init__(self, address: str) -> None:
        super().__init__(address)
        self._handle_lock = threading.RLock()  # keeps the idle timer from closing the database during a statement
        self._idle_timer: threading.Timer | None = None
        self._is_in_use = False

    @override
    def run_query(self, cypher: str, parameters: Mapping[str, Any] | None = None) -> tuple[list[str], list[list[Any]]]:
        with self._keep_open():
            return super().run_query(cypher, parameters)

    @override
    def close(self) -> None:
        with self._handle_lock:
            if self._idle_timer:
                self._idle_timer.cancel()
            super().close()

    @override
    def _read_table(self, *arguments: Any, **keywords: Any) -> pa.Table:
        with self._keep_open():
            return super()._read_table(*arguments, **keywords)

    @override
    def _get_table_names(self) -> set[str]:
        with self._keep_open():
            return super()._get_table_names()

    @override
    def _read_latest_build(self) -> Row | None:
        with self._keep_open():
            return super()._read_latest_build()

    @override
    def _replace_file(self, staged_path: Path, path: Path) -> None:
        deadline = time.monotonic() + REPLACE_TIMEOUT_SECONDS
        identity = self._get_file_identity()
        retry_seconds = 0.05
        with FileLock(self._get_replacement_lock_path()):
            while self._get_file_identity() == identity:
                try:
                    return super()._replace_file(staged_path, path)
                except PermissionError as error:
                    if time.monotonic() >= deadline:
                        raise PermissionError(
                            f"It is read-only, or another program kept it open for {REPLACE_TIMEOUT_SECONDS:g} s. "
                            f"Close that program and build again. {error}"
                        ) from error
                time.sleep(retry_seconds)
                retry_seconds = min(1.5 * retry_seconds, 2)
        raise AssocnetError(f"Another program wrote to {self.address} during the build. Close it and build again.")

    @contextmanager
    def _keep_open(self) -> Iterator[None]:
        """Open the database for the block, then restart the idle timer. Reentrant."""
        with self._handle_lock:
            if self._is_in_use:
                yield
                return
            self._is_in_use = True
            try:
                self._wait_for_replacement()
                if self._connection is None:
                    super()._read_latest_build()
                yield
            finally:
                self._is_in_use = False
                if self._idle_timer:
                    self._idle_timer.cancel()
                self._idle_timer = threading.Timer(IDLE_TIMEOUT_SECONDS, self.close)
                self._idle_timer.start()

    def _wait_for_replacement(self) -> None:
        """If a build holds the replacement lock, close the database and block until the lock is released."""
        if not (lock_path := self._get_replacement_lock_path()).exists():
            return
        try:
            FileLock(lock_path).acquire(blocking=False).lock.release()
        except Timeout, PermissionError:
            self.close()
            with suppress(Timeout, PermissionError):  # a reader may lack write access to the directory
                FileLock(lock_path).acquire(timeout=REPLACE_TIMEOUT_SECONDS).lock.release()

    def _get_replacement_lock_path(self) -> Path:
        path = self._path.resolve()
        return path.with_name(f".{path.name}.replace.lock")
