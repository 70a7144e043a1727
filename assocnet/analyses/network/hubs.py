"""The most central words."""

from collections.abc import Hashable
from typing import Annotated, Literal

lazy import pandas as pd

from assocnet.analyses import Advice, AnalysisContext, DirectionRule, Result, Suggestion, Task, register_analysis
from assocnet.analyses.list_networks.options import EstimatorChoice, ListStimulus, MinListCount
from assocnet.analyses.network.graphs import GraphChoice, check_graph, get_direction_rule
from assocnet.analyses.options import BuildSeed, MinGroup, Top
from assocnet.analyses.prose.result import DescribedResult
from assocnet.config.common import MIN_GROUP, AllowFewStimuli
from assocnet.config.options import FROM_BUILD, Arguments, Option
from assocnet.core.errors import FewStimuliError, InputError
from assocnet.core.messages import OptionRef
lazy from assocnet.analyses.disclosure import list_shown_groups, tabulate_groups
lazy from assocnet.analyses.list_networks.network import choose_list_network
lazy from assocnet.analyses.network.structure_findings import describe_hub_methods, describe_hubs
lazy from assocnet.analyses.sufficiency import is_allowed_by_build
lazy from assocnet.analytics.structure.betweenness import compute_betweenness
lazy from assocnet.analytics.structure.graphs import drop_direction, select_subgraph
lazy from assocnet.analytics.structure.hubs import compute_expected_degrees, compute_hub_scores
lazy from assocnet.analytics.sufficiency import NetworkMeasure, describe_insufficiency
lazy from assocnet.core.responses import Counts, Responses

type HubMeasure = Literal[
    "degree", "in_degree", "out_degree", "strength", "pagerank", "hub", "authority", "betweenness"
]
# Degrees and strength are plain counts, and have no minimum.
_HUB_ANALYSES: dict[str, NetworkMeasure] = {
    "pagerank": "hubs",
    "hub": "hubs",
    "authority": "hubs",
    "betweenness": "betweenness",
}
_SYMMETRIC_MEASURES = ("degree", "strength", "pagerank", "betweenness")


def _get_direction_rule(snapshot: object, options: Arguments) -> DirectionRule:
    is_symmetric = options.by in _SYMMETRIC_MEASURES and not options.group
    return get_direction_rule(snapshot, options) if is_symmetric else "required"


@register_analysis(
    "hubs",
    Task.NETWORK,
    examples=[{"by": "pagerank", "top": 10, "group": "gender"}],
    advice=[Advice(22, "finds the most central words", lambda study: study.is_sufficient("hubs"), True)],
    direction=_get_direction_rule,
    title="Central words",
    needs=["hubs"],
    main_options=["by"],
    suggestions=[Suggestion("The most central words", needs=["hubs"])],
)
def find_hubs(
    context: AnalysisContext,
    by: Annotated[
        HubMeasure, Option("The centrality measure.", parse=lambda name: str.replace(name, "-", "_"))
    ] = "degree",
    top: Top = 20,
    graph: GraphChoice = "all",
    group: Annotated[str | None, Option("Give the hubs for each value of this attribute.", metavar="ATTRIBUTE")] = None,
    min_group: MinGroup = MIN_GROUP,
    sources: Annotated[
        int | None,
        Option("Number of source words sampled for betweenness.", minimum=1, default_text="all, unless too many"),
    ] = None,
    seed: BuildSeed = FROM_BUILD,
    allow_few_stimuli: AllowFewStimuli = False,
    *,
    stimulus: ListStimulus = None,
    estimator: EstimatorChoice = None,
    min_count: MinListCount = None,
) -> Result:
    """List the most central words.

    Columns
    -------
    group, word
    score: The word's centrality. A group's degree is its expected value at `sample_size` answers
    method: Whether betweenness is exact or sampled
    observed, sample_size: A group's degree in all its answers, and the smallest group's number of answers

    Notes
    -----
    Degrees count distinct neighbours, without loops. PageRank (Brin & Page 1998) follows each association in
    proportion to its count.

    Raises
    ------
    If the stimuli are too few for PageRank, HITS or betweenness.

    Examples
    --------
    >>> net.hubs("in_degree", top=2)["word"].tolist()
    ['food', 'water']
    """
    measure = "total_degree" if by == "degree" else by
    network = choose_list_network(context)
    if network and by not in _SYMMETRIC_MEASURES:
        raise InputError(
            t"{OptionRef('by', by)} needs a direction, and a network from lists has none. Choose from: "
            t"{', '.join(_SYMMETRIC_MEASURES)}."
        )
    if measure in _HUB_ANALYSES and not network:
        check_graph(context, _HUB_ANALYSES[measure])
    word_count = context.snapshot.build["words"]
    top = min(top or word_count, word_count)
    needs_symmetry = measure in _HUB_ANALYSES and (bool(network) or context.is_undirected)
    options = context.options

    def create_result(table: pd.DataFrame) -> Result:
        return DescribedResult(
            table,
            lambda: describe_hubs(table, options, network),
            lambda: describe_hub_methods(table, options, needs_symmetry, network),
            network.attrs if network else None,
        )

    is_stored = graph == "all" and measure != "betweenness" and not needs_symmetry
    if is_stored and not context.selection and not group and not network:
        cypher = f"""MATCH (w:Word) WHERE w.{measure} IS NOT NULL
            RETURN w.text AS word, w.{measure} AS score ORDER BY score DESC, word LIMIT $top"""
        if len(stored_scores := context.snapshot.store.query_dataframe(cypher, {"top": top})):
            return create_result(stored_scores)

    def rank_words(counts: Counts, sample_size: int | None = None) -> pd.DataFrame:
        subgraph = select_subgraph(drop_direction(counts) if needs_symmetry else counts, graph)
        table = pd.DataFrame({"word": subgraph.words})
        if measure == "betweenness":
            table["score"], table["method"] = compute_betweenness(subgraph.links, seed, sources)
        else:
            table["score"] = compute_hub_scores(subgraph, measure)
        if sample_size and measure.endswith("_degree"):
            kind = measure.removesuffix("_degree")
            expected_degrees = compute_expected_degrees(subgraph, kind, int(counts.answers.sum()), sample_size)
            table = table.assign(observed=table["score"], score=expected_degrees, sample_size=sample_size)
        return table.sort_values("score", ascending=False, kind="stable", ignore_index=True).head(top)

    if not group:
        return create_result(rank_words(network.counts if network else context.get_counts()))
    groups = _select_hub_groups(context, group, context.options)
    sample_size = min(len(responses.answers) for responses in groups.values())
    return create_result(tabulate_groups(groups, lambda responses: rank_words(responses.counts, sample_size)))


def _select_hub_groups(context: AnalysisContext, attribute: str, options: Arguments) -> dict[Hashable, Responses]:
    """Return the answers in each group's shown cells, and exclude the groups that have too few stimuli."""
    groups = list_shown_groups(context, attribute, options.min_group)
    analysis = _HUB_ANALYSES.get(options.by)
    if not analysis or options.allow_few_stimuli or is_allowed_by_build(context, analysis):
        return groups
    attribute = context.find_attribute(attribute)
    reasons = {
        value: reason
        for value, group in groups.items()
        if (reason := describe_insufficiency(analysis, group.counts, f"The group {attribute}={value}"))
    }
    if len(reasons) == len(groups):
        raise FewStimuliError(next(iter(reasons.values())))
    responses = context.get_responses(attribute)
    is_excluded = responses.answers[attribute].isin(list(reasons)).to_numpy(bool)
    context.exclude_answers(responses, is_excluded, "the group has too few stimuli")
    return {value: group for value, group in groups.items() if value not in reasons}
