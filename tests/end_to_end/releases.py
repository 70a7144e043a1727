"""The files and databases that releases wrote, in tests/fixtures, and the comparison with their recorded outputs."""

import json
import lzma
import shlex
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pandas as pd
import pytest

from tests.helpers import ROOT, get_rows


@dataclass
class Release:
    """The fixtures in one directory."""

    directory_name: str
    # By a command's first word, the columns that are not stored, and whose method has been corrected since the release.
    corrected_columns: dict[str, list[str]] = field(default_factory=dict)

    @cached_property
    def expected(self):
        """The rows and command outputs that the release gave, under `embedded`, `neo4j` and `cloze`."""
        return json.loads(self._read_bytes("expected.json"))

    def _read_bytes(self, name):
        return lzma.decompress((ROOT / "tests/fixtures" / self.directory_name / f"{name}.xz").read_bytes())

    def extract_file(self, name):
        Path(name).write_bytes(self._read_bytes(name))
        return name

    def restore_graph(self, engine, request):
        """Return the address of the released graph on `engine`, and the rows and outputs that it gave."""
        if engine == "embedded":
            return self.extract_file("graph.db"), self.expected[engine]
        address = request.getfixturevalue("neo4j")
        _restore_neo4j(request.getfixturevalue("admin"), json.loads(self._read_bytes("neo4j.json")))
        return address, self.expected[engine]

    def assert_same_table(self, actual, expected, command):
        """Later versions may add columns, and reword a verdict, which is derived from the other columns."""
        ignored_columns = ["verdict", *self.corrected_columns.get(command.split()[0], [])]
        expected = pd.DataFrame(expected).drop(columns=ignored_columns, errors="ignore")
        assert len(expected), command
        pd.testing.assert_frame_equal(pd.DataFrame(actual)[expected.columns], expected, rtol=1e-6, obj=command)

    def assert_same_outputs(self, expected, commands, *options):
        for command in commands:
            self.assert_same_table(get_rows(*shlex.split(command), *options), expected["commands"][command], command)


ENGINES = ["embedded", pytest.param("neo4j", marks=pytest.mark.slow)]
_CORRECTED_INTERVALS = {"norms": ["low", "respondent_low"], "cloze": ["low", "high", "gap_low", "gap_high"]}
FORMAT_1 = Release(
    "format_1",
    {
        "types": ["low", "high", "normalised_low", "normalised_high"],
        "powerlaw": ["truncated_power_law_p"],
        **_CORRECTED_INTERVALS,
    },
)
FORMAT_1_WITHDRAWAL = Release("format_1_withdrawal", _CORRECTED_INTERVALS)
FORMAT_3 = Release("format_3", _CORRECTED_INTERVALS)


def _restore_neo4j(admin, dump):
    """Create the dumped nodes, relationships, indexes and constraints with plain Cypher."""
    for statement in dump["schema"]:
        admin(statement.replace(" FOR ", " IF NOT EXISTS FOR ", 1))
    create_nodes = "UNWIND $nodes AS node CREATE (n:$(node[1])) SET n = node[2] RETURN node[0], elementId(n)"
    element_ids = dict(admin(create_nodes, nodes=dump["nodes"]))
    admin(
        """UNWIND $edges AS edge
        MATCH (a) WHERE elementId(a) = edge[0]
        MATCH (b) WHERE elementId(b) = edge[2]
        CREATE (a)-[r:$(edge[1])]->(b) SET r = edge[3]""",
        edges=[[element_ids[a], name, element_ids[b], properties] for a, name, b, properties in dump["edges"]],
    )


def count_rows(records):
    return Counter(json.dumps(record, sort_keys=True) for record in records)
