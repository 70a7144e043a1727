import json
import os
import shutil
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

import assocnet
from assocnet.analyses.publishing.collected_answers import export_answers
from assocnet.core.errors import InputError
from assocnet.core.stores import snapshots
from assocnet.loaders.collected.table import tabulate_store
from assocnet.pipeline import build as build_module
from assocnet.pipeline.inputs import describe_inputs
from tests.helpers import get_error_message, run_cli, write_file
from tests.studies.collection.stores import STORE, add_answers, withdraw_participants
from tests.web.ui.driver import open_client
from tests.web.ui.test_open import read_page, read_preview, upload_file


@pytest.fixture(autouse=True)
def write_settings(use_temporary_directory):
    write_file("assocnet.toml", 'only = ["load"]\n[collect]\nstimuli = ["cat"]\n')


def build_own_words(*inputs, **options):
    """Return the numbers of the participants whose own word is in the graph."""
    with assocnet.build(*inputs, **options) as network:
        words = network.query("MATCH (w:Word) RETURN w.text AS word")["word"]
    return sorted(int(word.removeprefix("own")) for word in words if word.startswith("own"))


@pytest.mark.slow
def test_withdrawals_pass_the_guard_and_stay_recorded():
    add_answers(range(5))
    shutil.copy(STORE, "older.sqlite")
    export_answers(STORE, Path("older.csv"), force=False)
    assert build_own_words(positions=1) == []  # so the graph has fewer of their answers than the store
    withdraw_participants(range(4))
    assert build_own_words() == [4]
    for name in ("older.sqlite", "older.csv"):
        with pytest.raises(InputError, match="restore respondents who withdrew"):
            assocnet.build(name, force=True)
    withdraw_participants([4])
    assert "graph is now empty" in run_cli("build").stderr
    assert "has withdrawn" in get_error_message("stimuli")
    assert build_own_words() == []
    add_answers([5])
    assert build_own_words([STORE, "older.csv"]) == [5]


@pytest.mark.slow
def test_an_export_carries_the_withdrawals_to_a_new_graph():
    add_answers(range(2))
    shutil.copy(STORE, "older.sqlite")
    withdraw_participants([0])
    export_answers(STORE, Path("answers.parquet"), force=False)
    assert build_own_words("answers.parquet") == [1]
    with pytest.raises(InputError, match="restore respondents who withdrew"):
        assocnet.build("older.sqlite")
    withdraw_participants([1])
    with pytest.raises(InputError, match="Build again"):
        assocnet.build(db="new.db")


@pytest.mark.slow
def test_a_data_set_can_lose_all_its_answers():
    add_answers([0])
    write_file("paper.csv", "respondent,stimulus,reaction\n1,cat,own7\n2,cat,dog\n")
    datasets = {"web": STORE, "paper": "paper.csv"}
    assert build_own_words(dataset=datasets) == [0, 7]
    withdraw_participants([0])
    assert build_own_words(dataset=datasets) == [7]


def test_a_withdrawal_excuses_no_other_loss():
    add_answers(range(40))
    shutil.copy(STORE, "older.sqlite")
    add_answers([40])
    build_own_words()
    shutil.copy(STORE, "current.sqlite")
    add_answers(range(100, 200), Path("another.sqlite"))
    withdraw_participants([0], Path("older.sqlite"))
    with closing(sqlite3.connect("current.sqlite")) as connection, connection:
        connection.execute("DELETE FROM answers WHERE reaction = 'own3'")
    losses = {"older": "1 participant", "another": "41 participants", "current": "1 participant"}
    for name, loss in losses.items():
        shutil.copy(f"{name}.sqlite", STORE)
        with pytest.raises(InputError, match=f"gone for {loss} who did not withdraw"):
            assocnet.build()


def test_a_commit_during_a_build_is_in_the_next_build(monkeypatch):
    add_answers([0])
    load_inputs = build_module.load_inputs
    with monkeypatch.context() as patch:
        patch.setattr(build_module, "load_inputs", lambda *arguments: add_answers([1]) or load_inputs(*arguments))
        assert build_own_words() == [0]
    assert build_own_words() == [0, 1]
    assert "Nothing has changed" in run_cli("build").stderr


@pytest.mark.parametrize("min_worker_bytes", [0, 1 << 30])
@pytest.mark.slow
def test_a_build_during_writes_reads_whole_transactions(monkeypatch, min_worker_bytes):
    monkeypatch.setattr(snapshots, "_MIN_WORKER_BYTES", min_worker_bytes)
    add_answers([0])
    stop_event = threading.Event()

    def write_participants():
        number = 1
        while not stop_event.wait(0.02):
            add_answers([number])
            number += 1

    writer = threading.Thread(target=write_participants)
    writer.start()
    try:
        with assocnet.build() as network:
            status = network.status().iloc[0]
    finally:
        stop_event.set()
        writer.join()
    assert status["answers"] == 3 * status["respondents"] < len(tabulate_store(STORE))


def test_the_worker_copies_the_same_bytes():
    add_answers(range(3))
    assert snapshots._copy_in_worker(STORE) == snapshots.read_snapshot(STORE) == STORE.read_bytes()


def test_reading_keeps_the_locks_of_its_process():
    add_answers([0])
    code = "import sqlite3; sqlite3.connect('collection.sqlite', timeout=0).execute('BEGIN IMMEDIATE')"
    with closing(sqlite3.connect(STORE)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        assocnet.inspect()
        process = subprocess.run([sys.executable, "-I", "-c", code], capture_output=True, text=True, check=False)
    assert "database is locked" in process.stderr


@pytest.mark.parametrize("min_worker_bytes", [0, 1 << 30])
def test_a_hot_journal_in_a_read_only_directory_is_rolled_back_in_a_copy(monkeypatch, min_worker_bytes):
    monkeypatch.setattr(snapshots, "_MIN_WORKER_BYTES", min_worker_bytes)
    add_answers(range(3))
    expected = describe_inputs([STORE])
    code = """if True:
        import os, sqlite3
        connection = sqlite3.connect("collection.sqlite")
        connection.execute("PRAGMA cache_size = 1")
        connection.execute("UPDATE answers SET reaction = hex(zeroblob(100000))")
        os._exit(0)"""
    subprocess.run([sys.executable, "-I", "-c", code], check=True)
    files = {path: path.read_bytes() for path in (STORE, Path(f"{STORE}-journal"))}
    Path.cwd().chmod(0o555)
    try:
        assert describe_inputs([STORE]) == expected
    finally:
        Path.cwd().chmod(0o755)
    assert {path: path.read_bytes() for path in files} == files


@pytest.mark.slow
def test_run_builds_from_the_store_and_never_replaces_it():
    add_answers(range(6))
    settings = '[collect]\nstimuli = ["cat"]\nstore = "store.csv"\n[[analysis]]\ncommand = "stimuli"\noutput = "{}"\n'
    STORE.rename("store.csv")
    write_file("assocnet.toml", settings.format("store.csv"))
    assert "store.csv" in get_error_message("run")
    write_file("assocnet.toml", settings.format("stimuli.json"))
    assert run_cli("run").exit_code == 0
    assert json.loads(Path("stimuli.json").read_text(encoding="utf-8"))[0]["answers"] == 18


@pytest.mark.slow
def test_a_schedule_builds_from_the_store():
    add_answers(range(2))
    command = [sys.executable, "-m", "assocnet", "schedule", "@yearly", "--now"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert any("The next build is at" in line for line in process.stderr)
        finally:
            process.terminate()
    with assocnet.open() as network:
        assert network.status()["answers"].item() == 6


def get_sizes(client):
    assert STORE.name in read_page(client)
    sizes = read_preview(client).overview.sizes
    return sizes["answers"], sizes["respondents"]


def test_the_ui_shows_the_store_and_keeps_it_beside_an_added_file(tmp_path):
    add_answers(range(3))
    os.utime(STORE, (0, 0))
    with open_client(tmp_path) as client:
        assert get_sizes(client) == (9, 3)
        upload_file(client, "paper.csv", "respondent,stimulus,reaction\n1,cat,fur\n")
        assert get_sizes(client) == (10, 4)


def test_the_preview_of_a_store_in_use_is_not_restarted_by_each_commit(monkeypatch):
    add_answers([0])
    now = STORE.stat().st_mtime + 10
    monkeypatch.setattr(snapshots, "time", SimpleNamespace(time=lambda: now))
    version = snapshots.read_preview_version(STORE)
    add_answers([1])
    assert snapshots.read_preview_version(STORE) == version
    now += 30
    assert snapshots.read_preview_version(STORE) != version
