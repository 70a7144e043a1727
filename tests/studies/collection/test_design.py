import re
import tomllib
from pathlib import Path

import pandas as pd
import pytest

from assocnet.config.collection import Design
from assocnet.config.settings_editing import add_entry, remove_entry, set_settings
from assocnet.config.settings_file import load_project
from assocnet.core.errors import InputError
from assocnet.studies.collection.design import read_design
from assocnet.studies.collection.design_validation import ALL_TEXTS
from assocnet.studies.collection.stimuli import read_stimuli
from tests.helpers import ROOT, get_error_message, get_rows, write_file

SETTINGS = Path("assocnet.toml")
EXAMPLE_LINE = re.compile(r"^( *)# (?=[\w.]+ = |\{)", re.MULTILINE)
GENDER = 'question = [{ name = "gender", text = "?", choices = ["f", "m"] }]\n'
WORDS = ["sea", "NA", "null", "ice cream", "word", "Ёж", "007"]


def run_init(*arguments):
    (row,) = get_rows("collect", "init", "--stimulus", "cat", "dog", *arguments)
    return row


def read_settings():
    return tomllib.loads(SETTINGS.read_text("utf-8"))


def test_init_refers_to_the_file_from_the_settings_directory():
    Path("study").mkdir()
    write_file("words.txt", "sea\nsun\nSea\n")
    (row,) = get_rows("collect", "init", "words.txt", "--config", "study/a.toml", "--seconds", 60, "--language", "ar")
    design = read_design(Path("study/a.toml"))
    assert (row["stimuli"], design.stimuli, design.answers, design.get_direction()) == (2, ("sea", "sun"), 200, "rtl")
    assert load_project("study/a.toml", {}).inputs == [design.store] == [Path("study/collection.sqlite")]


def test_file_is_told_from_the_words_of_the_option():
    write_file("words.txt", "sea")
    for arguments, expected in [
        ("--stimulus a b c", ("a", "b", "c")),
        ("words.txt --stimulus a b", ("a", "b", "sea")),
    ]:
        get_rows("collect", "init", "--force", *arguments.split())
        assert read_design(SETTINGS).stimuli == expected


def test_invalid_init_writes_nothing():
    assert "--stimulus" in get_error_message("collect", "init")
    assert "missing.txt" in get_error_message("collect", "init", "missing.txt")
    assert "language tag" in get_error_message("collect", "init", "--stimulus", "a", "--language", "English")
    assert not SETTINGS.exists()


def test_consent_is_not_invented_and_can_be_required():
    run_init()
    assert read_design(SETTINGS).consent == ""
    with pytest.raises(InputError, match=r"`collect\.consent` is empty"):
        read_design(SETTINGS, requires_consent=True)
    run_init("--force", "--consent", 'Say "yes".\n[a]\\')
    assert read_design(SETTINGS, requires_consent=True).consent == 'Say "yes".\n[a]\\'


def test_each_example_is_valid_in_its_table_and_all_are_a_design():
    run_init()
    text = SETTINGS.read_text("utf-8")
    start, end = text.index("[collect]"), text.index("# Analyses for")
    settings = read_settings()
    for match in EXAMPLE_LINE.finditer(text, 0, end):
        edited = tomllib.loads(text[: match.end(1)] + text[match.end() :])
        assert edited != settings
        assert (edited["collect"] != settings["collect"]) == (match.start() > start)
        assert (edited.keys() == settings.keys()) == (match.start() > start)
    write_file("stimuli.txt", "sun")
    write_file(SETTINGS, text[:start] + EXAMPLE_LINE.sub(r"\1", text[start:end]))
    assert read_settings()["collect"].keys() == Design.get_fields().keys()
    design = read_design(SETTINGS)
    assert (design.texts, design.stimuli, len(design.question)) == (ALL_TEXTS, ("cat", "dog", "sun"), 3)


def test_manual_has_each_key():
    page = (ROOT / "docs/collecting.md").read_text("utf-8")
    assert [name for name in Design.get_fields() if f"| `{name}` |" not in page] == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("seed = 1 # mine", {"inputs": ["collection.sqlite"]}),
        ('inputs = "a.csv" # mine\r\n[attribute]\r\nx = "y"\r\n', {"inputs": ["a.csv", "collection.sqlite"]}),
        ('inputs = ["*.sqlite"] # mine\n', {}),
        ('# Analyses for me\n\n# Analyses for all # mine\nseed = 1\ninputs = "*"\n', {}),
        ('# mine\n[[analysis]]\ncommand = "norms"\n', {"inputs": ["collection.sqlite"]}),
        (
            '[dataset.Collection] # mine\ninputs = "a.csv"\n',
            {"dataset": {"Collection": {"inputs": "a.csv"}, "collection_2": {"inputs": ["collection.sqlite"]}}},
        ),
        (
            'dataset = { a = "a.csv" } # mine\n',
            {"dataset": {"a": "a.csv", "collection": {"inputs": ["collection.sqlite"]}}},
        ),
    ],
)
def test_init_adds_to_existing_settings(text, expected):
    write_file(SETTINGS, text)
    run_init()
    settings = read_settings()
    assert settings.pop("collect")["stimuli"] == ["cat", "dog"]
    assert settings == tomllib.loads(text) | expected
    content = SETTINGS.read_bytes()
    assert b"# mine" in content
    assert "--force" in get_error_message("collect", "init", "--stimulus", "sea")
    run_init("--force")
    assert SETTINGS.read_bytes() == content


def test_force_replaces_only_the_design_and_keeps_its_store():
    design = '[collect]\nstore = "old.sqlite"\n[[collect.question]]\nname = "old_name"\n'
    write_file(
        SETTINGS, f'inputs = "old.sqlite"\n{design}\n# mine\n[[analysis]]\ncommand = "a"\n[collect.texts]\na = 1'
    )
    assert run_init("--force")["store"] == "old.sqlite"
    assert read_settings() == {
        "inputs": "old.sqlite",
        "analysis": [{"command": "a"}],
        "collect": {"stimuli": ["cat", "dog"], "store": "old.sqlite", "consent": "", "question": []},
    }
    assert "# mine\n[[analysis]]" in SETTINGS.read_text("utf-8")


@pytest.mark.parametrize("has_file", [False, True])
def test_other_editors_keep_the_design(has_file):
    if has_file:
        write_file(SETTINGS, '[[analysis]]\ncommand = "first"\n')
    run_init()
    text = SETTINGS.read_text("utf-8").replace("# texts.title", "texts.title").replace("# texts.done ", "texts.done ")
    settings = tomllib.loads(text)
    values = {"language": "ru", "lemmas": True, "recode": {"gender": {"f": "female"}}}
    edited = remove_entry(set_settings(add_entry(add_entry(text, {"command": "a"}), {"command": "b"}), values), 0)
    assert tomllib.loads(edited) == settings | values | {
        "analysis": [{"command": name} for name in "ab"[not has_file :]]
    }
    assert text[text.index("[collect]") :].partition("\n\n# Analyses for")[0] in edited


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("answer = 1", "Unknown key of `collect` 'answer'. Did you mean: answers"),
        ("seed = 1", "Move it above the line [collect]"),
        ("answers = 0", "`collect.answers` must be at least 1"),
        ('answers = "3"', "`collect.answers` must be an integer"),
        ("stimuli-per-person = 1001", "`collect.stimuli_per_person` must be at most 1,000"),
        ('language = "English"', "`collect.language` must be a language tag"),
        ("target_reliability = 1", "`collect.target_reliability` must be above 0 and below 1"),
        ('practice = ["CAT"]', "`collect.practice` has items that are also stimuli: CAT"),
        ('practice = "a, b"', "`collect.practice` must be a list"),
        ('texts.agre = "a"', "`collect.texts` 'agre'. Did you mean: agree"),
        (
            'texts.progress = "{n}"',
            "`collect.texts.progress` has the unknown placeholder {n}. It takes {number}, {total}",
        ),
        ('instructions = "{seconds}"', "needs `collect.seconds`"),
        ("rating = true", "`collect.rating` must be a table"),
        ("rating = { maximum = 7 }", "`collect.rating.text` is required"),
        ('rating = { text = "?", minimum = 5 }', "`collect.rating.minimum` must be below the maximum"),
        ('rating = { text = "?", name = "kind" }', "`collect.rating.name` is 'kind', which is reserved"),
        ('question = [{ name = "a", text = "?" }, { name = "a", text = "?" }]', "`collect.question[2].name` repeats"),
        ('question = [{ name = "rating", text = "?" }]\nrating = { text = "?" }', "`collect.rating.name` repeats"),
        ('question = [{ name = "stimulus", text = "?" }]', "`collect.question[1].name` is invalid"),
        ('question = [{ name = "dataset", text = "?" }]', "which is reserved"),
        ('rating = { text = "?", name = "stimulus_size" }', "which is reserved"),
        ('question = [{ name = "Home town", text = "?" }]', "write 'home_town'"),
        ('question = [{ name = "a", text = " " }]', "`collect.question[1].text` is empty"),
        ('question = [{ name = "a", text = "?", choices = ["x", "X"] }]', "`collect.question[1].choices` has"),
        ('question = [{ name = "a", text = "?", minimum = 1 }]', 'needs kind = "number"'),
        ("quotas = { f = 1 }", "needs `collect.quota_attribute`"),
        (GENDER + 'quota_attribute = "sex"', "must name a question with choices. Those are: gender"),
        (GENDER + 'quota_attribute = "gender"\nquotas = { F = 1 }', "`collect.quotas` 'F'. Choose from: f, m"),
        (GENDER + 'quota_attribute = "gender"\nquotas = { f = -1 }', "`collect.quotas.f` must be at least 0"),
        ('redirect = "javascript:alert(1)"', "`collect.redirect` must be a URL"),
        ('redirect = "https://["', "`collect.redirect` must be a URL"),
        ('redirect = "https://example.org/?a={id}"', "needs `collect.id_parameter`"),
        ('redirect = "https://{id}.example.org/"', "in its host name"),
        ('redirect = "https://example.org/?survey_code=XXXX"', "Write survey_code={id}"),
        ('id_parameter = "id=%SURVEY_CODE%"', "`collect.id_parameter` must be"),
    ],
)
def test_invalid_design_names_the_key(text, expected):
    write_file(SETTINGS, f'[collect]\nstimuli = ["cat"]\n{text}')
    with pytest.raises(InputError, match=f"^assocnet.toml: .*{re.escape(expected)}"):
        read_design(SETTINGS)


@pytest.mark.parametrize(
    ("header", "line", "encoding"),
    [
        ("", "{word}\n", "utf-8"),
        ("", " {word} \r\n\r\n", "utf-16"),
        ("Cue\n", '"{word}",,\n', "utf-8-sig"),
        ("# chosen in May, by frequency\n", "{word}\n", "utf-8"),
        ("sep=;\nstimulus\n", "{word}\n", "utf-8"),
        ("My list\n\nstimulus\n", "{word}\n", "utf-8"),
        ("My list\nclass;Word\n", "noun;{word}\n", "utf-8"),
        ("", "{number}\t{word}\n", "utf-8"),
        ("", "{word}, ", "utf-8"),
    ],
)
def test_stimuli_are_read_as_saved(header, line, encoding):
    text = header + "".join(line.format(word=word, number=number) for number, word in enumerate(WORDS))
    assert read_stimuli(write_file("words.txt", text, encoding)) == WORDS


@pytest.mark.parametrize("has_header", [False, True])
def test_stimuli_are_read_from_a_workbook(has_header):
    pd.DataFrame({"words": WORDS}).to_excel("words.xlsx", header=has_header, index=False)
    assert read_stimuli(Path("words.xlsx")) == WORDS


def test_one_of_several_sheets_needs_a_header():
    with pd.ExcelWriter("words.xlsx") as writer:
        pd.DataFrame({"notes": ["chosen in May"]}).to_excel(writer, sheet_name="a", index=False)
        pd.DataFrame({"cue": WORDS}).to_excel(writer, sheet_name="b", index=False)
    assert read_stimuli(Path("words.xlsx")) == WORDS


def test_header_alone_is_no_stimulus():
    assert [read_stimuli(write_file("words.txt", text)) for text in ("stimulus\n", "word\n")] == [[], ["word"]]


def test_comma_belongs_to_a_phrase_unless_most_lines_have_one():
    words = ["sea", "well, well", "stimulus", "#metoo", "sun"]
    assert read_stimuli(write_file("words.txt", "\n".join(words))) == words
    with pytest.raises(InputError, match="several columns, as in: sea, noun"):
        read_stimuli(write_file("words.txt", "sea,noun\nrun,verb\n"))
