"""The commands of a collection."""

from typing import Any

import assocnet
from assocnet.analyses.registry import Task
from assocnet.cli.commands import add_command, list_fields
from assocnet.core.files import PathLike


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
