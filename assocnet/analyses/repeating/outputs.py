"""Compute an entry, and write its files into a staging directory."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import pandas as pd

from assocnet.analyses.calls.formatting import format_command_line
from assocnet.analyses.publishing.export_files import write_tables
from assocnet.analyses.repeating.entries import Entry, find_file_field
from assocnet.analyses.repeating.messages import omit_messages
from assocnet.analyses.repeating.record import remove_directories
from assocnet.analyses.repeating.report_sections import compute_recorded_analysis
from assocnet.analyses.report.recorded import include_recorded_analyses
from assocnet.analyses.result import Result
from assocnet.analyses.snapshot import SnapshotManager
from assocnet.config.figures import FigureOptions
from assocnet.config.options import as_list
from assocnet.core.errors import AssocnetError, InputError

_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]~$]|\b_|_\b|<(?=[\w/!?])|&(?=#?\w+;)|^[#>+-]|(?<=^\d)\.(?= )")
_SAMPLE_KEYS = ("selection", "respondents", "answers", "withheld_cells")


class StagedEntry(NamedTuple):
    """The files of an entry, by the names of the outputs, and what the record says of their analysis."""

    files: dict[str, Path]
    description: dict[str, Any]


def stage_entry(
    entry: Entry, manager: SnapshotManager | None, staging_directory: Path, section_entries: Sequence[Entry] = ()
) -> StagedEntry:
    """Write each output into a subdirectory of its own. An analysis may add files there, such as one for each list.

    If `entry` is a report, it has a section for each of `section_entries`.
    """
    paths = {name: staging_directory / str(index) / Path(name).name for index, name in enumerate(entry.outputs)}
    for path in paths.values():
        path.parent.mkdir()
    build_id = manager.snapshot.build["id"] if manager else None
    with omit_messages("assocnet.analyses", logging.WARNING):  # they would name the staging directory
        analyses = [compute_recorded_analysis(item, manager, entry.min_group) for item in section_entries]
        with include_recorded_analyses(analyses):
            result = _write_outputs(entry, manager, paths)
    if manager and manager.snapshot.build["id"] != build_id:
        raise AssocnetError("The graph was rebuilt during the analysis. Run it again.")
    files = {
        PurePosixPath(name).with_name(file.name).as_posix(): file
        for name, path in paths.items()
        for file in sorted(path.parent.iterdir())
        if file.is_file()
    }
    sample = {key: result.attrs[key] for key in _SAMPLE_KEYS if key in result.attrs}
    return StagedEntry(files, {"parameters": _list_parameters(entry, result), "sample": sample})


def _write_outputs(entry: Entry, manager: SnapshotManager | None, paths: dict[str, Path]) -> Result:
    file_field = find_file_field(entry.call.command)
    calls = [
        entry.call.replace(**{file_field.command_name: paths[name]})
        for name, kind in entry.outputs.items()
        if file_field and kind == "file"
    ]
    with entry.call.open_source(manager) as source:
        for call in calls or [entry.call]:
            result = call.compute_result(source, entry.min_group)
        for name, kind in entry.outputs.items():
            if kind == "table":
                write_tables(paths[name], _list_sheets(entry, result))
            elif kind == "figure":
                try:
                    call.save_figure(result, source, paths[name])
                except InputError as error:
                    raise InputError(t"The figure {name} can't be drawn. {error.message}") from None
            elif kind == "text":
                text = _format_text(entry, result, is_markdown=paths[name].suffix.lower() == ".md")
                paths[name].write_text(text, encoding="utf-8", newline="")
    return result


def _list_sheets(entry: Entry, result: Result) -> dict[str, pd.DataFrame]:
    """Return the entry's table, and the sheets that explain it in a workbook."""
    name = entry.call.table_name
    table = entry.get_table(result)
    meanings = [item for item in result.describe_columns(name).items() if item[0] in table]
    sheets = {name: table, "codebook": pd.DataFrame(meanings, columns=["column", "meaning"])}
    return sheets | ({"notes": pd.DataFrame({"note": result.notes})} if result.notes else {})


def _list_parameters(entry: Entry, result: Result) -> dict[str, Any]:
    """Return the values that applied, with defaults and seeds, by their names in an entry."""
    call = entry.call
    values = [(call.analysis.fields, result.attrs["parameters"])]
    if "plot" in call.arguments:
        values.append((FigureOptions.get_fields(), FigureOptions(**call.figure_options).to_dict()))
    parameters = {
        fields[name].command_name: value
        for fields, items in values
        for name, value in items.items()
        if name in fields and not fields[name].option.is_output and name not in ("force", "save_wording")
    }
    return remove_directories(call, parameters | ({"min_group": entry.min_group} if call.reads_graph else {}))


def _format_text(entry: Entry, result: Result, is_markdown: bool) -> str:
    """Return the findings, notes, methods and references, and the command that gives them."""
    call = entry.call
    parameters = [
        f"{name} = {', '.join(map(str, as_list(value)))}"
        for name, value in _list_parameters(entry, result).items()
        if value not in (None, [], {})
    ]
    sections = {
        "Findings": call.list_findings(result) or result.findings,
        "Notes": result.notes,
        "Methods": [result.methods],
        "Parameters": ["; ".join(parameters)],
        "References": result.references,
    }
    blocks = []
    for title, paragraphs in sections.items():
        if texts := [" ".join(paragraph.split()) for paragraph in paragraphs if paragraph]:
            blocks.append(f"## {title}" if is_markdown else f"{title}\n{'-' * len(title)}")
            blocks += [_MARKDOWN_SYNTAX.sub(r"\\\g<0>", text) if is_markdown else text for text in texts]
    arguments = {name: value for name, value in entry.arguments.items() if name in call.fields}
    if "plot" in call.arguments:
        arguments["plot"] = call.arguments["plot"]
    command_lines = format_command_line(call.command, remove_directories(call, arguments)).splitlines()
    blocks += ["## Command" if is_markdown else "Command\n-------", "\n".join(f"    {line}" for line in command_lines)]
    return "\n\n".join(blocks) + "\n"
