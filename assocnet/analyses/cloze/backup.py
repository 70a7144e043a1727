"""Export and import the records of a cloze study."""

from pathlib import Path
from typing import Annotated

lazy import pandas as pd

from assocnet.analyses import Result, Task, register_analysis
from assocnet.analyses.options import OutputFile
from assocnet.config.common import Overwrite
from assocnet.config.options import Option
from assocnet.core.errors import InputError
from assocnet.core.files import PathLike, expand_single_pattern, write_atomically
lazy from assocnet.analyses.cloze.context import ClozeContext
lazy from assocnet.studies.cloze import exchange


@register_analysis("cloze export", Task.EXPERIMENT, source="cloze", title="Cloze backup", file_formats=["csv"])
def export_study(context: ClozeContext, path: OutputFile, force: Overwrite = False) -> Result:
    """Write a whole backup as CSV: all items, the models' margins and people's judgements.

    Columns
    -------
    file
    judgements, items, margins: The number of these in the file
    """
    store, path = context.store, Path(path)
    records = store.read_records()
    if path.exists() and path.samefile(store.path):
        raise InputError(f"{path} is the cloze store itself. Export to another file.")
    with write_atomically(path, force) as temporary_path:
        exchange.write_records(records, temporary_path)
    row_counts = {name: len(getattr(records, name)) for name in ("judgements", "items", "margins")}
    return Result(pd.DataFrame([{"file": str(path), **row_counts}]))


@register_analysis("cloze import", Task.EXPERIMENT, source="cloze", changes_data=True, title="Cloze import")
def import_study(
    context: ClozeContext,
    path: Annotated[PathLike, Option("A file written by export.", parse=expand_single_pattern, is_positional=True)],
) -> Result:
    """Add exported items, margins and judgements. An existing record is not replaced.

    Columns
    -------
    added, already_here: The number of judgements that were added, and of those that the study had
    items_added, margins_added: The number of these that were added

    Raises
    ------
    If a row is invalid, or if the same pair and sentences have two different answers. Nothing is imported.
    """
    store, path = context.store, Path(path)
    records = exchange.read_records(path)
    added_counts = store.import_records(records)
    summary = {
        "added": added_counts["judgements"],
        "already_here": len(records.judgements) - added_counts["judgements"],
        "items_added": added_counts["items"],
        "margins_added": added_counts["margins"],
    }
    return Result(pd.DataFrame([summary]))
