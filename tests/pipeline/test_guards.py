"""A rebuild refuses partial data, and accepts ordinary changes."""

import json
import lzma
from pathlib import Path

import pytest

import assocnet
from assocnet.pipeline.file_records import FileRecord
from assocnet.pipeline.guards import DEMO_FILE, BuildOrigin, check_data_loss
from tests.helpers import ROOT, get_error_message, get_rows, run_cli, write_file

HEADER = "respondent,stimulus,reaction\n"


def write_answers(name, ids):
    """Write three answers for each id. Only the ids distinguish two files."""
    Path(name).parent.mkdir(exist_ok=True)
    return write_file(name, HEADER + "".join(f"{id_},cat,dog\n{id_},cat,milk\n{id_},day,night\n" for id_ in ids))


def create_project(db="study.db"):
    write_file("assocnet.toml", f'inputs = ["in/*.csv"]\nonly = "load"\ndb = "{db}"\n')
    for index, name in enumerate("abc"):
        write_answers(f"in/{name}.csv", range(100 * index, 100 * index + 20))
    assert build_answers() == 180


def build_answers(*arguments):
    return get_rows("build", *arguments)[0]["answers"]


def test_missing_file_is_refused_until_forced(db):
    create_project(db)
    Path("in/b.csv").unlink()
    message = get_error_message("build")
    assert "b.csv had 60 answers, and is gone" in message
    assert "180 before, 120 now" in message
    write_answers("in/d.csv", range(500, 540))
    assert "b.csv had 60 answers" in get_error_message("build")
    assert get_rows("status")[0]["answers"] == 180
    assert build_answers("--force") == 240
    assert build_answers("--seed", 1) == 240


@pytest.mark.slow
def test_erosion_is_measured_from_the_peak():
    create_project()
    write_answers("in/a.csv", range(19))
    assert build_answers() == 177
    Path("in/a.csv").rename("in/renamed.csv")
    assert build_answers() == 177
    write_answers("in/renamed.csv", range(18))
    assert "renamed.csv had 60 answers, and now has 54" in get_error_message("build")


@pytest.mark.slow
def test_erosion_is_measured_across_renamed_exports():
    create_project()
    Path("in/a.csv").unlink()
    write_answers("in/a1.csv", range(100_000, 100_100))
    build_answers("--force")
    Path("in/a1.csv").unlink()
    write_answers("in/a2.csv", range(100_000, 100_099))
    assert build_answers() == 417
    write_answers("in/a2.csv", range(100_000, 100_094))
    assert "a2.csv had 300 answers, and now has 282" in get_error_message("build")


@pytest.mark.slow
def test_answers_may_move_to_other_files():
    create_project()
    Path("in/a.csv").unlink()
    write_answers("in/newer.csv", reversed(range(30)))
    assert build_answers() == 210
    write_answers("in/b.csv", range(100, 110))
    write_answers("in/archive.csv", range(110, 120))
    assert build_answers() == 210


def test_export_may_be_deleted_after_a_newer_one_has_joined():
    write_file("assocnet.toml", 'inputs = ["*.csv"]\nonly = "load"\n')
    rows = [f"{id_},{cue},{cue}{chr(97 + id_)}x\n" for id_ in range(25) for cue in ("cat", "day")]
    write_file("old.csv", HEADER + "".join(rows[:40]))
    assert build_answers() == 40
    write_file("new.csv", HEADER + "".join(rows))
    assert build_answers() == 50
    Path("old.csv").unlink()
    assert build_answers() == 50


@pytest.mark.slow
def test_settings_explain_a_loss():
    create_project()
    exclusions = [f"--exclude={id_}" for id_ in range(10)]
    assert build_answers(*exclusions) == 150
    write_answers("in/a.csv", range(10, 20))
    write_answers("in/b.csv", range(100, 121))
    assert build_answers(*exclusions, "--positions", 1) == 102


def test_rows_may_be_deleted_as_their_ids_are_excluded():
    create_project()
    write_answers("in/a.csv", range(5, 20))
    assert "a.csv had 60 answers, and now has 45" in get_error_message("build", "--exclude=0")
    assert build_answers(*(f"--exclude={id_}" for id_ in range(5))) == 165


def test_screening_explains_a_loss():
    create_project()
    rows = [f"{id_},cat,\n{id_},cat,\n{id_},day,\n" for id_ in range(10)]
    write_file("in/a.csv", Path("in/a.csv").read_text() + "".join(rows))
    assert build_answers("--max-missing", 0.1) == 150


def test_missing_table_of_respondents_is_refused():
    create_project()
    write_file("in/people.csv", "respondent,age\n" + "".join(f"{id_},{20 + id_}\n" for id_ in range(20)))
    assert build_answers() == 180
    Path("in/people.csv").unlink()
    assert "people.csv, a table of respondents, is gone" in get_error_message("build")


@pytest.mark.slow
def test_repeated_pattern_is_guarded_without_a_settings_file():
    paths = [write_answers(f"{name}/answers.csv", range(start, start + 20)) for name, start in [("x", 0), ("y", 50)]]
    write_answers("x/other.csv", range(100, 120))
    assert build_answers("*/*.csv", "--only=load") == 180
    write_answers(paths[1], range(50, 60))
    assert "answers.csv had 60 answers, and now has 30" in get_error_message("build", "*/*.csv")
    write_answers(paths[1], range(50, 71))
    Path("x/other.csv").rename("other.csv")
    assert "other.csv had 60 answers, and is gone" in get_error_message("build", *paths)
    Path("other.csv").rename("x/other.csv")
    assert "answers.csv had 60 answers, and is gone" in get_error_message("build", paths[0], "x/other.csv")
    assert build_answers(*paths, "--only=load") == 123


def test_files_may_be_omitted_if_half_the_answers_remain():
    create_project()
    assert "much smaller" in get_error_message("build", "in/a.csv")
    assert build_answers("in/a.csv", "in/b.csv") == 120


@pytest.mark.slow
def test_small_study_does_not_replace_the_project_database(db):
    create_project(db)
    write_answers("try.csv", [900])
    for options in ([], ["--db", db]):
        message = get_error_message("build", "try.csv", *options)
        assert "much smaller one from try.csv" in message
        assert "180 before, 3 now" in message
    assert build_answers("in/*.csv", "--db", "other.db") == 180
    assert build_answers("try.csv", "--db", "other.db") == 3


def test_demo_is_replaced_without_force():
    assert build_answers(write_answers(DEMO_FILE, range(500, 900)), "--db", "study.db", "--only=load") == 1200
    create_project()


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["", "20,cat,dog\n20,day,night\n"], ids=["shorter", "longer"])
def test_file_cut_in_its_last_cell_is_refused(suffix):
    create_project()
    text = Path("in/a.csv").read_text() + suffix
    write_file("in/a.csv", text[:-3])
    assert "a.csv now seems to end in the middle of a row" in get_error_message("build")
    write_file("in/a.csv", text[:-1])
    assert build_answers() == 180 + suffix.count("\n")
    write_file("in/a.csv", text[:-3])
    assert "middle of a row" in get_error_message("build")
    write_file("in/a.csv", text + "21,day,light")
    assert build_answers() == 181 + suffix.count("\n")


def test_build_without_file_records_is_guarded_by_names_and_total():
    inputs = json.dumps([{"file": "a.csv", "sha256": "1"}, {"file": "b.csv", "sha256": "2"}])
    previous_build = {"inputs": inputs, "answers": 1100, "settings": "{}", "cleaning": "{}"}
    unchanged = FileRecord("renamed.csv", "1", answer_count=1000)
    origin = BuildOrigin(uses_settings_inputs=True)
    check_data_loss(previous_build, [unchanged, FileRecord("b.csv", "3", answer_count=95)], origin)
    with pytest.raises(assocnet.InputError, match=r"b\.csv had 100 answers, and now has 94"):
        check_data_loss(previous_build, [unchanged, FileRecord("b.csv", "3", answer_count=94)], origin)
    with pytest.raises(assocnet.InputError, match=r"b\.csv is gone"):
        check_data_loss(previous_build, [unchanged], origin)


def extract_fixture(name):
    Path(name).write_bytes(lzma.decompress((ROOT / f"tests/fixtures/format_1/{name}.xz").read_bytes()))
    return Path(name)


def test_released_graph_is_guarded():
    extract_fixture("graph.db")
    lines = extract_fixture("answers.csv").read_text(encoding="utf-8").splitlines(keepends=True)
    write_file("answers.csv", "".join(lines[: len(lines) * 4 // 5]))
    assert "answers.csv had" in get_error_message("build", "answers.csv", "--db", "graph.db")


def test_nearby_cloze_store_is_named():
    extract_fixture("cloze.sqlite")
    write_answers("a.csv", range(5))
    for options, is_named in [("--only=cloze", True), ("--only=load", False)]:
        result = run_cli("build", "a.csv", options)
        assert (result.exit_code, "includes the cloze study cloze.sqlite" in result.stderr) == (0, is_named)
