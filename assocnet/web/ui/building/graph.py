"""Bring the study's graph up to date with its files."""

from assocnet.analyses.repeating.graphs import compute_project_fingerprint, update_graph
from assocnet.web.ui.jobs import Job
from assocnet.web.ui.study import Study


def read_study_fingerprint(study: Study) -> str:
    """Return a checksum of all that a build would read."""
    return compute_project_fingerprint(study.read_plan()) if study.settings_path.is_file() else ""


def update_study_graph(study: Study, job: Job) -> None:
    """Build, unless the graph is current or the settings name no inputs. `job` shows the progress."""
    if study.settings_path.is_file() and (plan := study.read_plan()).has_inputs:
        job.report_progress("Building")
        update_graph(plan, compute_project_fingerprint(plan))
