"""The commands that compare groups of respondents."""

import logging
from typing import Any

import click

import assocnet
from assocnet.cli.commands import PLOT, add_analysis
from assocnet.config.comparison import CompareOptions, ComparisonPlotOptions, TypesOptions
from assocnet.core.errors import InputError

log = logging.getLogger(__name__)


@add_analysis(
    "compare",
    click.Argument(["further_groups"], nargs=-1, metavar=""),  # the B of `--groups A B`
    CompareOptions,
    click.Option(
        ["--show"],
        type=click.Choice(["table", "overall", "drivers", "diversity", "within-themes"]),
        default="table",
        show_default=True,
        help="The table to print.",
    ),
    ComparisonPlotOptions.get_fields()["word"],
    PLOT,
)
def run_compare(
    network: assocnet.Network,
    show: str,
    groups: tuple[str, ...] = (),
    further_groups: tuple[str, ...] = (),
    word: str | None = None,
    plot: str | None = None,
    **arguments: Any,
) -> Any:
    """Test for differences between groups and for trends, overall and for each stimulus.

    \b
    assocnet compare --by gender --stratify specialization
    assocnet compare --by age --groups 18..25 26..40 --word work --show drivers
    assocnet compare --by age --trend --adjust gender --plot trend.png
    assocnet compare --by party --property valence
    """
    if further_groups and not groups:
        raise InputError(
            f"Got the extra word {further_groups[0]!r}. Name groups after --groups, or a stimulus after --word."
        )
    if word and show == "overall":
        raise InputError("--word can't be used with --show overall. Leave one of them out.")
    comparison = network.comparison(groups=groups + further_groups, **arguments)
    stimulus = word and comparison.find_stimulus(word)
    table = getattr(comparison, show.replace("-", "_"))
    if show in ("table", "overall"):
        log.info("%s", comparison.verdict)
    if plot:
        comparison.plot(plot, word)
    return table[table["stimulus"] == stimulus] if word else table


@add_analysis("types", TypesOptions, PLOT)
def run_types(network: assocnet.Network, plot: str | None = None, **arguments: Any) -> Any:
    """How syntagmatic and how paradigmatic the answers are.

    \b
    assocnet types --ngrams bigrams.txt --thesaurus wordnet.xml.gz --by gender
    """
    types = network.association_types(**arguments)
    if plot:
        types.plot(plot)
    return types.table
