"""Run a page's call as a job, and keep its outcome while the study's files and build are unchanged."""

import logging
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import NamedTuple

from assocnet.analyses.calls.applicability import get_title
from assocnet.analyses.calls.call import Call
from assocnet.analyses.repeating.messages import omit_messages
from assocnet.analyses.result import Result
from assocnet.analyses.sources import Source
from assocnet.output.display import ResultDisplay
from assocnet.web.figures import RenderedFigure
from assocnet.web.ui.analysing.calls import PageCall
from assocnet.web.ui.building.graph import read_study_fingerprint, update_study_graph
from assocnet.web.ui.jobs import Job
from assocnet.web.ui.study import Study


class Outcome(NamedTuple):
    """What a job computed. `display` has one table."""

    result: Result
    display: ResultDisplay
    files: dict[str, bytes]  # that the analysis wrote, by name
    build_id: int | None
    previews: dict[tuple[str, str], RenderedFigure]  # a cache, by size and options


class AnalysisRunner:
    """Submits each call once, and again after a rebuild or once its failure has been reported."""

    def __init__(self, study: Study) -> None:
        self.approved_models: set[str] = set()  # those that a form has allowed to be downloaded
        self._study = study

    def run_call(self, page: PageCall, timeout: float | None, is_for_file: bool = False, file_name: str = "") -> Job:
        """Return the call's job after at most `timeout` seconds. With `file_name`, it writes its optional file."""
        min_group = page.min_group if is_for_file and not page.writes_file else None
        key = "analyse", page.key, min_group, file_name, read_study_fingerprint(self._study)
        job = self._study.jobs.get_or_submit_job(
            key,
            get_title(page.call.analysis),
            lambda job: self._compute_outcome(job, page, min_group, file_name),
            self._is_stale,
        )
        job.ended.wait(timeout)
        return job

    def open_source(self, call: Call) -> AbstractContextManager[Source | None]:
        return call.open_source(self._study.get_job_manager() if call.reads_graph else None)

    def _is_stale(self, outcome: Outcome) -> bool:
        if outcome.build_id is None:
            return False
        return outcome.build_id != self._study.read_snapshot(lambda snapshot: snapshot.build["id"])

    def _compute_outcome(self, job: Job, page: PageCall, min_group: int | None, file_name: str) -> Outcome:
        call = page.call
        if call.reads_graph:
            update_study_graph(self._study, job)
        job.report_progress("Computing")
        with create_output_directory() as directory, self.open_source(call) as source:
            if page.file_field and (name := file_name or call.arguments.get(page.file_field.command_name)):
                call = call.replace(**{page.file_field.command_name: directory / name})
            result = call.compute_page_result(source) if min_group is None else call.compute_result(source, min_group)
            table = result._explain_table(call.table_name, call.get_table(result))
            display = result._create_display()._replace(
                findings=call.list_findings(result) or result.findings, tables={call.table_name: table}
            )
            files = {path.name: path.read_bytes() for path in sorted(directory.iterdir()) if path.is_file()}
        job.report_progress("Finishing")
        build_id = result.attrs.get("build_id") if call.reads_graph else None
        return Outcome(result, display, files, build_id, {})


@contextmanager
def create_output_directory() -> Iterator[Path]:
    """Yield a temporary directory, and omit the log messages that would name it."""
    with tempfile.TemporaryDirectory() as directory, omit_messages("assocnet.analyses", logging.WARNING):
        yield Path(directory)
