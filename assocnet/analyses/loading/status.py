"""A graph's size, its builds, and what its build cleaned."""

lazy import json

lazy import pandas as pd

from assocnet.analyses.context import AnalysisContext
from assocnet.analyses.registry import Task, register_analysis
from assocnet.analyses.result import Result
lazy from assocnet.analyses.exclusions import mask_count
lazy from assocnet.loaders.cleaning_log import list_cleaning_counts
lazy from assocnet.pipeline.history import read_history

_SIZE_COLUMNS = ("answers", "respondents", "stimuli", "words", "pairs")


@register_analysis("status", Task.LOAD, direction="unchecked", title="Size of the study")
def get_status(context: AnalysisContext) -> Result:
    """Say which build this is, and how much it holds.

    Columns
    -------
    build_id: The build's identifier
    answers, respondents, stimuli, words, pairs: The number of these in the selection
    finished_at: When the build ended, in UTC

    Examples
    --------
    >>> net.status()["answers"].item()
    24000
    """
    build = sizes = context.snapshot.build
    if context.selection:
        sizes = context.get_counts().get_sizes() | {"respondents": context.get_responses().respondent_count}
    row = {"build_id": build["id"], **{name: sizes.get(name) for name in _SIZE_COLUMNS}}
    table = pd.DataFrame([row | {"finished_at": build["finished_at"]}]).astype({"respondents": "Int64"})
    return Result(table.assign(stimuli=pd.array([None], "Int64")) if context.is_undirected else table)


@register_analysis("status", Task.LOAD, direction="unchecked", switch="history", title="History of builds")
def list_builds(context: AnalysisContext) -> Result:
    """List the builds, the newest first, with their inputs, settings and what changed.

    Columns
    -------
    build_id: The build's identifier
    answers, respondents, stimuli: The number of these in the build
    finished_at: When the build ended, in UTC
    changes: How it differs from the previous build
    version: The version of assocnet that made it
    inputs, settings: Its files and settings, as JSON

    Examples
    --------
    >>> net.history()["changes"].tolist()
    ['first build']
    """
    table = pd.DataFrame(read_history(context.snapshot.store)[::-1]).rename(columns={"id": "build_id"})
    return Result(table.astype({"respondents": "Int64"}))


@register_analysis(direction="unchecked")
def summarize_cleaning(context: AnalysisContext) -> Result:
    """Count the rows that the build loaded, dropped for each reason, and changed in each step.

    Columns
    -------
    item: What happened to the rows
    value: The number of rows

    Examples
    --------
    >>> net.cleaning().values.tolist()
    [['loaded', 24000]]
    """
    rows = list_cleaning_counts(json.loads(context.snapshot.build["cleaning"]))
    return Result(pd.DataFrame([row | {"value": mask_count(row["value"], context.file_min_group)} for row in rows]))
