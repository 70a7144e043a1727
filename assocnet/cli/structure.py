"""The commands that measure the network's structure."""

from contextlib import ExitStack
from typing import Any

import click

import assocnet
from assocnet.cli.commands import PLOT, PLOT_MIN_GROUP, WHERE, add_analysis, add_command, check_unused, open_network
from assocnet.config.common import MIN_GROUP, DatabaseOptions
from assocnet.config.structure import (
    CommunitiesOptions,
    CountsPowerLawOptions,
    HubsOptions,
    NetworkOptions,
    PathOptions,
    PowerLawOptions,
    SpreadOptions,
)


@add_analysis("network", NetworkOptions)
def run_network(network: assocnet.Network, **arguments: Any) -> Any:
    """Size, path length and clustering, beside a random graph.

    \b
    assocnet network --graph normed --undirected
    """
    return network.network(**arguments)


@add_command(
    "powerlaw",
    PowerLawOptions,
    click.Option(["--values"], metavar="FILE", help="Fit these counts, one on each line, with no database."),
    PLOT,
    PLOT_MIN_GROUP,
    DatabaseOptions,
    WHERE,
)
def run_powerlaw(
    values: str | None = None, plot: str | None = None, min_group: int = MIN_GROUP, **arguments: Any
) -> Any:
    """Fit a power law to the degrees, and test it.

    \b
    assocnet powerlaw --degree total --graph normed --plot degrees.pdf
    """
    with ExitStack() as stack:  # saving the figure of a selection reads the graph
        if values:
            arguments.pop("db", None)
            check_unused(arguments, CountsPowerLawOptions.get_fields(), "--values")
            fit = assocnet.power_law(values, **arguments)
        else:
            fit = stack.enter_context(open_network(arguments)).power_law(**arguments)
        if plot:
            fit.plot(plot, min_group=min_group)
    return [fit.to_row()]


@add_analysis("hubs", HubsOptions)
def run_hubs(network: assocnet.Network, **arguments: Any) -> Any:
    """The most central words.

    \b
    assocnet hubs --by pagerank --top 10 --group gender
    """
    return network.hubs(**arguments)


@add_analysis("communities", CommunitiesOptions)
def run_communities(network: assocnet.Network, **arguments: Any) -> Any:
    """Groups of words that mostly evoke each other."""
    return network.communities(**arguments)


@add_analysis("path", PathOptions)
def run_path(network: assocnet.Network, **arguments: Any) -> Any:
    """The shortest and the strongest chain between two words.

    \b
    assocnet path trout exam
    """
    return network.path(**arguments)


@add_analysis("spread", SpreadOptions)
def run_spread(network: assocnet.Network, words: tuple[str, ...], **arguments: Any) -> Any:
    """Spread activation from some words.

    \b
    assocnet spread doctor school --steps 5 --decay 0.1
    """
    return network.spread(*words, **arguments)
