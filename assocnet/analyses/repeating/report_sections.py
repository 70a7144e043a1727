"""Compute an entry for its section of the report."""

from assocnet.analyses.calls.applicability import get_title
from assocnet.analyses.repeating.entries import Entry, find_file_field
from assocnet.analyses.repeating.record import remove_directories
from assocnet.config.figures import FigureOptions
from assocnet.config.options import as_list
from assocnet.core.errors import InputError, format_list
lazy from assocnet.analyses.report.recorded import OmittedAnalysis, RecordedAnalysis
lazy from assocnet.analyses.snapshot import SnapshotManager

_MAX_TITLE_VALUES = 5
_REPORT_FIGURE_KEYWORDS = ("path", "title", "width")  # which the report's layout decides


def select_analysis_arguments(entry: Entry) -> dict[str, object]:
    """Return the validated arguments of the entry's analysis, without those of its files and of its figure's style."""
    figure_names = {field.command_name for field in FigureOptions.get_fields().values()}
    values = entry.call.values
    return {name: values[name] for name in entry.arguments if name in values and name not in figure_names}


def format_entry_title(entry: Entry) -> str:
    """Return a heading such as `Differences between groups: by party, themes`."""
    phrases = []
    for name, value in remove_directories(entry.call, select_analysis_arguments(entry)).items():
        label = name.replace("_", " ")
        if isinstance(value, bool):
            phrases.append(label if value else f"no {label}")
        elif items := as_list(value):
            text = format_list((getattr(item, "name", item) for item in items), _MAX_TITLE_VALUES)  # of a Path
            phrases.append(text if entry.call.fields[name].option.is_positional else f"{label} {text}")
    return ": ".join(filter(None, [get_title(entry.call.analysis), ", ".join(phrases)]))


def compute_recorded_analysis(
    entry: Entry, manager: SnapshotManager | None, report_min_group: int
) -> RecordedAnalysis | OmittedAnalysis:
    """Compute `entry` under the stricter of its own and the report's `min_group`. It writes no file."""
    title = format_entry_title(entry)
    min_group = max(entry.min_group, report_min_group)
    changes: dict[str, object] = {"min_group": min_group} if "min_group" in entry.call.arguments else {}
    if "min_group" in entry.call.fields and min_group != entry.min_group:
        changes["min_group"] = min_group
    if file_field := find_file_field(entry.call.command):
        changes[file_field.command_name] = None
    call = entry.call.replace(**changes)
    try:
        call.check_file_rules(min_group or 1)  # a report never has a respondent's row
    except InputError:
        return OmittedAnalysis(title, "small groups can’t be withheld from its rows")
    try:
        with call.open_source(manager) as source:
            result = call.compute_result(source, min_group)
            table = entry.get_table(result)
            figure_result = call.get_figure_result(result, source)._get_file_result(min_group)
    except InputError:  # its message can have the size of a small group
        return OmittedAnalysis(title, "it can’t be computed from the answers that the report may show")
    options = {name: value for name, value in call.get_plot_keywords().items() if name not in _REPORT_FIGURE_KEYWORDS}
    return RecordedAnalysis(title, call.command.name, result, call.table_name, table, figure_result, options)
