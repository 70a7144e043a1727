"""Bring the study's graph up to date with its files."""

import json
import time
from collections.abc import Collection, Hashable
from pathlib import Path
from typing import Any

from assocnet.analyses.repeating.graphs import compute_project_fingerprint, read_graph_version
from assocnet.analyses.repeating.plan import Plan
from assocnet.analyses.repeating.record import write_changed_text
from assocnet.core.errors import AssocnetError, InputError
from assocnet.core.files import read_file_version
from assocnet.pipeline.datasets import resolve_build_inputs
from assocnet.pipeline.provenance import list_setting_files
from assocnet.web.messages import format_message
from assocnet.web.ui.building.process import run_in_child
from assocnet.web.ui.building.tasks import build_graph, delete_abandoned_data
from assocnet.web.ui.building.worker import split_message
from assocnet.web.ui.jobs import Job, JobCancelledError
from assocnet.web.ui.study import Study

OVERRIDES = ("restore_withdrawn", "confirm_exclusions", "force")  # the options of a build that each override a guard
_WARNINGS_PATH = Path(".assocnet.build-warnings")  # the graph does not store them
_TIMESTAMP_RESOLUTION_SECONDS = 2  # of the coarsest file system

_fingerprints: dict[Hashable, str] = {}  # only the latest, by the settings and the status of each file


def read_build_plan(study: Study) -> Plan | None:
    """Return the plan without its entries, or None if the settings name no inputs."""
    plan = Plan(study.settings_path, reads_entries=False) if study.settings_path.is_file() else None
    return plan if plan and plan.has_inputs else None


def read_study_fingerprint(study: Study) -> str:
    """Return a checksum of all that a build would read. Files whose status is unchanged are not read again."""
    if not study.settings_path.is_file():
        return ""
    plan = Plan(study.settings_path, reads_entries=False)
    if not plan.has_inputs or (key := _describe_files(plan)) is None:
        return compute_project_fingerprint(plan)
    if not (fingerprint := _fingerprints.get(key)):
        fingerprint = compute_project_fingerprint(plan)
        _fingerprints.clear()
        _fingerprints[key] = fingerprint
    return fingerprint


def read_last_build(study: Study) -> dict[str, Any] | None:
    """Return the properties of the published build, or None if there is no complete one that can be read."""
    try:
        return study.read_snapshot(lambda snapshot: snapshot.build)
    except AssocnetError:
        return None


def is_build_current(study: Study, build: dict[str, Any] | None) -> bool:
    """Return whether the study's files would give `build` again."""
    return bool(build and build["fingerprint"] == read_study_fingerprint(study))


def is_graph_stale(study: Study) -> bool:
    """Return whether there is a graph, and the files would give another one or can't be read."""
    if not (build := read_last_build(study)):
        return False
    try:
        return bool(read_build_plan(study)) and not is_build_current(study, build)
    except InputError:
        return True


def update_study_graph(study: Study, job: Job) -> None:
    """Build, unless the graph is current or the settings name no inputs. `job` shows the progress."""
    try:
        build_study_graph(study, job)
    except InputError as error:
        if list_offered_overrides(error):
            raise InputError(t"{error.message} Go to Build, and build there to decide.") from None
        raise


def build_study_graph(study: Study, job: Job, overrides: Collection[str] = ()) -> None:
    """Like `update_study_graph`, with some of `OVERRIDES`."""
    if not (plan := read_build_plan(study)):
        return
    if is_build_current(study, read_last_build(study)):
        return
    job.report_progress("Starting the build")
    previous_version = read_graph_version(plan.address)
    try:
        result = run_in_child(job, build_graph, study.settings_path, overrides)
    except (JobCancelledError, AssocnetError) as error:
        if not isinstance(error, InputError):  # the process may have been killed
            delete_abandoned_data(plan.address)
        if isinstance(error, JobCancelledError) and read_graph_version(plan.address) != previous_version:
            return  # the graph was published before the process ended
        raise
    if result.summary["outcome"] == "built":
        warnings = [format_message(message, {}) for message in result.warnings]
        write_changed_text(_WARNINGS_PATH, json.dumps({str(result.summary["build_id"]): warnings}))
        _WARNINGS_PATH.chmod(0o600)  # a warning can quote an input


def read_build_warnings(build: dict[str, Any]) -> list[str]:
    """Return the warnings of `build`, if a page started it."""
    try:
        return list(json.loads(_WARNINGS_PATH.read_bytes())[str(build["id"])])
    except OSError, ValueError, LookupError, TypeError:
        return []


def list_offered_overrides(error: AssocnetError) -> list[str]:
    """Return those of `OVERRIDES` that the error's message advises."""
    return [option.name for option in split_message(error.message)[1] if option.name in OVERRIDES]


def _describe_files(plan: Plan) -> Hashable | None:
    """Return a value that changes with whatever a build reads, or None if a change could go unnoticed."""
    resolved = resolve_build_inputs(None, plan.project, {})
    paths = [*map(Path, resolved.sources), *(path for _, path in list_setting_files(resolved.settings))]
    try:
        statuses = [path.stat() for path in paths]
    except OSError:
        return None
    if any(time.time() - status.st_mtime < _TIMESTAMP_RESOLUTION_SECONDS for status in statuses):
        return None
    return plan.directory, json.dumps(resolved.settings.to_dict()), *map(read_file_version, paths)
