"""Convert in-memory tables and graphs to DataFrames."""

import logging
import numbers
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
import pyarrow as pa
lazy import networkx as nx

from assocnet.core.errors import InputError, format_list
from assocnet.core.messages import OptionRef
from assocnet.loaders.formats.cells import format_cell
from assocnet.loaders.formats.typed import convert_arrow_table

log = logging.getLogger(__name__)

_COUNT_ATTRIBUTES = ("count", "weight")  # of an edge, by priority


def is_table(value: object) -> bool:
    """Return whether `value` is one table or graph, although it may be iterable."""
    return (
        isinstance(value, pd.DataFrame | Mapping)
        or hasattr(value, "__arrow_c_stream__")
        or _is_record_list(value)
        or isinstance(value, nx.Graph)
    )


def _is_record_list(value: object) -> bool:
    """Return whether `value` is a list of rows as dicts. A list of dicts of lists is several tables instead."""
    return (
        isinstance(value, Sequence)
        and all(isinstance(item, Mapping) for item in value)
        and any(not pd.api.types.is_list_like(cell) for item in value for cell in item.values())
    )


def convert_to_frame(value: Any) -> pd.DataFrame:
    """Convert a value for which `is_table` is true. Raise InputError for any other value."""
    if isinstance(value, pd.DataFrame):
        return value
    if not is_table(value):
        raise InputError(
            "An input must be a path, a pattern or a DataFrame (pandas, polars or Arrow), a list of dicts, "
            f"a dict of lists or a NetworkX graph, not {type(value).__name__}."
        )
    try:
        if hasattr(value, "__arrow_c_stream__"):
            return convert_arrow_table(pa.table(value))
        # The object dtype keeps integers exact in a column that has missing values.
        if isinstance(value, Mapping):
            return pd.DataFrame(dict(value), dtype=object)
        if isinstance(value, Sequence):
            return pd.DataFrame([*map(dict, value)], dtype=object)
    except (pa.ArrowException, ValueError, TypeError, KeyError) as error:
        raise InputError(f"The {type(value).__name__} is not a table of equally long columns: {error}") from None
    return _convert_graph(value)


def _convert_graph(graph: nx.Graph) -> pd.DataFrame:
    """Return the `stimulus`, `reaction` and `count` of each edge. Parallel edges are summed."""
    if not graph.is_directed():
        raise InputError(
            t"The graph is undirected, so its edges have no stimulus and reaction. Pass graph.to_directed() with "
            t"{OptionRef('directed', False)}."
        )
    edges = list(graph.edges(data=True))
    attribute = next((name for name in _COUNT_ATTRIBUTES if any(name in data for _, _, data in edges)), None)
    counts: Counter[tuple[str, str]] = Counter()
    for source, target, data in edges:
        count: Any = data.get(attribute) if attribute else 1
        if not isinstance(count, numbers.Real) or count < 0 or not float(count).is_integer():
            raise InputError(
                f"The edge {source!r} -> {target!r} has the {attribute} {count}, which is not a number of answers. "
                "Give every edge a non-negative integer `count`, such as its strength times the number of people asked."
            )
        counts[format_cell(source), format_cell(target)] += int(float(count))
    if not attribute:
        log.warning("The graph's edges have no `count` or `weight`, so each edge counts as one answer.")
    if isolated_nodes := [*map(format_cell, nx.isolates(graph))]:
        log.warning("Left out %s nodes without an edge: %s.", len(isolated_nodes), format_list(isolated_nodes, 5))
    return pd.DataFrame([(*pair, count) for pair, count in counts.items()], columns=["stimulus", "reaction", "count"])
