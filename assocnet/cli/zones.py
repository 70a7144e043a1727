"""The commands that analyse the lists of answers to one stimulus."""

import logging
from typing import Any

import assocnet
from assocnet.cli.commands import PLOT, add_analysis
from assocnet.config.zones import CooccurrenceOptions, ZonesOptions

log = logging.getLogger(__name__)


@add_analysis("zones", ZonesOptions, PLOT)
def run_zones(network: assocnet.Network, plot: str | None = None, **arguments: Any) -> Any:
    """A stimulus's core and peripheral reactions, by count and mean position.

    \b
    assocnet zones welfare --min-count 10 --plot zones.pdf
    """
    return _present_result(network.zones(**arguments), plot)


@add_analysis("cooccurrence", CooccurrenceOptions, PLOT)
def run_cooccurrence(network: assocnet.Network, plot: str | None = None, **arguments: Any) -> Any:
    """The pairs of reactions that the same people gave to a stimulus.

    \b
    assocnet cooccurrence welfare --tree --plot tree.pdf
    assocnet cooccurrence welfare --ordered
    """
    return _present_result(network.cooccurrences(**arguments), plot)


def _present_result(result: Any, plot: str | None) -> Any:
    """Log the summary, save the figure if `plot` is a path, and return the table."""
    log.info("%s", result.summary)
    if plot:
        result.plot(plot)
    return result.table
