"""Unattended rebuilds: settings, data-loss guards, scheduling, crashes and resource limits."""

import gzip
import json
import re
import resource
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import assocnet
from assocnet.analyses.calls import create_call
from assocnet.config.settings_file import parse_settings, resolve_database_address
from assocnet.graph import schema
from assocnet.graph.engines import open_store
from assocnet.graph.neo4j import locks
from tests import endurance
from tests.helpers import ROOT, SMALL_STUDY, get_error_message, get_rows, run_cli, write_file
from tests.loaders import fuzzing

COMMAND = [sys.executable, "-m", "assocnet"]


def test_init_writes_usable_settings():
    Path("lab").mkdir()
    write_file('a "1".csv', SMALL_STUDY.replace("gender", "Q1"))
    get_rows("init", "a*.csv", "lab/my.toml", "--attribute", "gender=Q1", "--recode", "gender:male=м", "--positions", 1)
    with assocnet.build(config="lab/my.toml", only="load") as network:
        assert set(network.answers()["gender"].dropna()) == {"female", "м"}
    assert "already exists" in get_error_message("init", "lab/my.toml")


def test_every_example_in_the_template_is_a_valid_setting():
    template = (ROOT / "assocnet/config/template.toml").read_text(encoding="utf-8")
    examples = tomllib.loads(re.sub(r"(?m)^# (?=\w+ = |\[\[)", "", template))
    (entry,) = examples.pop("analysis")
    assert create_call(entry["command"], {"by": entry["by"]}).analysis.name == "compare_groups"
    settings = parse_settings({name: examples[name] for name in examples.keys() - {"inputs", "db"}})
    assert settings.max_missing == 0.6


def run_build():
    """Run `assocnet build`, and return the JSON summary that it logs."""
    log_lines = run_cli("build").stderr.splitlines()
    return json.loads(next(line for line in log_lines if line.startswith("{")))


@pytest.mark.slow
def test_build_logs_a_summary_and_rejects_data_loss(db):
    write_file("assocnet.toml", f'inputs = ["in*.csv"]\nonly = "load"\ndb = "{db}"\n')
    write_file("in1.csv", SMALL_STUDY)
    first_summary = run_build()
    assert (first_summary["outcome"], list(first_summary["stages"])) == ("built", ["read", "pairs", "publish"])
    assert run_build().items() >= {"outcome": "unchanged", "build_id": first_summary["build_id"]}.items()
    write_file("in1.csv", "".join(SMALL_STUDY.splitlines(keepends=True)[:3]))
    assert "cut short" in run_build()["error"]
    assert "cut short" in get_error_message("build", "in1.csv")
    Path("in1.csv").rename("other.csv")
    assert "no file" in get_error_message("build")
    assert get_rows("status")[0]["build_id"] == first_summary["build_id"]
    Path("other.csv").rename("in2.csv")
    assert get_rows("build", "--force", "--seed", 1)[0]["answers"] == 2
    new_record, old_record = get_rows("status", "--history")
    assert new_record["changes"].startswith(
        "answers 7 → 2; respondents 4 → 1; added: in2.csv; removed: in1.csv; settings: seed"
    )
    assert old_record["build_id"] == first_summary["build_id"]
    assert len(json.loads(old_record["inputs"])[0]["sha256"]) == 64


def test_excluded_respondent_is_deleted_by_a_rebuild(db):
    options = [write_file("a.csv", SMALL_STUDY), "--exclude-file", write_file("excluded.txt", ""), "--db", db]
    get_rows("build", *options)
    write_file("excluded.txt", "3\n")
    get_rows("build", *options)
    assert get_rows("query", "MATCH ()-[r:RESPONSE]->(w) WHERE r.respondent = '3' RETURN r", "--db", db) == []
    assert get_rows("query", "MATCH (w:Word {text: 'milk'}) RETURN w", "--db", db) == []


def test_newer_format_is_neither_read_nor_overwritten(db, monkeypatch):
    with monkeypatch.context() as patch:
        for module in ("pipeline.build", "graph.store"):
            patch.setattr(f"assocnet.{module}.FORMAT_VERSION", schema.FORMAT_VERSION + 1)
        get_rows("build", write_file("a.csv", SMALL_STUDY), "--db", db)
    for command in (["status"], ["build", "a.csv", "--force"]):
        assert "newer assocnet" in get_error_message(*command, "--db", db, status=1)


@pytest.mark.slow
def test_scheduler_continues_after_a_failure_and_stops_on_sigterm():
    assocnet.init("in*.csv", only="load")
    with subprocess.Popen([*COMMAND, "schedule", "* * * * * *"], stderr=subprocess.PIPE, text=True) as process:
        try:
            assert any("exit status 2" in line for line in process.stderr)
            write_file("in.csv", SMALL_STUDY)
            assert any('"outcome": "built"' in line for line in process.stderr)
        finally:
            process.send_signal(signal.SIGTERM)
        assert process.wait(20) == 0
    assert get_rows("status", "--db", resolve_database_address())[0]["answers"] == 7


@pytest.mark.slow
def test_killed_build_leaves_a_complete_graph(db):
    assert endurance.kill_builds(db, 2, seed=1)["killed"] == 2


@pytest.mark.slow
def test_readers_see_one_build_at_a_time(db):
    counts = endurance.read_during_rebuilds(db, 2)
    assert counts["assocnet"] > counts["assocnet_invalid"] == counts.get("driver_invalid", 0) == 0


def test_lock_holder_cannot_publish_after_a_heartbeat_timeout(neo4j, monkeypatch):
    monkeypatch.setattr(locks, "HEARTBEAT_INTERVAL_SECONDS", 100)
    with open_store(neo4j) as stalled_store, stalled_store.acquire_write_lock():
        monkeypatch.setattr(locks, "HEARTBEAT_TIMEOUT_SECONDS", 0)
        assert get_rows("build", write_file("a.csv", SMALL_STUDY), "--db", neo4j)[0]["answers"] == 7
        with pytest.raises(assocnet.AssocnetError, match="lost its lock"):
            stalled_store.publish_graph(schema.Graph())
    assert get_rows("status", "--db", neo4j)[0]["answers"] == 7


def run_with_resource_limit(limit, size, *arguments):
    def set_limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(limit, (size, size))

    return subprocess.run(
        [*COMMAND, *arguments], preexec_fn=set_limit, capture_output=True, text=True, timeout=60, check=False
    )


@pytest.mark.slow
def test_failed_write_keeps_the_previous_file():
    initial_status = get_rows("build", write_file("a.csv", SMALL_STUDY))
    process = run_with_resource_limit(resource.RLIMIT_FSIZE, 100_000, "build", "a.csv", "--force", "--only=load")
    assert process.returncode == 1
    assert "is as it was" in process.stderr
    assert get_rows("status") == initial_status


@pytest.mark.slow
@pytest.mark.parametrize(
    "create_content",
    [
        lambda: gzip.compress(b"cat,dog\n" * 10**6) * 300,
        lambda: b"cue,response\ncat," + b"x" * 10**7,
        lambda: b"cue,response" + b",a" * 10**6 + b"\ncat,dog\n",
    ],
)
def test_oversized_input_is_rejected_under_a_memory_limit(create_content):
    Path("a.csv").write_bytes(create_content())
    process = run_with_resource_limit(resource.RLIMIT_DATA, 2 * 10**9, "build", "a.csv")
    assert process.returncode == 2, process.stderr
    assert "limit" in process.stderr


@pytest.mark.slow
def test_corrupted_files_raise_only_input_errors():
    counts, failures = fuzzing.fuzz_readers(seed=0, cases=200)
    assert failures == {}
    assert min(counts["read"], counts["refused"]) > 40
