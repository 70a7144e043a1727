"""The commands that make a graph."""

import logging
from typing import Any

import click

import assocnet
from assocnet.cli.commands import add_command
from assocnet.config.build import BuildOptions, BuildSettings, DemoOptions, InitOptions, InspectOptions, ScheduleOptions
from assocnet.config.reading import ReadOptions
lazy from assocnet.cli.demo import summarise_demo

_FILES = click.Argument(["files"], nargs=-1)
_DATASET = BuildSettings.get_fields()["dataset"]


@add_command("build", _FILES, BuildOptions, BuildSettings)
def run_build(files: tuple[str, ...] = (), **arguments: Any) -> Any:
    """Read stimulus-reaction pairs, analyse them, and publish the graph.

    \b
    assocnet build answers.csv --slices gender --slices specialization
    assocnet build --dataset usf='usf/*' --dataset eat=eat/EAT.csv.gz
    """
    with assocnet.build(files, **arguments) as network:
        return network.status()


@add_command("inspect", _FILES, InspectOptions, _DATASET, ReadOptions)
def run_inspect(files: tuple[str, ...] = (), **arguments: Any) -> Any:
    """Show how files would be read and cleaned, without building.

    \b
    assocnet inspect export.xlsx --wide '*'
    """
    return assocnet.inspect(files, **arguments)


@add_command("demo", DemoOptions)
def run_demo(**arguments: Any) -> Any:
    """Build the bundled simulated study, and show what it found."""
    logging.getLogger("assocnet").setLevel(logging.WARNING)  # omit the build's summary and its hints about options
    with assocnet.demo(**arguments) as network:
        return summarise_demo(network)


@add_command("init", _FILES, InitOptions, _DATASET, ReadOptions)
def run_init(files: tuple[str, ...] = (), **arguments: Any) -> Any:
    """Write a commented assocnet.toml that reads these files with these options.

    \b
    assocnet init 'answers/*.csv' --language ru && assocnet build
    """
    return [{"file": str(assocnet.init(files, **arguments))}]


@add_command("schedule", ScheduleOptions, prints_table=False)
def run_schedule(**arguments: Any) -> None:
    """Build at the times of a cron expression, until stopped.

    \b
    assocnet schedule '0 3 * * *'
    """
    assocnet.schedule(**arguments)
