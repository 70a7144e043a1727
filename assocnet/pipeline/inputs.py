"""The inputs of a build: their resolution to files, and their checksums."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

lazy import pandas as pd

from assocnet.config.options import as_list
from assocnet.config.settings_file import Project
from assocnet.core.errors import InputError
from assocnet.core.files import PathLike, expand_pattern
from assocnet.core.stores.snapshots import is_sqlite_file, read_snapshot
from assocnet.core.tables import Inputs
lazy from assocnet.loaders.formats.objects import convert_to_frame, is_table
lazy from assocnet.loaders.formats.streams import compute_sha256


def list_inputs(inputs: Inputs) -> list[PathLike | pd.DataFrame]:
    """Return one input or several as a list, with each in-memory table or graph as a DataFrame."""
    items = [] if inputs is None else as_list(inputs) if _has_only_paths(inputs) or not is_table(inputs) else [inputs]
    unique_items = {id(item): item for item in items}.values()
    return [item if isinstance(item, str | os.PathLike) else convert_to_frame(item) for item in unique_items]


def _has_only_paths(inputs: Inputs) -> bool:
    """Return whether `inputs` is a path or a list of paths. Unlike `is_table`, this imports no table library."""
    return all(
        isinstance(item, str | os.PathLike) for item in (inputs if isinstance(inputs, list | tuple) else [inputs])
    )


def resolve_inputs(
    inputs: Sequence[PathLike | pd.DataFrame], project: Project | None = None
) -> list[Path | pd.DataFrame]:
    """Expand patterns and remove duplicates. Without `inputs`, those of the project's settings file apply."""
    sources: dict[object, Path | pd.DataFrame] = {}
    for item in inputs or (project.inputs if project else []):
        if isinstance(item, str | os.PathLike):
            sources |= {path.resolve(): path for path in expand_pattern(item)}
        else:
            sources[id(item)] = item
    if not sources:
        raise InputError("Name the files to read, or list them under `inputs` in assocnet.toml.")
    return list(sources.values())


def describe_inputs(inputs: Sequence[Path | pd.DataFrame]) -> list[dict[str, Any]]:
    """Return each input's name and checksum. Raise InputError if two files have the same content."""
    descriptions: list[dict[str, Any]] = []
    paths_by_checksum: dict[str, Path] = {}
    for item in inputs:
        if not isinstance(item, Path):
            descriptions.append({"file": "DataFrame", "sha256": None, "rows": len(item)})
            continue
        checksum = hashlib.sha256(read_snapshot(item)).hexdigest() if is_sqlite_file(item) else compute_sha256(item)
        if (original := paths_by_checksum.setdefault(checksum, item)) != item:
            raise InputError(f"{item} is a copy of {original}, and would count every answer twice. Leave one out.")
        descriptions.append({"file": item.name, "sha256": checksum})
    return descriptions
