"""The commands that analyse the lists of answers to one stimulus."""

import logging
from typing import Any

import assocnet
from assocnet.cli.commands import PLOT, PLOT_MIN_GROUP, add_analysis
from assocnet.config.common import MIN_GROUP
from assocnet.config.zones import CooccurrenceOptions, ZonesOptions

log = logging.getLogger(__name__)


@add_analysis("zones", ZonesOptions, PLOT, PLOT_MIN_GROUP)
def run_zones(network: assocnet.Network, plot: str | None = None, min_group: int = MIN_GROUP, **arguments: Any) -> Any:
    """A stimulus's core and peripheral reactions, by count and mean position.

    \b
    assocnet zones welfare --min-count 10 --plot zones.pdf
    """
    return _present_result(network.zones(**arguments), plot, min_group)


@add_analysis("cooccurrence", CooccurrenceOptions, PLOT, PLOT_MIN_GROUP)
def run_cooccurrence(
    network: assocnet.Network, plot: str | None = None, min_group: int = MIN_GROUP, **arguments: Any
) -> Any:
    """The pairs of reactions that the same people gave to a stimulus.

    \b
    assocnet cooccurrence welfare --tree --plot tree.pdf
    assocnet cooccurrence welfare --ordered
    """
    return _present_result(network.cooccurrences(**arguments), plot, min_group)


def _present_result(result: Any, plot: str | None, min_group: int) -> Any:
    """Log the summary, save the figure if `plot` is a path, and return the table."""
    log.info("%s", result.summary)
    if plot:
        result.plot(plot, min_group=min_group)
    return result.table
