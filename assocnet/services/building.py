"""Build a graph from inputs and settings, or show how the inputs would be read."""

import logging
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from assocnet.config.build import BuildOptions, DemoOptions, InspectOptions
from assocnet.config.common import DEFAULT_DATABASE
from assocnet.config.settings_file import Project, load_project, parse_settings, resolve_database_address
from assocnet.core.errors import InputError, format_list
from assocnet.core.files import expand_home
from assocnet.core.messages import Message, OptionRef
from assocnet.graph.engines import open_store
from assocnet.loaders.study import Study
from assocnet.pipeline.build import log_cleaning_summary, run_build
from assocnet.pipeline.datasets import load_inputs, resolve_build_inputs
from assocnet.pipeline.guards import DEMO_FILE, BuildOrigin, is_demo
from assocnet.pipeline.inputs import Inputs, describe_inputs
from assocnet.pipeline.withdrawals import WithdrawalOverrides
from assocnet.services.guidance import list_fitting_analyses
from assocnet.services.study import list_cleaning_counts
lazy from assocnet.simulated import SETTINGS, simulate

log = logging.getLogger(__name__)

_EXAMPLE_COUNT = 8


def build_graph(inputs: Inputs, options: BuildOptions, settings: Mapping[str, Any]) -> str:
    """Build and publish the graph, and return the database's address."""
    project = load_project(options.config, settings)
    resolved = resolve_build_inputs(inputs, project, settings)
    address = resolve_database_address(options.db, project.db or DEFAULT_DATABASE)
    origin = BuildOrigin(
        uses_settings_inputs=resolved.is_from_settings_file,
        uses_settings_database=_is_project_database(address, project),
        patterns=resolved.patterns,
    )
    if project.has_implicit_cloze and "cloze" in (project.settings.only or ["cloze"]):
        log.warning(
            Message(
                t"The build includes the cloze study {project.settings.cloze}, because it is in the project's "
                t"directory. To omit it, move the file or name another with {OptionRef('cloze')}."
            )
        )
    with open_store(address) as store:
        overrides = WithdrawalOverrides(options.restore_withdrawn, options.confirm_exclusions)
        run_build(resolved.sources, resolved.settings, store, options.force, origin, overrides)
    return address


def _is_project_database(address: str, project: Project) -> bool:
    """Return whether `address` is the database that the settings file names, or uses by default."""
    if not project.path:
        return False
    project_addresses = [str(project.db or DEFAULT_DATABASE), resolve_database_address(None, project.db)]
    return expand_home(address).resolve() in {expand_home(item).resolve() for item in project_addresses}


def build_demo(options: DemoOptions) -> str:
    """Build the simulated study, and return the database's address."""
    address = resolve_database_address(options.db)
    with open_store(address) as store, tempfile.TemporaryDirectory() as directory:
        previous_build = store.read_build()
        if previous_build and not is_demo(previous_build) and not options.force:
            raise InputError(
                t"{address} holds a graph of your own data. Choose another {OptionRef('db')}, "
                t"or replace it with {OptionRef('force', True)}."
            )
        Path(directory).chmod(0o755)  # the database inherits its input's restrictions, and this input is public
        simulate().to_csv(Path(directory, DEMO_FILE), index=False)
        origin = BuildOrigin(is_simulated=True)
        run_build([Path(directory, DEMO_FILE)], parse_settings(SETTINGS), store, options.force, origin)
    return address


def inspect_inputs(inputs: Inputs, options: InspectOptions, settings: Mapping[str, Any]) -> pd.DataFrame:
    """Return how a build would read and clean the inputs, or each row that it would drop."""
    project = load_project(options.config, settings)
    resolved = resolve_build_inputs(inputs, project, settings)
    describe_inputs(resolved.sources)  # raises for a duplicate file
    study = load_inputs(resolved.sources, resolved.settings)
    log_cleaning_summary(study)
    if options.dropped:
        return study.cleaning_log.list_dropped()
    totals = list_cleaning_counts(study.cleaning_counts)
    totals += [{"item": item, "value": value} for item, value in _summarise_study(study).items()]
    analyses = list_fitting_analyses(study.counts, study.responses, study.is_undirected)
    totals += [{"item": f"next: {command}", "value": purpose} for command, purpose in analyses.items()]
    reading = study.reading_table[["file", "item", "value"]]
    return pd.concat([reading, pd.DataFrame(totals, dtype=object).assign(file="all")], ignore_index=True)


def _summarise_study(study: Study) -> dict[str, object]:
    counts = study.counts
    summary: dict[str, object] = dict(counts.get_sizes())
    if study.is_undirected:
        return {name: value for name, value in summary.items() if name != "stimuli"}
    summary["first stimuli"] = format_list(counts.words[counts.is_stimulus], _EXAMPLE_COUNT)
    top_indices = (-counts.frequency).argsort(kind="stable")[:_EXAMPLE_COUNT]
    summary["commonest reactions"] = format_list(counts.words[top_indices[counts.frequency[top_indices] > 0]])
    if study.responses:
        summary["respondents"] = study.responses.respondent_count
        for name, attribute_type in study.responses.attribute_types.items():
            values = sorted(study.responses.answers[name].dropna().unique())
            is_range = attribute_type != "text" and values
            summary[f"{name} ({attribute_type})"] = (
                f"{values[0]} to {values[-1]}" if is_range else format_list(values, _EXAMPLE_COUNT)
            )
    return summary
