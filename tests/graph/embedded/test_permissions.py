import os
import stat
import sys
from pathlib import Path

import pytest

import assocnet
from assocnet.graph.embedded import writer
from assocnet.graph.embedded.permissions import _compute_mask
from assocnet.pipeline.guards import DEMO_FILE
from tests.helpers import SMALL_STUDY, get_rows, write_file

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no POSIX modes")


@pytest.fixture(autouse=True)
def set_umask():
    previous_umask = os.umask(0o022)
    yield
    os.umask(previous_umask)


def get_mode(path="assocnet.db"):
    return stat.S_IMODE(Path(path).stat().st_mode)


def build_graph(path="a.csv", **options):
    assocnet.build(path, only="load", force=True, **options).close()


@pytest.mark.parametrize(
    ("input_mode", "umask", "expected"),
    [(0o600, 0o022, 0o600), (0o640, 0o022, 0o640), (0o444, 0o022, 0o644), (0o604, 0o022, 0o600), (0o644, 0o077, 0o600)],
)
def test_new_database_is_no_more_readable_than_its_input(input_mode, umask, expected):
    write_file("a.csv", SMALL_STUDY).chmod(input_mode)
    os.umask(umask)
    build_graph()
    assert get_mode() == expected


def test_side_file_and_directory_restrict_the_mode():
    write_file("a.csv", SMALL_STUDY)
    write_file("excluded.txt", "3\n").chmod(0o600)
    build_graph(exclude_file="excluded.txt")
    Path("private").mkdir(0o700)
    build_graph(write_file("private/a.csv", SMALL_STUDY), db="other.db")
    assert get_mode() == get_mode("other.db") == 0o600


def test_another_group_gets_no_access(tmp_path):
    path = tmp_path / write_file("a.csv", SMALL_STUDY)
    path.chmod(0o640)
    assert 0o664 & _compute_mask(path, tmp_path / "a.db", path.stat().st_gid + 1) == 0o600


def test_database_that_replaces_the_demo_is_new():
    build_graph(write_file(DEMO_FILE, SMALL_STUDY))
    write_file("a.csv", SMALL_STUDY).chmod(0o600)
    build_graph()
    assert get_mode() == 0o600


@pytest.mark.slow
def test_rebuild_and_import_keep_the_mode(caplog):
    write_file("a.csv", SMALL_STUDY).chmod(0o600)
    build_graph()
    Path("assocnet.db").chmod(0o640)
    build_graph()
    assert "keeps its mode 0640" in caplog.text
    get_rows("import", "outside", "--vectors", write_file("vectors.txt", "3 2\ncat 1 0\ndog 1 1\nmilk 0 1\n"))
    assert get_mode() == 0o640


def test_staged_graph_is_private_and_lock_is_empty(monkeypatch):
    write_graph = writer.write_graph
    observations = []

    def record_staging(path, graph):
        observations.append((get_mode(path.parent), Path(".assocnet.db.lock").stat().st_size))
        write_graph(path, graph)

    monkeypatch.setattr(writer, "write_graph", record_staging)
    build_graph(write_file("a.csv", SMALL_STUDY))
    assert observations == [(0o700, 0)]


def test_corpus_database_is_no_more_readable_than_its_text():
    write_file("a.txt", "the cat sat. the dog sat. a cat ran. a dog ran.\n" * 20).chmod(0o600)
    assocnet.Corpus("a.txt").store(db="corpus.db")
    assert get_mode("corpus.db") == 0o600
