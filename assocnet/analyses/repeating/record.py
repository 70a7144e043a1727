"""The record of a run: which data, settings, versions and parameters gave each output.

The record is made to be published. It has no time, no absolute path, no database address, and nothing that is derived
from the ids of excluded respondents: a reader could recover a few ids from their checksum.
"""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from assocnet.analyses.calls.call import Call
from assocnet.analyses.repeating.entries import Entry
from assocnet.config.build import FILES_KEY, LIBRARIES_KEY
from assocnet.core.errors import InputError
from assocnet.core.files import write_atomically
from assocnet.core.version import __version__
from assocnet.loaders.formats.streams import compute_sha256
from assocnet.pipeline.provenance import LIBRARIES, read_library_versions

type Record = dict[str, Any]

FORMAT_VERSION = 1
# The distributions that compute or write outputs, besides those of a build.
_OUTPUT_LIBRARIES = (
    "fasttext-community",
    "fonttools",
    "matplotlib",
    "pillow",
    "python-docx",
    "scikit-learn",
    "sentence-transformers",
    "torch",
    "xlsxwriter",
)


def read_record(path: Path) -> Record:
    """Return the record of the last run, or an empty one."""
    if not path.exists():
        return {"versions": {}, "graph": None, "analyses": []}
    try:
        record = json.loads(path.read_text(encoding="utf-8"))
        if (version := record["format_version"]) <= FORMAT_VERSION:
            _ = record["versions"], record["graph"], list_output_checksums(record["analyses"])
            return record
    except ValueError, LookupError, TypeError, AttributeError:
        raise InputError(f"{path} is not a record of `run`. Restore it, or move it away.") from None
    raise InputError(f"{path} has the format {version} of a newer assocnet. Upgrade assocnet.")


def format_record(graph: Record | None, analyses: Sequence[Record], theme_edits: Record | None) -> str:
    """Return the text of a record with the current versions. It omits `theme_edits` if there are none."""
    record = {"format_version": FORMAT_VERSION, "versions": list_versions(), "graph": graph, "analyses": analyses}
    record |= {"theme_edits": theme_edits} if theme_edits else {}
    return json.dumps(record, ensure_ascii=False, indent=2, default=str) + "\n"


def write_changed_text(path: Path, text: str) -> None:
    """Replace a file atomically, unless it already has this text."""
    if not path.is_file() or path.read_bytes() != text.encode():
        with write_atomically(path, force=True) as temporary_path:
            temporary_path.write_bytes(text.encode())


def list_versions() -> dict[str, str]:
    """Return the versions of assocnet, Python and the installed libraries that can change an output."""
    return {"assocnet": __version__} | read_library_versions(LIBRARIES) | read_library_versions(_OUTPUT_LIBRARIES)


def list_output_checksums(analyses: Sequence[Record]) -> dict[str, str]:
    """Return the checksum of each file that a run wrote."""
    return {name: checksum for analysis in analyses for name, checksum in analysis["outputs"].items()}


def has_written_comparison(record: Record) -> bool:
    """Return whether a run wrote a result of groups or of a selection. A report chooses groups by default."""
    return any(
        item["command"] in ("compare", "report", "agreement")
        or any(item.get(part, {}).get(name) for part in ("arguments", "parameters") for name in ("by", "where"))
        for item in record["analyses"]
        if item["outputs"]
    )


def compute_file_checksum(path: Path) -> str | None:
    """Return the SHA-256 digest of a file of any size, or None if it does not exist."""
    return compute_sha256(path, is_size_limited=False) if path.is_file() else None


def describe_graph(build: Mapping[str, Any]) -> Record:
    """Return what a build was made from, and its size."""
    settings = json.loads(build["settings"])
    settings.pop(LIBRARIES_KEY, None)
    setting_files = [item for item in settings.pop(FILES_KEY, []) if not item["setting"].endswith("exclude_file")]
    return {
        "inputs": json.loads(build["inputs"]) + setting_files,
        "settings_sha256": hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest(),
        "settings": {name: value for name, value in settings.items() if value not in (None, [], {})},
        "imported_models": json.loads(build["imported"]),
        "sizes": {name: build.get(name) for name in ("respondents", "answers", "stimuli")},
    }


def describe_request(entry: Entry) -> Record:
    """Return the part of an entry's record that is known before it runs, as JSON types."""
    request = {
        "command": entry.call.command.name,
        "arguments": remove_directories(entry.call, entry.arguments),
        "output": list(entry.outputs),
        "inputs": [{"file": path.name, "sha256": compute_file_checksum(path)} for path in entry.list_input_files()],
    }
    return json.loads(json.dumps(request, default=str))


def remove_directories(call: Call, values: Mapping[str, Any]) -> dict[str, Any]:
    """Replace each absolute path among a call's `values` by its file name."""

    def shorten_paths(value: object) -> object:
        if isinstance(value, list | tuple):
            return [*map(shorten_paths, value)]
        return Path(value).name if isinstance(value, str) and Path(value).is_absolute() else value

    path_names = [name for name, field in call.fields.items() if field.may_name_files]
    return {name: shorten_paths(value) if name in path_names else value for name, value in values.items()}


def list_differences(record: Record, graph: Record | None, requests: Mapping[int, Record]) -> list[str]:
    """Return the versions, inputs, settings and entries that differ from those of `record`."""
    if not record["versions"]:
        return []
    differences = [*_compare_values("version of", record["versions"], list_versions())]
    if graph and (old_graph := record["graph"]):
        differences += _compare_files(old_graph["inputs"], graph["inputs"])
        differences += _compare_values("setting", old_graph["settings"], graph["settings"])
        differences += _compare_values("number of", old_graph["sizes"], graph["sizes"])
        differences += _compare_values(
            "imported", *({"models": item["imported_models"]} for item in (old_graph, graph))
        )
    for number, request in requests.items():
        if old_request := next((item for item in record["analyses"] if {*item["output"]} & {*request["output"]}), None):
            differences += _compare_files(old_request["inputs"], request["inputs"])
            old_values, new_values = (
                {"command": item["command"]} | item["arguments"] for item in (old_request, request)
            )
            differences += _compare_values(f"entry {number},", old_values, new_values)
    return list(dict.fromkeys(differences))


def _compare_values(label: str, old_values: Mapping[str, Any], new_values: Mapping[str, Any]) -> Iterator[str]:
    for name in {**old_values, **new_values}:
        if old_values.get(name) != new_values.get(name):
            yield f"{label} {name}: {old_values.get(name, 'none')} → {new_values.get(name, 'none')}"


def _compare_files(old_files: Sequence[Record], new_files: Sequence[Record]) -> Iterator[str]:
    old_names, new_names = ({item["file"] for item in files} for files in (old_files, new_files))
    for item in new_files:
        if item not in old_files:
            yield f"input {item['file']}: {'changed' if item['file'] in old_names else 'added'}"
    yield from (f"input {name}: removed" for name in sorted(old_names - new_names))
