"""Typed words and attribute values find their stored spellings."""

import math

import pytest

import assocnet
from assocnet.core import text
from assocnet.studies.cloze import models
from assocnet.studies.cloze.items import Item
from tests.helpers import get_rows, write_file

ANSWERS = """respondent,stimulus,reaction,city
1,don’t,stop,L’Aquila
2,don’t,ＴＶ,L'Aquila
3,Irmak,İskele,Iğdır
4,Irmak,ILIK,Iğdır
"""


def get_reactions(*arguments):
    return sorted(row["reaction"] for row in get_rows("norms", *arguments))


def build_graph():
    assocnet.build(write_file("a.csv", ANSWERS), language="tr", attribute={"city": "city"}, only="load").close()


def test_query_follows_the_language_of_the_graph():
    build_graph()
    assert get_reactions("IRMAK", "--where", "city=IĞDIR") == ["iskele", "ılık"]
    assert get_reactions("DON’T", "--where", "city=l’aquila") == ["stop", "tv"]


@pytest.mark.slow
def test_unfolded_spellings_of_version_0_1_are_found():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "fold_variants", str)
        patch.setattr(text, "DOTLESS_I_LANGUAGES", ())
        build_graph()
    for spelling in ("don't", "don’t"):
        assert get_reactions(spelling, "--where", "city=L'Aquila") == ["stop", "ｔｖ"]
    assert get_reactions("TV", "--reverse") == ["ｔｖ"]
    assert get_reactions("Irmak", "--where", "city=Iğdır") == ["ilik", "i\u0307skele"]
    assert get_reactions("İskele", "--reverse") == ["i\u0307skele"]
    with assocnet.open() as network:
        assert network.words("don'")["word"].tolist() == ["don’t"]


def test_cloze_item_with_an_unfolded_spelling_is_scored():
    item = Item("can’t", "will", "given", "can’t", [["we ", " go"]])
    score_word = models.train_unigram(["we can't go", "you can't stay", "we will go"], 0)
    assert models.compute_margins(score_word, [item], None) == pytest.approx([math.log(2.5 / 1.5)])
