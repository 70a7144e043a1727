"""Chains of associations between two words."""

import math
from collections.abc import Iterator
from typing import Annotated

lazy import pandas as pd

from assocnet.analyses import Advice, AnalysisContext, Task, register_analysis, table_property
from assocnet.analyses.list_networks.options import EstimatorChoice, ListStimulus, MinListCount
from assocnet.analyses.options import Undirected
from assocnet.analyses.prose.result import DescribedResult
from assocnet.config.options import Option
from assocnet.core.numbers.formatting import format_count, format_quantity, quote_text
lazy from assocnet.analyses.list_networks.network import (
    choose_list_network,
    describe_list_network,
    find_node_code,
    name_list_network,
)
lazy from assocnet.analytics.list_networks.network import ListNetwork
lazy from assocnet.analytics.structure.graphs import drop_direction
lazy from assocnet.analytics.structure.walks import Chain, find_chains
lazy from assocnet.core.tables import DataFrame


@register_analysis(
    "path",
    Task.NETWORK,
    examples=[{"source": "trout", "target": "exam"}],
    advice=[Advice(24, "finds the chains between two words", lambda study: False, True)],
    direction="ignored",
    title="Chains between two words",
    main_options=["undirected"],
)
def find_paths(
    context: AnalysisContext,
    source: Annotated[str, Option("The first word of the chain.", is_positional=True, refers_to="word")],
    target: Annotated[str, Option("The last word of the chain.", is_positional=True, refers_to="word")],
    undirected: Undirected = False,
    *,
    stimulus: ListStimulus = None,
    estimator: EstimatorChoice = None,
    min_count: MinListCount = None,
) -> Paths:
    """Find the shortest and the strongest chain between two words.

    Columns
    -------
    kind: Whether this is the shortest or the strongest chain
    steps: Its number of links
    strength: The product of their strengths
    chain: Its words. An arrow points from a stimulus to its reaction, and a dash is a link without a direction

    Examples
    --------
    >>> net.path("doctor", "nurse")["chain"][0]
    'doctor → nurse'
    """
    network = choose_list_network(context)
    ends = find_node_code(context, network, source), find_node_code(context, network, target)
    if not network and not context.is_undirected:
        return Paths(find_chains(context.get_counts(), *ends, undirected))
    chains = find_chains(drop_direction(network.counts if network else context.get_counts()), *ends, undirected=True)
    return Paths([chain._replace(arrows=["–"] * len(chain.arrows)) for chain in chains], network)


def _describe_chains(shortest: Chain, strongest: Chain, network: ListNetwork | None) -> Iterator[str]:
    """Other chains may tie with these two, so neither is called the only one."""

    def format_chain(chain: Chain) -> str:
        return str(chain._replace(words=[*map(quote_text, chain.words)]))

    if not shortest.arrows:
        yield f"The chain begins and ends with {quote_text(shortest.words[0])}, so it has no steps."
        return
    medium = f"in {name_list_network(network)}" if network else "of association"
    yield (
        f"It took {format_count(len(shortest.arrows), 'step')} {medium} to get from "
        f"{quote_text(shortest.words[0])} to {quote_text(shortest.words[-1])}, by the chain {format_chain(shortest)}."
    )
    link_strengths = "strengths" if "–" in shortest.arrows else "forward strengths"
    strength = f"Its strength, the product of its links’ {link_strengths}, was {format_quantity(shortest.strength)}"
    if math.isclose(shortest.strength, strongest.strength):
        yield f"{strength}, and no chain was stronger."
    else:
        yield (
            f"{strength}; the highest strength, {format_quantity(strongest.strength)}, was that of "
            f"{format_chain(strongest)}."
        )


def _describe_list_methods(network: ListNetwork) -> Iterator[str]:
    yield from describe_list_network(network)
    yield (
        "A link’s strength is its weight as a share of the weights of a word’s links, taking the higher of its two "
        "words’ shares. A chain’s strength is the product of its links’ strengths, and decides between equally short "
        "chains."
    )


class Paths(DescribedResult):
    """The shortest and the strongest chain between two words."""

    def __init__(self, chains: list[Chain], network: ListNetwork | None = None) -> None:
        super().__init__(
            chains,
            lambda: _describe_chains(chains[0], chains[1], network),
            (lambda: _describe_list_methods(network)) if network else None,
            network.attrs if network else None,
        )

    @table_property
    def table(self) -> DataFrame:
        """A row for each chain."""
        rows = [(chain.kind, len(chain.arrows), chain.strength, str(chain)) for chain in self.details]
        return pd.DataFrame(rows, columns=["kind", "steps", "strength", "chain"])
