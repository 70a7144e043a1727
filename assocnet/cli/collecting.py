"""The commands of a collection."""

import re
from pathlib import Path
from typing import Any
lazy import logging

import click

import assocnet
from assocnet.analyses.registry import Task
from assocnet.cli.commands import add_command, list_fields
from assocnet.core.files import PathLike
lazy from assocnet.core.errors import format_list
lazy from assocnet.core.tables import DataFrame

_STATUS_TABLE = click.Option(
    ["--show"],
    type=click.Choice(["stimuli", "people", "quotas", "proposals"]),
    default="stimuli",
    show_default=True,
    help="The table to print.",
)


@add_command(
    "collect status",
    Task.EXPERIMENT,
    lambda: [
        _STATUS_TABLE,
        *list_fields(assocnet.Collection.get_status, assocnet.Collection.accept_stimuli, assocnet.Collection.__init__),
    ],
)
def run_status(show: str, accept: tuple[str, ...] = (), config: PathLike | None = None, **arguments: Any) -> DataFrame:
    """Show the progress, and propose new stimuli."""
    collection = assocnet.Collection(config)
    messages = []
    if accept:
        words = collection.accept_stimuli(accept)
        messages.append(f"Added to the stimuli: {format_list(words)}." if words else "These are already stimuli.")
    status = collection.get_status(**arguments)
    for message in [*messages, *status.findings]:
        logging.getLogger(__name__).info("%s", message, extra={"is_paragraph": True})
    return getattr(status, show)


@add_command(
    "collect init", Task.EXPERIMENT, lambda: list_fields(assocnet.Collection.init, assocnet.Collection.__init__)
)
def run_init(
    file: str | None = None, stimulus: tuple[str, ...] = (), config: PathLike | None = None, **arguments: Any
) -> Any:
    """Write a commented design into the settings file.

    \b
    assocnet collect init words.txt --stimuli-per-person 18 --answers 3
    assocnet collect init --stimulus animals fruits --seconds 60
    """
    if file and stimulus and not (Path(file).is_file() or re.search(r"\.[a-z]{3,4}$", file)):
        # Click takes the second word of `--stimulus A B` for FILE.
        stimulus = (stimulus[0], file, *stimulus[1:])
        file = None
    return assocnet.Collection(config).init(file, stimulus=stimulus, **arguments)


@add_command(
    "collect lists", Task.EXPERIMENT, lambda: list_fields(assocnet.Collection.write_lists, assocnet.Collection.__init__)
)
def run_lists(config: PathLike | None = None, **arguments: Any) -> Any:
    """Write balanced lists of stimuli, for paper or another survey tool.

    The files are lists.csv and lists.html, unless you name others.

    \b
    assocnet collect lists --count 120
    """
    return assocnet.Collection(config).write_lists(**arguments)


@add_command(
    "collect serve",
    Task.EXPERIMENT,
    lambda: list_fields(assocnet.Collection.serve, assocnet.Collection.__init__),
    prints_table=False,
)
def run_serve(config: PathLike | None = None, **arguments: Any) -> None:
    """Serve the task to participants."""
    assocnet.Collection(config).serve(**arguments)


@add_command(
    "collect export", Task.EXPERIMENT, lambda: list_fields(assocnet.Collection.export, assocnet.Collection.__init__)
)
def run_export(config: PathLike | None = None, **arguments: Any) -> Any:
    """Write every participant's answers as one table, which builds to the same graph as the store.

    \b
    assocnet collect export answers.csv
    """
    return [{"file": str(assocnet.Collection(config).export(**arguments))}]
