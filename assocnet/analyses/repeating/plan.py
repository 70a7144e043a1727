"""What a settings file asks `run` to do, validated before any work."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import chdir
from pathlib import Path
from typing import Any

from assocnet.analyses.repeating.entries import Entry
from assocnet.config.common import DEFAULT_CLOZE_STORE, DEFAULT_DATABASE
from assocnet.config.settings_file import list_input_patterns, load_project, read_entries, resolve_database_address
from assocnet.core.errors import InputError
from assocnet.core.files import PathLike, expand_home, is_matched_by_pattern, resolve_identity


class Plan:
    """The project, the database and the entries of a settings file. Raises one InputError for all invalid entries."""

    def __init__(self, settings_path: Path, db: PathLike | None = None, *, reads_entries: bool = True) -> None:
        """Without `reads_entries`, the plan only builds, which an invalid entry can't prevent."""
        if not settings_path.is_file():
            raise InputError(
                f"There is no settings file {settings_path}. Make one with `assocnet init FILE`, which names your "
                "answers, or with `assocnet init` for a graph that is already built."
            )
        self.settings_path = settings_path
        self.directory = settings_path.absolute().parent
        self.record_path = self.directory / f"{settings_path.stem}.record.json"
        self.state_path = self.directory / f".{settings_path.stem}.run-state"
        self.project = load_project(settings_path, {})
        self.address = resolve_database_address(db, self.project.db or DEFAULT_DATABASE)
        self._protected_paths = {
            "the settings file": settings_path.absolute(),
            "the record": self.record_path,
            "the state of the last run": self.state_path,
            "the database": expand_home(self.address).absolute(),
            "the cloze store": self.directory / DEFAULT_CLOZE_STORE,
        }
        self._input_patterns = list_input_patterns(settings_path)
        self.entries = self._parse_entries(read_entries(settings_path) if reads_entries else [])

    @property
    def has_inputs(self) -> bool:
        """Whether the settings file says what to build. Otherwise the graph is used as it is."""
        return bool(self.project.inputs or self.project.settings.dataset)

    def check_has_entries(self) -> None:
        """Raise InputError if there is nothing to run."""
        if not self.entries:
            raise InputError(
                f"{self.settings_path} has no [[analysis]] entry. Write one, with a command and an output, or "
                "let an analysis command record itself; its help shows how."
            )

    def check_output(self, name: str, entry: Entry, entries: Mapping[int, Entry]) -> None:
        """Raise InputError if `entry` may not write the file `name`, given all `entries` by number."""
        path = self.directory / name
        identity = resolve_identity(path)
        for description, protected_path in self._protected_paths.items():
            if identity == resolve_identity(protected_path):
                raise InputError(f"The output {name} would overwrite {description}. Choose another name.")
        for pattern in self._iterate_input_patterns([entry, *entries.values()]):
            if is_matched_by_pattern(path, pattern, self.directory):
                raise InputError(
                    f"The output {name} is an input, or would become one, through {pattern!r}. "
                    "Choose another name or directory."
                )
        for number, other in entries.items():
            if other is not entry and identity in (resolve_identity(self.directory / item) for item in other.outputs):
                raise InputError(f"The output {name} is also that of entry {number}. Choose another name.")
        if path.is_dir():
            raise InputError(f"The output {name} is a directory. Name a file.")

    def _parse_entries(self, tables: Sequence[Mapping[str, Any]]) -> dict[int, Entry]:
        entries: dict[int, Entry] = {}
        errors: dict[int, InputError] = {}
        with chdir(self.directory):
            for number, table in enumerate(tables, 1):
                try:
                    entries[number] = Entry(table)
                except InputError as error:
                    errors[number] = error
        for number, entry in entries.items():
            try:
                for name in entry.outputs:
                    self.check_output(name, entry, entries)
            except InputError as error:
                errors[number] = error
        if errors:
            lines = (f"Entry {number} of {self.settings_path}: {errors[number]}" for number in sorted(errors))
            raise InputError("\n".join(lines))
        return entries

    def _iterate_input_patterns(self, entries: Sequence[Entry]) -> Iterator[str]:
        yield from self._input_patterns
        for entry in entries:
            yield from entry.list_input_patterns()
