"""The methods for large networks, applied to the demo study by lowering their size limits."""

import pandas as pd
import pytest

from assocnet.analyses.network import stored_tree
from assocnet.analyses.report import network as report_network
from assocnet.analyses.snapshot import Snapshot
from assocnet.analytics.siblings.tree import SiblingTree


@pytest.fixture
def allow_stored_tree(monkeypatch):
    monkeypatch.setattr(stored_tree, "_MIN_WORDS", 0)
    monkeypatch.setattr(Snapshot, "get_cached", lambda self, key, compute: compute())


def test_stored_tree_equals_the_computed_one(demo, request, monkeypatch):
    expected = demo.sibling_tree()
    request.getfixturevalue("allow_stored_tree")
    monkeypatch.delattr(SiblingTree, "from_contexts")
    actual = demo.sibling_tree()
    assert actual.newick() == expected.newick()
    for name in ("groups", "subtrees"):
        pd.testing.assert_frame_equal(getattr(actual, name)(), getattr(expected, name)())
    table = expected.table()
    pd.testing.assert_frame_equal(
        actual.table(), table[table["threshold"].isin(actual.thresholds)].reset_index(drop=True)
    )


@pytest.mark.usefixtures("allow_stored_tree")
def test_stored_tree_is_not_used_for_other_answers_or_options(demo, monkeypatch):
    monkeypatch.delattr(SiblingTree, "from_parents")
    assert demo.where(gender="female").sibling_tree().thresholds
    for options in [{"min_count": 30}, {"thresholds": [0.3]}, {"linkage": "pooled"}]:
        assert demo.sibling_tree(**options).thresholds


@pytest.mark.slow
def test_report_states_that_a_path_length_is_estimated(demo, monkeypatch, tmp_path):
    monkeypatch.setattr(report_network, "_MAX_EXACT_PATH_WORDS", 0)
    monkeypatch.setattr(report_network, "_PATH_SOURCE_COUNT", 100)
    demo.report(tmp_path / "report.html")
    text = (tmp_path / "report.html").read_text()
    assert "estimated from a sample of the words, standard error 0.0" in text
    assert "Path lengths are estimated from 100 random words" in text
