"""The commands for reliability and sample sizes."""

import logging
from typing import Any

import click

import assocnet
from assocnet.cli.commands import PLOT, WHERE, add_analysis, add_command, check_unused, get_optional_field, open_network
from assocnet.config.common import MIN_GROUP, DatabaseOptions
from assocnet.config.reliability import EffectPlanOptions, NormsPlanOptions, ReliabilityOptions, SampleSizeOptions
from assocnet.core.errors import InputError
from assocnet.core.messages import OptionRef

log = logging.getLogger(__name__)

_PLANNING_FIELDS = {name: field for name, field in SampleSizeOptions.get_fields().items() if name != "seed"}
_PLANNING_FIELDS["by"] = get_optional_field(SampleSizeOptions, "by")


@add_analysis(
    "reliability",
    click.Argument(["further_groups"], nargs=-1, metavar=""),  # the B of `--groups A B`
    ReliabilityOptions,
    click.Option(["--show"], type=click.Choice(["table", "overall", "curve"]), help="The table to print."),
    PLOT,
    *_PLANNING_FIELDS.values(),
)
def run_reliability(network: assocnet.Network, further_groups: tuple[str, ...] = (), **arguments: Any) -> Any:
    """Split-half reliability, and the respondents needed for a target or from a pilot.

    \b
    assocnet reliability --target 0.9 --plot reliability.png
    assocnet reliability --where position=1 --show curve
    assocnet reliability --by gender --power 0.8
    """
    if further_groups and "groups" not in arguments:
        raise InputError(t"Got the extra word {further_groups[0]!r}. Name groups after {OptionRef('groups')}.")
    if "by" in arguments:
        if names := sorted(arguments.keys() - SampleSizeOptions.get_fields().keys()):
            raise InputError(
                t"{OptionRef(names[0])} can't be used with {OptionRef('by')}, which plans a comparison. For one "
                t"group's reliability, select it with {OptionRef('where')}."
            )
        return network.estimate_sample_size(groups=arguments.pop("groups", ()) + further_groups, **arguments)
    plot = arguments.pop("plot", None)
    min_group = arguments.pop("min_group", MIN_GROUP) if plot else MIN_GROUP
    if names := sorted(arguments.keys() & _PLANNING_FIELDS.keys()):
        raise InputError(t"{OptionRef(names[0])} plans a comparison, so it needs {OptionRef('by')}.")
    show = arguments.pop("show", "table")
    reliability = network.reliability(**arguments)
    log.info("%s", reliability.verdict)
    if plot:
        reliability.plot(plot, min_group=min_group)
    return getattr(reliability, show)


@add_command(
    "plan",
    get_optional_field(NormsPlanOptions, "stimulus"),
    EffectPlanOptions,
    NormsPlanOptions,
    DatabaseOptions,
    WHERE,
)
def run_plan(**arguments: Any) -> Any:
    """The respondents needed to detect a stated difference, with no pilot.

    With a STIMULUS, the graph's norms give the reactions. Otherwise no graph is needed. To plan from a pilot, use
    `assocnet reliability --by`.

    \b
    assocnet plan --effect-size 0.5
    assocnet plan --share 0.2 --difference 0.1
    assocnet plan cat bread --difference 0.1 --db usf.db
    """
    if "stimulus" not in arguments:
        if names := sorted(arguments.keys() - EffectPlanOptions.get_fields().keys()):
            raise InputError(t"{OptionRef(names[0])} plans from a graph's norms, so it needs a STIMULUS.")
        return assocnet.plan_sample_size(**arguments)
    check_unused(arguments, {*NormsPlanOptions.get_fields(), "db", "where"}, "a STIMULUS")
    with open_network(arguments) as network:
        return network.plan_sample_size(**vars(NormsPlanOptions(**arguments)))
