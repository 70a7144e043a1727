import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import assocnet
from tests.analyses.wordnet_samples import ENTRY, NGRAMS, RELATED, WORDNET
from tests.helpers import get_error_message, get_rows, skip_or_fail, write_file

STUDY = """respondent,stimulus,reaction,gender,specialization
1,hot,cold,f,law
1,oak,trees,f,law
2,hot,water,f,law
2,oak,oaks,f,law
3,hot,very cold,m,law
3,oak,acorn,m,law
"""
THESAURUS_WORDS = ["hot", "cold", "oak", "tree"]


def write_wordnet():
    relations = {"cold": '<SenseRelation relType="antonym" target="s-hot"/>'}
    text = WORDNET.format("".join(ENTRY.format(word, relations.get(word, "")) for word in THESAURUS_WORDS))
    Path("wordnet.xml.gz").write_bytes(gzip.compress(text.encode()))
    return "wordnet.xml.gz"


def write_ruwordnet():
    Path("ruwordnet").mkdir()
    synsets = "".join(
        f'<synset id="{word}-N"><sense id="1">{word.upper()}</sense></synset>' for word in THESAURUS_WORDS
    )
    write_file("ruwordnet/synsets.N.xml", f"<synsets>{synsets}</synsets>")
    links = [("hot", "cold", "antonym"), ("oak", "tree", "hypernym"), ("oak", "hot", "related")]
    relations = "".join('<relation parent_id="{}-N" child_id="{}-N" name="{}"/>'.format(*link) for link in links)
    write_file("ruwordnet/synset_relations.N.xml", f"<relations>{relations}</relations>")
    return "ruwordnet"


def write_mythes():
    text = "ISO8859-1\nhot|1\n(adj)|water (related term)|cold (antonym)\noak|1\n(noun)|chêne|tree (generic term)\n"
    return write_file("mythes.dat", text, "latin-1")


def write_relation_table():
    return write_file("relations.csv", "Word 1;Word 2;Relation\n\nHot;cold;Antonym\ntree;oak;hyponym\n")


@pytest.fixture
def loaded_study():
    """Load `STUDY` into the default database, without analyses."""
    get_rows("build", write_file("study.csv", STUDY), "--only", "load")


@pytest.mark.slow
def test_stored_frequencies_and_relations_match_resource_files(db):
    resources = {"ngrams": write_file("ngrams.txt", NGRAMS), "thesaurus": write_file("relations.csv", RELATED)}
    with assocnet.build(write_file("study.csv", STUDY), db, language="en", **resources) as network:
        assert network.query("reaction_types", word="hot").values.tolist() == [
            ["cold", 1, 7, ["antonym"]],
            ["very cold", 1, 3, []],
            ["water", 1, 100, []],
        ]
        assert network.query("related_pairs", relation="Hypernym")["reaction"].tolist() == ["trees"]
        assert len(network.query("syntagmatic_pairs")) == 4
        table = network.types(by="specialization", min_group=1)
        pd.testing.assert_frame_equal(table, network.types(**resources, by="specialization", min_group=1))
        measures = table.set_index("measure")
        assert measures["value"]["ngram_score"] == pytest.approx(100 * np.log(100 * 7 * 20 * 3) / 6)
        assert measures.loc["antonym", ["value", "normalised"]].tolist() == pytest.approx([1 / 6, 1 / 8])
        assert measures["value"]["thesaurus_words_covered"] == 5 / 8
        assert network.types(weight="log2")["value"][0] == pytest.approx(100 * np.log2(101 * 8 * 21 * 4) / 6)
        network.import_triples(write_file("model.csv", "hot,oak,1\n"), "external")
        pd.testing.assert_frame_equal(table, network.types(by="specialization", min_group=1))


@pytest.mark.parametrize("write_thesaurus", [write_wordnet, write_ruwordnet, write_mythes, write_relation_table])
def test_each_thesaurus_format_gives_the_same_shares(loaded_study, write_thesaurus):
    rows = get_rows("types", "--thesaurus", write_thesaurus(), "--language", "en")
    shares = {row["measure"]: row["value"] for row in rows}
    assert [shares[name] for name in ("antonym", "hypernym", "any_relation")] == pytest.approx([1 / 6, 1 / 6, 2 / 6])


def test_corpus_ngrams_do_not_cross_sentence_boundaries(loaded_study):
    corpus = write_file("corpus.txt", "Hot water, hot water.\nIt was hot. Cold came.\n")
    assert get_rows("types", "--corpus", corpus)[0]["value"] == pytest.approx(100 * np.log(2) / 6)


def test_invalid_or_missing_resources_are_rejected(loaded_study):
    assert "line 2" in get_error_message("types", "--ngrams", write_file("ngrams.txt", "a b 1\nc d\ne f 2\n"))
    assert "is not a thesaurus" in get_error_message("types", "--thesaurus", write_file("relations.csv", "a,b,1\n"))
    assert "--ngrams" in get_error_message("types")


@pytest.mark.slow
def test_usf_pairs_get_wordnet_relations_and_bigram_frequencies(data):
    resources = {"ngrams": data / "ngrams/en-*", "thesaurus": data / "thesauri/oewn.xml.gz"}
    with assocnet.build(data / "usf/*", only="types", **resources) as network:
        hot_reactions = network.query("reaction_types", word="hot").set_index("reaction")
        oak_reactions = network.query("reaction_types", word="oak").set_index("reaction")
        assert hot_reactions["relations"]["cold"] == ["antonym"]
        assert oak_reactions["relations"]["tree"] == ["hypernym"]
        assert oak_reactions["ngram_frequency"]["tree"] > 0
        assert network.types().set_index("measure")["value"]["thesaurus_words_covered"] > 0.9


def test_russian_mythes_gives_synonyms_and_antonyms():
    thesaurus_path = Path("/usr/share/mythes/th_ru_RU_v2.dat")
    if not thesaurus_path.exists():
        skip_or_fail("Debian's mythes-ru is not installed.")
    study_path = write_file("study.csv", "стимул,реакция\nгорячий,холодная\nгорячий,тёплый\n")
    with assocnet.build(study_path, thesaurus=thesaurus_path) as network:
        assert network.query("reaction_types", word="горячий")["relations"].tolist() == [["synonym"], ["antonym"]]
