"""The findings and methods of `network`, `hubs` and `communities`."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from assocnet.analyses.list_networks.network import describe_list_network, name_list_network
from assocnet.analyses.network.graphs import GRAPH_NAMES
from assocnet.analyses.prose.phrases import UNTESTED_GROUPS, describe_grouping, format_median
from assocnet.analyses.prose.ranking import describe_ranking, find_cutoff, rank_groups, rank_rows
from assocnet.config.options import Arguments
from assocnet.core.numbers.formatting import (
    format_coefficient,
    format_count,
    format_number,
    format_parameter,
    format_quantity,
    format_share,
    quote_text,
    to_sentence,
)
lazy from assocnet.analytics.list_networks.network import ListNetwork
lazy from assocnet.analytics.structure.communities import STABILITY_SEED_COUNT
lazy from assocnet.analytics.structure.pagerank import DAMPING
lazy from assocnet.analytics.structure.rewiring import SWEEP_COUNT

# The name and the definition of each measure of `hubs`.
_HUB_MEASURES = {
    "degree": ("degree", "the number of different words that it is linked to in either direction"),
    "in_degree": ("in-degree", "the number of different stimuli that evoked it"),
    "out_degree": ("out-degree", "the number of different reactions that it evoked"),
    "strength": ("strength", "the number of answers that link it to another word in either direction"),
    "pagerank": ("PageRank", "the share of time that a random walk along the associations spends at it"),
    "hub": ("hub score", "a measure of how strongly it evokes the words that many other hubs evoke"),
    "authority": ("authority score", "a measure of how strongly it is evoked by stimuli with central reactions"),
    "betweenness": ("betweenness", "the share of the shortest paths between other words that pass through it"),
}
_LIST_HUB_DEFINITIONS = {
    "degree": "the number of words that it is linked to",
    "strength": "the sum of the weights of its links",
    "pagerank": "the share of time that a random walk along the links spends at it",
}


def _define_hub_measure(measure: str, network: ListNetwork | None) -> tuple[str, str]:
    name, definition = _HUB_MEASURES[measure]
    return name, _LIST_HUB_DEFINITIONS.get(measure, definition) if network else definition


def _name_graph(graph: str, network: ListNetwork | None) -> str:
    return name_list_network(network) if network else GRAPH_NAMES[graph]


def _describe_graph(graph: str, network: ListNetwork | None) -> str:
    if network:
        return " ".join(describe_list_network(network))
    return (
        f"The analysis used {GRAPH_NAMES[graph]}, in which a link leads from a stimulus to each of its reactions other "
        "than itself."
    )


def describe_structure(row: Mapping[str, Any], options: Arguments, network: ListNetwork | None) -> Iterator[str]:
    """Describe the row of `summarize_network`, in which a missing value is None."""
    links = format_count(row["edges"], "undirected link" if options.undirected else "directed link")
    degree = "neighbours" if options.undirected else "outgoing links"
    yield to_sentence(
        f"{_name_graph(options.graph, network)} had {format_count(row['nodes'], 'word')} and {links}, so that a "
        f"word had {format_number(row['mean_degree'], 2)} {degree} on average"
    )
    baseline = "a random graph" if options.random == 1 else f"{options.random:,} random graphs"

    def compare_with_random(name: str, decimals: int | None) -> str:
        value = row[f"random_{name}"]
        return (
            "" if value is None else f", against {format_number(value, decimals)} in {baseline} with the same degrees"
        )

    if row["path_length"] is not None:
        scope = "two words"
        if row["component_nodes"] < row["nodes"]:
            scope = f"two of the {row['component_nodes']:,} words that could all reach each other"
        if row["diameter"] is None:
            detail = f"estimated from a sample of the words, standard error {format_number(row['path_length_se'], 4)}"
        else:
            detail = f"at most {row['diameter']:,}"
        yield (
            f"The shortest path between {scope} had {format_number(row['path_length'], 2)} steps on average "
            f"({detail}){compare_with_random('path_length', 2)}."
        )
    if row["clustering"] is not None:
        yield (
            "The clustering coefficient, the mean share of a word’s pairs of neighbours that are themselves linked, "
            f"was {format_number(row['clustering'])}{compare_with_random('clustering', None)}."
        )
    if row["small_world"] is not None:
        yield (
            f"The small-world index was {format_number(row['small_world'])}; it is 1 for a random graph, and higher if "
            "the clustering exceeds that of a random graph by a larger factor than the path length does."
        )
    if row["modularity"] is not None:
        yield (
            "The modularity, the share of the links within communities less the share expected by chance, was "
            f"{format_coefficient(row['modularity'])}; even a random graph has a partition with positive modularity."
        )


def describe_structure_methods(
    row: Mapping[str, Any], options: Arguments, network: ListNetwork | None
) -> Iterator[str]:
    """Describe how the row of `summarize_network` was computed."""
    yield _describe_graph(options.graph, network)
    if network:
        yield "The measures ignored the weights of the links."
    else:
        yield f"The links were unweighted, and their direction was {'ignored' if options.undirected else 'kept'}."
    if row["path_length"] is not None:
        component = "connected component" if options.undirected else "strongly connected component"
        extent = "exact, over all pairs of words"
        if row["diameter"] is None:
            extent = f"estimated from {options.sources:,} random words (seed {options.seed}) to all other words"
        yield f"Path lengths are {extent} in the largest {component} (Steyvers & Tenenbaum 2005)."
    if row["clustering"] is not None:
        yield (
            "The clustering coefficient is the mean of the words’ local coefficients, without regard to direction; a "
            "word with fewer than two neighbours counts as 0."
        )
    if row["random_clustering"] is not None:
        baseline = "one random graph" if options.random == 1 else f"the mean of {options.random:,} random graphs"
        yield (
            f"The baseline is {baseline} with the same degrees, made by rewiring (Maslov & Sneppen 2002) with "
            f"{SWEEP_COUNT} attempted swaps for each link and seed {options.seed}."
        )
    if row["small_world"] is not None:
        yield (
            "The small-world index is the clustering over that of the baseline, divided by the path length over that "
            "of the baseline (Humphries & Gurney 2008)."
        )
    if row["modularity"] is not None:
        yield (
            "The modularity is that of the partition of the undirected, unweighted graph by the Louvain method "
            f"(Blondel et al. 2008), with seed {options.seed}."
        )


def describe_hubs(table: pd.DataFrame, options: Arguments, network: ListNetwork | None) -> Iterator[str]:
    """Describe a result of `find_hubs`."""
    name, definition = _define_hub_measure(options.by, network)
    qualifier = f"with the highest {name} in {_name_graph(options.graph, network)}"

    def format_row(row: Any) -> tuple[str, ...]:
        return quote_text(row.word), format_quantity(row.score)

    def get_cutoff(rows: pd.DataFrame) -> float:
        return find_cutoff(rows, "score", options.top)

    if options.group:
        ranking = rank_groups(table, ["group"], "score", format_row, get_cutoff)
        yield f"By {options.group}, {describe_ranking('word', qualifier, ranking)}."
    else:
        yield to_sentence(
            describe_ranking("word", qualifier, rank_rows(table, "score", format_row, 5, get_cutoff(table)))
        )
    if "sample_size" in table:
        definition += f", here as expected in {format_count(table['sample_size'].iloc[0], 'answer')} of each group"
    elif "method" in table and (table["method"] != "exact").any():
        definition += ", here estimated from a sample of the paths"
    yield f"A word’s {name} is {definition}."
    if options.group:
        yield UNTESTED_GROUPS


def describe_hub_methods(
    table: pd.DataFrame, options: Arguments, is_undirected: bool, network: ListNetwork | None
) -> Iterator[str]:
    """Describe how a result of `find_hubs` was computed."""
    name, definition = _define_hub_measure(options.by, network)
    yield _describe_graph(options.graph, network)
    if is_undirected and not network:
        yield "The pairs have no direction, so each link counted both ways."
    yield f"Words were ranked by their {name}, which for a word is {definition}."
    if options.by == "pagerank":
        yield (
            f"PageRank (Brin & Page 1998) followed each link in proportion to its {'weight' if network else 'count'}, "
            f"with a damping factor of {format_parameter(DAMPING)}."
        )
    elif options.by in ("hub", "authority"):
        yield "The scores are those of HITS (Kleinberg 1999), with links weighted by their counts, and sum to 1."
    elif options.by == "betweenness":
        samples = [text.removeprefix("sampled: ") for text in table["method"].unique() if text != "exact"]
        extent = f"from a random sample of {' or '.join(samples)}, with seed {options.seed}" if samples else "exactly"
        yield f"Betweenness (Brandes 2001) was computed over unweighted paths, {extent}."
    yield from describe_grouping(options.group, options.min_group)
    if "sample_size" in table:
        yield (
            f"A group’s {name} is its expected value in {format_count(table['sample_size'].iloc[0], 'answer')}, the "
            "smallest group’s number, drawn without replacement."
        )


def describe_communities(communities: pd.DataFrame, graph: str, network: ListNetwork | None) -> Iterator[str]:
    """Describe the communities' `size` and `label`, and their `modularity` and `stability` if the table has those."""
    word_count = communities["size"].sum()
    meaning = "are mostly linked to each other" if network else "mostly evoke each other"
    yield (
        f"The {word_count:,} words of {_name_graph(graph, network)} fell into "
        f"{format_count(len(communities), 'community', 'communities')} (groups of words that {meaning}), "
        f"with {format_median(communities['size'], unit='word')}."
    )

    def format_row(row: Any) -> tuple[str, ...]:
        return f"that of {quote_text(row.label)}", f"{format_share(row.size / word_count)} of the words"

    ranking = rank_rows(communities, "size", format_row, 2)
    yield to_sentence(describe_ranking("largest community", "", ranking, "largest communities"))
    if "modularity" in communities:
        yield (
            f"The modularity, the share of the links’ weight within communities less the share expected by chance, was "
            f"{format_coefficient(communities['modularity'].iloc[0])}; it was not tested, and even a random graph has "
            "a partition with positive modularity."
        )
        yield (
            "A community’s stability, its overlap from 0 to 1 with the closest one when the search is repeated with "
            f"other seeds, was {format_median(communities['stability'], format_coefficient)}."
        )


def describe_community_methods(options: Arguments, network: ListNetwork | None) -> Iterator[str]:
    """Describe how a result of `find_communities` was computed."""
    yield _describe_graph(options.graph, network)
    if not network:
        yield "The links were made undirected, and weighted by the summed counts of both directions."
    yield (
        "The weighted graph was partitioned by the Louvain method (Blondel et al. 2008) at a resolution of 1, with "
        f"seed {options.seed} and a refinement at each level, and any disconnected community was split into its "
        "components."
    )
    if not options.words:
        yield (
            "A community is named after its words of highest strength. Its stability is its mean Jaccard index with "
            f"the most similar community under each of the next {STABILITY_SEED_COUNT} seeds."
        )
