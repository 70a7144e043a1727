"""The norms as a file."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Literal, get_args
lazy import json

lazy import pandas as pd

from assocnet.analyses import AnalysisContext, Result, Task, register_analysis
from assocnet.analyses.answers.norms import get_norms
from assocnet.analyses.answers.reactions import list_reactions
from assocnet.analyses.answers.stimuli import summarize_stimuli
from assocnet.analyses.docstrings import describe_column, parse_columns
from assocnet.analyses.list_networks.options import EstimatorChoice, ListStimulus, MinListCount
from assocnet.analyses.loading.contents import create_networkx_graph
from assocnet.analyses.loading.status import summarize_cleaning
from assocnet.analyses.options import GroupBy, MinGroup
from assocnet.analyses.registry import Analysis
from assocnet.config.common import MIN_GROUP, Overwrite
from assocnet.config.options import Arguments, Option
from assocnet.core.errors import InputError, UnknownNameError
from assocnet.core.files import PathLike, check_output_path, write_atomically
from assocnet.core.messages import OptionRef
lazy from assocnet.analyses.exclusions import format_size
lazy from assocnet.analyses.list_networks.network import choose_list_network, describe_list_network
lazy from assocnet.analyses.publishing.export_files import write_graph, write_tables
lazy from assocnet.analytics.list_networks.network import ListNetwork
lazy from assocnet.core.tables import DataFrame

TABLE_FORMATS = ("csv", "tsv", "parquet", "xlsx")
GRAPH_FORMATS = ("graphml", "gexf")
type ExportFile = Annotated[
    PathLike, Option("The file to write.", is_output=True, extensions=TABLE_FORMATS + GRAPH_FORMATS, is_positional=True)
]
type ExportTable = Literal["norms", "reverse", "stimuli", "reactions"]
_EXPORT_MEANINGS = {
    "reaction": "The word that was given: trimmed, in lower case, and cleaned as the sheet `build` records",
    "asked": "The denominator of forward: the people asked, where the data says, or else the answers to the stimulus",
}
_EDGE_MEANINGS = {
    "word, other": "The two words of an undirected link, in sorted order",
    "weight": "The estimator's weight, which the sheet `build` defines. A larger one is a closer link",
}


@register_analysis(
    "export",
    Task.PUBLISH,
    examples=[{"path": "supplement.xlsx", "by": "gender"}],
    direction=lambda snapshot, options: "ignored" if options.path.suffix[1:].lower() in GRAPH_FORMATS else "required",
    title="Export of the norms",
    main_options=["table", "by"],
)
def export_norms(
    context: AnalysisContext,
    path: ExportFile,
    table: Annotated[
        ExportTable | None, Option("The table to write.", default_text="norms; in a workbook, all")
    ] = None,
    by: GroupBy = None,
    min_group: MinGroup = MIN_GROUP,
    force: Overwrite = False,
    *,
    stimulus: ListStimulus = None,
    estimator: EstimatorChoice = None,
    min_count: MinListCount = None,
) -> Result:
    """Write the norms as .csv, .tsv, .parquet, .xlsx, .graphml or .gexf. No file holds a single respondent's rows.

    A workbook also has a record of the build and its cleaning, and a codebook. Of a network from lists, the table
    formats hold the edges.

    Columns
    -------
    file
    table, rows: A table in the file, and its number of rows

    Raises
    ------
    If the file exists and `force` is false, or if the selection has fewer than `min_group` respondents.

    Examples
    --------
    >>> net.export("stimuli.csv", table="stimuli")["rows"].item()
    114
    """
    path = Path(path)
    if (file_format := path.suffix[1:].lower()) not in TABLE_FORMATS + GRAPH_FORMATS:
        raise UnknownNameError("file extension", path.suffix[1:], TABLE_FORMATS + GRAPH_FORMATS)
    check_output_path(path, force)
    network = choose_list_network(context, "by")
    if file_format in GRAPH_FORMATS:
        if by or table:
            raise InputError(
                t"A graph file holds one network, so {OptionRef('by')} and {OptionRef('table')} do not apply. "
                t"Select respondents with {OptionRef('where')}."
            )
        graph = create_networkx_graph(context, network)
        row_counts = {"nodes": len(graph), "edges": graph.number_of_edges()}
        write = partial(write_graph, graph=graph)
    else:
        names = (table,) if table else get_args(ExportTable.__value__) if file_format == "xlsx" else ("norms",)
        if network:
            tables = {"edges": network.tabulate_edges()}
        else:
            tables = {name: _compute_table(context, name, by, min_group) for name in names}
        row_counts = {name: len(rows) for name, rows in tables.items()}
        record = _describe_build(context, context.options, network)
        write = partial(write_tables, tables=tables | {"build": record, "codebook": _create_codebook(tables)})

    def write_file() -> None:
        with write_atomically(path, force) as temporary_path:
            write(temporary_path)

    summary = pd.DataFrame({"file": str(path), "table": list(row_counts), "rows": list(row_counts.values())})
    return Result(summary, attrs=network.attrs if network else None, write=write_file)


_ANALYSES: dict[str, Analysis[AnalysisContext, ..., Result]] = {
    "norms": get_norms,
    "reverse": get_norms,
    "stimuli": summarize_stimuli,
    "reactions": list_reactions,
}


def _compute_table(context: AnalysisContext, name: str, by: str | None, min_group: int) -> DataFrame:
    analysis = _ANALYSES[name]
    table = analysis.call_function(
        analysis.model.from_arguments({"by": by, "min_group": min_group, "reverse": name == "reverse"}), context
    ).details
    return (
        table.assign(asked=(table["count"] / table["forward"]).round().astype("int64")) if "forward" in table else table
    )


def _create_codebook(tables: Mapping[str, DataFrame]) -> DataFrame:
    meanings = {
        name: _EDGE_MEANINGS if name == "edges" else parse_columns(_ANALYSES[name].docstring) | _EXPORT_MEANINGS
        for name in tables
    }
    rows = [
        (name, column, describe_column(column, meanings[name])) for name, table in tables.items() for column in table
    ]
    return pd.DataFrame(rows, columns=["sheet", "column", "meaning"])


def _describe_build(context: AnalysisContext, options: Arguments, network: ListNetwork | None) -> pd.DataFrame:
    """Call this after computing the tables, which record their withheld cells in `context`."""
    build = context.snapshot.build
    rows: list[tuple[str, object]] = [
        ("made with", f"assocnet {build['version']}"),
        ("respondents", str(context.selection)),
    ]
    sample = context.describe_sample()
    if network:
        sample |= network.attrs
        rows.append(("network", " ".join(describe_list_network(network))))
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
    return pd.concat([record, summarize_cleaning.function(context).details], ignore_index=True)
