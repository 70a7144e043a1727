"""Add and remove the entries of the settings file on behalf of a page."""

import itertools
import json
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePath
from typing import Any

from assocnet.analyses.calls.catalogue import create_call, find_command
from assocnet.analyses.calls.command import Command
from assocnet.analyses.repeating.entries import Entry, find_file_field, is_file_required
from assocnet.analyses.repeating.plan import Plan
from assocnet.analyses.repeating.recording import Recording, create_default_stem
from assocnet.config.figures import FigureOptions
from assocnet.config.options import REQUIRED
from assocnet.config.settings_editing import add_entry, add_entry_outputs, remove_entry
from assocnet.config.settings_file import read_entries
from assocnet.core.errors import InputError
from assocnet.core.messages import OptionRef
from assocnet.web.ui.analysing.files import check_input_files
from assocnet.web.ui.edits import Edit, EditConflictError
from assocnet.web.ui.study import Study

_REFUSED_NAMES = ("db", "force", "save_vectors", "save_wording")
_FIGURE_NAMES = [field.command_name for field in FigureOptions.get_fields().values()]
_REPORT_STEM = "results/report"


def parse_arguments(study: Study, command: Command, text: str) -> dict[str, Any]:
    """Return the arguments in the JSON `text`. Raise InputError if one names a database or an outside path."""
    try:
        arguments = json.loads(text)
        json.dumps(arguments, ensure_ascii=False, allow_nan=False).encode()  # what TOML in UTF-8 can't hold
        arguments = {name.replace("-", "_"): value for name, value in arguments.items() if value is not None}
    except ValueError, AttributeError, RecursionError:
        raise InputError("The analysis's arguments are not a valid JSON object. Run the analysis again.") from None
    for name in arguments:
        if name in _REFUSED_NAMES:
            raise InputError(t"A page does not record {OptionRef(name)}.")
    check_input_files(study, command.fields, {name: arguments[name] for name in arguments if name in command.fields})
    return arguments


def add_analysis(study: Study, edit: Edit, command: Command, arguments: Mapping[str, Any]) -> None:
    """Record an analysis and a report that shows it, unless they are recorded. The outputs get unused names."""
    plan = study.read_plan()
    arguments = {name: value for name, value in arguments.items() if name != "plot"}
    file_field = find_file_field(command)
    given_path = arguments.pop(file_field.command_name, None) if file_field else None
    file_arguments = {file_field.command_name: "file"} if file_field and file_field.default is REQUIRED else {}
    plain_arguments = {name: value for name, value in arguments.items() if name not in _FIGURE_NAMES}
    call = create_call(command.name, plain_arguments | file_arguments)
    stem = create_default_stem(call).removesuffix("-file" * bool(file_arguments))
    if file_field and is_file_required(file_field):
        default_path = "" if file_arguments else file_field.default
        outputs = _create_unused_names(study, plan, stem, [PurePath(str(given_path or default_path)).suffix or ".csv"])
        arguments[file_field.command_name] = outputs[0]
    else:
        # Where the analysis writes a .csv file of its own, that is the table.
        has_figure = "plot" in call.fields
        outputs = _create_unused_names(study, plan, stem, [".csv", *[".pdf"] * has_figure, ".txt"])
    recording = Recording(command, arguments, outputs)
    if not recording.is_recorded(plan):
        recording.save_entry(edit.edit_settings)
    if command.name != "report" and not any(entry.is_study_report for entry in plan.entries.values()):
        add_report(study, edit, ".html")


def add_report(study: Study, edit: Edit, suffix: str) -> None:
    """Record a report of the whole study as a file with `suffix`, unless there is one."""
    plan = study.read_plan()
    if find_report(plan, suffix):
        return
    names = _create_unused_names(study, plan, _REPORT_STEM, [suffix])
    if number := next((number for number, entry in plan.entries.items() if entry.is_study_report), None):
        plan.check_output(names[0], plan.entries[number], plan.entries)
        edit.edit_settings(lambda text: add_entry_outputs(text, number - 1, names))
    else:
        Recording(find_command("report"), {"path": names[0]}, []).save_entry(edit.edit_settings)


def find_report(plan: Plan, suffix: str) -> str | None:
    """Return the first output with `suffix` that is a report of the whole study."""
    names = (name for entry in plan.entries.values() if entry.is_study_report for name in entry.outputs)
    return next((name for name in names if name.lower().endswith(suffix)), None)


def format_entry_key(table: Mapping[str, Any]) -> str:
    """Return the text by which a form identifies an entry, also an invalid one."""
    return json.dumps(table, sort_keys=True, default=str)


def remove_analysis(study: Study, edit: Edit, key: str, is_figure_only: bool) -> None:
    """Remove the entry whose `format_entry_key` is `key`, or only its figures. Its files stay."""
    tables = read_entries(study.settings_path)
    keys = [*map(format_entry_key, tables)]
    if key not in keys:
        raise EditConflictError("This analysis was changed or removed in another tab or program.")
    edit.edit_settings(lambda text: remove_entry(text, keys.index(key)))
    if is_figure_only:
        table = tables[keys.index(key)]
        if outputs := [name for name, kind in Entry(table).outputs.items() if kind != "figure"]:
            table = {name: value for name, value in table.items() if name not in ("plot", *_FIGURE_NAMES)}
            edit.edit_settings(lambda text: add_entry(text, table | {"output": outputs}))


def _create_unused_names(study: Study, plan: Plan, stem: str, suffixes: Sequence[str]) -> list[str]:
    """Number `stem` until none of the names is an existing file or an output, in any letter case."""
    used_names = {name.casefold() for entry in plan.entries.values() for name in entry.outputs}
    candidates = (
        [f"{stem}{f'-{number}' * (number > 1)}{suffix}" for suffix in suffixes] for number in itertools.count(1)
    )
    names = next(
        names for names in candidates if not any(name.casefold() in used_names or Path(name).exists() for name in names)
    )
    for name in names:
        study.resolve_path(name)
    return names
