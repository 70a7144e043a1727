"""`run`, `run --check` and `--record`."""

import gzip
import json
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path
from unittest import mock

import numpy as np
import openpyxl
import pandas as pd
import pytest
import tomlkit

import assocnet
from assocnet.analyses.repeating import runner
from assocnet.analyses.repeating.changes import describe_change
from assocnet.analyses.report import outline, report
from assocnet.pipeline import scheduler
from tests.helpers import get_address, get_error_message, get_rows, run_cli, simulate_lists, write_file

SETTINGS = '# My study\ninputs = ["data/*.csv"]  # the export\nonly = ["load"]\nattribute = { site = "site" }\n'
RECORD = Path("assocnet.record.json")
SETTINGS_FILE = Path("assocnet.toml")
NORMS = {"command": "norms", "output": "out/norms.csv"}
STIMULI = {"command": "stimuli", "output": "out/stimuli.csv"}


def simulate_answers():
    """20 women, 18 men and 2 others, who alone say `secret`."""
    answers = simulate_lists(40).replace({"reaction": {"blue": "=1+1", "sand": "007", "ship": "<b>*ship*"}})
    is_other = answers["respondent"].isin([0, 2])
    answers["gender"] = answers["gender"].map({"male": "female", "female": "male"}).mask(is_other, "other")
    answers.loc[is_other & (answers["position"] == 1), "reaction"] = "secret"
    return answers.assign(respondent="person" + answers["respondent"].astype(str), site=answers["respondent"] // 20)


def write_settings(*entries, settings=SETTINGS):
    write_file(SETTINGS_FILE, settings + tomlkit.dumps({"analysis": list(entries)} if entries else {}))


def run_entries(*options, status=0):
    result = run_cli("run", *options, "--format", "json")
    assert result.exit_code == status, result.stderr
    return {row["output"]: row["status"] for row in json.loads(result.stdout)}


def read_files(pattern="**/*"):
    return {path: path.read_bytes() for path in Path().glob(pattern) if path.is_file()}


def add_answer(reaction="wave"):
    with Path("data/answers.csv").open("a") as file:
        file.write(f"person99,sea,{reaction},1,female,1\n")


@pytest.fixture(scope="module")
def built_directory(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(directory := tmp_path_factory.mktemp("project"))
        Path("data").mkdir()
        simulate_answers().to_csv("data/answers.csv", index=False)
        write_settings()
        assocnet.build().close()
    return directory


@pytest.fixture(autouse=True)
def copy_project(built_directory, tmp_path):
    shutil.copytree(built_directory, tmp_path, dirs_exist_ok=True)


def test_outputs_and_record_are_equal_after_deleting_and_moving(tmp_path, monkeypatch):
    pairs_path = write_file(tmp_path / "pairs.csv", "word,other\nsea,wave\n")
    write_settings(
        {"command": "zones", "stimulus": "sea", "plot-width": 120, "output": ["out/z.svg", "out/z.md", "out/z.xlsx"]},
        {"command": "export", "output": ["out/e.xlsx", "out/e.gexf", "out/e.graphml", "out/e.parquet"]},
        {"command": "status", "output": "out/size.json"},
        {"command": "pairs", "file": str(pairs_path), "cosine": False, "output": ["out/p.tsv", "out/p.txt"]},
        settings=SETTINGS + 'exclude = ["person7"]\nexclude_file = "data/withdrawn.txt"\n',
    )
    write_file("data/withdrawn.txt", "person9\n")
    assert set(run_entries().values()) == {"written"}
    expected = read_files("out/*") | {RECORD: RECORD.read_bytes()}
    Path("moved").mkdir()
    for name in ("data", "assocnet.toml"):
        Path(name).move_into("moved")
    table = assocnet.run_analyses(tmp_path / "moved/assocnet.toml", "other.db")
    monkeypatch.chdir("moved")
    assert set(table["status"]) == {"written"}
    assert read_files("out/*") | {RECORD: RECORD.read_bytes()} == expected

    # Two runs can fall into one second, so look for times too.
    assert b"lastmodifieddate" not in expected[Path("out/e.gexf")]
    assert b">1980-01-01T" in zipfile.ZipFile("out/e.xlsx").read("docProps/core.xml")
    text = RECORD.read_text("utf-8")
    withdrawn_checksum = runner.compute_file_checksum(Path("data/withdrawn.txt"))
    assert [part for part in (tmp_path.name, "person", withdrawn_checksum) if part in text] == []
    record = json.loads(text)
    assert record["graph"]["inputs"][0]["sha256"] == runner.compute_file_checksum(Path("data/answers.csv"))
    assert record["versions"]["pandas"] == pd.__version__
    assert record["analyses"][0]["parameters"]["plot_width"] == 120
    assert record["analyses"][3]["parameters"]["seed"] == 0


@pytest.mark.slow
def test_last_digits_do_not_depend_on_the_stored_order_of_answers():
    write_settings(
        {"command": "properties", "name": "valence", "by": "site", "output": "a.csv"},
        {"command": "compare", "by": "site", "property": "valence", "permutations": 9, "output": "b.csv"},
        settings=SETTINGS + 'word_table = "words.csv"\n',
    )
    answers = simulate_answers()
    words = answers["reaction"].unique()
    pd.DataFrame({"word": words, "valence": np.random.default_rng(0).uniform(1, 9, len(words))}).to_csv(
        "words.csv", index=False
    )
    run_entries()
    answers.sample(frac=1, random_state=0).to_csv("data/answers.csv", index=False)
    assert set(run_entries().values()) == {"same"}


def test_tables_keep_precision_and_text():
    write_settings(NORMS | {"output": [f"out/n.{extension}" for extension in ("csv", "tsv", "json", "xlsx")]})
    run_entries()
    expected = get_rows("norms")
    assert json.loads(Path("out/n.json").read_text("utf-8")) == expected
    names, *rows = openpyxl.load_workbook("out/n.xlsx")["table"].rows
    assert [{name.value: cell.value for name, cell in zip(names, row, strict=True)} for row in rows] == expected
    assert {"=1+1", "007"} <= {cell.value for row in rows for cell in row if cell.data_type == "s"}
    assert Path("out/n.csv").read_text("utf-8") == run_cli("norms", "--format", "csv").stdout
    assert "\t'=1+1\t" in Path("out/n.tsv").read_text("utf-8")


def test_markdown_keeps_users_text_as_text():
    write_settings({"command": "norms", "words": "<b>*ship*", "reverse": True, "output": "n.md"})
    run_entries()
    assert r"\<b>\*ship\*" in Path("n.md").read_text("utf-8")


def test_tables_and_sentences_follow_the_rules_of_files():
    parameters = {"word": "sea", "attribute": "gender"}
    write_settings(
        {"command": "norms", "by": "gender", "output": ["by.csv", "by.txt"]},
        {"command": "zones", "where": {"gender": "other"}, "output": ["small.csv", "small.md"]},
        {"command": "norms", "where": {"gender": ["female", "male"]}, "output": "rest.csv"},
        {"command": "query", "query": "top_reactions_by_group", "param": parameters, "output": "query.csv"},
        {"command": "norms", "where": "gender=other", "min_group": 0, "output": "allowed.csv"},
    )
    statuses = run_entries(status=1)
    assert [name for name in statuses if statuses[name] == "failed"] == ["small.csv", "small.md", "rest.csv"]
    assert [*Path().glob("small.*"), *Path().glob("rest.*")] == []
    assert {row["group"] for row in get_rows("norms", "--by", "gender")} == {"female", "male"}
    assert set(pd.read_csv("by.csv")["group"]) == set(pd.read_csv("query.csv")["value"]) == {"female"}
    assert "ithheld" in Path("by.txt").read_text("utf-8")
    assert json.loads(RECORD.read_text("utf-8"))["analyses"][0]["sample"]["withheld_cells"] == 2
    assert "secret" in Path("allowed.csv").read_text("utf-8")


def test_comparison_omits_a_complementary_cell_and_its_size():
    write_settings({"command": "compare", "by": "gender", "show": "drivers", "output": ["a.csv", "a.md"]})
    process = run_cli("compare", "--by", "gender")
    assert "38" in process.stderr  # 40 respondents, less the small group
    run_entries()
    assert set(pd.read_csv("a.csv")["group"]) == {"female"}
    text = Path("a.md").read_text("utf-8").partition("## Methods")[0]
    assert ("## Findings" in text, "subtraction" in text) == (True, True)
    assert not re.search(r"(?<![\d.])38\b(?![.%])", text)


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ({"command": "compar"}, "Did you mean 'compare'?"),
        ({"command": "compare", "by": "site", "theems": True}, "Did you mean 'themes'?"),
        ({"command": "compare"}, "Give `by`"),
        ({"command": "compare", "by": "site", "show": "driver"}, "'drivers'"),
        ({"command": "zones", "plot_width": 5, "output": "a.pdf"}, "`plot_width` must be at least 80"),
        ({"command": "zones", "greyscale": True}, "needs an output in .png"),
        ({"top": "3"}, "`top` must be an integer"),
        ({"where": "female"}, "NAME=VALUE"),
        ({"db": "other.db"}, "Leave out `db`"),
        ({"output": []}, "needs an output"),
        ({"output": "a.pdf"}, "no figure"),
        ({"output": "a.doc"}, "must end in one of .csv"),
        ({"command": "export", "output": "a.pdf"}, "must end in one of .csv"),
        ({"output": "/a.csv"}, "must be relative"),
        ({"output": "data/answers.csv"}, "is an input"),
        ({"output": "out/../data/new.csv"}, "would become one"),
        ({"command": "pairs", "file": "a.csv"}, "is an input"),
        ({"output": "out/../OUT/norms.csv"}, "also that of entry 1"),
        ({"output": "assocnet.record.json"}, "overwrite the record"),
        ({"command": "vectors", "output": "assocnet.db"}, "overwrite the database"),
        ({"command": "report", "output": "assocnet.toml"}, "overwrite the settings"),
        ({"command": "import", "model": "m", "remove": True}, "changes stored data"),
        ({"command": "cloze import", "path": "b.csv"}, "changes stored data"),
        ({"command": "siblings", "corpus": "b.txt", "store": True}, "changes stored data"),
        ({"command": "status", "history": True}, "times of builds"),
        ({"command": "query", "query": "MATCH (n) RETURN n"}, "`min_group = 0`"),
    ],
)
def test_invalid_entry_is_reported_before_any_work(entry, expected):
    Path("assocnet.db").unlink()
    write_settings(NORMS, {"command": "norms", "output": "a.csv"} | entry)
    files = read_files()
    assert expected in get_error_message("run").partition("Entry 2 of assocnet.toml: ")[2]
    assert read_files() == files


def test_second_run_imports_no_heavy_module():
    write_settings(NORMS, {"command": "zones", "output": "out/zones.csv"})
    run_entries()
    times = {path: path.stat().st_mtime_ns for path in read_files()}
    command = [sys.executable, "-X", "importtime", "-m", "assocnet", "run"]
    process = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in process.stderr.splitlines()}
    assert imported & {"click", "numpy", "pandas", "pyarrow", "ladybug", "matplotlib"} == {"click"}
    assert process.stdout.split() == ["same", "out/norms.csv", "same", "out/zones.csv"]
    assert {path: path.stat().st_mtime_ns for path in read_files()} == times


def test_each_change_repeats_the_entries_that_it_affects():
    def count_repeated(*options):
        result = run_cli("run", *options)
        assert result.exit_code == 0, result.stderr
        return result.stderr.count(" of 2: ")

    pairs = {"command": "pairs", "file": "pairs.csv", "cosine": False, "output": "out/pairs.csv"}
    write_file("pairs.csv", "word,other\nsea,wave\n")
    write_settings(NORMS, pairs, settings=SETTINGS + 'exclude = ["person1"]\n')
    assert [count_repeated(), count_repeated(), count_repeated("--force")] == [2, 0, 2]
    write_file("pairs.csv", "word,other\nsea,salt\n")
    assert count_repeated() == 1
    Path("out/norms.csv").unlink()
    assert count_repeated() == 1
    write_settings(NORMS | {"top": 2}, pairs, settings=SETTINGS + 'exclude = ["person1"]\n')
    assert (count_repeated(), len(pd.read_csv("out/norms.csv"))) == (1, 2)
    assert len(get_rows("status", "--history")) == 2
    write_settings(NORMS, pairs, settings=SETTINGS + 'exclude = ["person1", "person0", "person2"]\n')
    assert count_repeated() == 2
    assert "secret" not in Path("out/norms.csv").read_text("utf-8")


@pytest.mark.slow
def test_settings_with_only_a_database_follow_its_builds(db):
    assocnet.build("data/answers.csv", db).close()
    write_settings(NORMS, settings=f"db = {json.dumps(db)}\n")
    assert [*run_entries().values(), *run_entries("--check").values()] == ["written", "same"]
    assert "Entry 1" not in run_cli("run").stderr
    add_answer("kraken")
    assocnet.build("data/answers.csv", db, only="load").close()
    assert run_entries() == {"out/norms.csv": "written"}
    assert db not in RECORD.read_text("utf-8")


@pytest.mark.slow
def test_failed_entry_keeps_its_outputs_and_others_run():
    write_settings(NORMS, STIMULI)
    run_entries()
    previous = Path("out/norms.csv").read_bytes()
    add_answer()
    write_settings(NORMS | {"by": "gendr"}, STIMULI)
    assert run_entries(status=1) == {"out/norms.csv": "failed", "out/stimuli.csv": "written"}
    assert Path("out/norms.csv").read_bytes() == previous
    with pytest.raises(assocnet.AssocnetError, match="Entry 1 failed: Unknown attribute 'gendr'"):
        assocnet.run_analyses()
    write_settings(NORMS, STIMULI)
    assert run_entries() == {"out/norms.csv": "written", "out/stimuli.csv": "same"}


def test_foreign_or_edited_file_is_replaced_only_on_request():
    write_settings(NORMS | {"output": ["a.csv", "b.csv"]})
    write_file("b.csv", "mine")
    assert "b.csv was not written by a run" in run_cli("run", "--force").stderr
    assert (Path("a.csv").exists(), Path("b.csv").read_text()) == (False, "mine")
    assert set(run_entries("--overwrite").values()) == {"written"}
    write_file("a.csv", "edited")
    assert "a.csv was edited since the last run. Move it away, or replace it with --overwrite" in run_cli("run").stderr
    assert Path("a.csv").read_text() == "edited"


@pytest.mark.slow
def test_check_recomputes_and_changes_nothing():
    write_settings(NORMS, STIMULI | {"where": "gender=male"})
    run_entries()
    assert set(run_entries("--check").values()) == {"same"}
    add_answer("kraken")
    entries = NORMS, STIMULI | {"where": "gender=male"}, {"command": "reactions", "output": "new/r.csv"}
    write_settings(*entries, settings=SETTINGS + "seed = 3\n")
    RECORD.write_text(RECORD.read_text("utf-8").replace(f'"pandas": "{pd.__version__}"', '"pandas": "1.0"'), "utf-8")
    files = read_files()
    table = assocnet.run_analyses(check=True)
    row_count = len(pd.read_csv("out/norms.csv"))
    assert table[["status", "detail"]].values.tolist() == [
        ["would change", f"rows: {row_count} → {row_count + 1}"],
        ["same", ""],
        ["new", ""],
    ]
    expected = {f"version of pandas: 1.0 → {pd.__version__}", "input answers.csv: changed", "setting seed: 0 → 3"}
    assert expected <= set(table.attrs["differences"])
    assert run_cli("run", "--check").exit_code == 1
    assert read_files() == files


@pytest.mark.slow
def test_check_keeps_imported_models():
    with assocnet.open() as network:
        network.import_triples(write_file("triples.csv", "word1,word2,similarity\nsea,wave,0.5\n"), "mine")
    write_settings({"command": "query", "query": "models", "output": "models.csv"})
    run_entries()
    assert "mine" in Path("models.csv").read_text("utf-8")
    assert run_entries("--check") == {"models.csv": "same"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("w,n\na,1\nb,2.5\n", "1 of 2 rows differ in n; by at most 0.5"),
        ("w,n\nb,2\na,1\n", "the same rows in another order"),
        ("w,m\na,1\nc,2\n", "adds m; drops n; 1 of 2 rows differ in w"),
        ("", ""),
    ],
)
def test_change_of_a_table_is_described(text, expected):
    assert describe_change(write_file("a.csv", "w,n\na,1\nb,2\n"), write_file("b.csv", text)) == expected


def test_analyses_write_their_own_files(demo):
    write_settings(
        {"command": "siblings", "word": "trout", "output": ["s.csv", "s.svg", "s.nwk"]},
        {"command": "select pairs", "count": 4, "lists": 2, "output": ["out/items.csv", "out/items.txt"]},
        {"command": "vectors", "output": "v.txt.gz"},
        settings=f"db = {json.dumps(get_address(demo))}\n",
    )
    assert {"out/items_1.csv", "out/items_2.csv"} < run_entries().keys()
    assert pd.read_csv("s.csv")["word"].tolist() == demo.siblings("trout")["word"].tolist()
    assert Path("s.nwk").read_text("utf-8") == demo.sibling_tree().newick()
    assert ">trout<" in Path("s.svg").read_text("utf-8")
    with gzip.open("v.txt.gz") as file:
        assert (file.read().count(b"\nwater "), file.mtime) == (1, 0)


@pytest.mark.slow
def test_record_option_appends_once_and_keeps_the_file(tmp_path):
    write_file(SETTINGS_FILE, SETTINGS.replace("\n", "\r\n")).chmod(0o600)
    mode = SETTINGS_FILE.stat().st_mode
    command = ["norms", "sea", "--where", "gender=female", "--top", 3]
    rows = get_rows(*command, "--record", tmp_path / "out/a.json")
    get_rows(*command, "--min-group", 5, "--record", "out/a.json", "--record", "b.csv")
    get_rows(*command, "--record", "b.csv")
    get_rows("stimuli", "--by", "site", "--record")
    get_rows("export", "e.xlsx", "--record")
    get_rows("zones", "sea", "--greyscale", "--record", "z.svg")
    assert SETTINGS_FILE.read_bytes().startswith(SETTINGS.replace("\n", "\r\n").encode())
    assert SETTINGS_FILE.stat().st_mode == mode
    assert tomllib.loads(SETTINGS_FILE.read_text("utf-8"))["analysis"] == [
        {"command": "norms", "words": "sea", "top": 3, "where": "gender=female", "output": ["out/a.json", "b.csv"]},
        {"command": "stimuli", "by": "site", "output": "results/stimuli-site.csv"},
        {"command": "export", "output": "e.xlsx"},
        {"command": "zones", "stimulus": "sea", "greyscale": True, "output": "z.svg"},
    ]
    assert run_entries()["e.xlsx"] == "same"
    assert json.loads(Path("out/a.json").read_text("utf-8")) == rows
    get_rows("build")
    assert len(get_rows("status", "--history")) == 1


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("norms unknownword --record a.csv", "Unknown word"),
        ("stimuli --record out/norms.csv", "also that of entry 1"),
        ("norms --db other.db --record a.csv", "not other.db"),
        ("status --history --record", "can't repeat"),
    ],
)
def test_failed_command_is_not_recorded(command, expected):
    write_settings(NORMS)
    files = read_files()
    assert expected in get_error_message(*command.split())
    assert read_files() == files


@pytest.mark.parametrize("command", ["run", "norms --record"])
def test_missing_settings_file_names_init(command):
    SETTINGS_FILE.unlink()
    assert "`assocnet init" in get_error_message(*command.split())


def test_template_example_is_an_entry_after_every_setting():
    text = assocnet.init("data/*.csv", force=True, balance=30).read_text("utf-8")
    settings, header, example = text.partition("# [[analysis]]")
    values = tomllib.loads(settings + (header + example).replace("# ", ""))
    assert (values["balance"], list(values["analysis"][0])) == (30, ["command", "by", "output"])


@pytest.mark.slow
def test_schedule_refreshes_outputs_after_a_failed_analysis(monkeypatch, caplog):
    def run_in_process(name, command, stop_event):
        exit_codes.append(run_cli(*command[3:]).exit_code)
        return not exit_codes[-1]

    def run_twice(expression, job, stop_event, now):
        job()
        add_answer("kraken")
        job()

    exit_codes = []
    monkeypatch.setattr(scheduler, "_run_process", run_in_process)
    monkeypatch.setattr(scheduler, "run_schedule", run_twice)
    write_settings(STIMULI | {"by": "gendr"}, NORMS)
    assocnet.schedule("@daily", run=True)
    assert exit_codes == [0, 1, 0, 1]
    assert "kraken" in Path("out/norms.csv").read_text("utf-8")
    write_settings({"command": "nroms", "output": "a.csv"})
    assert "Did you mean 'norms'?" in get_error_message("schedule", "@daily", "--run")


@pytest.mark.slow
def test_report_is_computed_once_for_all_of_its_files(monkeypatch):
    create_report = mock.Mock(wraps=outline.create_report)
    monkeypatch.setattr(report, "create_report", create_report)
    write_file("data/answers.csv", simulate_answers().to_csv(index=False))
    outputs = ["report.docx", "report.html"]
    entries = [{"command": "report", "output": names, "by": "site"} for names in (outputs, "single.html")]
    write_file(SETTINGS_FILE, SETTINGS + tomlkit.dumps({"analysis": entries}))
    run_cli("run")
    assert create_report.call_count == len(entries)
    assert zipfile.is_zipfile("report.docx")
    assert Path("report.html").read_text() == Path("single.html").read_text()
