"""Follow the edits of a design while its server runs."""

import logging
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from assocnet.config.collection import Design
from assocnet.core.errors import AssocnetError
from assocnet.studies.collection.design import read_design

log = logging.getLogger(__name__)

_RETRY_SECONDS = 2  # after an error, whose remedy may be in a file that the current design does not name

type _FileVersion = tuple[int, int, int] | None


class DesignWatcher:
    """Reads `design` again when the settings file or the stimuli file changes. `overrides` replace its keys."""

    def __init__(self, settings_path: Path, requires_consent: bool = True, **overrides: Any) -> None:
        self._settings_path = settings_path
        self._requires_consent = requires_consent
        self._overrides = overrides
        self._lock = threading.Lock()
        self._error_message: str | None = None
        self._retry_time = 0.0
        self._versions = {settings_path: _read_version(settings_path)}
        self.design = self._read_design()

    def refresh_design(self, load_design: Callable[[Design], None]) -> None:
        """Pass a changed design to `load_design`. If either fails, keep the previous design and log the cause."""
        with self._lock:
            versions = {path: _read_version(path) for path in self._versions}
            if versions == self._versions and not (self._error_message and time.monotonic() >= self._retry_time):
                return
            self._versions = versions
            try:
                design = self._read_design()
                load_design(design)
            except (AssocnetError, OSError) as error:
                if str(error) != self._error_message:
                    log.warning("The previous design stays in use. %s", error)
                self._error_message = str(error)
                self._retry_time = time.monotonic() + _RETRY_SECONDS
                return
            if self._error_message or design.to_dict() != self.design.to_dict():
                log.warning("The design was read again. It has %s stimuli.", f"{len(design.stimuli):,}")
            self._error_message = None
            self.design = design

    def _read_design(self) -> Design:
        design = read_design(self._settings_path, self._requires_consent)
        if design.stimuli_file:
            # A version must be read before the content, so a file that is new here is read once more.
            self._versions.setdefault(design.stimuli_file, None)
        return design.replace(**self._overrides)


def _read_version(path: Path) -> _FileVersion:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size
