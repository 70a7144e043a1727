"""Add the call of a command to the settings file, as an entry."""

import logging
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from assocnet.analyses.calls.call import Call
from assocnet.analyses.calls.catalogue import create_call
from assocnet.analyses.calls.command import Command
from assocnet.analyses.calls.formatting import format_entry
from assocnet.analyses.repeating.entries import OUTPUT_KINDS, Entry, classify_output, find_file_field
from assocnet.analyses.repeating.plan import Plan
from assocnet.config.common import DEFAULT_SETTINGS_FILE
from assocnet.config.figures import FigureOptions
from assocnet.config.options import as_list
from assocnet.config.settings_editing import add_entry, add_entry_outputs, edit_settings_file
from assocnet.core.errors import InputError, format_list
from assocnet.core.files import expand_home
from assocnet.core.messages import OptionRef

log = logging.getLogger(__name__)

_DEFAULT_DIRECTORY = "results"
_MAX_NAME_LENGTH = 60
_edit_default_settings = partial(edit_settings_file, DEFAULT_SETTINGS_FILE)

type SettingsEditor = Callable[[Callable[[str], str]], None]  # applies a function to the text of the settings file


class Recording:
    """An entry for ./assocnet.toml. It is validated before its `call` runs, and saved after that has succeeded.

    Its outputs are `outputs` and the files that the call writes. If there are none, it gets a table of a default name.
    """

    def __init__(self, command: Command, arguments: Mapping[str, Any], outputs: Sequence[str]) -> None:
        plan = Plan(DEFAULT_SETTINGS_FILE)
        figure_paths = [path for path in outputs if OUTPUT_KINDS.get(path.rpartition(".")[2].lower()) == "figure"]
        call_arguments = dict(arguments)
        figure_arguments = {}
        if figure_paths and "plot" not in arguments:  # only `run` will draw the figure
            names = [field.command_name for field in FigureOptions.get_fields().values()]
            figure_arguments = {name: call_arguments.pop(name) for name in names if name in arguments}
        self.call = create_call(command.name, call_arguments)
        db = self.call.values.get("db")
        if self.call.reads_graph and db and not _is_same_address(db, plan.address):
            raise InputError(
                t"`run` reads {plan.address}, not {db}. Set `db` in {plan.settings_path}, or omit {OptionRef('db')}."
            )
        recorded_call = self.call.replace(plot=figure_paths[0], **figure_arguments) if figure_arguments else self.call
        self._table = _create_table(recorded_call, outputs)
        self._find_change(plan)

    def save_entry(self, edit_settings: SettingsEditor = _edit_default_settings) -> None:
        """Append the entry, or add its outputs to an entry of the same analysis."""
        plan = Plan(DEFAULT_SETTINGS_FILE)  # the file may have been edited during the call
        number, names = self._find_change(plan)
        if not names:
            log.info("This is already entry %s of %s.", number, plan.settings_path)
            return
        if number in plan.entries:
            edit_settings(lambda text: add_entry_outputs(text, number - 1, names))
        else:
            edit_settings(lambda text: add_entry(text, self._table))
        log.info(
            "Recorded as entry %s of %s. `assocnet run` writes %s.", number, plan.settings_path, format_list(names)
        )

    def is_recorded(self, plan: Plan) -> bool:
        """Return whether `plan` has an entry of the same analysis, with any outputs."""
        return self._find_change(plan)[0] in plan.entries

    def _find_change(self, plan: Plan) -> tuple[int, list[str]]:
        """Return the number of the entry to add or to extend, and the outputs that it lacks."""
        entry = Entry(self._table)
        number = next(
            (key for key, item in plan.entries.items() if item.is_same_analysis(entry)), len(plan.entries) + 1
        )
        existing_outputs = plan.entries[number].outputs if number in plan.entries else {}
        names = [name for name in entry.outputs if name not in existing_outputs]
        for name in names:
            plan.check_output(name, entry, plan.entries)
        return number, names


def _create_table(call: Call, outputs: Sequence[str]) -> dict[str, Any]:
    """Return the entry's keys, with every file to write under `output`."""
    file_field = find_file_field(call.command)
    own_paths = [call.arguments.get("plot")]
    if file_field:
        own_paths.append(call.arguments.get(file_field.command_name, file_field.default))
    paths = [str(expand_home(path)) for path in [*outputs, *own_paths] if path] or [f"{create_default_stem(call)}.csv"]
    table = format_entry(call, list(dict.fromkeys(paths)))
    if file_field and own_paths[-1] and classify_output(str(own_paths[-1]), file_field) != "file":
        extensions = format_list(f".{name}" for name in file_field.option.extensions)
        raise InputError(t"To be recorded, the file of {OptionRef(file_field.name)} must end in one of {extensions}.")
    unused_names = {"plot", "save_wording", file_field.command_name if file_field else ""} - {"output"}
    return {name: value for name, value in table.items() if name not in unused_names}


def create_default_stem(call: Call) -> str:
    """Return a path without an extension, such as results/compare-party-themes."""
    arguments = {name: value for name, value in format_entry(call).items() if name != "command"}
    words = [name if item is True else str(item) for name, value in arguments.items() for item in as_list(value)]
    stem = re.sub(r"\W+", "-", " ".join([call.command.name, *words]))[:_MAX_NAME_LENGTH].strip("-")
    return f"{_DEFAULT_DIRECTORY}/{stem}"


def _is_same_address(first: str, second: str) -> bool:
    return first == second or expand_home(first).resolve() == expand_home(second).resolve()
