from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest
import wn
from wn import lmf as reference_lmf

from assocnet.core.errors import InputError
from assocnet.loaders.resources import lmf
from assocnet.loaders.resources.thesauri import read_thesauri
from tests.helpers import write_file


def write_wordnet(language, ilis_by_word, relations=(), required_id=None):
    body = f'<Requires id="{required_id}" version="1"/>' if required_id else ""
    for word in ilis_by_word:
        body += f'<LexicalEntry id="e-{word}"><Lemma writtenForm="{word}" partOfSpeech="n"/>'
        body += f'<Sense id="s-{word}" synset="{word}"/></LexicalEntry>'
    for word, ili in ilis_by_word.items():
        body += f'<Synset id="{word}" ili="{ili}" partOfSpeech="n">'
        body += "".join(f'<SynsetRelation relType="hypernym" target="{b}"/>' for a, b in relations if a == word)
        body += "</Synset>"
    return write_file(
        f"{language}.xml",
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<!DOCTYPE LexicalResource SYSTEM "http://globalwordnet.github.io/schemas/WN-LMF-1.1.dtd">\n'
        '<LexicalResource xmlns:dc="https://globalwordnet.github.io/schemas/dc/">\n'
        f'<Lexicon id="{language}" label="x" language="{language}" email="" license="" version="1">\n'
        f"{body}</Lexicon></LexicalResource>",
    )


@pytest.fixture
def spanish():
    ilis_by_word = {"roble": "i1", "encina": "i1", "árbol": "i2", "ser": "i4", "jara": ""}
    return write_wordnet("es", ilis_by_word, required_id="en")


def test_borrowed_relations_equal_those_of_wn(spanish, tmp_path, monkeypatch):
    relations = [("oak", "tree"), ("tree", "plant"), ("plant", "being"), ("shrub", "tree")]
    english = write_wordnet("en", {"oak": "i1", "tree": "i2", "plant": "i3", "being": "i4", "shrub": ""}, relations)
    monkeypatch.setattr(wn.config, "_data_directory", tmp_path)
    monkeypatch.setattr(wn.config, "_dbpath", tmp_path / "wn.db")
    for path in (english, spanish):
        wn.add(path, progress_handler=None)
    synsets = wn.Wordnet("es", expand="en").synsets()
    expected = {(synset.id, target.id) for synset in synsets for target in synset.hypernyms() if target.lemmas()}
    (thesaurus,) = read_thesauri([english, spanish])
    links = thesaurus.links.query("relation == 'hypernym'")
    assert set(zip(links["source"], links["target"], strict=True)) == expected
    assert expected == {("roble", "árbol"), ("encina", "árbol")}
    assert thesaurus.language == "es"


def test_missing_required_wordnet_is_an_error(spanish):
    with pytest.raises(InputError, match="borrows relations such as hypernyms from the wordnet en"):
        read_thesauri([spanish])


LEXICON_AND_EXTENSION = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE LexicalResource SYSTEM "http://globalwordnet.github.io/schemas/WN-LMF-1.1.dtd">
<LexicalResource xmlns:dc="https://globalwordnet.github.io/schemas/dc/">
<Lexicon id="base" label="x" language="en-GB" email="" license="" version="1">
  <!-- <Synset id="comment" ili=""/> -->
  <LexicalEntry id="e1"><Lemma partOfSpeech='n' writtenForm='caf&#233; &amp; "bar"'/><Form writtenForm="cafés"/>
    <Sense synset="y1" id="s1"><SenseRelation target="s2" relType="antonym"/></Sense>
    <Sense id="s2" synset="y2" dc:source="a > b"/>
  </LexicalEntry>
  <Synset id="y1" ili="i1"><Definition><![CDATA[<Synset id="text" ili=""/>]]></Definition>
    <SynsetRelation relType="hypernym" target="y2"/>
  </Synset>
  <Synset id="y2" ili="in"/>
</Lexicon>
<LexiconExtension id="more" label="x" language="en" email="" license="" version="1">
  <Extends id="base" version="1"/><Requires id="other" version="1"/>
  <ExternalLexicalEntry id="e1">
    <ExternalSense id="s1"><SenseRelation target="s3" relType="also"/></ExternalSense>
  </ExternalLexicalEntry>
  <LexicalEntry id="e2"><Lemma writtenForm="inn" partOfSpeech="n"/><Sense id="s3" synset="y1"/></LexicalEntry>
  <ExternalSynset id="y2"><SynsetRelation relType="hyponym" target="y1"/></ExternalSynset>
</LexiconExtension>
</LexicalResource>"""


def test_lexicons_equal_those_of_wn():
    def list_links(nodes):
        return [[node["id"], link["target"], link["relType"]] for node in nodes for link in node.get("relations", [])]

    path = write_file("wordnet.xml", LEXICON_AND_EXTENSION)
    lexicons = lmf.LexiconFile(path).parse_content(path.read_bytes())
    for lexicon, expected in zip(lexicons, reference_lmf.load(path, None)["lexicons"], strict=True):
        entries = [entry for entry in expected["entries"] if "lemma" in entry]
        senses = [sense | entry["lemma"] for entry in entries for sense in entry["senses"]]
        assert (lexicon.id, lexicon.language, lexicon.is_extension) == (expected["id"], "en", "extends" in expected)
        assert lexicon.required_ids == [requirement["id"] for requirement in expected.get("requires", [])]
        assert lexicon.senses.to_numpy().tolist() == [[s["writtenForm"], s["id"], s["synset"]] for s in senses]
        assert lexicon.synsets.to_numpy().tolist() == [[s["id"], s.get("ili", "")] for s in expected["synsets"]]
        assert lexicon.sense_links.to_numpy().tolist() == list_links(senses)
        assert lexicon.synset_links.to_numpy().tolist() == list_links(expected["synsets"])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (' synset="y2"', "", "the element on line 8 lacks its synset"),
        ('<Lemma writtenForm="inn" partOfSpeech="n"/>', "", "line 20 lacks its Lemma"),
        ("</LexicalResource>", "", "no element found"),
        ("UTF-8", "unknown", "unknown encoding"),
    ],
)
def test_invalid_wordnet_is_an_error(old, new, message):
    with pytest.raises(InputError, match=f"can't be read as a WN-LMF wordnet: .*{message}"):
        read_thesauri([write_file("wordnet.xml", LEXICON_AND_EXTENSION.replace(old, new))])


@pytest.fixture
def cache_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("ASSOCNET_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(lmf, "_MIN_CACHED_BYTES", 0)
    return tmp_path / "cache"


def write_english(word="oak"):
    return write_wordnet("en", {word: "i1", "tree": "i2"}, [(word, "tree")])


def read_rows(*paths):
    (thesaurus,) = read_thesauri(paths)
    return thesaurus.senses.to_dict("records"), thesaurus.links.to_dict("records"), thesaurus.language


def test_cache_is_keyed_by_content(cache_directory, spanish, monkeypatch):
    oak_rows = read_rows(write_english())
    assert read_rows(write_english("elm")) != oak_rows
    spanish_rows = read_rows(write_english(), spanish)
    monkeypatch.delattr(lmf, "_parse_xml")
    renamed_path = write_english().rename("renamed.xml")
    assert read_rows(renamed_path) == oak_rows
    assert read_rows(renamed_path, spanish) == spanish_rows


@pytest.mark.parametrize("corrupt", [lambda data: data[:-20], lambda data: data.replace(b"oak", b"elm")])
def test_corrupt_cache_entry_is_replaced(cache_directory, corrupt):
    expected = read_rows(write_english())
    (entry,) = cache_directory.glob("wordnets/*")
    content = entry.read_bytes()
    assert corrupt(content) != content
    entry.write_bytes(corrupt(content))
    assert read_rows(write_english()) == expected
    assert entry.read_bytes() == content


def test_concurrent_readers_leave_one_cache_entry(cache_directory):
    path = write_english()
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(read_rows, [path] * 8))
    assert results == [read_rows(path)] * 8
    assert len(list(cache_directory.glob("wordnets/*"))) == 1


def test_unwritable_cache_is_ignored(cache_directory):
    cache_directory.write_text("a file, in which even root can't create a directory")
    assert {"source": "oak", "target": "tree", "relation": "hypernym"} in read_rows(write_english())[1]


def test_missing_home_directory_is_ignored(cache_directory, monkeypatch):
    expected = read_rows(write_english())
    monkeypatch.delenv("ASSOCNET_CACHE")
    monkeypatch.setattr("platformdirs.user_cache_dir", Mock(side_effect=RuntimeError("no home directory")))
    assert read_rows(write_english()) == expected


def test_file_that_changes_while_it_is_read_is_not_cached(cache_directory):
    lexicon_file = lmf.LexiconFile(write_english())
    lexicon_file.parse_content(write_english("elm").read_bytes())
    assert not cache_directory.exists()
