"""The data set that a request cleans: its options, its cached stages, and where its settings are written."""

from collections.abc import Callable, Hashable, Mapping
from pathlib import Path
from typing import Any

import flask
import pandas as pd

from assocnet.analyses.loading import review
from assocnet.config.datasets import get_dataset_options
from assocnet.config.reading import ReadOptions
from assocnet.core.errors import InputError
from assocnet.core.stores.snapshots import read_preview_version
from assocnet.loaders.cleaning.exclusions import read_excluded_ids
from assocnet.pipeline.datasets import resolve_build_inputs
from assocnet.web.ui.cleaning.cache import get_cached
from assocnet.web.ui.edits import Edit
from assocnet.web.ui.pages import get_study

SCREENING_KEYS = ("max_missing", "max_repeated", "max_multiword", "word_list", "min_listed")
# The options that only the stages after `clean_dataset` use, and those that only the stages after reading use.
_LATE_KEYS = (*SCREENING_KEYS, "recode", "balance", "exclude", "exclude_file", "lemmas", "nodes")
_CLEANING_KEYS = (*_LATE_KEYS, "corrections", "missing_codes", "real_answers")


class NoInputsError(InputError):
    """The study names no files of answers."""


class Dataset:
    """A study's files with their options. `name` is None if the study has no data sets."""

    def __init__(
        self, name: str | None, inputs: list[Path], shared_options: ReadOptions, own_values: dict[str, Any]
    ) -> None:
        self.name = name
        self.inputs = inputs
        self.shared_options = shared_options
        self.own_values = own_values
        self.options = get_dataset_options(shared_options, own_values) if name else shared_options

    def create_key(self, *ignored_names: str) -> Hashable:
        """Return a value that changes with the files and with all options other than `ignored_names`."""
        values = {name: getattr(self.options, name) for name in ReadOptions.get_fields() if name not in ignored_names}
        paths = [*self.inputs, *(value for value in values.values() if isinstance(value, Path))]
        return repr((values, [*map(read_preview_version, paths)]))

    def get_reading(self) -> review.Reading:
        """Return the entries before cleaning."""
        key = ("reading", self.create_key(*_CLEANING_KEYS))
        options = self.options.replace(exclude=(), exclude_file=None)
        return get_cached(key, "Reading the files", lambda: review.read_dataset(self.inputs, options))

    def get_entries(self) -> pd.DataFrame:
        """Return the entries that a build screens."""
        reading = self.get_reading()
        key = ("entries", self.create_key(*_LATE_KEYS))
        entries = get_cached(key, "Cleaning the answers", lambda: review.clean_dataset(reading, self.options))
        return review.remove_excluded(entries, self.list_excluded_ids(), self.options)

    def prepare_uncorrected(self) -> tuple[Hashable, Callable[[], pd.DataFrame]]:
        """Return a cache key, and a function that returns the entries as if there were no corrections."""
        reading = self.get_reading()
        excluded_ids = self.list_excluded_ids().intersection(reading.ids)
        options = self.options.replace(corrections=None)
        key = (self.create_key(*_LATE_KEYS, "corrections"), frozenset(excluded_ids))
        return key, lambda: review.remove_excluded(review.clean_dataset(reading, options, True), excluded_ids, options)

    def list_excluded_ids(self) -> set[str]:
        """Return the ids on the data set's own list, and those on the study's list that denote its respondents."""
        reading = self.get_reading()
        own_ids = read_excluded_ids(self.options, reading.id_aliases)
        if not self.name:
            return own_ids
        prefix = f"{self.name.lower()}:"
        shared_ids = read_excluded_ids(self.shared_options, {})
        listed_ids = {item.removeprefix(prefix) for item in shared_ids if item.startswith(prefix)}
        listed_ids |= shared_ids.intersection(reading.ids)
        return own_ids | {reading.id_aliases.get(item, item) for item in listed_ids}

    def get_scope(self, key: str) -> str | None:
        """Return the data set's name if its own table has the setting `key`."""
        return self.name if key in self.own_values else None

    def save_settings(self, edit: Edit, values: Mapping[str, Any]) -> None:
        """Validate `values`, and set them for this data set alone. An empty value is removed unless it overrides."""
        self.options.replace(**values)
        stored = {
            key: None if value in ([], {}) and not (self.name and getattr(self.shared_options, key)) else value
            for key, value in values.items()
        }
        edit.set_settings(stored, self.name)


def list_datasets() -> list[Dataset]:
    """Return the study's data sets. Raise NoInputsError if it has no files of answers."""
    if "datasets" not in flask.g:
        study = get_study()
        if not study.settings_path.is_file() or not (plan := study.read_plan()).has_inputs:
            raise NoInputsError("This study has no files of answers yet, so there is nothing to clean.")
        sources, settings, *_ = resolve_build_inputs(None, plan.project, {})
        items = zip(plan.project.settings.dataset or {}, (settings.dataset or {}).values(), strict=True)
        datasets = [Dataset(name, values["inputs"], settings, values) for name, values in items]
        flask.g.datasets = datasets or [Dataset(None, sources, settings, {})]
    return flask.g.datasets


def get_dataset() -> Dataset:
    """Return the data set that the request names, or else the first."""
    datasets = list_datasets()
    name = flask.request.args.get("dataset") or datasets[0].name
    for dataset in datasets:
        if dataset.name == name:
            return dataset
    raise InputError(f"This study has no data set {name!r}.")
