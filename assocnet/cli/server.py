"""The commands for a local Neo4j."""

from typing import Any

import click
lazy import pandas as pd

import assocnet
from assocnet.cli.application import main
from assocnet.cli.commands import add_command
from assocnet.config.server import ServerOptions

_SERVER = click.Group("server", help="Run Neo4j Community on this machine, without Docker. It needs Java.")
main.add_command(_SERVER)


@add_command("start", ServerOptions, group=_SERVER)
def run_start(**arguments: Any) -> Any:
    """Start the server, downloading it the first time.

    \b
    assocnet server start && export ASSOCNET_DB=bolt://127.0.0.1:7687
    """
    return [assocnet.LocalServer().start(**arguments)]


@add_command("stop", group=_SERVER)
def run_stop() -> Any:
    """Stop the server. Its data stays."""
    return [assocnet.LocalServer().stop()]


@add_command("repair", group=_SERVER)
def run_repair() -> Any:
    """Repair the stopped server's logs after a full disk. It copies them first.

    \b
    assocnet server stop && assocnet server repair && assocnet server start
    """
    return pd.DataFrame(assocnet.LocalServer().repair(), columns=["file", "removed_bytes", "backup"])


@add_command("status", group=_SERVER)
def run_status() -> Any:
    """Whether the server is running, and where."""
    return [assocnet.LocalServer().status()]
