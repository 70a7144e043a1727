"""The command that groups reactions by meaning."""

from typing import Any

import click

import assocnet
from assocnet.cli.commands import PLOT, PLOT_MIN_GROUP, add_analysis
from assocnet.config.common import MIN_GROUP
from assocnet.config.themes import ThemesOptions

_SHOW = click.Option(
    ["--show"],
    type=click.Choice(["table", "summary"]),
    default="table",
    show_default=True,
    help="A row for each reaction, or for each theme.",
)


@add_analysis("themes", ThemesOptions, _SHOW, PLOT, PLOT_MIN_GROUP)
def run_themes(
    network: assocnet.Network, show: str, plot: str | None = None, min_group: int = MIN_GROUP, **arguments: Any
) -> Any:
    """Group a stimulus's reactions by meaning.

    \b
    assocnet themes welfare --show summary --plot themes.png
    assocnet themes --format csv > themes.csv
    assocnet build answers.csv --theme-table themes.csv
    """
    theme_map = network.map_themes(**arguments)
    if plot:
        theme_map.plot(plot, min_group=min_group)
    return getattr(theme_map, show)
