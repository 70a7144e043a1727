"""The command line. Each command parses its arguments and calls an analysis, or the Python function of its name."""

from assocnet.api import cloze, corpus, network, standalone  # noqa: F401  # importing them registers their analyses
from assocnet.cli import building, collecting, repeating, serving  # noqa: F401
from assocnet.cli.analyses import add_analysis_commands
from assocnet.cli.application import main

add_analysis_commands()

__all__ = ["main"]
