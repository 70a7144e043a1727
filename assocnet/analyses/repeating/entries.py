"""An `[[analysis]]` entry: a call, and the files that receive its result. Paths start from the current directory."""

import os
from collections.abc import Mapping
from pathlib import Path, PurePath
from typing import Any, Literal
lazy import json

from assocnet.analyses.calls.call import Call
from assocnet.analyses.calls.catalogue import create_call, find_command
from assocnet.analyses.calls.command import Command, raise_unknown_name
from assocnet.analyses.loading.status import get_status, list_builds
from assocnet.analyses.options import MinGroup
from assocnet.analyses.result import Result
from assocnet.config.common import DEFAULT_CLOZE_STORE, MIN_GROUP
from assocnet.config.figures import FigureOptions
from assocnet.config.options import Field, as_list, create_field
from assocnet.core.errors import AssocnetError, InputError
from assocnet.core.files import expand_home, expand_pattern
from assocnet.core.messages import OptionRef
lazy from assocnet.core.tables import DataFrame

type OutputKind = Literal["table", "figure", "text", "file"]  # a "file" is written by the analysis itself

OUTPUT_KINDS: dict[str, OutputKind] = {
    **dict.fromkeys(["csv", "tsv", "json", "xlsx"], "table"),
    **dict.fromkeys(["png", "svg", "pdf"], "figure"),
    **dict.fromkeys(["txt", "md"], "text"),
}
_REFUSED_KEYS = {
    "db": "Every entry reads the database of the settings file, whose `db` must stand before the first entry.",
    "force": "`run` replaces its own outputs.",
    "format": "The extension of each output selects its format.",
    "save_vectors": "An entry writes only its outputs.",
    "save_wording": "An entry writes only its outputs.",
}


class Entry:
    """A validated entry. `call` has placeholders for the paths to write, and `outputs` has the kind of each path."""

    def __init__(self, table: Mapping[str, Any]) -> None:
        arguments = dict(table)
        if not isinstance(command_name := arguments.pop("command", None), str):
            raise InputError('It needs a command, such as command = "compare".')
        command = find_command(command_name)
        try:
            self._parse_arguments(command, arguments)
        except InputError as error:
            raise InputError(format_entry_error(command, error)) from None

    @property
    def arguments(self) -> dict[str, Any]:
        """The arguments that decide the contents of the outputs."""
        arguments = {name: value for name, value in self.call.arguments.items() if not self._is_output(name)}
        return arguments | ({"min_group": self.min_group} if self.min_group != MIN_GROUP else {})

    @property
    def is_study_report(self) -> bool:
        """Whether this is a report of the whole study, which has a section for each of the other entries."""
        return self.call.command.name == "report" and not self.call.conditions

    @property
    def is_report_section(self) -> bool:
        """Whether the result is a table or a figure, and not only a file that the analysis writes."""
        return not is_file_required(find_file_field(self.call.command))

    def get_table(self, result: Result) -> DataFrame:
        """Return the table of the call, without the columns that differ between two builds of one study."""
        table = self.call.get_table(result)
        return table.drop(columns=["build_id", "finished_at"]) if self.call.analysis is get_status else table

    def is_same_analysis(self, other: Entry) -> bool:
        """Return whether two entries differ only in their outputs, and in how they spell their arguments."""

        def describe_analysis(entry: Entry) -> object:
            values = {name: value for name, value in entry.call.values.items() if not entry._is_output(name)}
            changed_values = {name: value for name, value in values.items() if value != entry.call.fields[name].default}
            return entry.call.analysis, changed_values | {"min_group": entry.min_group}

        return describe_analysis(self) == describe_analysis(other)

    def list_input_patterns(self) -> list[str]:
        """Return the arguments that may name files to read."""
        fields = self.call.fields
        values = [value for name, value in self.arguments.items() if name in fields and fields[name].may_name_files]
        if self.call.analysis.traits.source == "cloze" and "store" not in self.arguments:
            values.append(DEFAULT_CLOZE_STORE)
        return [str(item) for value in values for item in as_list(value) if isinstance(item, str | Path) and item]

    def list_input_files(self) -> list[Path]:
        """Return the existing files that the analysis reads, besides the graph."""
        paths = [path for pattern in self.list_input_patterns() for path in expand_pattern(pattern)]
        files = (file for path in paths for file in (sorted(path.rglob("*")) if path.is_dir() else [path]))
        return [file for file in files if file.is_file()]

    def _is_output(self, name: str) -> bool:
        return self.call.fields[name].option.is_output

    def _parse_arguments(self, command: Command, arguments: dict[str, Any]) -> None:
        for name in arguments:
            if name in _REFUSED_KEYS:
                raise InputError(t"Leave out {OptionRef(name)}. {_REFUSED_KEYS[name]}")
            if name not in (valid_names := [*command.fields, "output", "min_group"]):
                names = [item for item in dict.fromkeys(valid_names) if item not in _REFUSED_KEYS]
                raise_unknown_name(f"option of {command.name}", name, names)
        file_field = find_file_field(command)
        self.outputs = _pop_outputs(arguments, file_field)
        min_group = arguments.pop("min_group", MIN_GROUP)
        self.min_group: int = create_field("min_group", MinGroup, MIN_GROUP).validate(min_group)
        paths = {kind: path for path, kind in self.outputs.items()}
        if file_field and "file" in paths:
            arguments[file_field.command_name] = paths["file"]
        figure_names = [item.command_name for item in FigureOptions.get_fields().values()]
        figure_arguments = {name: arguments.pop(name) for name in figure_names if name in arguments}
        call = create_call(command.name, arguments)
        _check_repeatable(call)
        if "figure" in paths and "plot" not in call.fields:
            raise InputError(f"This analysis has no figure to write as {paths['figure']}.")
        if figure_arguments and "figure" not in paths:
            raise InputError(t"{OptionRef(next(iter(figure_arguments)))} needs an output in .png, .svg or .pdf.")
        has_min_group = "min_group" in call.fields and self.min_group != MIN_GROUP
        self.call = call.replace(
            plot=paths.get("figure"), min_group=self.min_group if has_min_group else None, **figure_arguments
        )
        self.call.check_file_rules(self.min_group)


def find_file_field(command: Command) -> Field | None:
    """Return the option that names the file which the command's analysis writes itself."""
    return next((field for name, field in command.fields.items() if field.option.is_output and name != "plot"), None)


def is_file_required(file_field: Field | None) -> bool:
    """Return whether an analysis with this `find_file_field` always writes a file of its own."""
    return bool(file_field and file_field.default)  # REQUIRED is true


def classify_output(path: str, file_field: Field | None) -> OutputKind:
    """Return what a file receives. An analysis that always writes a file of its own writes every output."""
    extension = PurePath(path).suffix[1:].lower()
    kinds = dict(OUTPUT_KINDS)
    if file_field:
        if is_file_required(file_field):
            if not file_field.option.extensions:
                return "file"
            kinds = {}
        kinds |= dict.fromkeys(file_field.option.extensions, "file")
    if extension not in kinds:
        raise InputError(f"The output {path} must end in one of {', '.join(f'.{name}' for name in kinds)}.")
    return kinds[extension]


def format_entry_error(command: Command, error: AssocnetError) -> str:
    """Return the error's message with each option spelled as a key of an entry."""

    def format_key(option: OptionRef) -> str:
        name = field.command_name if (field := command.find_field(option.name)) else option.name
        return f"`{name}`" if option.value is None else f"`{name} = {json.dumps(option.value, ensure_ascii=False)}`"

    return error.message.render(format_key)


def _pop_outputs(arguments: dict[str, Any], file_field: Field | None) -> dict[str, OutputKind]:
    """Remove the keys that name files to write: `output`, and the command's own options for that."""
    outputs: dict[str, OutputKind] = {}
    for key in ["output", "plot", *([file_field.command_name] if file_field else [])]:
        for path in as_list(arguments.pop(key, [])):
            if not isinstance(path, str) or not path or "\0" in path:
                raise InputError(t"{OptionRef(key)} must be a path or a list of paths, not {path!r}.")
            if expand_home(path).anchor:
                raise InputError(f"The output {path} must be relative to the settings file.")
            is_named_file = key not in ("output", "plot") and file_field and not file_field.option.is_positional
            name = Path(os.path.normpath(path)).as_posix()
            outputs[name] = "file" if is_named_file else classify_output(name, file_field)
    if not outputs:
        raise InputError('It needs an output, such as output = "results/table.csv".')
    return outputs


def _check_repeatable(call: Call) -> None:
    if call.changes_data:
        raise InputError(f"This call of {call.command.name} changes stored data, so `run` can't repeat it.")
    if call.analysis is list_builds:
        raise InputError("The history has the times of builds, so `run` can't repeat it.")
