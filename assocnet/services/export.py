"""Collect the contents of an export. `output.exports` writes the file, once, after this has read one build."""

import json
from typing import NamedTuple, get_args

import pandas as pd
lazy import networkx as nx

from assocnet.config.norms import ExportOptions, ExportTable, NormsOptions, ReactionsOptions, StimuliOptions
from assocnet.core.errors import InputError, UnknownNameError
from assocnet.core.files import check_output_path
from assocnet.core.messages import OptionRef
from assocnet.services import norms, study
from assocnet.services.context import AnalysisContext
from assocnet.services.direction import GRAPH_FORMATS
from assocnet.services.exclusions import format_size

TABLE_FORMATS = ("csv", "tsv", "parquet", "xlsx")


class TableExport(NamedTuple):
    """Named tables, and rows of `item` and `value` that describe the build."""

    file_format: str
    tables: dict[str, pd.DataFrame]
    build_record: pd.DataFrame


class GraphExport(NamedTuple):
    file_format: str
    graph: nx.Graph


def collect_export(context: AnalysisContext, options: ExportOptions) -> TableExport | GraphExport:
    """Return the tables or the graph that the file's extension calls for."""
    if (file_format := options.path.suffix[1:].lower()) not in TABLE_FORMATS + GRAPH_FORMATS:
        raise UnknownNameError("file extension", options.path.suffix[1:], TABLE_FORMATS + GRAPH_FORMATS)
    check_output_path(options.path, options.force)
    if file_format in GRAPH_FORMATS:
        if options.by or options.table:
            raise InputError(
                t"A graph file holds one network, so {OptionRef('by')} and {OptionRef('table')} do not apply. "
                t"Select respondents with {OptionRef('where')}."
            )
        return GraphExport(file_format, study.create_networkx_graph(context, options))
    default_names = get_args(ExportTable.__value__) if file_format == "xlsx" else ("norms",)
    names = (options.table,) if options.table else default_names
    tables = {name: _compute_table(context, name, options) for name in names}
    return TableExport(file_format, tables, _describe_build(context, options))


def _compute_table(context: AnalysisContext, name: str, options: ExportOptions) -> pd.DataFrame:
    grouping = vars(options)
    match name:
        case "stimuli":
            return norms.get_stimulus_statistics(context, StimuliOptions.from_arguments(grouping))
        case "reactions":
            return norms.get_reaction_frequencies(context, ReactionsOptions.from_arguments(grouping))
    pairs = norms.get_norms(context, NormsOptions.from_arguments(grouping | {"reverse": name == "reverse"}))
    return pairs.assign(asked=(pairs["count"] / pairs["forward"]).round().astype("int64"))


def _describe_build(context: AnalysisContext, options: ExportOptions) -> pd.DataFrame:
    """Call this after computing the tables, which record their withheld cells in `context`."""
    build = context.snapshot.build
    rows: list[tuple[str, object]] = [
        ("made with", f"assocnet {build['version']}"),
        ("build", str(build["id"])),
        ("built", build["finished_at"]),
        ("respondents", str(context.selection)),
    ]
    sample = context.describe_sample()
    sizes = [("used", sample), *((f"left out: {item['reason']}", item) for item in sample["excluded"])]
    rows += [(label, "count withheld" if item["answers"] is None else format_size(item)) for label, item in sizes]
    if options.by:
        rows.append(("groups", f"{options.by}, of {options.min_group} people or more"))
    if options.by or context.selection:
        rows.append(("withheld cells", context.withheld_cell_count))
    rows += [(f"input: {item['file']}", item["sha256"]) for item in json.loads(build["inputs"])]
    rows += [
        (f"setting: {name}", json.dumps(value, ensure_ascii=False)) for name, value in context.settings.items() if value
    ]
    record = pd.DataFrame(rows, columns=["item", "value"])
    return pd.concat([record, study.get_cleaning_summary(context, options)], ignore_index=True)
