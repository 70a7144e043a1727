"""Log repair, on copies of a real server's logs. tests/endurance.py fills a disk and restarts the server."""

import random
from pathlib import Path

import pytest

import assocnet
from assocnet.graph.neo4j import log_repair
from assocnet.graph.neo4j.log_repair import BLOCK_BYTES, HEADER_BYTES, find_duplicate_offset, find_torn_offset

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


def test_start_repairs_only_the_newest_logs_of_a_known_format(logs, tmp_path, monkeypatch, caplog):
    transactions, checkpoints = logs
    torn_log = transactions[: len(transactions) // BLOCK_BYTES * BLOCK_BYTES] + random.Random(0).randbytes(BLOCK_BYTES)
    corrupt_log = torn_log + torn_log[-300:]
    contents = {  # before and after the start
        "neo4j/neostore.transaction.db.9": (corrupt_log, corrupt_log),
        "neo4j/neostore.transaction.db.10": (corrupt_log, torn_log),
        "neo4j/neostore.transaction.db.10.backup": (corrupt_log, corrupt_log),
        "neo4j/checkpoint.0": (checkpoints + checkpoints[HEADER_BYTES:200], checkpoints),
        "system/neostore.transaction.db.0": (b"\x0a" + corrupt_log[1:],) * 2,
        "system/checkpoint.0": (b"", b""),
    }
    server = assocnet.LocalServer(tmp_path)
    directory = Path(server.home, "data/transactions")
    for name, (content, _) in contents.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content)
    monkeypatch.setattr(server, "_launch_process", lambda state: None)
    server.start()
    for name, (_, expected) in contents.items():
        assert (directory / name).read_bytes() == expected, name
    assert caplog.text.count("No committed transaction was removed") == 2
