"""The command line. Each command parses its arguments and calls the Python function of the same name."""

from assocnet.cli import (
    building,
    cloze,
    comparison,
    datasets,
    embeddings,
    norms,
    pairs,
    properties,
    reliability,
    server,
    siblings,
    structure,
    studies,
    themes,
    viewing,
    zones,
)
from assocnet.cli.application import main

__all__ = [
    "building",
    "cloze",
    "comparison",
    "datasets",
    "embeddings",
    "main",
    "norms",
    "pairs",
    "properties",
    "reliability",
    "server",
    "siblings",
    "structure",
    "studies",
    "themes",
    "viewing",
    "zones",
]
