"""Read a graph of an earlier format as one of the current format.

A stored graph is never modified: the next build or import publishes the current format. Each format so far only adds
to the schema. In the earlier formats, an added node label or edge type is empty and an added property is null.
"""

import json
from typing import Any

# In `Build.withdrawals`, the number of rows that version 0.1.0 dropped as withdrawn. It recorded no respondents.
UNIDENTIFIED_ROWS_KEY = "unidentified_rows"
# The format version that added each node label or edge type.
ADDED_TABLES = {"PropertySample": 3, "CO_OCCURS": 3, "ReactionTheme": 3, "HAS_THEME": 3, "IN_THEME": 3}
# The properties that each format version added to an existing node label or edge type.
_ADDED_PROPERTIES = {
    2: {"Build": {"withdrawals"}},
    3: {
        "Build": {"word_properties", "answer_measures", "datasets"},
        "Word": {"omitted_singletons", "unknown_answers", "missing_answers"},
        "RESPONSE": {"list_number", "count", "asked"},
    },
}


def list_missing_tables(format_version: int) -> set[str]:
    """Return the node labels and edge types of the current schema that `format_version` lacks."""
    return {name for name, version in ADDED_TABLES.items() if version > format_version}


def list_missing_properties(table_name: str, format_version: int) -> set[str]:
    """Return the properties of the current schema that a node label or edge type lacks in `format_version`."""
    later_steps = [step for version, step in _ADDED_PROPERTIES.items() if version > format_version]
    return {name for step in later_steps for name in step.get(table_name, ())}


def migrate_build(build: dict[str, Any]) -> dict[str, Any]:
    """Return the properties of a Build node, with None for those that its format lacks.

    If rows were dropped as withdrawn and `withdrawals` is null, it gets their number. This applies in every format,
    because an import raises `format_version` and keeps the other properties.
    """
    build = dict.fromkeys(list_missing_properties("Build", build["format_version"])) | build
    if not build.get("withdrawals"):
        dropped_counts = json.loads(build.get("cleaning") or "{}").get("dropped", {})
        if row_count := dropped_counts.get("withdrawn"):
            build["withdrawals"] = json.dumps({UNIDENTIFIED_ROWS_KEY: row_count})
    return build
