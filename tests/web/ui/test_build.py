"""The step Build, with real child processes."""

import os
import pickle
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from assocnet.analyses.repeating import graphs
from assocnet.core.errors import InputError
from assocnet.core.messages import Message, OptionRef
from assocnet.graph.embedded import writer
from assocnet.graph.engines import open_store
from assocnet.web.ui.building import graph, tasks
from assocnet.web.ui.building.worker import join_message, split_message
from assocnet.web.ui.jobs import Job
from tests.helpers import run_cli, simulate_lists, write_file
from tests.web.ui.driver import open_client

SETTINGS = '# My study\ninputs = ["answers.csv"]\nonly = ["load"]\n'


def write_study(settings=SETTINGS, respondent_count=40):
    simulate_lists(40).query(f"respondent < {respondent_count}").to_csv("answers.csv", index=False)
    write_file("assocnet.toml", settings)


def build_in_page(client, **fields):
    url = client.submit_form("/build", **fields).request.url
    client.wait_for_jobs()
    return client.get(url).text


def build_with_blocked_writer(interruption, *arguments):
    """Runs in the child. It stages a file, and then holds the GIL as a compiled loop can."""

    def write_graph(path, graph):
        path.write_bytes(b"partial")
        write_file("child.pid", str(os.getpid()))
        return time.sleep(600) if Path("releases-gil").exists() else sum(range(10**12))

    writer.write_graph = write_graph
    tasks.build_graph(interruption, *arguments)


def wait_until(condition, timeout=120):
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_unlocked():
    try:
        with open_store("assocnet.db") as store, store.acquire_write_lock():
            return True
    except Exception:
        return False


@pytest.fixture
def client(tmp_path):
    with open_client(tmp_path) as client:
        yield client


def test_message_keeps_its_options_between_processes():
    message = Message(t"{OptionRef('a')} of {1000:,} {Message(t'or {OptionRef("force", True)}')}")
    assert str(join_message(*pickle.loads(pickle.dumps(split_message(message))))) == "`a=` of 1,000 or `force=True`"


def test_page_without_readable_files_says_what_is_missing(client):
    assert "no files yet" in client.get("/build").text
    assert client.submit_form("/build").status_code == 400
    write_file("assocnet.toml", SETTINGS)
    assert "answers.csv" in client.get("/build").text


@pytest.mark.slow
def test_state_follows_the_files_and_builds_of_the_command_line(client, monkeypatch):
    write_study()
    assert run_cli("build").exit_code == 0
    os.utime("answers.csv", (0, 0))
    assert "up to date" in client.get("/build").text
    with monkeypatch.context() as patch:  # a current graph needs neither a checksum nor a process
        patch.delattr(graph, "compute_project_fingerprint")
        patch.delattr(graph, "run_in_child")
        graph.update_study_graph(client.study, Job("Test", print))
    Path("answers.csv").write_bytes(Path("answers.csv").read_bytes().replace(b"blue", b"gray"))
    os.utime("answers.csv", (0, 0))
    assert "have changed" in client.get("/build").text
    assert "Build it again" in client.get("/overview").text
    assert run_cli("build").exit_code == 0
    assert "Build it again" not in client.get("/overview").text


@pytest.mark.slow
def test_refused_build_keeps_the_graph_and_offers_a_choice(client, tmp_path, monkeypatch):
    write_study()
    run_cli("build")
    content = Path("assocnet.db").read_bytes()
    write_study(SETTINGS + 'exclude = ["3"]\n[[analysis]]\ncommand = "stimuli"\noutput = "a.csv"\n', 10)
    page = build_in_page(client)
    assert all(text in page for text in ("was refused", "is unchanged", "cut short", 'value="force"'))
    assert Path("assocnet.db").read_bytes() == content
    assert client.submit_form("/build", override="force", fingerprint="outdated").status_code == 409
    page = build_in_page(client, override="force", fingerprint=graph.read_study_fingerprint(client.study))
    assert [text for text in ("up to date", "Dropped: withdrawn") if text not in page] == []
    with open_client(tmp_path) as restarted_client:
        assert restarted_client.get("/build").text == client.get("/build").text
    monkeypatch.delattr(graphs, "build_project")
    assert run_cli("run").exit_code == 0


@pytest.mark.slow
def test_withdrawal_is_restored_only_by_choice(client):
    write_study(SETTINGS + 'exclude = ["3"]\n')
    run_cli("build")
    write_study()
    with pytest.raises(InputError, match="Go to Build"):
        graph.update_study_graph(client.study, Job("Test", print))
    assert 'value="restore_withdrawn"' in build_in_page(client)
    fingerprint = graph.read_study_fingerprint(client.study)
    assert "up to date" in build_in_page(client, override="restore_withdrawn", fingerprint=fingerprint)


@pytest.mark.slow
@pytest.mark.parametrize("is_crash", [False, True])
def test_interrupted_build_leaves_the_graph_and_no_staging_file(client, monkeypatch, is_crash):
    write_study()
    run_cli("build")
    content = Path("assocnet.db").read_bytes()
    write_study(SETTINGS + "seed = 1\n")
    monkeypatch.setattr(graph, "build_graph", build_with_blocked_writer)
    client.submit_form("/build")
    (job,) = client.study.jobs.list_jobs()
    wait_until(lambda: job.label == "Saving the graph" and Path("child.pid").exists() and Path("child.pid").read_text())
    assert list(Path().glob(".*draft/graph.db"))
    start = time.monotonic()
    if is_crash:
        os.kill(int(Path("child.pid").read_text()), signal.SIGTERM)
    else:
        client.post(f"/jobs/{job.id}/cancel", headers={"Origin": "http://localhost"})
    assert job.ended.wait(10)
    print(f"Ended after {time.monotonic() - start:.2f} s")
    page = client.get("/build").text
    assert ("build failed" if is_crash else "was cancelled") in page
    assert "is unchanged" in page
    assert Path("assocnet.db").read_bytes() == content
    assert not list(Path().glob(".*draft"))
    assert is_unlocked()


@pytest.mark.slow
def test_build_ends_with_a_killed_server():
    write_study()
    write_file("releases-gil", "")
    code = (
        "from tests.web.ui.test_build import *\n"
        "graph.run_in_child(Job('Test', print), build_with_blocked_writer, Path('assocnet.toml'), [])"
    )
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[3])}
    with subprocess.Popen([sys.executable, "-c", code], env=environment) as server:
        try:
            wait_until(Path("child.pid").exists)
            assert not is_unlocked()
        finally:
            server.kill()
    wait_until(is_unlocked, 10)
    assert not list(Path().glob(".*draft"))
