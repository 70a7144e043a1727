"""The size, path lengths and clustering of the network."""

from typing import Annotated

lazy import numpy as np
lazy import pandas as pd

from assocnet.analyses import Advice, AnalysisContext, Result, Suggestion, Task, register_analysis
from assocnet.analyses.list_networks.options import EstimatorChoice, ListStimulus, MinListCount
from assocnet.analyses.network.graphs import GraphChoice, check_graph, get_direction_rule
from assocnet.analyses.options import BuildSeed, Undirected
from assocnet.analyses.prose.result import DescribedResult
from assocnet.config.common import AllowFewStimuli
from assocnet.config.options import FROM_BUILD, Option
from assocnet.core import limits
from assocnet.core.errors import FEW_STIMULI_ADVICE, FewStimuliError
from assocnet.core.messages import Message, OptionRef
from assocnet.core.numbers.formatting import format_part
lazy from assocnet.analyses.list_networks.network import choose_list_network
lazy from assocnet.analyses.network.structure_findings import describe_structure, describe_structure_methods
lazy from assocnet.analyses.sufficiency import is_allowed_by_build
lazy from assocnet.analytics.structure.graphs import select_subgraph
lazy from assocnet.analytics.structure.summary import describe_network
lazy from assocnet.analytics.sufficiency import is_component_representative
lazy from assocnet.core.responses import Counts

_PATH_COLUMNS = ("path_length", "path_length_se", "diameter", "random_path_length", "small_world")
_CLUSTERING_COLUMNS = ("clustering", "random_clustering", "modularity")
_SAMPLE_SIZE_REMARK = Message(
    t"These measures depend strongly on the number of answers, so a difference from another selection or from the "
    t"whole study may only reflect their sizes. Compare only samples of equal size, as {OptionRef('by')} does."
)


@register_analysis(
    "network",
    Task.NETWORK,
    examples=[{"graph": "normed", "undirected": True}, {"stimulus": "animals", "estimator": "tmfg"}],
    advice=[
        Advice(21, "measures path lengths and clustering", lambda study: study.is_sufficient("network"), True),
        Advice(21, "estimates a network from the lists for a stimulus that you name", lambda study: study.has_lists),
    ],
    direction=get_direction_rule,
    title="Structure of the network",
    needs=["network"],
    suggestions=[Suggestion("Structure of the network", needs=["network"])],
)
def summarize_network(
    context: AnalysisContext,
    graph: GraphChoice = "all",
    undirected: Undirected = False,
    random: Annotated[int, Option("Number of random graphs to average.", minimum=0, maximum=limits.REFITS)] = 1,
    seed: BuildSeed = FROM_BUILD,
    allow_few_stimuli: AllowFewStimuli = False,
    *,
    stimulus: ListStimulus = None,
    estimator: EstimatorChoice = None,
    min_count: MinListCount = None,
    sources: Annotated[
        int | None,
        Option("Estimate path lengths from this many random words.", minimum=100, default_text="all words"),
    ] = None,
) -> Result:
    """Measure the network's size, path lengths, clustering and modularity, beside random graphs.

    Columns
    -------
    nodes, edges, components: The number of these in the graph
    mean_degree: The mean number of a word's outgoing links or, in an undirected graph, of its neighbours
    path_length, diameter: The mean and the longest shortest path; NaN if the largest component is too small
    path_length_se: With `sources`, the standard error of an estimated path length, which has no diameter
    clustering: The mean share of a word's pairs of neighbours that are linked; `note` says why if it is NaN
    reciprocity: The share of edges whose reverse exists; NaN if the links have no direction
    component_nodes: The number of words in the largest component
    random_path_length, random_clustering: The means over the random graphs
    small_world: The ratio of the clustering to that of the random graphs, over the same ratio of path lengths
    modularity: The share of the links within Louvain communities, less that expected by chance; it ignores weights
    note: Why a value is missing, or what it applies to

    Notes
    -----
    Degrees count distinct neighbours, without loops. Path lengths are over the largest component (Steyvers &
    Tenenbaum 2005), and exact by default. The random graphs have the same degrees, and are made by rewiring (Maslov &
    Sneppen 2002).

    Examples
    --------
    >>> net.network(graph="normed", undirected=True)["nodes"].item()
    114
    """
    if network := choose_list_network(context):
        counts = Counts(network.counts.words, network.counts.matrix.astype(bool).astype(np.int64))
        undirected = True
    else:
        counts = select_subgraph(context.get_counts(), graph)
    row = describe_network(counts, undirected, random, seed, sources)
    note = f"The largest component has {format_part(int(row['component_nodes'] or 0), len(counts.words), 'word')}."
    try:
        if not network:
            check_graph(context, "network")
    except FewStimuliError as error:
        row |= dict.fromkeys(row.keys() & (_PATH_COLUMNS + _CLUSTERING_COLUMNS))
        note = f"{note} There are no path lengths, clustering or modularity. {error.reason}"
        context.advice.append(FEW_STIMULI_ADVICE)
    else:
        is_allowed = not network and (allow_few_stimuli or is_allowed_by_build(context, "network"))
        is_representative = is_component_representative(int(row["component_nodes"] or 0), counts, undirected)
        if row["path_length"] is None or not (is_representative or is_allowed):
            row |= dict.fromkeys(row.keys() & _PATH_COLUMNS)
            note = f"{note} That is too few for a path length of the graph."
            if not undirected:
                context.advice.append(Message(t"Try {OptionRef('undirected', True)}."))
        else:
            note = "" if row["component_nodes"] == row["nodes"] else f"{note} Path lengths are of that component."
    if network or context.is_undirected:
        row["reciprocity"] = None
    context.remarks += filter(None, [note, _SAMPLE_SIZE_REMARK if context.selection else ""])
    values = {name: np.nan if value is None else value for name, value in row.items()}
    options = context.options.replace(undirected=undirected)
    return DescribedResult(
        pd.DataFrame([values | {"note": " ".join(map(str, context.remarks))}]),
        lambda: describe_structure(row, options, network),
        lambda: describe_structure_methods(row, options, network),
        network.attrs if network else None,
    )
