"""The append-only log of a study's edits of themes, and of the comparisons of groups that were seen between them.

Each line is a JSON object whose `event` is `edit`, `undo` or `comparison`.
"""

import functools
import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from assocnet.config.build import FILES_KEY
from assocnet.core.numbers.formatting import format_count

type Event = dict[str, Any]

LOG_PATH = Path("coding/theme-log.jsonl")


def read_events(directory: Path = Path()) -> list[Event]:
    """Return the events of the study in `directory`, oldest first. The caller must not modify them."""
    path = directory / LOG_PATH
    return _parse_events(path.read_bytes()) if path.is_file() else []


@functools.lru_cache(1)
def _parse_events(content: bytes) -> list[Event]:
    events = []
    for line in content.splitlines():
        try:
            event = json.loads(line)
        except ValueError:
            continue  # an interrupted append leaves an incomplete line
        if isinstance(event, dict) and "event" in event:
            events.append(event)
    return events


def append_event(path: Path, event: Event) -> None:
    """Add a line, with the time, to the log at `path`."""
    line = json.dumps({"time": datetime.now(UTC).isoformat(timespec="seconds")} | event, ensure_ascii=False)
    path.parent.mkdir(exist_ok=True)
    with path.open("a+b") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - 1, 0))
        separator = "" if file.read(1) in (b"", b"\n") else "\n"
        file.write(f"{separator}{line}\n".encode())


def has_comparison(events: Sequence[Event]) -> bool:
    """Return whether a comparison of groups was logged."""
    return any(event["event"] == "comparison" for event in events)


def list_edits(events: Sequence[Event], stimulus: str) -> list[Event]:
    """Return the edits and undos of `stimulus`."""
    return [event for event in events if event.get("stimulus") == stimulus]


def find_last_active_edit(edits: Sequence[Event]) -> Event | None:
    """Return the edit that an undo would revert, from a result of `list_edits`."""
    stack: list[Event] = []
    for event in edits:
        stack = stack[:-1] if event["event"] == "undo" else [*stack, event]
    return stack[-1] if stack else None


def summarize_edits(events: Sequence[Event]) -> dict[str, Any] | None:
    """Count the edits, or return None if there is none. An undo is an edit too."""
    is_edit = [event["event"] != "comparison" for event in events]
    if not any(is_edit):
        return None
    later_count = 0 if all(is_edit) else sum(is_edit[is_edit.index(False) :])
    return {
        "edits": sum(is_edit),
        "edits_after_comparison": later_count,
        "comparison_seen_before_edit": later_count > 0,
    }


def describe_build_edits(build: Mapping[str, Any]) -> str:
    """Return sentences for the methods, or nothing unless the current directory's log is of the build's theme table."""
    events = read_events()
    if not (summary := summarize_edits(events)):
        return ""
    path = Path(next((event["table"] for event in reversed(events) if "table" in event), ""))
    files = json.loads(build["settings"]).get(FILES_KEY, [])
    checksums = [item["sha256"] for item in files if item["setting"] == "theme_table"]
    if not path.is_file() or hashlib.sha256(path.read_bytes()).hexdigest() not in checksums:
        return ""
    return (
        f"The themes were changed in {format_count(summary['edits'], 'edit')} on a screen that shows no groups, "
        f"{summary['edits_after_comparison'] or 'none'} of them after assocnet had shown or written a comparison of "
        "groups. Comparisons that were printed in a terminal or in Python, and edits in other programs, are not logged."
    )
