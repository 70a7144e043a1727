"""The directory of a study: the paths that a page may name, the revision of its editable files, and its graph."""

import hashlib
import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from assocnet.analyses.repeating.plan import Plan
from assocnet.analyses.snapshot import Snapshot, SnapshotManager, SortedSnapshot
from assocnet.config.common import DEFAULT_SETTINGS_FILE
from assocnet.config.settings_file import resolve_database_address
from assocnet.core.errors import InputError
from assocnet.core.files import PathLike
from assocnet.web.ui.editable_files import list_editable_paths
from assocnet.web.ui.edits import Edit, Revision
from assocnet.web.ui.jobs import JobQueue

CODING_DIRECTORY = Path("coding")  # the decisions that no build reads, such as a second coder's themes


class Study:
    """The study in the current directory, which must not change while it is served."""

    def __init__(self) -> None:
        self.directory = Path.cwd().resolve()
        self.settings_path = DEFAULT_SETTINGS_FILE
        self.jobs = JobQueue()
        self._edit_lock = threading.RLock()
        self._manager_lock = threading.Lock()
        self._managers: dict[type[Snapshot], tuple[str, SnapshotManager]] = {}

    def resolve_path(self, name: PathLike) -> Path:
        """Return `name` relative to the directory. Raise InputError if it leads outside, also through a link."""
        try:
            return (self.directory / name).resolve().relative_to(self.directory)
        except ValueError, OSError:
            raise InputError(f"{name} is outside the study's directory, so this page does not use it.") from None

    def read_plan(self) -> Plan:
        """Return the validated settings and entries. Raise InputError if there are none."""
        if not self.settings_path.is_file():
            raise InputError("This study has no files yet. Add them under Open.")
        return Plan(self.settings_path)

    def read_revision(self) -> Revision:
        """Return the checksum of each existing file that a page may replace. No input of answers is among them."""
        paths = list_editable_paths(self.settings_path, CODING_DIRECTORY.glob("*"))
        return {
            path.relative_to(self.directory).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()[:16]
            for path in (path.resolve() for path in paths if path.is_file())
            if path.is_relative_to(self.directory)
        }

    def is_editable(self, path: Path) -> bool:
        """Return whether a page may create or replace `path`."""
        if not path.resolve().is_relative_to(self.directory):
            return False
        return not path.exists() or self.resolve_path(path).as_posix() in self.read_revision()

    @contextmanager
    def edit_files(self, seen_revision: str) -> Iterator[Edit]:
        """Yield an edit, whose files are written if the block succeeds. `seen_revision` is the JSON of a page."""
        try:
            seen = dict(json.loads(seen_revision))
        except ValueError, TypeError:
            raise InputError("The form has no valid revision. Reload the page.") from None
        with self._edit_lock:
            edit = Edit(self.resolve_path, self.read_revision, seen)
            yield edit
            edit.commit_files()

    def get_manager(self, snapshot_class: type[Snapshot] = Snapshot) -> SnapshotManager:
        """Return the manager of the graph that the settings name. Raise InputError if it has not been built."""
        address = resolve_database_address()
        with self._manager_lock:
            open_address, manager = self._managers.get(snapshot_class, (None, None))
            if manager and open_address == address:
                return manager
            if "://" not in address and not Path(address).exists():
                raise InputError("This study has no graph yet. Make it under Build.")
            self._managers[snapshot_class] = address, SnapshotManager(address, snapshot_class)
            if manager:
                manager.store.close()
            return self._managers[snapshot_class][1]

    def get_job_manager(self) -> SnapshotManager:
        """Return a manager that reads the answers as `run` does. No page waits for its lock."""
        return self.get_manager(SortedSnapshot)

    def read_snapshot[T](self, read: Callable[[Snapshot], T]) -> T:
        """Call `read` on the newest build."""
        return self.get_manager().retry_on_rebuild(read)

    def close(self) -> None:
        """Cancel the jobs, and release the database."""
        self.jobs.close()
        for _, manager in self._managers.values():
            manager.store.close()
