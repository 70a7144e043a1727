"""The call that a page's URL describes. No database, host or output path comes from the URL."""

import json
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any

from werkzeug.datastructures import MultiDict

from assocnet.analyses.calls.applicability import FILE_FORMAT, find_own_file
from assocnet.analyses.calls.catalogue import create_call
from assocnet.analyses.calls.command import Command, raise_unknown_name
from assocnet.analyses.options import MinGroup
from assocnet.analyses.registry import AnyAnalysis
from assocnet.analyses.repeating.entries import Entry
from assocnet.config.common import DEFAULT_CLOZE_STORE, MIN_GROUP
from assocnet.config.figures import FigureOptions
from assocnet.config.options import REQUIRED, Field, as_list, create_field
from assocnet.core.errors import InputError, UnknownNameError
from assocnet.queries.catalogue import find_query
from assocnet.web.ui.analysing.files import check_input_files
from assocnet.web.ui.fields import format_query, parse_values
from assocnet.web.ui.study import Study

type Texts = dict[str, list[str]]  # the non-blank values of each option

_PAGE_KEYS = ("run", "mode", "download", "format", "preview")
_MIN_GROUP_FIELD = create_field("min_group", MinGroup, MIN_GROUP)


def get_slug(command: Command) -> str:
    return command.name.replace(" ", "-")


def format_url(command: Command, arguments: Mapping[str, object]) -> str:
    """Return the URL of a command's page."""
    return f"/analyse/{get_slug(command)}?{format_query(arguments)}".removesuffix("?")


def select_page_fields(fields: Mapping[str, Field]) -> dict[str, Field]:
    """Return the options that a request may set."""
    return {name: field for name, field in fields.items() if field.option.is_page_option and not field.option.is_output}


def list_figure_options(command: Command, analysis: AnyAnalysis) -> list[str]:
    """Return the options that change only the figure of the result."""
    if "plot" not in command.get_mode_fields(analysis):
        return []
    return [field.command_name for name, field in FigureOptions.get_fields().items() if name not in analysis.fields]


def read_texts(query: MultiDict[str, str]) -> Texts:
    """Return the options of a query. `where.low.X` and `where.high.X` give a range, and `OPTION.X` gives `X=VALUE`."""
    texts: Texts = {}
    ranges: dict[str, dict[str, str]] = {}
    for key, text in query.items(multi=True):
        if key in _PAGE_KEYS or not text.strip():
            continue
        name, _, item = key.partition(".")
        bound, _, attribute = item.partition(".")
        if name == "where" and attribute:
            ranges.setdefault(attribute, {})[bound] = text.strip()
        else:
            texts.setdefault(name, []).append(f"{item}={text}" if item else text)
    for attribute, bounds in ranges.items():
        texts.setdefault("where", []).append(f"{attribute}={bounds.get('low', '')}..{bounds.get('high', '')}")
    return texts


class PageCall:
    """A validated call. `call` has fixed file names in place of output paths, and `url` shows its result."""

    def __init__(self, study: Study, command: Command, mode: AnyAnalysis, texts: Texts) -> None:
        fields = select_page_fields(command.fields)
        self.file_field, self.file_formats = find_own_file(command, mode)
        self.writes_file = bool(self.file_field and (self.file_field.default is REQUIRED or self.file_field.default))
        for name in texts.keys() - {*fields, "min_group", *[FILE_FORMAT] * self.writes_file}:
            if name in command.fields:
                raise InputError(f"This page does not take the option {name}: it uses only the study's own data.")
            raise_unknown_name("option", name, fields)
        arguments = {name: parse_values(field, texts[name]) for name, field in fields.items() if name in texts}
        file_versions = check_input_files(study, command.fields, arguments)
        min_group = parse_values(_MIN_GROUP_FIELD, texts.get("min_group", []))
        self.min_group: int = _MIN_GROUP_FIELD.validate(MIN_GROUP if min_group is None else min_group)
        self.url = format_url(command, {**texts, "run": 1})
        self.name = get_slug(command)
        if self.file_field and self.writes_file:
            file_format = texts.get(FILE_FORMAT, self.file_formats)[0]
            arguments[self.file_field.command_name] = self.get_file_name(file_format)
        figure_arguments = {
            name: arguments.pop(name) for name in list_figure_options(command, mode) if name in arguments
        }
        call = create_call(command.name, arguments)
        self.key: Hashable = command.name, json.dumps(arguments, sort_keys=True), tuple(file_versions)
        self.call = call.replace(plot=f"{self.name}.svg", **figure_arguments) if figure_arguments else call
        if call.changes_data:
            raise InputError("This analysis changes the study's stored data, so it is for the command line only.")
        if call.analysis.traits.source == "cloze" and not DEFAULT_CLOZE_STORE.is_file():
            raise InputError(f"The study's directory has no {DEFAULT_CLOZE_STORE}.")

    @property
    def remote_models(self) -> list[str]:
        """The text models that may have to be downloaded."""
        return [name for name in self._list_values("text_model") if not Path(name).is_dir()]

    @property
    def shows_comparison(self) -> bool:
        """Whether the result depends on the respondents' groups."""
        queries = map(find_query, self._list_values("query"))
        return bool(
            self.call.conditions
            or self._list_values("attribute")
            or self._list_values("dataset")
            or self.call.command.name == "report"
            or any(parameter.type == "attribute" for query in queries for parameter in query.parameters)
        )

    @property
    def name_parts(self) -> list[str]:
        """The parts of a download's file name."""
        subjects = [value for kind in ("query", "stimulus", "word", "attribute") for value in self._list_values(kind)]
        return [self.name, *subjects[:3]]

    def get_file_name(self, file_format: str) -> str:
        """Return the name of the analysis's own file."""
        if file_format not in self.file_formats:
            raise UnknownNameError("file format", file_format, self.file_formats)
        return f"{self.name}.{file_format}"

    def create_entry(self) -> Entry | None:
        """Return the entry that repeats this call, or None if `run` can't."""
        table: dict[str, Any] = {"command": self.call.command.name, **self.call.arguments}
        if "min_group" not in self.call.fields:
            table["min_group"] = self.min_group
        try:
            return Entry(table if self.writes_file else table | {"output": f"{self.name}.json"})
        except InputError:
            return None

    def _list_values(self, referent: str) -> Sequence[str]:
        values = (value for name, value in self.call.values.items() if self.call.fields[name].refers_to == referent)
        return [str(item) for value in values for item in as_list(value)]
