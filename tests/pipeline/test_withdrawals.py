"""Respondents who withdrew stay out of later builds."""

import json

import pandas as pd
import pytest

import assocnet
from assocnet.config.reading import ReadOptions
from assocnet.loaders.study import load_study
from tests.helpers import get_error_message, get_rows, run_cli, write_file

STUDY = (
    "id,cue,response\n1,cat,dog\n1,sun,moon\n2,cat,milk\n2,sun,hot\n3,cat,secret\n3,sun,private\n4,cat,dog\n4,sun,hot\n"
)
STUDY_WITHOUT_3 = STUDY.replace("3,cat,secret\n3,sun,private\n", "")
OTHER_STUDY = "id,cue,response\n1,sea,wave\n1,sky,blue\n2,sea,salt\n2,sky,high\n3,sea,fish\n3,sky,cloud\n"
FORM_ROWS = ["test,test", "dog,moon", "secret,private", "milk,hot", "dog,hot"]
EMAIL_STUDY = "id,cue,response,age\na@example.org,cat,dog,20\nb@example.org,cat,secret,30\nc@example.org,cat,milk,40\n"


def build(*arguments, db="test.db"):
    """Build, and return the graph's words."""
    get_rows("build", *arguments, "--only", "load", "--db", db)
    return {row["text"] for row in get_rows("query", "MATCH (w:Word) RETURN w.text AS text", "--db", db)}


def get_refusal(*arguments, db="test.db"):
    return get_error_message("build", *arguments, "--only", "load", "--force", "--db", db)


def write_form(indices, has_timestamps=True, rows=FORM_ROWS):
    """Write the `rows` at `indices` as a form without ids, and return the arguments that read it."""
    if has_timestamps:
        lines = ["Timestamp,cat,sun", *(f"2026-01-0{index + 1} 10:00,{rows[index]}" for index in indices)]
    else:
        lines = ["cat,sun", *(rows[index] for index in indices)]
    return [write_file("form.csv", "\n".join(lines) + "\n"), "--wide", "cat", "--wide", "sun"]


def test_forgotten_exclusion_is_refused_until_the_respondent_is_restored(db):
    build(write_file("a.csv", STUDY), "--exclude", 3, db=db)
    get_rows("import", "model", "--triples", write_file("pairs.csv", "cat,dog,0.5\n"), "--db", db)
    message = get_refusal("a.csv", db=db)
    assert "'3' (a.csv, line 6)" in message
    assert "--restore-withdrawn" in message
    assert "secret" in build("a.csv", "--restore-withdrawn", db=db)
    assert "secret" in build("a.csv", "--force", db=db)


@pytest.mark.parametrize("excluded_ids", ["", "2\n"])
def test_emptied_or_replaced_exclusion_file_is_refused(excluded_ids):
    build(write_file("a.csv", STUDY), "--exclude-file", write_file("ids.txt", "3\n"))
    assert "'3'" in get_refusal("a.csv", "--exclude-file", write_file("ids.txt", excluded_ids))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("files", "options", "expected_id"),
    [
        ({"renamed.csv": STUDY}, [], "3"),
        ({"a.csv": STUDY, "b.csv": OTHER_STUDY}, [], "a.csv:3"),
        ({"a.csv": STUDY.replace("secret", "edited")}, [], "3"),
        ({"a.csv": STUDY.replace("\n3,", "\nP9,")}, [], "P9"),
        ({"a.csv": STUDY}, ["--corrections", "corrections.csv", "--missing-codes", "private"], "3"),
    ],
)
def test_respondent_is_recognised_after_a_change(files, options, expected_id):
    build(write_file("a.csv", STUDY), "--exclude", 3)
    write_file("corrections.csv", "word,correction\nsecret,hidden\n")
    arguments = [*(write_file(*item) for item in files.items()), *options]
    assert f"published: {expected_id!r} (" in get_refusal(*arguments)
    assert not {"secret", "edited", "hidden"} & build(*arguments, "--exclude", expected_id, "--force")


def test_id_that_loses_its_prefix_is_told_from_the_same_id_in_another_file():
    build(write_file("a.csv", STUDY), write_file("b.csv", OTHER_STUDY), "--exclude", "a.csv:3")
    assert "fish" in build("b.csv", "--force")
    assert "'3'" in get_refusal("a.csv")


@pytest.mark.slow
@pytest.mark.parametrize("first_content", [STUDY, STUDY_WITHOUT_3])
def test_record_survives_a_build_without_the_respondent(first_content):
    build(write_file("a.csv", first_content), "--exclude", 3)
    build(write_file("a.csv", STUDY_WITHOUT_3))
    assert "'3'" in get_refusal(write_file("a.csv", STUDY))


@pytest.mark.slow
def test_copy_in_an_added_file_is_refused():
    build(write_file("a.csv", STUDY), "--exclude", 3)
    write_file("b.csv", STUDY + "5,cat,fur\n")
    assert "'b.csv:3'" in get_refusal("a.csv", "b.csv", "--duplicates", "keep", "--exclude", "a.csv:3")
    assert "secret" not in build("a.csv", "b.csv", "--duplicates", "drop", "--exclude", "a.csv:3", "--force")


@pytest.mark.slow
def test_data_without_ids_needs_the_option_once():
    build(write_file("a.csv", STUDY), "--exclude", 3)
    assert "no respondent ids" in get_refusal("a.csv", "--ignore", "id")
    build(write_file("b.csv", "cue,response\nsea,wave\n"), "--force", "--restore-withdrawn")
    build("b.csv", "--force")
    assert "'3'" in get_refusal("a.csv")


@pytest.mark.slow
def test_new_study_with_the_same_ids_needs_the_option_once():
    build(write_file("a.csv", STUDY), "--exclude", 3)
    assert "--restore-withdrawn" in get_refusal(write_file("b.csv", OTHER_STUDY))
    assert "fish" in build("b.csv", "--force", "--restore-withdrawn")
    assert "fish" in build("b.csv", "--force")
    assert "'3'" in get_refusal("a.csv")


@pytest.mark.slow
def test_shifted_row_number_is_refused_with_the_new_number(db):
    build(*write_form(range(5)), "--exclude", 3, db=db)
    arguments = write_form(range(1, 5))
    assert "'2' (form.csv, line 3)" in get_refusal(*arguments, "--exclude", 3, db=db)
    assert build(*arguments, "--exclude", 2, "--force", db=db) & {"secret", "milk"} == {"milk"}


@pytest.mark.slow
@pytest.mark.parametrize("has_timestamps", [True, False])
def test_outdated_row_number_does_not_drop_another_respondent(has_timestamps):
    build(*write_form(range(5), has_timestamps), "--exclude", 3)
    shifted = write_form(range(1, 5), has_timestamps)
    assert "'2'" in get_refusal(*shifted, "--exclude", 3)
    for options in (["--exclude", 2], ["--restore-withdrawn"]):
        assert "--confirm-exclusions" in get_refusal(*shifted, "--exclude", 3, *options)
    deleted = write_form([0, 1, 3, 4], has_timestamps)
    assert "--confirm-exclusions" in get_refusal(*deleted, "--exclude", 3)
    assert "milk" not in build(*deleted, "--exclude", 3, "--confirm-exclusions", "--force")
    assert "milk" not in build(*deleted, "--exclude", 3, "--force")


@pytest.mark.slow
@pytest.mark.parametrize("has_timestamps", [True, False])
def test_edited_row_is_recognised(has_timestamps):
    build(*write_form(range(5), has_timestamps), "--exclude", 3)
    arguments = write_form(range(5), has_timestamps, [row.replace("secret", "edited") for row in FORM_ROWS])
    assert "'3'" in get_refusal(*arguments)
    assert "edited" not in build(*arguments, "--exclude", 3)


@pytest.mark.slow
@pytest.mark.parametrize("has_timestamps", [True, False])
def test_respondent_with_the_same_answers_does_not_block_builds(has_timestamps):
    rows = [*FORM_ROWS, "dog,moon"]
    build(*write_form(range(6), has_timestamps, rows), "--exclude", 2)
    assert "restore" in get_refusal(*write_form(range(6), has_timestamps, rows))
    assert "moon" in build(*write_form([0, 2, 3, 4, 5], has_timestamps, rows))


@pytest.mark.parametrize(
    ("data_id", "listed_id"), [("7", "007"), ("007", "7"), ("Ab7", "aB7"), ("7", "a.csv:7"), ("P07", "p7")]
)
def test_nearly_matching_id_is_an_error_that_names_the_candidate(data_id, listed_id):
    path = write_file("a.csv", f"id,cue,response\n{data_id},a,b\n8,a,c\n")
    assert f"the data has {data_id!r}" in get_refusal(path, "--exclude", listed_id)


def test_number_that_replaces_an_address_is_an_error():
    assert "'b@example.org'" in get_refusal(write_file("a.csv", EMAIL_STUDY), "--exclude", 2)
    build("a.csv", "--exclude", "b@example.org")
    message = get_refusal("a.csv")
    assert "a.csv, line 3" in message
    assert "@" not in message


def test_notes_omit_ids_that_are_replaced_by_numbers():
    write_file("a.csv", EMAIL_STUDY + "a@example.org,sun,hot,21\n")
    write_file("b.csv", "id,cue,response,age\na@example.org,sea,wave,20\n")
    write_file("people.csv", "id,gender\na@example.org,f\nb@example.org,m\n")
    output = run_cli("inspect", "a.csv", "b.csv").output
    output += run_cli("inspect", "a.csv", "--respondents", "people.csv").output
    for note in ("more than one file", "differs between the rows", "have no row"):
        assert note in output
    assert "@" not in output


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (STUDY.replace("\n3,", "\nP903,"), []),
        (
            "stimulus,P901,P902,P903\ncat,dog,milk,secret\nsun,moon,hot,private\nsea,wave,salt,hidden\n",
            ["--respondent-columns", "P*"],
        ),
    ],
)
def test_graph_and_log_hold_no_id_or_answer(content, options):
    result = run_cli("build", write_file("a.csv", content), *options, "--exclude", "P903", "--only", "load")
    assert "withdrawn" in result.stderr
    text = result.output + str(get_rows("query", "MATCH (n) OPTIONAL MATCH (n)-[r]->() RETURN n, r"))
    assert not any(value in text.lower() for value in ("p903", "secret", "private"))


def test_digests_differ_between_graphs():
    keys = []
    for name in ("a.db", "b.db"):
        with assocnet.build(write_file("a.csv", STUDY), name, exclude=3, only="load") as network:
            stored = json.loads(network.query("MATCH (b:Build) RETURN b.withdrawals AS w")["w"].item())
        keys.append(set(stored["records"][0]["keys"]))
    assert keys[0].isdisjoint(keys[1])


def test_keys_are_stable_because_graphs_store_their_digests():
    table = pd.DataFrame({"id": ["P07", "P07"], "cue": ["cat", "sun"], "response": ["Dog", "hot"]})
    (identity,) = load_study([table], ReadOptions(), needs_identities=True).roster.identities
    assert identity.exact_key == "record P07 None 14359501990573043325"
    assert identity.partial_keys == ("id p7", "answers 14359501990573043325")


@pytest.mark.slow
@pytest.mark.parametrize("content", [STUDY, STUDY_WITHOUT_3])
def test_unique_words_leave_imported_models(db, content):
    build(write_file("a.csv", STUDY), db=db)
    write_file("pairs.csv", "cat,secret,0.9\ncat,dog,0.8\ncat,outside,0.7\nprivate,sun,0.6\n")
    get_rows("import", "model", "--triples", "pairs.csv", "--all-words", "--db", db)
    assert not {"secret", "private"} & build(write_file("a.csv", content), "--exclude", 3, "--force", db=db)
    cypher = "MATCH ()-[r:NEIGHBOUR]->(w) RETURN w.text AS word, r.rank AS rank ORDER BY rank"
    assert get_rows("query", cypher, "--db", db) == [{"word": "dog", "rank": 1}, {"word": "outside", "rank": 2}]
