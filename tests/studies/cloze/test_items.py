import re
from pathlib import Path

import pytest

from assocnet.studies.cloze import models
from assocnet.studies.cloze.items import SentenceCorpus
from assocnet.studies.cloze.store import ClozeStore
from tests.helpers import (
    get_address,
    get_error_message,
    get_rows,
    run_cli,
    write_file,
)


def test_items_omit_the_answer_and_are_excluded_from_training(store):
    items = store.read_items()
    corpus = SentenceCorpus([Path("c.txt").read_text()], None)
    assert [sum(item.answer == word for item in items) for word in ("cat", "dog", "milk")] == [20, 10, 10]
    sentences = [" ".join(parts).lower() for item in items for parts in item.sentences]
    assert not [text for text in sentences if re.search("cat|dog|milk", text)]
    days = {re.search(r"\d+", text)[0] for text in sentences}
    assert {line.split()[-1] for line in models.select_training_lines(corpus, items)} == set(
        map(str, range(900))
    ) - days


@pytest.mark.parametrize("source", ["siblings", "neighbours"])
def test_graph_pairs_get_equally_many_controls(source, demo):
    write_file(
        "c.txt",
        "\n".join(f"here is {word} number {i}" for word in demo.words()["word"] for i in range(12)),
    )
    rows = get_rows(
        "cloze", "items", "--corpus", "c.txt", "--source", source, "--top", 9, "--controls", "--db", get_address(demo)
    )
    assert [row["kind"] for row in rows] == [source] * 9 + ["random"] * 9


def test_russian_words_keep_their_spelling_through_export_and_import():
    words = ("ёлка", "все", "всё", "мед", "дуб")
    write_file("c.txt", "\n".join(f"{index} вот эта {word} стоит тут" for index in range(30) for word in words))
    arguments = ["cloze", "items", "--corpus", "c.txt", "--language", "ru", "--pairs"]
    assert "ё is read as е" in get_error_message(*arguments, write_file("p.csv", "все,всё\n"))
    result = run_cli(*arguments, write_file("p.csv", "все,всё\nелка,дуб\nМёд,дуб\n"))
    assert ("ё is read as е" in result.stderr, "no sentences" in result.stderr) == (True, False)
    get_rows("cloze", "export", "a.csv")
    get_rows("cloze", "import", "a.csv", "--store", "copy")
    items = ClozeStore(Path("copy")).read_items()
    expected = {("ru", "елка", "ёлка"), ("ru", "мед", "мёд")}
    assert {(item.language, item.second, item.get_spelling(item.second)) for item in items} == expected
