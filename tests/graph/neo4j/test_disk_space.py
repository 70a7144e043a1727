"""Writes stop before the disk is full. Only the free-space figure is simulated; tests/endurance.py fills a disk."""

import pytest

import assocnet
from assocnet.graph.engines import open_store
from assocnet.graph.neo4j import disk_space
from tests.helpers import SMALL_STUDY, get_error_message, get_rows, write_file


@pytest.mark.slow
def test_build_and_import_stop_before_writing(neo4j, admin, monkeypatch):
    expected = get_rows("build", write_file("a.csv", SMALL_STUDY), "--only", "load", "--db", neo4j)
    write_file("t.csv", "cat,dog,0.9\n")
    for free_bytes in (0, disk_space.RESERVED_BYTES + 1):
        monkeypatch.setattr(disk_space, "get_free_bytes", lambda directory, free_bytes=free_bytes: free_bytes)
        for arguments in (["build", "a.csv", "--only", "load", "--force"], ["import", "news", "--triples", "t.csv"]):
            assert "Not enough disk space" in get_error_message(*arguments, "--db", neo4j, status=1)
    assert get_rows("status", "--db", neo4j) == expected


@pytest.mark.slow
@pytest.mark.parametrize(("free_bytes", "has_staged_data"), [(disk_space.RESERVED_BYTES, False), (0, True)])
def test_build_stops_when_the_disk_fills_during_the_write(neo4j, admin, monkeypatch, free_bytes, has_staged_data):
    def count_staged_nodes():
        return store.run_query("MATCH (n:AssocnetStaged) RETURN count(n)")[1][0][0]

    arguments = ["build", write_file("a.csv", SMALL_STUDY), "--only", "load", "--force", "--db", neo4j]
    expected = get_rows(*arguments)
    with open_store(neo4j) as store:
        with monkeypatch.context() as patch:
            patch.setattr(disk_space, "get_free_bytes", lambda directory: free_bytes if count_staged_nodes() else 10**9)
            assert "Not enough disk space" in get_error_message(*arguments, status=1)
        assert get_rows("status", "--db", neo4j) == expected
        assert bool(count_staged_nodes()) == has_staged_data
        get_rows(*arguments)
        assert count_staged_nodes() == 0


def test_server_does_not_start_on_a_full_disk(tmp_path, monkeypatch):
    monkeypatch.setattr(disk_space, "get_free_bytes", lambda directory: 0)
    with pytest.raises(assocnet.AssocnetError, match="Not enough disk space"):
        assocnet.LocalServer(tmp_path).start()
