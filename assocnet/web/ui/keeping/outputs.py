"""Write the study's outputs as `assocnet run` does, and select those that may be downloaded."""

import tempfile
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import IO

from assocnet.analyses.registry import ANALYSES
from assocnet.analyses.repeating.plan import Plan
from assocnet.analyses.repeating.runner import Row, list_current_outputs
from assocnet.web.ui.building.graph import read_study_fingerprint, update_study_graph
from assocnet.web.ui.building.process import run_in_child
from assocnet.web.ui.building.tasks import write_outputs
from assocnet.web.ui.jobs import Job
from assocnet.web.ui.study import Study


def check_output_paths(study: Study, plan: Plan) -> None:
    """Raise InputError if a run would write outside the study's directory."""
    output_paths = [Path(name) for entry in plan.entries.values() for name in entry.outputs]
    for path in [plan.record_path, plan.state_path, *output_paths]:
        study.resolve_path(path)


def run_entries(study: Study, job: Job, overwrite: bool) -> list[Row]:
    """Build if needed, and write the outputs. Return a row for each."""
    update_study_graph(study, job)
    check_output_paths(study, study.read_plan())
    job.report_progress("Loading the graph")
    module_names = [analysis.function.__module__ for analysis in ANALYSES.values()]
    return run_in_child(job, write_outputs, module_names, overwrite).value


def list_downloads(study: Study, plan: Plan) -> dict[int, list[str]]:
    """Return the files of each current entry. An outdated file could have the answers of someone who has withdrawn."""
    check_output_paths(study, plan)
    outputs = list_current_outputs(plan, read_study_fingerprint(study))
    for number, names in outputs.items():
        for name in set(names) - plan.entries[number].outputs.keys():  # only the record names these
            study.resolve_path(name)
            plan.check_output(name, plan.entries[number], plan.entries)
    return outputs


def create_archive(study: Study, names: Iterable[str]) -> IO[bytes]:
    """Return an open temporary zip file of the named files."""
    file = tempfile.TemporaryFile()  # noqa: SIM115  # the response closes it
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in map(study.resolve_path, names):
            archive.write(path, path.as_posix())
    file.seek(0)
    return file
