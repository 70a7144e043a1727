import logging
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

import assocnet
from assocnet.analytics import nearest_neighbours
from assocnet.loaders.resources import word2vec
from assocnet.studies.thesaurus import search
from assocnet.studies.thesaurus.checkpoint import Checkpoint
from tests.helpers import (
    SMALL_STUDY,
    get_error_message,
    get_rows,
    import_or_skip,
    write_file,
)


@pytest.fixture
def vectors(monkeypatch):
    monkeypatch.setattr(search, "BLOCK_ROWS", 32)
    values = np.random.default_rng(0).normal(size=(700, 8)).astype(np.float32)
    word2vec.write_vectors(Path("v.bin"), [f"w{i}" for i in range(700)], values)
    return values


def test_triples_match_exact_neighbours(vectors):
    assert get_rows("thesaurus", "t.parquet", "--vectors", "v.bin")[0]["triples"] == 700 * 250
    table = pd.read_parquet("t.parquet")
    nearest, cosines = nearest_neighbours(vectors, 250)
    np.testing.assert_allclose(table["similarity"], cosines.ravel(), atol=2e-6)
    assert (table["word2"].str[1:].astype(int) == nearest.ravel()).mean() > 0.999  # rounding may swap near ties
    assert "already exists" in get_error_message("thesaurus", "t.parquet", "--vectors", "v.bin")


@pytest.mark.parametrize("save_vectors", [None, "saved.bin"])
def test_interrupted_run_resumes_from_checkpoint(save_vectors, vectors, monkeypatch, caplog):
    assocnet.thesaurus("expected.csv", vectors="v.bin", top=5, save_vectors="expected.bin")
    save_block = Checkpoint.save_block

    def save_then_interrupt(checkpoint, block_index, tiles):
        save_block(checkpoint, block_index, tiles)
        if block_index == 6:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Checkpoint, "save_block", save_then_interrupt)
        assocnet.thesaurus("t.csv", vectors="v.bin", top=5, save_vectors=save_vectors)
    assert not Path("t.csv").exists()
    with caplog.at_level(logging.INFO, "assocnet"):
        assocnet.thesaurus("t.csv", vectors="v.bin", top=5, save_vectors=save_vectors)
    assert "7 of 22 blocks" in caplog.text
    assert Path("t.csv").read_bytes() == Path("expected.csv").read_bytes()
    if save_vectors:
        assert Path(save_vectors).read_bytes() == Path("expected.bin").read_bytes()


def test_save_vectors_must_differ_from_output_path(vectors):
    assert "--save-vectors" in get_error_message("thesaurus", "t.csv", "--vectors", "v.bin", "--save-vectors", "t.csv")
    assert not Path("t.csv").exists()


@pytest.mark.slow
def test_cluster_output_matches_local_output_after_worker_failure(vectors, monkeypatch):
    distributed = import_or_skip("distributed")
    assocnet.thesaurus("local.csv", vectors="v.bin", top=20)
    search_blocks = search.search_blocks
    killed_pids = []
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:

        def compute_and_kill_worker(*arguments):
            for index, result in enumerate(search_blocks(*arguments)):
                if index == 3:
                    killed_pids.append(next(iter(cluster.workers.values())).pid)
                    psutil.Process(killed_pids[0]).kill()
                yield result

        monkeypatch.setattr(search, "search_blocks", compute_and_kill_worker)
        assocnet.thesaurus("cluster.csv", vectors="v.bin", top=20, scheduler=cluster.scheduler_address)
    assert killed_pids
    assert Path("cluster.csv").read_bytes() == Path("local.csv").read_bytes()


@pytest.mark.slow
def test_trained_thesaurus_recovers_planted_synonyms_and_can_be_imported():
    import_or_skip("fasttext")
    import_or_skip("simplemma")
    rng = np.random.default_rng(0)
    topics = [["cat", "dog", "dogs"], ["milk", "tea"], ["bone", "rib"]]
    lines = [f"l{t} m{t} {rng.choice(topics[t])} n{t} o{t}" for t in rng.integers(3, size=6000)]
    write_file("corpus.txt", "\n".join(lines))
    training_arguments = ["--dimensions", 16, "--window", 1, "--epochs", 10]
    get_rows("thesaurus", "t.csv", "--corpus", "corpus.txt", "--lemmas", "--language", "en", *training_arguments)
    table = pd.read_csv("t.csv")
    assert table.groupby("word1")["word2"].first()[["cat", "milk", "bone"]].tolist() == ["dog", "tea", "rib"]
    assert "dogs" not in set(table["word2"])
    with assocnet.build(write_file("a.csv", SMALL_STUDY), only="load") as network:
        network.import_triples("t.csv", "books")
        assert network.neighbours("cat", method="books")["word"][0] == "dog"
