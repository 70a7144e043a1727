"""The record of a graph's builds. Each build copies it from the previous one."""

import json
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from assocnet.config.build import FILES_KEY, LIBRARIES_KEY, BuildSettings
from assocnet.config.options import as_list
from assocnet.core.errors import format_list
from assocnet.graph.schema import NODES
from assocnet.graph.store import Row, Store

MAX_RECORDS = 1_000
_MAX_LISTED_NAMES = 20
_SIZE_NAMES = ("answers", "respondents", "stimuli")


def read_history(store: Store) -> list[Row]:
    """Return the build records, the oldest first."""
    has_graph = store.read_build() or store.describe_deletions(None)
    return store.read_nodes("BuildRecord", list(NODES["BuildRecord"])).to_pylist() if has_graph else []


def create_build_id(previous: Row | None) -> int:
    """Return the current time in microseconds, or the next id if another host's clock was ahead."""
    return max(time.time_ns() // 1000, previous["id"] + 1 if previous else 0)


def _is_same_setting(old_value: object, new_value: object) -> bool:
    """Compare two stored values. For a repeatable option, null equals an empty list and a scalar a list of one."""
    if isinstance(new_value, list):
        return new_value == ([] if old_value is None else as_list(old_value))
    return old_value == new_value


def describe_changes(previous: Row | None, current: Row) -> str:
    """Return one line that lists the differences between two builds, and what their records can't compare."""
    if not previous:
        return "first build"
    changes = [
        f"{name} {previous[name]:,} → {current[name]:,}"
        for name in _SIZE_NAMES
        if previous.get(name) and current.get(name) not in (None, previous[name])
    ]
    old_settings, new_settings = (json.loads(build["settings"]) for build in (previous, current))
    old_inputs, new_inputs = (_group_checksums(json.loads(build["inputs"])) for build in (previous, current))
    old_files, new_files = (_group_checksums(settings.get(FILES_KEY, [])) for settings in (old_settings, new_settings))
    uncompared = [name for name in old_inputs.keys() & new_inputs.keys() if None in new_inputs[name]]
    if FILES_KEY not in old_settings:
        uncompared += new_files
        new_files = {}
    old_files |= old_inputs
    new_files |= new_inputs
    differences = {
        "added": new_files.keys() - old_files.keys(),
        "changed": {name for name in old_files.keys() & new_files.keys() if old_files[name] != new_files[name]},
        "removed": old_files.keys() - new_files.keys(),
        "settings": _list_changed_settings(old_settings, new_settings),
        "withdrawals": _describe_withdrawal_changes(previous, current),
        "imported models": set(json.loads(previous["imported"])) ^ set(json.loads(current["imported"])),
        "libraries": _describe_library_changes(old_settings.get(LIBRARIES_KEY), new_settings.get(LIBRARIES_KEY, {})),
    }
    changes += [_format_names(label, names) for label, names in differences.items() if names]
    if previous["version"] != current["version"]:
        changes.append(f"version {previous['version']} → {current['version']}")
    if not changes and not uncompared:
        changes.append("the same inputs and settings")
    if LIBRARIES_KEY in new_settings.keys() - old_settings.keys():
        uncompared.append("library versions")
    if uncompared:
        changes.append(_format_names("not compared", uncompared))
    return "; ".join(changes)


def _format_names(label: str, names: Iterable[str]) -> str:
    return f"{label}: {format_list(sorted(names), _MAX_LISTED_NAMES)}"


def _group_checksums(files: list[Row]) -> dict[str, Counter[str | None]]:
    """Return the checksums by file name, with the setting that names the file. A DataFrame's checksum is None."""
    checksums: dict[str, Counter[str | None]] = defaultdict(Counter)
    for item in files:
        name = f"{item['file']} ({item['setting']})" if "setting" in item else item["file"]
        checksums[name][item["sha256"]] += 1
    return dict(checksums)


def _list_changed_settings(old_settings: dict[str, Any], new_settings: dict[str, Any]) -> list[str]:
    """Return the names of the settings that differ. One that the earlier version lacked had its default value."""
    old_settings = BuildSettings().to_stored_dict() | old_settings
    names = new_settings.keys() & {*BuildSettings.get_fields(), "corpus"}  # the other keys describe the build
    return [name for name in names if not _is_same_setting(old_settings.get(name), new_settings[name])]


def _describe_withdrawal_changes(previous: Row, current: Row) -> list[str]:
    """Count the withdrawal records of each build that share no key with a record of the other build."""
    old_records, new_records = (
        json.loads(build.get("withdrawals") or "{}").get("records", []) for build in (previous, current)
    )
    descriptions = []
    for verb, records, others in [("recorded", new_records, old_records), ("revoked", old_records, new_records)]:
        other_keys = {key for record in others for key in record["keys"]}
        if count := sum(other_keys.isdisjoint(record["keys"]) for record in records):
            descriptions.append(f"{count:,} {verb}")
    return descriptions


def _describe_library_changes(old_versions: dict[str, str] | None, new_versions: dict[str, str]) -> list[str]:
    """Describe each changed version. A library that only one build records was installed or listed in between."""
    return [
        f"{name} {version} → {new_versions[name]}"
        for name, version in (old_versions or {}).items()
        if new_versions.get(name, version) != version
    ]
