"""Write the table of a collection's store to a file."""

import stat
from pathlib import Path

from assocnet.analyses.publishing.export_files import write_tables
from assocnet.core.errors import InputError, UnknownNameError
from assocnet.core.files import check_output_path, write_atomically
from assocnet.loaders.collected.table import tabulate_store

_FORMATS = ("csv", "tsv", "xlsx", "parquet")


def export_answers(store_path: Path, path: Path, force: bool) -> None:
    """Write the format of the extension of `path`. The file is no more readable than the store."""
    if path.suffix[1:].lower() not in _FORMATS:
        raise UnknownNameError("file extension", path.suffix[1:], _FORMATS)
    check_output_path(path, force)
    if not store_path.exists() or (table := tabulate_store(store_path)).empty:
        raise InputError(f"There are no answers in {store_path} yet, so nothing was exported.")
    with write_atomically(path, force) as temporary_path:
        write_tables(temporary_path, {"answers": table})
        temporary_path.chmod(temporary_path.stat().st_mode & (store_path.stat().st_mode | stat.S_IRWXU))
