"""Read a data set in the background as a build would, and keep the result until its files or options change."""

import threading
import time
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

from assocnet.config.build import BuildSettings
from assocnet.config.datasets import get_dataset_options
from assocnet.config.reading import ReadOptions
from assocnet.config.settings_file import load_project
from assocnet.core.errors import InputError
from assocnet.core.files import read_file_version
from assocnet.core.messages import Message
from assocnet.core.stores.snapshots import read_preview_version
from assocnet.core.text import normalise_text
from assocnet.loaders.cleaning.exclusions import read_excluded_ids
from assocnet.loaders.layouts.layout import record_layouts
from assocnet.loaders.preview import Overview, create_overview, tabulate_reading
from assocnet.loaders.study import load_study
from assocnet.pipeline.inputs import describe_inputs
from assocnet.web.ui.jobs import Job
from assocnet.web.ui.opening.choices import Question, create_note, create_question
from assocnet.web.ui.opening.settings import select_dataset
from assocnet.web.ui.opening.tables import Table, create_table, merge_tables
from assocnet.web.ui.opening.word_tables import WordTable, read_word_tables
from assocnet.web.ui.study import Study

# The options that change a table's cells or its header.
_FORMAT_NAMES = ("preset", "encoding", "separator", "quoting", "header", "sheet", "respondents")
_DEBOUNCE_SECONDS = 0.2  # so that the page after an edit is rendered without competing for the GIL


class Dataset(NamedTuple):
    """The files and options of one data set, or of a study without data sets."""

    name: str | None
    inputs: list[Path]
    options: ReadOptions
    settings: BuildSettings


@dataclass(frozen=True)
class Preview:
    """How a data set is read. It has an `overview` or a `question`, unless the reading is still running as `job`."""

    tables: list[Table] = field(default_factory=list)
    sheet_titles: list[str] = field(default_factory=list)
    word_tables: list[WordTable] = field(default_factory=list)
    overview: Overview | None = None
    notes: list[Question] = field(default_factory=list)
    question: Question | None = None
    job: Job | None = None


@dataclass
class _CacheEntry:
    job: Job | None = None
    job_key: Hashable = None
    # The last result with the options that gave it, and the key of its files and their format.
    result: tuple[Preview, ReadOptions, Hashable] | None = None


_caches: WeakKeyDictionary[Study, dict[str | None, _CacheEntry]] = WeakKeyDictionary()
_cache_lock = threading.Lock()


def read_dataset(study: Study, name: str | None) -> Dataset:
    """Return the data set `name`, or else the first. Raise InputError if the settings are invalid."""
    if not study.settings_path.is_file():
        return Dataset(None, [], ReadOptions(), BuildSettings())
    project = load_project(study.settings_path, {})
    settings = project.settings
    datasets = settings.dataset or {}
    if name := select_dataset([*datasets], name):
        inputs, options = datasets[name]["inputs"], get_dataset_options(settings, datasets[name])
    else:
        inputs, options = project.inputs, settings
    return Dataset(name, [*{path.resolve(): path for path in inputs}.values()], options, settings)


def get_preview(study: Study, dataset: Dataset) -> Preview:
    """Return the current preview at once. While it is computed, it has only the tables, with the new options' roles."""
    options, settings = dataset.options, dataset.settings
    side_paths = [value for value in vars(options).values() if isinstance(value, Path)]
    versions = tuple(map(read_preview_version, [*dataset.inputs, *settings.word_table]))
    format_key = (versions, *(getattr(options, name) for name in _FORMAT_NAMES))
    side_versions = tuple(map(read_file_version, filter(None, [*side_paths, settings.exclude_file])))
    job_key = ("open", dataset.name, versions, side_versions, repr(options), settings.exclude)
    with _cache_lock:
        entry = _caches.setdefault(study, {}).setdefault(dataset.name, _CacheEntry())

        def read_preview(job: Job) -> Preview:
            if entry.result:
                time.sleep(_DEBOUNCE_SECONDS)
            job.report_progress("Reading…")
            preview = create_preview(dataset)
            entry.result = preview, options, format_key
            return preview

        if entry.job is None or entry.job_key != job_key or entry.job.state == "cancelled":
            if entry.job:
                entry.job.is_cancel_requested = True
            entry.job = study.jobs.submit_job((job_key, id(entry.job)), "Reading the files", read_preview)
            entry.job_key = job_key
        job = entry.job
    if job.state == "done":
        return job.result
    if job.error:
        return Preview(question=create_question(job.error.message, options))
    if not entry.result or entry.result[2] != format_key:
        return Preview(job=job)
    previous, old_options, _ = entry.result
    tables = [table.apply_options(old_options, options) for table in previous.tables]
    return Preview(tables, previous.sheet_titles, previous.word_tables, job=job)


def create_preview(dataset: Dataset) -> Preview:
    """Read the data set with the build's reader. If that fails, the tables have the roles that it had found."""
    options = dataset.options
    preview = Preview(word_tables=read_word_tables(dataset.settings))
    with record_layouts() as record:
        try:
            describe_inputs(dataset.inputs)  # raises for a duplicate file
            loaded = load_study(dataset.inputs, _add_shared_exclusions(dataset))
            notes = [create_note(Message(note), options) for note in loaded.cleaning_log.notes]
            preview = replace(preview, overview=create_overview(tabulate_reading(loaded, {})), notes=notes)
        except InputError as error:
            preview = replace(preview, question=create_question(error.message, options))
    tables = [
        create_table(sheet, layout, bool(options.respondents) and sheet.name.startswith(str(options.respondents)))
        for sheet, layout in record.values()
        if sheet.first_rows and (layout or preview.question)
    ]
    if preview.question:
        tables = [table.apply_options(ReadOptions(), options) for table in tables]
    tables.sort(key=lambda table: table.is_respondent_table)
    titles = [sheet.metadata["sheet"] for sheet, _ in record.values() if "sheet" in sheet.metadata]
    return replace(preview, tables=merge_tables(tables), sheet_titles=[*dict.fromkeys(titles)])


def _add_shared_exclusions(dataset: Dataset) -> ReadOptions:
    """Return the options with those ids of the study's exclusion list that have this set's prefix, or no set's."""
    if not dataset.name:
        return dataset.options
    language = dataset.settings.language
    prefixes = tuple(f"{normalise_text(name, language)}:" for name in dataset.settings.dataset or {})
    own_prefix = f"{normalise_text(dataset.name, language)}:"
    ids = [
        item.removeprefix(own_prefix)
        for item in read_excluded_ids(dataset.settings, {})
        if item.startswith(own_prefix) or not item.startswith(prefixes)
    ]
    return dataset.options.replace(exclude=sorted({*ids, *dataset.options.exclude}))
