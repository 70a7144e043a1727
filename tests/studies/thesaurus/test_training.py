import tempfile

import numpy as np
import pytest

from assocnet.analytics.numerics.nearest import nearest_neighbours
from assocnet.studies.thesaurus.training import SkipGramOptions, train_skip_gram
from tests.helpers import (
    get_error_message,
    import_or_skip,
    write_file,
)

import_or_skip("fasttext")

OPTIONS = SkipGramOptions(dimensions=8, window=10, epochs=3, min_count=5, threads=1, seed=0)


@pytest.mark.slow
def test_vectors_depend_on_seed_but_not_on_temporary_directory(monkeypatch, tmp_path, capfd):
    lines = [" ".join(f"w{i}" for i in row) for row in np.random.default_rng(0).integers(50, size=(200, 8))]
    files = [write_file("corpus.txt", "\n".join(lines))]
    words, expected = train_skip_gram(files, None, OPTIONS)
    assert sorted(words) == sorted(f"w{i}" for i in range(50))
    assert not np.allclose(train_skip_gram(files, None, OPTIONS._replace(seed=1))[1], expected)
    (tmp_path / "Пользователь 语").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "Пользователь 语"))
    np.testing.assert_array_equal(train_skip_gram(files, None, OPTIONS)[1], expected)
    assert capfd.readouterr() == ("", "")


def test_long_lines_are_not_truncated_and_min_count_is_inclusive():
    rng = np.random.default_rng(0)
    topics = [["кот", "пёс"], ["milk", "__label__tea"]]
    padding = [f"w{i}" for i in rng.integers(100, size=12_000)]
    phrases = [f"l{t} m{t} {rng.choice(topics[t])} n{t} o{t}" for t in rng.integers(2, size=3000)]
    corpus = write_file("corpus.txt", " ".join([*padding, *phrases, *["rare"] * 4, *["kept"] * 5]))
    words, vectors = train_skip_gram([corpus], None, OPTIONS._replace(dimensions=16, window=1, epochs=10))
    assert ("rare" in words, "kept" in words) == (False, True)
    nearest, _ = nearest_neighbours(vectors, 1)
    assert [words[nearest[words.index(first), 0]] for first, _ in topics] == ["пёс", "__label__tea"]


def test_training_errors_name_their_cause():
    corpus = write_file("corpus.txt", "cat dog\n" * 5)
    assert "--min-count" in get_error_message("thesaurus", "t.csv", "--corpus", corpus, "--min-count", 6)
    assert "fastText training failed" in get_error_message(
        "thesaurus", "t.csv", "--corpus", corpus, "--window", 2**40, status=1
    )
