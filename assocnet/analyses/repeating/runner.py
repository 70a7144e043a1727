"""Run the entries of a settings file, or check what running them would change."""

import hashlib
import json
import logging
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, chdir, contextmanager
from pathlib import Path
from typing import Any
lazy import shutil
lazy import tempfile

from assocnet.analyses.coding.log import read_events, summarize_edits
from assocnet.analyses.repeating.entries import Entry, format_entry_error
from assocnet.analyses.repeating.graphs import (
    build_temporary_graph,
    compute_project_fingerprint,
    read_graph_version,
    update_graph,
)
from assocnet.analyses.repeating.plan import Plan
from assocnet.analyses.repeating.record import (
    Record,
    compute_file_checksum,
    describe_graph,
    describe_request,
    format_record,
    list_differences,
    list_output_checksums,
    list_versions,
    read_record,
    write_changed_text,
)
from assocnet.config.common import DEFAULT_SETTINGS_FILE
from assocnet.core.errors import AssocnetError, InputError, format_list
from assocnet.core.files import PathLike, write_atomically
from assocnet.core.messages import Message, OptionRef
from assocnet.core.progress import report_stage
lazy from assocnet.analyses.repeating.changes import describe_change
lazy from assocnet.analyses.repeating.outputs import StagedEntry, stage_entry
lazy from assocnet.analyses.snapshot import SnapshotManager, SortedSnapshot

log = logging.getLogger(__name__)

# Held while files are replaced. A thread that ends the process acquires it first, so no staging directory remains.
PUBLICATION_LOCK = threading.Lock()

type Row = dict[str, Any]  # `entry`, `output`, `status` and `detail`


def run_project(
    config: PathLike | None, db: PathLike | None, check: bool, force: bool, overwrite: bool
) -> tuple[list[Row], list[str]]:
    """Return a row for each output, and the differences from the previous record."""
    if check and overwrite:
        raise InputError(t"{OptionRef('check')} writes nothing, so it can't be used with {OptionRef('overwrite')}.")
    plan = Plan(Path(config or DEFAULT_SETTINGS_FILE), db)
    plan.check_has_entries()
    run = _Run(plan)
    rows = run.check_outputs() if check else run.write_outputs(force, overwrite)
    differences = list_differences(run.record, run.graph, run.requests)
    for difference in differences:
        log.info("Differs from the record: %s", difference)
    if check and not differences:
        has_record = plan.record_path.exists()
        log.info("The inputs, settings and versions are those of the record." if has_record else "There is no record.")
    return rows, differences


def list_current_outputs(plan: Plan, fingerprint: str) -> dict[int, list[str]]:
    """Return the files of each entry that a run would skip, by its number. `fingerprint` is that of the project."""
    return _Run(plan).list_current_outputs(fingerprint)


def has_failed(rows: Sequence[Row]) -> bool:
    """Return whether an entry failed, or a check found an output that a run would write."""
    return any(row["status"] not in ("same", "written") for row in rows)


class _Run:
    """One pass over the entries."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.record = read_record(plan.record_path)
        self.graph: Record | None = self.record["graph"]
        self._theme_edits = summarize_edits(read_events(plan.directory))
        with chdir(plan.directory):
            self.requests = {number: describe_request(entry) for number, entry in plan.entries.items()}
        for number, entry in plan.entries.items():
            if entry.is_study_report:  # it is outdated by a change to any of its sections
                self.requests[number]["sections"] = [
                    {key: value for key, value in self.requests[other].items() if key != "output"}
                    for other in self._select_sections(entry)
                ]
        self._checksums = list_output_checksums(self.record["analyses"])
        self._reads_graph = any(entry.call.reads_graph for entry in plan.entries.values())
        self._file_owners: dict[str, int] = {}  # the entry of each file so far

    def list_current_outputs(self, fingerprint: str) -> dict[int, list[str]]:
        """Return the files of each entry whose outputs are current."""
        is_data_current = self._is_state_saved(self._read_state(fingerprint))
        analyses = {number: self._find_previous_analysis(number, is_data_current) for number in self.plan.entries}
        return {number: [*analysis["outputs"]] for number, analysis in analyses.items() if analysis["is_current"]}

    def write_outputs(self, force: bool, overwrite: bool) -> list[Row]:
        """Build if needed, and run each entry whose outputs are not current."""
        plan = self.plan
        fingerprint = compute_project_fingerprint(plan)
        state = self._read_state(fingerprint)
        is_data_current = self._is_state_saved(state)
        if plan.has_inputs and not is_data_current:
            update_graph(plan, fingerprint)
            state = self._read_state(fingerprint)
        is_reusable = is_data_current and not force
        analyses = {number: self._find_previous_analysis(number, is_reusable) for number in plan.entries}
        pending_numbers = [number for number, analysis in analyses.items() if not analysis["is_current"]]
        rows = {number: _list_rows(number, analysis["outputs"], "same") for number, analysis in analyses.items()}
        if not self._reads_graph:
            self.graph = None
        needs_graph = any(plan.entries[number].call.reads_graph for number in pending_numbers)
        with self._open_graph(plan.address if needs_graph else None) as manager:
            for number in pending_numbers:
                try:
                    with self._stage_entry(number, manager) as staged, PUBLICATION_LOCK:
                        rows[number] = self._publish_files(number, staged.files, overwrite)
                        checksums = {name: compute_file_checksum(path) for name, path in staged.files.items()}
                    analyses[number] = self.requests[number] | staged.description
                    analyses[number] |= {"outputs": checksums, "is_current": True}
                except AssocnetError as error:
                    rows[number] = self._report_failure(number, error)
                self._save_record(analyses, state)  # an interrupted run must know which files it wrote
        self._save_record(analyses, state)
        unused_names = self._checksums.keys() - list_output_checksums([*analyses.values()]).keys()
        if names := sorted(name for name in unused_names if (plan.directory / name).exists()):
            log.warning("No entry writes these files any longer, so they are not updated: %s.", format_list(names))
        return [row for entry_rows in rows.values() for row in entry_rows]

    def check_outputs(self) -> list[Row]:
        """Build a temporary graph, run every entry, and compare its files with the outputs."""
        plan = self.plan
        rows = []
        with tempfile.TemporaryDirectory() as directory:
            address = None
            if self._reads_graph:
                address = build_temporary_graph(plan, Path(directory)) if plan.has_inputs else plan.address
            with self._open_graph(address) as manager:
                for number in plan.entries:
                    try:
                        with self._stage_entry(number, manager) as staged:
                            for name, path in staged.files.items():
                                rows += _list_rows(number, [name], *self._compare_output(name, path))
                    except AssocnetError as error:
                        rows += self._report_failure(number, error)
        return rows

    def _read_state(self, fingerprint: str) -> object:
        uses_graph = self._reads_graph or self.plan.has_inputs
        return fingerprint, list_versions(), self._theme_edits, uses_graph and read_graph_version(self.plan.address)

    def _is_state_saved(self, state: object) -> bool:
        path = self.plan.state_path
        return path.is_file() and path.read_bytes() == self._hash_state(state).encode()

    def _select_sections(self, entry: Entry) -> dict[int, Entry]:
        """Return the entries that are sections of `entry`, by number."""
        entries = self.plan.entries if entry.is_study_report else {}
        return {number: other for number, other in entries.items() if other.is_report_section}

    def _hash_state(self, state: object) -> str:
        """Tie the record to what it can't hold: the excluded ids, the source code, and this copy of the graph."""
        return hashlib.sha256(json.dumps([state, compute_file_checksum(self.plan.record_path)]).encode()).hexdigest()

    def _save_record(self, analyses: Mapping[int, Record], state: object) -> None:
        with PUBLICATION_LOCK:
            text = format_record(self.graph, [*analyses.values()], self._theme_edits)
            write_changed_text(self.plan.record_path, text)
            write_changed_text(self.plan.state_path, self._hash_state(state))

    def _find_previous_analysis(self, number: int, is_reusable: bool) -> Record:
        """Return the entry's record if its outputs are current, or else one that only has its previous files."""
        request = self.requests[number]
        previous_analyses = [item for item in self.record["analyses"] if {*item["output"]} & {*request["output"]}]
        for analysis in previous_analyses:
            if is_reusable and analysis["is_current"] and analysis | request == analysis:
                checksums = {name: compute_file_checksum(self.plan.directory / name) for name in analysis["outputs"]}
                if checksums == analysis["outputs"]:
                    return analysis
        other_names = {name for key, item in self.requests.items() if key != number for name in item["output"]}
        checksums = {
            name: checksum
            for name, checksum in list_output_checksums(previous_analyses).items()
            if name not in other_names
        }
        return request | {"outputs": checksums, "is_current": False}

    @contextmanager
    def _open_graph(self, address: str | None) -> Iterator[SnapshotManager | None]:
        if address is None:
            yield None
            return
        manager = SnapshotManager(address, SortedSnapshot)
        with manager.store:
            self.graph = describe_graph(manager.snapshot.build)
            yield manager

    @contextmanager
    def _stage_entry(self, number: int, manager: SnapshotManager | None) -> Iterator[StagedEntry]:
        """Yield an entry's files in a temporary directory. Any failure raises AssocnetError."""
        entry = self.plan.entries[number]
        log.info("Entry %s of %s: %s", number, len(self.plan.entries), format_list(entry.outputs))
        report_stage(f"Writing {format_list(entry.outputs)}", (number - 1) / len(self.plan.entries))
        with tempfile.TemporaryDirectory() as directory:
            try:
                with chdir(self.plan.directory):  # so that no output depends on the current directory
                    staged = stage_entry(entry, manager, Path(directory), [*self._select_sections(entry).values()])
            except AssocnetError as error:
                raise AssocnetError(format_entry_error(entry.call.command, error)) from error
            except Exception as error:
                raise AssocnetError(f"The analysis failed unexpectedly: {error!r}") from error
            self._check_added_files(number, entry, staged)
            yield staged

    def _check_added_files(self, number: int, entry: Entry, staged: StagedEntry) -> None:
        """Apply the rules for outputs to the files that an analysis wrote beside them."""
        for name in staged.files.keys() - entry.outputs.keys():
            self.plan.check_output(name, entry, self.plan.entries)
            if (owner := self._file_owners.setdefault(name, number)) != number:
                raise InputError(f"The output {name} is also that of entry {owner}. Choose another name.")

    def _publish_files(self, number: int, files: Mapping[str, Path], overwrite: bool) -> list[Row]:
        """Replace the outputs that differ. If one of them can't be staged or may not be replaced, none is."""
        changed_names = []
        for name, path in files.items():
            checksum = compute_file_checksum(self.plan.directory / name)
            if checksum == compute_file_checksum(path):
                continue
            if checksum and checksum != self._checksums.get(name) and not overwrite:
                raise InputError(
                    t"{name} {self._describe_foreign_file(name)}. Move it away, or replace it with "
                    t"{OptionRef('overwrite', True)}."
                )
            changed_names.append(name)
        with ExitStack() as stack:
            for name in changed_names:
                path = (self.plan.directory / name).resolve()
                try:
                    path.parent.mkdir(parents=True, exist_ok=True)
                except OSError as error:
                    raise AssocnetError(f"Can't create the directory of {name}: {error.strerror}.") from None
                temporary_path = stack.enter_context(write_atomically(path, force=True))
                shutil.copyfile(files[name], temporary_path)
                if path.exists():
                    shutil.copymode(path, temporary_path)
        return [
            row for name in files for row in _list_rows(number, [name], "written" if name in changed_names else "same")
        ]

    def _describe_foreign_file(self, name: str) -> str:
        return "was edited since the last run" if name in self._checksums else "was not written by a run"

    def _compare_output(self, name: str, new_path: Path) -> tuple[str, str]:
        """Return the status of an output in a check, and its detail."""
        path = self.plan.directory / name
        checksum, new_checksum = compute_file_checksum(path), compute_file_checksum(new_path)
        recorded_checksum = self._checksums.get(name)
        if checksum == new_checksum:
            return "same", ""
        if checksum is None:
            comparison = "equal to" if new_checksum == recorded_checksum else "different from"
            return "new", f"{comparison} the recorded file, which is missing" if recorded_checksum else ""
        details = [describe_change(path, new_path)]
        if checksum != recorded_checksum:
            details.append(f"the file {self._describe_foreign_file(name)}")
        return "would change", "; ".join(filter(None, details))

    def _report_failure(self, number: int, error: AssocnetError) -> list[Row]:
        log.error(Message(t"Entry {number} failed: {error.message}"))
        return _list_rows(number, self.plan.entries[number].outputs, "failed", error.message)


def _list_rows(number: int, names: Iterable[str], status: str, detail: str | Message = "") -> list[Row]:
    return [{"entry": number, "output": name, "status": status, "detail": detail} for name in names]
