"""The files that a page may replace."""

from collections.abc import Iterable
from pathlib import Path

from assocnet.config.build import BuildSettings
from assocnet.config.options import as_list
from assocnet.config.settings_file import read_settings_file
from assocnet.core.errors import InputError

_EDITABLE_KEYS = ("corrections", "theme_table", "exclude_file")
_PATH_KEYS = ("inputs", "db", *(name for name, field in BuildSettings.get_fields().items() if field.value_type is Path))


def list_editable_paths(settings_path: Path, coding_paths: Iterable[Path]) -> list[Path]:
    """Return the settings file, and those side tables and `coding_paths` that no other setting names as an input."""
    try:
        values = read_settings_file(settings_path)
    except InputError:
        values = {}  # the page reports why the file can't be read
    datasets = values.get("dataset")
    paths, input_paths = [*coding_paths], list[Path]()
    for table in [values, *(datasets.values() if isinstance(datasets, dict) else ())]:
        for key in _PATH_KEYS:
            named_paths = [Path(item) for item in as_list(table.get(key, [])) if isinstance(item, str | Path)]
            (paths if key in _EDITABLE_KEYS else input_paths).extend(named_paths)
    input_paths = [path for path in input_paths if path.is_file()]
    return [settings_path, *(path for path in paths if path.is_file() and not any(map(path.samefile, input_paths)))]
