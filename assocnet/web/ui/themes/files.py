"""Read a board from the study's files, and write its changes to the theme table and the log."""

import threading
from collections.abc import Callable
from pathlib import Path

from assocnet.analyses.coding.board import Board
from assocnet.analyses.coding.changes import Change, check_stored_change, format_changed_table
from assocnet.analyses.coding.log import LOG_PATH, Event, append_event, has_comparison, read_events
from assocnet.analyses.coding.table import EMPTY_CONTENT, ThemeTable, parse_theme_table
from assocnet.analyses.repeating.record import has_written_comparison, read_record
from assocnet.analyses.snapshot import Snapshot
from assocnet.core.errors import InputError
from assocnet.loaders.formats.files import read_bytes
from assocnet.pipeline.provenance import is_same_apart_from_themes
from assocnet.web.ui.building.graph import read_build_plan, read_study_fingerprint
from assocnet.web.ui.new_files import choose_table_path
from assocnet.web.ui.pages import edit_files
from assocnet.web.ui.study import Study

READ_ONLY_MESSAGE = (
    "This study has a graph but names no files of answers, so edited themes could never be built into it. "
    "Add the files under Open."
)
_TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
_LOG_LOCK = threading.RLock()  # so that the log has the order of the writes


class ThemeFiles:
    """The settings and the theme table of one request. `plan` is None if no build can read a table."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._record_path = Path(f"{study.settings_path.stem}.record.json")
        self.plan = read_build_plan(study)
        self.table_path = self.plan.project.settings.theme_table if self.plan else None

    def read_board[T](self, stimulus: str | None, read: Callable[[Board], T]) -> T:
        """Call `read` on the board of the newest build. It must have no side effects."""

        def read_snapshot(snapshot: Snapshot) -> T:
            content = read_bytes(self.table_path) if self.table_path else EMPTY_CONTENT
            table = self._parse_table(self.table_path or Path(), content, snapshot) if self.plan else None
            return read(Board(snapshot, stimulus, table))

        return self._study.read_snapshot(read_snapshot)

    def is_graph_outdated(self, board: Board) -> bool:
        """Return whether the inputs or settings have changed since the build, apart from the theme table."""
        fingerprint = board.snapshot.build["fingerprint"]
        return bool(self.plan and not is_same_apart_from_themes(read_study_fingerprint(self._study), fingerprint))

    def find_editable_path(self) -> Path | None:
        """Return the table's relative path, unless it is outside the directory or is also another input."""
        is_editable = self.table_path and self._study.is_editable(self.table_path)
        return self._study.resolve_path(self.table_path) if self.table_path and is_editable else None

    def choose_output_path(self, table: ThemeTable) -> Path:
        """Return the table's path if it is editable text, or else an unused one that no pattern of inputs matches."""
        if (path := self.find_editable_path()) and table.is_delimited and path.suffix.lower() in _TEXT_SUFFIXES:
            return path
        return choose_table_path(self._study, "themes.csv")

    def read_events(self) -> list[Event]:
        """Return the log's events, and last a comparison that only `run`'s record shows."""
        events = read_events()
        if not has_comparison(events) and has_written_comparison(read_record(self._record_path)):
            return [*events, {"event": "comparison", "source": self._record_path.name}]
        return events

    def _parse_table(self, path: Path, content: bytes, snapshot: Snapshot) -> ThemeTable:
        assert self.plan
        return parse_theme_table(path, content, self.plan.project.settings.encoding, snapshot.settings["language"])

    def prepare_table(self, board: Board, change: Change) -> tuple[ThemeTable, bool]:
        """Return the table after `change`, and whether it assigns any word."""
        if board.table is None:
            raise InputError(READ_ONLY_MESSAGE)
        content = format_changed_table(board, board.table, change)
        table = self._parse_table(self.choose_output_path(board.table), content, board.snapshot)
        check_stored_change(board, table, change)
        return table, bool(change.assignment) or table.has_assignment(board.snapshot.counts)


def apply_change(study: Study, stimulus: str, create_change: Callable[[Board], Change]) -> None:
    """Write the change that `create_change` makes of the current board, and log it."""
    with _LOG_LOCK:
        log_path = study.resolve_path(LOG_PATH)
        with edit_files() as edit:
            files = ThemeFiles(study)
            if old_path := files.find_editable_path():
                edit.read_bytes(old_path)  # a conflict comes before any error that it causes
            unlogged_events = files.read_events()[len(read_events()) :]

            def prepare_change(board: Board) -> tuple[Change, ThemeTable, bool]:
                change = create_change(board)
                return change, *files.prepare_table(board, change)

            change, table, is_used = files.read_board(stimulus, prepare_change)
            edit.write_bytes(table.path, table.content)
            if not is_used or table.path != old_path:  # a build refuses a table that assigns no word
                edit.set_settings({"theme_table": table.path.as_posix() if is_used else None})
        if not table.has_rows:
            table.path.unlink()
        for event in [*unlogged_events, change.event | {"table": table.path.as_posix()}]:
            append_event(log_path, event)


def log_comparison(study: Study, source: str) -> None:
    """Log that a comparison was seen, unless the log already ends with one."""
    with _LOG_LOCK:
        if not has_comparison(read_events()[-1:]):
            append_event(study.resolve_path(LOG_PATH), {"event": "comparison", "source": source})
