"""Log repair, on copies of a real server's logs. tests/endurance.py fills a disk and restarts the server."""

import errno
import json
import os
import random
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest

import assocnet
from assocnet.graph.neo4j import distribution, log_repair
from assocnet.graph.neo4j.log_repair import BLOCK_BYTES, HEADER_BYTES, find_duplicate_offset, find_torn_offset
from tests.helpers import find_free_port, get_error_message, get_rows

PREALLOCATED_SPACE = bytes(4096)


@pytest.fixture(scope="module")
def logs(server):
    """The system database's transaction log and checkpoint log, without their preallocated space."""
    directory = assocnet.LocalServer().home / "data/transactions/system"
    transactions, checkpoints = (
        (directory / name).read_bytes().rstrip(b"\0") for name in ("neostore.transaction.db.0", "checkpoint.0")
    )
    record_size = log_repair._get_record_size(checkpoints + PREALLOCATED_SPACE, HEADER_BYTES)
    assert transactions[0] == checkpoints[0] == log_repair.LOG_FORMAT
    assert record_size, "CHECKPOINT_RECORD_BYTES lacks the record size of this Neo4j version"
    return transactions, (checkpoints + PREALLOCATED_SPACE)[: HEADER_BYTES + record_size]


def find_duplicate_offset_by_scan(content):
    content = content.rstrip(b"\0")
    offsets = range(0, len(content) - log_repair.MINIMUM_DUPLICATE_BYTES + 1, BLOCK_BYTES)
    return next((offset for offset in offsets if content[offset:] in content[:offset]), None)


def test_committed_transaction_is_kept_at_every_block_alignment(logs):
    transactions = logs[0]
    for padding_size in range(BLOCK_BYTES):
        content = bytes(padding_size) + transactions
        assert find_duplicate_offset(content) is None
        assert find_duplicate_offset(content + PREALLOCATED_SPACE) is None


def test_whole_or_partial_duplicate_is_removed_and_commits_are_kept(logs):
    rng = random.Random(0)
    for _ in range(200):
        committed = bytes(rng.randrange(BLOCK_BYTES)) + logs[0]
        written = rng.randbytes(BLOCK_BYTES * rng.randint(1, 8) + -len(committed) % BLOCK_BYTES)
        duplicate = written[: rng.choice([len(written), rng.randint(32, len(written))])]
        content = committed + written + duplicate + rng.choice([b"", PREALLOCATED_SPACE])
        assert find_duplicate_offset(content) == find_duplicate_offset_by_scan(content) == len(committed + written)


def test_only_an_incomplete_last_checkpoint_is_removed(logs):
    checkpoints = logs[1]
    record = checkpoints[HEADER_BYTES:]
    for suffix in (b"", PREALLOCATED_SPACE):
        assert find_torn_offset(checkpoints + record + suffix) is None
        for size in (1, 100, len(record) - 5):
            for copy_count in (1, 2):
                assert find_torn_offset(checkpoints + record[:size] * copy_count + suffix) == len(checkpoints)
    assert find_torn_offset(checkpoints + record[::-1] + record) is None
    assert find_torn_offset(checkpoints + record[::-1] * 5) is None


@pytest.fixture
def damaged_server(logs, tmp_path, monkeypatch):
    """A stopped server with damaged logs, and the expected content of each log that a repair changes."""
    transactions, checkpoints = logs
    torn_log = transactions[: len(transactions) // BLOCK_BYTES * BLOCK_BYTES] + random.Random(0).randbytes(BLOCK_BYTES)
    corrupt_log = torn_log + torn_log[-300:]
    contents = {
        "neo4j/neostore.transaction.db.9": corrupt_log,
        "neo4j/neostore.transaction.db.10": corrupt_log,
        "neo4j/neostore.transaction.db.10.backup": corrupt_log,
        "neo4j/checkpoint.0": checkpoints + checkpoints[HEADER_BYTES:200],
        "system/neostore.transaction.db.0": transactions,
        "system/checkpoint.0": b"",
    }
    monkeypatch.setenv("ASSOCNET_HOME", str(tmp_path))
    server = assocnet.LocalServer()
    directory = server.home / "data/transactions"
    for name, content in contents.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content)
    write_state(server, log_repair.TESTED_VERSIONS[-1])
    return server, {
        directory / "neo4j/neostore.transaction.db.10": torn_log,
        directory / "neo4j/checkpoint.0": checkpoints,
    }


def write_state(server, version):
    (server.home / "state.json").write_text(json.dumps({"port": find_free_port(), "heap": "1g", "version": version}))


def read_logs(server):
    return {path: path.read_bytes() for path in server.home.glob("data/transactions/*/*")}


def assert_repair_is_refused(server, expected_message):
    original_logs = read_logs(server)
    assert expected_message in get_error_message("server", "repair", status=1)
    assert read_logs(server) == original_logs
    assert not list(server.home.glob("log-backup-*"))


def test_failed_start_changes_no_log_and_names_the_repair_command(damaged_server, monkeypatch):
    server, _ = damaged_server
    original_logs = read_logs(server)
    server.password_file.touch()
    monkeypatch.setattr(distribution, "find_java", lambda version: sys.executable)  # exits on Java's arguments
    monkeypatch.setattr(distribution, "fetch_class_path", lambda version: [])
    assert "`assocnet server repair`" in get_error_message("server", "start", status=1)
    assert read_logs(server) == original_logs


def test_repair_copies_and_truncates_only_the_newest_damaged_logs(damaged_server, caplog):
    server, repaired_logs = damaged_server
    original_logs = read_logs(server)
    rows = get_rows("server", "repair")
    assert read_logs(server) == original_logs | repaired_logs
    assert [(Path(row["file"]), row["removed_bytes"], Path(row["backup"]).read_bytes()) for row in rows] == [
        (path, len(original_logs[path]) - len(content), original_logs[path]) for path, content in repaired_logs.items()
    ]
    assert get_rows("server", "repair") == []
    assert "no file was changed" in caplog.text
    assert len(list(server.home.glob("log-backup-*"))) == 1


def test_repair_changes_nothing_if_the_last_copy_fails(damaged_server, monkeypatch):
    full_disk_error = OSError(errno.ENOSPC, "No space left on device")
    monkeypatch.setattr(os, "fsync", Mock(side_effect=[None, full_disk_error]))
    assert_repair_is_refused(damaged_server[0], "No space left on device")


def test_repair_refuses_an_untested_or_unknown_version(damaged_server):
    server, _ = damaged_server
    write_state(server, "2027.01.0")
    assert_repair_is_refused(server, "Neo4j 2027.01.0 wrote the logs")
    (server.home / "state.json").unlink()
    assert_repair_is_refused(server, "Cannot tell which Neo4j version")


def test_repair_refuses_an_untested_log_format(damaged_server):
    server, _ = damaged_server
    (server.home / "data/transactions/system/checkpoint.0").write_bytes(b"\x0a")
    assert_repair_is_refused(server, "has log format 10")


def test_repair_refuses_a_running_server(server):
    assert "The server is running" in get_error_message("server", "repair", status=1)
