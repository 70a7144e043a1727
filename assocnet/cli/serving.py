"""The commands that serve pages, and those for a local Neo4j."""

from typing import Any

lazy import pandas as pd

import assocnet
from assocnet.analyses.registry import Task
from assocnet.cli.commands import add_command, list_fields
from assocnet.config.common import DEFAULT_CLOZE_STORE
from assocnet.core.files import PathLike


@add_command("ui", Task.LOAD, lambda: list_fields(assocnet.serve_ui), prints_table=False)
def run_ui(**arguments: Any) -> None:
    """Do a whole study in the browser, from its files to a report.

    \b
    assocnet ui my-study
    """
    assocnet.serve_ui(**arguments)


@add_command("explore", Task.PUBLISH, lambda: list_fields(assocnet.Network.explore, assocnet.open), prints_table=False)
def run_explore(**arguments: Any) -> None:
    """Serve a page on this machine for clicking through the network."""
    with assocnet.open(arguments.pop("db", None)) as network:
        network.explore(**arguments)


@add_command(
    "cloze play", Task.EXPERIMENT, lambda: list_fields(assocnet.Cloze.play, assocnet.Cloze.__init__), prints_table=False
)
def run_play(store: PathLike = DEFAULT_CLOZE_STORE, **arguments: Any) -> None:
    """Serve the game, in which people answer the items."""
    assocnet.Cloze(store).play(**arguments)


@add_command("server start", Task.SERVER, lambda: list_fields(assocnet.LocalServer.start))
def run_start(**arguments: Any) -> Any:
    """Start the server, downloading it the first time.

    \b
    assocnet server start && export ASSOCNET_DB=bolt://127.0.0.1:7687
    """
    return [assocnet.LocalServer().start(**arguments)]


@add_command("server stop", Task.SERVER, list)
def run_stop() -> Any:
    """Stop the server. Its data stays."""
    return [assocnet.LocalServer().stop()]


@add_command("server repair", Task.SERVER, list)
def run_repair() -> Any:
    """Repair the stopped server's logs after a full disk. It copies them first.

    \b
    assocnet server stop && assocnet server repair && assocnet server start
    """
    return pd.DataFrame(assocnet.LocalServer().repair(), columns=["file", "removed_bytes", "backup"])


@add_command("server status", Task.SERVER, list)
def run_status() -> Any:
    """Whether the server is running, and where."""
    return [assocnet.LocalServer().status()]
