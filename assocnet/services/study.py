"""What a graph holds: its size, history, words, answers and groups."""

import json
from collections.abc import Mapping
from typing import Any

import pandas as pd
lazy import networkx as nx

from assocnet.config.comparison import GroupSizesOptions
from assocnet.config.norms import WordsOptions
from assocnet.config.options import Options
from assocnet.core.selection import Selection
from assocnet.core.text import fold_variants
from assocnet.services.context import AnalysisContext
from assocnet.services.exclusions import mask_count
lazy from assocnet.analytics.structure.graphs import to_networkx, to_undirected_networkx
lazy from assocnet.pipeline.history import read_history

_SIZE_COLUMNS = ("answers", "respondents", "stimuli", "words", "pairs")


def narrow_selection(context: AnalysisContext, conditions: Mapping[str, object]) -> Selection:
    """Return the selection with further conditions. Raise InputError if no answer meets them."""
    snapshot = context.snapshot
    selection = context.selection.add_conditions(conditions, snapshot.attribute_types, snapshot.settings["language"])
    if selection and str(selection) not in snapshot.built_models:
        AnalysisContext(snapshot, selection).get_responses()
    return selection


def list_models(context: AnalysisContext, options: Options) -> list[str]:
    """Return the names of the models that have NEIGHBOUR edges."""
    return context.snapshot.built_models + context.snapshot.imported_models


def list_attributes(context: AnalysisContext, options: Options) -> list[str]:
    """Return the names of the respondent attributes."""
    return list(context.snapshot.attribute_types)


def get_status(context: AnalysisContext, options: Options) -> pd.DataFrame:
    """Return one row with the build's id and the selection's size."""
    build = sizes = context.snapshot.build
    if context.selection:
        sizes = context.get_counts().get_sizes() | {"respondents": context.get_responses().respondent_count}
    row = {"build_id": build["id"], **{name: sizes.get(name) for name in _SIZE_COLUMNS}}
    table = pd.DataFrame([row | {"finished_at": build["finished_at"]}]).astype({"respondents": "Int64"})
    return table.assign(stimuli=pd.array([None], "Int64")) if context.is_undirected else table


def get_history(context: AnalysisContext, options: Options) -> pd.DataFrame:
    """Return a row for each build, the newest first."""
    table = pd.DataFrame(read_history(context.snapshot.store)[::-1]).rename(columns={"id": "build_id"})
    return table.astype({"respondents": "Int64"})


def get_cleaning_summary(context: AnalysisContext, options: Options) -> pd.DataFrame:
    """Return the number of rows that the build loaded, dropped and changed."""
    rows = list_cleaning_counts(json.loads(context.snapshot.build["cleaning"]))
    return pd.DataFrame([row | {"value": mask_count(row["value"], context.file_min_group)} for row in rows])


def list_cleaning_counts(record: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Flatten a stored cleaning record into rows of `item` and `value`."""
    counts = {"loaded": record["loaded"]}
    for action in ("dropped", "changed"):
        counts |= {f"{action}: {reason}": count for reason, count in record[action].items()}
    return [{"item": item, "value": value} for item, value in counts.items()]


def list_answers(context: AnalysisContext, options: Options) -> pd.DataFrame:
    """Return a row for each selected answer, with its respondent's attributes and its measures."""
    names = [*context.snapshot.attribute_types, *context.snapshot.answer_measures]
    responses = context.get_responses("list_number", "position", "raw", *names)
    table = responses.answers[["respondent", "stimulus", "list_number", "position", "reaction", "raw", *names]]
    if table["list_number"].isna().all():
        table = table.drop(columns="list_number")
    table = table.sort_values(list(table.columns), ignore_index=True)
    table = table.astype(dict.fromkeys(table.select_dtypes("category"), "str"))
    return table.assign(**{end: responses.words[table[end]] for end in ("stimulus", "reaction")})


def list_words(context: AnalysisContext, options: WordsOptions) -> pd.DataFrame:
    """Return the selection's words that have a prefix, in sorted order."""
    words = context.snapshot.words
    is_match = words.map(fold_variants).str.startswith(context.snapshot.normalise_text(options.start))
    if context.selection:
        is_match &= context.get_counts().answers + context.get_counts().frequency > 0
    return pd.DataFrame({"word": words[is_match][: options.top]})


def count_group_sizes(context: AnalysisContext, options: GroupSizesOptions) -> pd.DataFrame:
    """Return the respondents and answers for each value of an attribute."""
    attribute = context.find_attribute(options.by)
    responses = context.get_responses(attribute)
    context.exclude_answers(responses, responses.answers[attribute].isna().to_numpy(), f"no {attribute}")
    groups = responses.answers.groupby(attribute, observed=True)["respondent"]
    return groups.agg(respondents="nunique", answers="size").rename_axis("value").reset_index()


def create_networkx_graph(context: AnalysisContext, options: Options) -> nx.Graph:
    """Return the selection's network as a NetworkX graph."""
    return (to_undirected_networkx if context.is_undirected else to_networkx)(context.get_counts())
