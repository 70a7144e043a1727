"""What a study has: the names that an option can take, and the facts that decide which analyses apply."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import NamedTuple, get_args

import pandas as pd

from assocnet.analyses.answers.property_names import is_recognised_property
from assocnet.analyses.answers.property_values import list_properties
from assocnet.analyses.context import AnalysisContext
from assocnet.analyses.lists.themes import find_themes
from assocnet.analyses.scores.definitions import SCORES
from assocnet.analyses.screens.comparison_details import AttributeSummary, summarize_attribute
from assocnet.analyses.screens.stimulus import list_stimuli
from assocnet.analyses.similarity.models import METHODS
from assocnet.analyses.snapshot import Snapshot
from assocnet.analyses.sufficiency import find_insufficiency, is_allowed_by_build
from assocnet.analytics.sufficiency import NetworkMeasure, has_multiple_answers, is_few_stimuli_study
from assocnet.analytics.themes.theme_valence import find_valence_name
from assocnet.config.common import MIN_GROUP
from assocnet.config.options import Referent
from assocnet.core.errors import InsufficientDataError
from assocnet.core.selection import Selection
from assocnet.queries.catalogue import load_catalogue

_MAX_EXAMINED_STIMULUS_COUNT = 50
_MAX_THEME_SEARCH_COUNT = 3


class StudyProfile(NamedTuple):
    """The facts of one build."""

    snapshot: Snapshot
    names: Mapping[Referent, Sequence[str]]  # the most suitable first; "word" has only a linked pair
    attributes: Sequence[AttributeSummary]
    group_attributes: Sequence[str]  # those that divide the respondents of a stimulus into groups that can be shown
    trend_attributes: Sequence[str]
    list_stimuli: Sequence[str]  # to which people gave several answers; those with themes first
    has_respondents: bool
    has_themes: bool
    has_few_stimuli: bool
    has_valence: bool
    insufficiencies: Mapping[str, str]  # why the data does not suffice, by network measure


def get_study_profile(snapshot: Snapshot) -> StudyProfile:
    """Return the profile of a build."""
    return snapshot.get_cached("study profile", lambda: _create_profile(AnalysisContext(snapshot, Selection(), True)))


def _create_profile(context: AnalysisContext) -> StudyProfile:
    snapshot = context.snapshot
    responses = None if snapshot.is_aggregated else context.get_responses("list_number", *snapshot.attribute_types)
    attributes = [summarize_attribute(context, name) for name in snapshot.attribute_types]
    trend_attributes = [item.name for item in attributes if item.is_trend_by_default]
    stimuli = list_stimuli(context).tolist()
    themed_stimuli = _read_themed_stimuli(snapshot)
    group_attributes, stimuli_with_lists = [], []
    if responses is not None:
        answers = responses.answers
        group_attributes = [
            item.name for item in attributes if not item.is_trend_by_default and _has_groups(answers, item.name)
        ]
        examined = sorted(stimuli, key=lambda word: word not in themed_stimuli)[:_MAX_EXAMINED_STIMULUS_COUNT]
        codes = answers["stimulus"].to_numpy()
        stimuli_with_lists = [
            word
            for word in examined
            if has_multiple_answers(responses.select_rows(codes == snapshot.words.get_loc(word)))
        ]
    has_few_stimuli = is_few_stimuli_study(responses)
    if not themed_stimuli and (snapshot.settings.get("only") or not has_few_stimuli):  # the build sought none
        candidates = stimuli_with_lists[:_MAX_THEME_SEARCH_COUNT]
        themed_stimuli = set(islice((word for word in candidates if _has_themes(context, word)), 1))
        stimuli_with_lists.sort(key=lambda word: word not in themed_stimuli)
    properties = list_properties(context)
    names: dict[Referent, Sequence[str]] = {
        "attribute": [*dict.fromkeys([*group_attributes, *trend_attributes, *snapshot.attribute_types])],
        "stimulus": [*dict.fromkeys([*stimuli_with_lists, *stimuli])],
        "word": _find_linked_words(context, stimuli[0]) if stimuli else [],
        "property": sorted(properties, key=lambda name: not is_recognised_property(name)),
        "dataset": [*snapshot.datasets],
        "model": [*METHODS, *snapshot.imported_models],
        "score": [*SCORES],
        "query": [*load_catalogue()],
    }
    return StudyProfile(
        snapshot,
        names,
        attributes,
        group_attributes,
        trend_attributes,
        stimuli_with_lists,
        has_respondents=responses is not None and (responses.respondent_count or 0) >= 2 * MIN_GROUP,
        has_themes=bool(themed_stimuli),
        has_few_stimuli=has_few_stimuli,
        has_valence=bool(find_valence_name(properties)),
        insufficiencies={
            measure: reason
            for measure in get_args(NetworkMeasure.__value__)
            if not is_allowed_by_build(context, measure) and (reason := find_insufficiency(context, measure))
        },
    )


def _has_groups(answers: pd.DataFrame, attribute: str) -> bool:
    """Return whether two values of `attribute` each have `MIN_GROUP` respondents who answered one stimulus."""
    sizes = answers.groupby(["stimulus", attribute], observed=True)["respondent"].nunique()
    return bool(sizes[sizes >= MIN_GROUP].index.get_level_values("stimulus").has_duplicates)


def _has_themes(context: AnalysisContext, stimulus: str) -> bool:
    try:
        return bool(find_themes(context, stimulus).table["theme"].notna().any())
    except InsufficientDataError:
        return False


def _read_themed_stimuli(snapshot: Snapshot) -> set[str]:
    cypher = "MATCH (t:ReactionTheme) RETURN DISTINCT t.stimulus"
    return {row[0] for row in snapshot.store.run_query(cypher)[1]}


def _find_linked_words(context: AnalysisContext, stimulus: str) -> list[str]:
    """Return `stimulus` and its most frequent other reaction."""
    counts = context.get_counts()
    row = pd.Series(counts.matrix[[counts.words.get_loc(stimulus)]].toarray()[0], counts.words).drop(stimulus)
    return [stimulus, *row.nlargest(1).index]
