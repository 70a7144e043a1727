"""Groups of densely linked words."""

from typing import Annotated

lazy import pandas as pd

from assocnet.analyses import Advice, AnalysisContext, Result, Task, register_analysis
from assocnet.analyses.list_networks.options import EstimatorChoice, ListStimulus, MinListCount
from assocnet.analyses.network.graphs import GraphChoice, check_graph, get_direction_rule
from assocnet.analyses.options import BuildSeed
from assocnet.analyses.prose.result import DescribedResult
from assocnet.config.common import AllowFewStimuli
from assocnet.config.options import FROM_BUILD, Option
lazy from assocnet.analyses.list_networks.network import choose_list_network
lazy from assocnet.analyses.network.structure_findings import describe_communities, describe_community_methods
lazy from assocnet.analytics.structure.communities import (
    compute_community_stability,
    compute_modularity,
    detect_communities,
)
lazy from assocnet.analytics.structure.graphs import select_subgraph, symmetrise_counts

_LABEL_WORD_COUNT = 6


@register_analysis(
    "communities",
    Task.NETWORK,
    advice=[Advice(23, "finds densely linked groups of words", lambda study: False, True)],
    direction=get_direction_rule,
    title="Communities of words",
    needs=["communities"],
)
def find_communities(
    context: AnalysisContext,
    words: Annotated[bool, Option("Give a row for each word instead of each community.")] = False,
    graph: GraphChoice = "all",
    seed: BuildSeed = FROM_BUILD,
    allow_few_stimuli: AllowFewStimuli = False,
    *,
    stimulus: ListStimulus = None,
    estimator: EstimatorChoice = None,
    min_count: MinListCount = None,
) -> Result:
    """Find groups of words that mostly evoke each other.

    Columns
    -------
    community: The community's number
    size, label: Its number of words, and the strongest of them
    modularity: The modularity of the whole partition
    stability: The mean Jaccard index with the closest community under other seeds
    word, strength: With `words`, each word and the summed weights of its links, which for associations are their counts

    Notes
    -----
    The Louvain method (Blondel et al. 2008) partitions the undirected graph, weighted by the counts of both directions.

    Raises
    ------
    If the stimuli are too few for communities that differ from them.

    Examples
    --------
    >>> len(net.communities())
    11
    """
    if not (network := choose_list_network(context)):
        check_graph(context, "communities")
    counts = network.counts if network else select_subgraph(context.get_counts(), graph)
    weights = symmetrise_counts(counts)
    labels = detect_communities(weights, seed)
    table = pd.DataFrame({"community": labels, "word": counts.words, "strength": weights.sum(axis=1)})
    table = table.sort_values(["community", "strength"], ascending=[True, False], kind="stable", ignore_index=True)
    options = context.options
    if not words:
        stability = compute_community_stability(weights, labels, seed)
        table = _summarize_members(table).assign(modularity=compute_modularity(weights, labels), stability=stability)
    return DescribedResult(
        table,
        lambda: describe_communities(_summarize_members(table) if words else table, graph, network),
        lambda: describe_community_methods(options, network),
        network.attrs if network else None,
    )


def _summarize_members(table: pd.DataFrame) -> pd.DataFrame:
    """Return each community's `size` and `label`. `table` has its words by descending strength."""
    members = table.groupby("community")["word"]
    return members.agg(size="size", label=lambda words: ", ".join(words.head(_LABEL_WORD_COUNT))).reset_index()
