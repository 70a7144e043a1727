"""The build stage that stores which reactions respondents gave in one list."""

from contextlib import suppress

import pandas as pd

from assocnet.analytics.sufficiency import has_multiple_answers, is_few_stimuli_study
from assocnet.core.errors import InsufficientDataError
from assocnet.core.responses import Responses
from assocnet.graph.schema import Graph
lazy from assocnet.analytics.themes.cooccurrence import count_cooccurrences
lazy from assocnet.analytics.themes.lists import find_merged_lists

_MIN_STORED_RESPONDENTS = 2


def add_cooccurrence_edges(graph: Graph, responses: Responses | None, is_requested: bool) -> None:
    """Add a CO_OCCURS edge for each repeated pair of each stimulus's frequent reactions, from the more frequent one.

    Unless `is_requested`, only a study with few stimuli and several answers a person gets edges.
    """
    if not is_requested and not is_few_stimuli_study(responses):
        return
    if responses is None or not has_multiple_answers(responses):
        raise InsufficientDataError("Co-occurrence needs respondent ids and several answers from each person.")
    tables = []
    columns_of_lists = responses.answers.filter(["stimulus", "respondent", "list_number", "position", "reaction"])
    for stimulus, answers in columns_of_lists.groupby("stimulus"):
        with suppress(InsufficientDataError):  # fewer than two of its reactions are repeated
            pairs = count_cooccurrences(answers[~find_merged_lists(answers)], None).pairs
            is_stored = pairs["respondents"] >= _MIN_STORED_RESPONDENTS
            tables.append(pairs[is_stored].assign(stimulus=responses.words[stimulus]))
    if any(map(len, tables)):
        columns = dict(pd.concat(tables, ignore_index=True).astype({"stimulus": "category"}).items())
        graph.add_edges("CO_OCCURS", (columns.pop("reaction"), columns.pop("other")), columns)
