"""Replacing an open file, with the file sharing rules of Windows simulated."""

import errno
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

import assocnet
from assocnet.analyses.publishing import export
from assocnet.core.files import write_atomically
from assocnet.graph.embedded import windows
from tests.graph.embedded.helpers import (
    ADD_WORD_CYPHER,
    LARGER_STUDY,
    build_study,
    has_annotation,
    leave_wal,
    list_files,
    start_python,
)
from tests.helpers import write_file

READER_SCRIPT = """
import sys
import assocnet
from assocnet.graph import engines
from types import SimpleNamespace
engines.sys = SimpleNamespace(platform="win32")
network = assocnet.open()
print("ready", flush=True)
sys.stdin.readline()
print(len(network.answers()), flush=True)
"""


@pytest.fixture
def simulated_windows(monkeypatch):
    """Select the Windows store, and fail `replace` while this process or a child has the target open."""
    real_replace = os.replace

    def replace_unless_open(source, target):
        for process in [psutil.Process(), *psutil.Process().children()]:
            with suppress(psutil.Error):
                if Path(target).resolve() in [Path(file.path) for file in process.open_files()]:
                    raise PermissionError(errno.EACCES, "Access is denied")
        real_replace(source, target)

    monkeypatch.setattr(os, "replace", replace_unless_open)
    for module in ("engines", "embedded.files"):
        monkeypatch.setattr(f"assocnet.graph.{module}.sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(windows, "REPLACE_TIMEOUT_SECONDS", 30)


@pytest.mark.slow
def test_windows_rebuild_with_idle_readers(simulated_windows):
    with build_study() as network, start_python(READER_SCRIPT) as reader:
        assert len(network.answers()) == 7
        build_study(LARGER_STUDY).close()
        assert len(network.answers()) == 8
        assert reader.communicate("\n")[0] == "8\n"


@pytest.mark.slow
def test_windows_rebuild_with_a_reader_that_is_never_idle(simulated_windows, monkeypatch):
    monkeypatch.setattr(windows, "IDLE_TIMEOUT_SECONDS", 600)
    stop_event = threading.Event()

    def read_until_stopped():
        counts = set()
        while not stop_event.is_set():
            counts.add(network.query("MATCH ()-[r:RESPONSE]->() RETURN count(r) AS n")["n"][0])
        return counts

    with build_study() as network, ThreadPoolExecutor() as executor:
        reader = executor.submit(read_until_stopped)
        try:
            build_study(LARGER_STUDY).close()
            assert len(network.answers()) == 8
        finally:
            stop_event.set()
        assert reader.result() <= {7, 8}


@pytest.mark.slow
def test_windows_rebuild_during_an_export_writes_one_build(simulated_windows, monkeypatch):
    summarize_stimuli = export._ANALYSES["stimuli"].call_function
    pending_inputs = [LARGER_STUDY]

    def rebuild_once(options, context):
        if pending_inputs:
            build_study(pending_inputs.pop()).close()
        return summarize_stimuli(options, context)

    monkeypatch.setattr(export._ANALYSES["stimuli"], "call_function", rebuild_once)
    with build_study() as network:
        row_counts = network.export("norms.xlsx").set_index("table")["rows"]
        assert (row_counts["norms"], row_counts["stimuli"]) == (len(network.norms()), 3)
    assert not pending_inputs
    assert list_files() == ["assocnet.db", "norms.xlsx"]


def test_windows_timeout_restores_the_wal(small_database, simulated_windows, monkeypatch):
    monkeypatch.setattr(windows, "REPLACE_TIMEOUT_SECONDS", 0.1)
    leave_wal(ADD_WORD_CYPHER)
    with Path("assocnet.db").open("rb"), pytest.raises(assocnet.AssocnetError, match="kept it open"):
        build_study(LARGER_STUDY)
    assert list_files() == ["assocnet.db", "assocnet.db.wal"]
    assert has_annotation("assocnet.db")


def test_windows_write_by_another_program_during_the_wait_is_not_lost(small_database, simulated_windows, monkeypatch):
    with Path("assocnet.db").open("ab") as file:

        def write_and_close(_seconds):
            file.write(b"changes")
            file.close()

        monkeypatch.setattr(windows, "time", SimpleNamespace(monotonic=lambda: 0, sleep=write_and_close))
        with pytest.raises(assocnet.AssocnetError, match="wrote to"):
            build_study(LARGER_STUDY)
    assert Path("assocnet.db").read_bytes().endswith(b"changes")


def test_windows_export_over_an_open_file_names_the_cause(simulated_windows):
    with (
        write_file("norms.csv", "old").open(),
        pytest.raises(assocnet.AssocnetError, match="has it open"),
        write_atomically(Path("norms.csv"), force=True) as staged_path,
    ):
        staged_path.write_text("new")
    assert Path("norms.csv").read_text() == "old"
    assert list_files() == []
