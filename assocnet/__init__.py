"""Word-association research on a graph database.

>>> import assocnet
>>> net = assocnet.build("study.csv", db="study.db")  # doctest: +SKIP
>>> net.where(gender="female").norms("work")  # doctest: +SKIP
"""

from typing import Any

from assocnet.core.errors import AssocnetError, InputError
from assocnet.core.version import __version__ as __version__
lazy from assocnet.api.building import build, demo, init, inspect, schedule
lazy from assocnet.api.cloze import Cloze
lazy from assocnet.api.collection import Collection
lazy from assocnet.api.corpus import Corpus
lazy from assocnet.api.network import Network, open
lazy from assocnet.api.notebook import CypherMagic
lazy from assocnet.api.repeating import run_analyses
lazy from assocnet.api.standalone import bleach, evaluate, plan_sample_size, power_law, profile, thesaurus
lazy from assocnet.api.ui import serve_ui
lazy from assocnet.graph.neo4j.server import LocalServer
lazy from assocnet.studies.profiling.transformer import Bleacher

__all__ = [
    "AssocnetError",
    "Bleacher",
    "Cloze",
    "Collection",
    "Corpus",
    "InputError",
    "LocalServer",
    "Network",
    "bleach",
    "build",
    "demo",
    "evaluate",
    "init",
    "inspect",
    "open",
    "plan_sample_size",
    "power_law",
    "profile",
    "run_analyses",
    "schedule",
    "serve_ui",
    "thesaurus",
]


def load_ipython_extension(shell: Any) -> None:
    """Register `%%cypher`. IPython calls this for `%load_ext assocnet`."""
    shell.register_magics(CypherMagic)
