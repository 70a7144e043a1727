"""Bulk-load a graph into a new LadybugDB file."""

import shutil
from pathlib import Path

import pyarrow as pa
lazy from ladybug import Connection

from assocnet.core.memory import release_free_memory
from assocnet.graph.embedded.database import create_database
from assocnet.graph.embedded.library import import_ladybug
from assocnet.graph.schema import EDGE_ENDPOINTS, NODES, EdgeTable, Graph, get_key_property, quote_identifier

_MIN_DEFERRED_ROWS = 1_000_000
_COLUMN_TYPES = {"text": "STRING", "integer": "INT64", "number": "DOUBLE", "boolean": "BOOLEAN", "texts": "STRING[]"}


def write_graph(path: Path, graph: Graph) -> None:
    """Create a database at `path` that holds `graph`. Raise OSError if the disk has too little free space."""
    tables = [*graph.nodes.values(), *(edges.table for edges in graph.edges)]
    estimated_bytes = (8 << 20) + 3 * sum(table.nbytes for table in tables)
    if shutil.disk_usage(path.parent).free < estimated_bytes:
        # The engine aborts the process if the disk fills while it writes its log.
        raise OSError(f"The disk is full: the new graph needs about {estimated_bytes / 1e6:,.0f} MB of free space.")
    database = create_database(path, estimated_bytes, _estimate_pool_bytes(graph))
    with database, import_ladybug().Connection(database) as connection:
        deferred_properties = _find_deferred_properties(graph)
        # Each commit waits for an fsync.
        for statement in ["BEGIN TRANSACTION", *_format_table_definitions(graph, deferred_properties), "COMMIT"]:
            connection.execute(statement)
        for label, table in graph.nodes.items():
            _copy_table(connection, label, table, table.column_names, "")
        for edges in graph.edges:
            release_free_memory()  # the buffers of the previous COPY
            table = _replace_indices_with_keys(graph, edges)
            copy_options = f" (from='{edges.source_label}', to='{edges.target_label}')"
            _copy_table(connection, edges.edge_type, table, table.column_names[2:], copy_options)
        for edge_type, properties in deferred_properties.items():
            for column in _format_columns(properties):
                connection.execute(f"ALTER TABLE {edge_type} ADD {column}")
        connection.execute("CHECKPOINT")


def _replace_indices_with_keys(graph: Graph, edges: EdgeTable) -> pa.Table:
    table = edges.table
    for column_index, label in enumerate([edges.source_label, edges.target_label]):
        keys = graph.nodes[label].column(get_key_property(label)).combine_chunks()
        endpoints = pa.DictionaryArray.from_arrays(table.column(column_index).combine_chunks(), keys)
        table = table.set_column(column_index, table.column_names[column_index], endpoints)
    return table


def _find_deferred_properties(graph: Graph) -> dict[str, dict[str, str]]:
    """Return the types of the properties without values, for each large edge type.

    COPY buffers a null column like any other, so these columns are added after it.
    """
    deferred_properties = {}
    for edge_type in EDGE_ENDPOINTS:
        tables = [edges.table for edges in graph.edges if edges.edge_type == edge_type]
        if sum(map(len, tables)) >= _MIN_DEFERRED_ROWS:
            copied_names = {name for table in tables for name in table.column_names[2:]}
            types = graph.get_property_types(edge_type)
            deferred_properties[edge_type] = {name: types[name] for name in types if name not in copied_names}
    return deferred_properties


def _format_columns(types: dict[str, str]) -> list[str]:
    return [f"{quote_identifier(name)} {_COLUMN_TYPES[type_name]}" for name, type_name in types.items()]


def _format_table_definitions(graph: Graph, deferred_properties: dict[str, dict[str, str]]) -> list[str]:
    def format_columns(table_name: str) -> list[str]:
        types = graph.get_property_types(table_name)
        deferred_names = deferred_properties.get(table_name, {})
        return _format_columns({name: types[name] for name in types if name not in deferred_names})

    statements = []
    for label in NODES:
        columns = ", ".join(format_columns(label))
        statements.append(f"CREATE NODE TABLE {label}({columns}, PRIMARY KEY({get_key_property(label)}))")
    for edge_type, label_pairs in EDGE_ENDPOINTS.items():
        endpoints = [f"FROM {source} TO {target}" for source, target in label_pairs]
        statements.append(f"CREATE REL TABLE {edge_type}({', '.join(endpoints + format_columns(edge_type))})")
    return statements


def _copy_table(connection: Connection, table_name: str, table: pa.Table, properties: list[str], options: str) -> None:
    if len(table):
        columns = f"({', '.join(map(quote_identifier, properties))})" if properties else ""
        connection.execute(f"COPY {table_name}{columns} FROM $rows{options}", {"rows": table})


def _estimate_pool_bytes(graph: Graph) -> int:
    """Return a buffer pool size that fits the largest COPY. The engine's default is 80% of physical memory."""
    cell_counts = [len(edges.table) * (len(graph.get_property_types(edges.edge_type)) + 3) for edges in graph.edges]
    return (1 << 29) + 64 * max(cell_counts, default=0) + 4 * sum(edges.table.nbytes for edges in graph.edges)
