"""Spreading activation."""

from collections.abc import Iterable, Iterator
from typing import Annotated

lazy import numpy as np
lazy import pandas as pd

from assocnet.analyses import AnalysisContext, Result, Task, register_analysis
from assocnet.analyses.list_networks.options import EstimatorChoice, ListStimulus, MinListCount
from assocnet.analyses.options import WORDS_OPTION, CommandLimitedTop, Undirected
from assocnet.analyses.prose.ranking import describe_ranking, find_cutoff, rank_rows
from assocnet.analyses.prose.result import DescribedResult
from assocnet.config.options import Option, as_list
from assocnet.core import limits
from assocnet.core.errors import InputError
from assocnet.core.numbers.formatting import format_count, format_parameter, format_quantity, join_quoted, quote_text
lazy from assocnet.analyses.list_networks.network import (
    choose_list_network,
    describe_list_network,
    find_node_code,
    name_list_network,
)
lazy from assocnet.analytics.list_networks.network import ListNetwork
lazy from assocnet.analytics.structure.graphs import symmetrise_counts
lazy from assocnet.analytics.structure.walks import spread_activation


@register_analysis(
    "spread",
    Task.NETWORK,
    examples=[{"words": ["doctor", "school"], "steps": 5, "decay": 0.1}],
    direction="ignored",
    title="Spreading activation",
    initial_arguments={"words": ...},
)
def spread_from_words(
    context: AnalysisContext,
    *words: Annotated[
        str | Iterable[str], WORDS_OPTION._replace(help="Each starts with one unit of activation.", refers_to="word")
    ],
    retention: Annotated[
        float, Option("Share of its activation that a word keeps at each step.", minimum=0, maximum=1)
    ] = 0.5,
    decay: Annotated[float, Option("Share of the activation that is lost at each step.", minimum=0, maximum=1)] = 0.0,
    steps: Annotated[int, Option("Number of steps.", minimum=0, maximum=limits.STEPS)] = 3,
    undirected: Undirected = False,
    top: CommandLimitedTop = None,
    stimulus: ListStimulus = None,
    estimator: EstimatorChoice = None,
    min_count: MinListCount = None,
) -> Result:
    """Spread activation from some words along the associations.

    Columns
    -------
    word
    activation: The word's activation after the last step

    Notes
    -----
    At each step a word keeps a share of its activation, and divides the rest among its associates by their counts.

    Examples
    --------
    >>> net.spread("doctor", steps=1, top=1).values.tolist()
    [['doctor', 0.5]]
    """
    if not words:
        raise InputError("Give at least one word to spread activation from.")
    network = choose_list_network(context)
    counts = network.counts if network else context.get_counts()
    codes = [find_node_code(context, network, word) for word in as_list(words)]
    initial = np.bincount(codes, minlength=len(counts.words)).astype(float)
    links = symmetrise_counts(counts) if undirected or network else counts.links
    activation = spread_activation(links, initial, retention, decay, steps)
    table = pd.DataFrame({"word": counts.words, "activation": activation})[activation > 0]
    table = table.sort_values("activation", ascending=False, kind="stable", ignore_index=True).iloc[:top]
    sources = counts.words[initial > 0].tolist()
    return DescribedResult(
        table,
        lambda: _describe_activation(table, sources, steps, top, network),
        (lambda: _describe_list_methods(network, retention, decay)) if network else None,
        network.attrs if network else None,
    )


def _describe_list_methods(network: ListNetwork, retention: float, decay: float) -> Iterator[str]:
    yield from describe_list_network(network)
    yield (
        f"At each step a word kept a share of {format_parameter(retention)} of its activation, and divided the rest "
        f"among its neighbours by the weights of their links. A share of {format_parameter(decay)} was then lost."
    )


def _describe_activation(
    table: pd.DataFrame, sources: list[str], step_count: int, top: int | None, network: ListNetwork | None
) -> Iterator[str]:
    start = f"After {format_count(step_count, 'step')} of spreading activation from {join_quoted(sources)}"
    start += f" in {name_list_network(network)}" if network else ""
    if table.empty:
        yield f"{start}, no activation was left."
        return
    others = table[~table["word"].isin(sources)]
    ranking = rank_rows(
        others if len(others) else table,
        "activation",
        lambda row: (quote_text(row.word), format_quantity(row.activation)),
        cutoff=find_cutoff(table, "activation", top),
    )
    noun = "most activated other word" if len(others) else "most activated word"
    yield f"{start}, {describe_ranking(noun, '', ranking)}."
    yield "Activation is in units of the amount with which each starting word began."
