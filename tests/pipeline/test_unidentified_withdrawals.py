"""Rebuilds over a graph that counts withdrawn rows and identifies nobody. test_format_1.py has a released one."""

import pytest

import assocnet
from tests.helpers import get_rows, write_file
from tests.pipeline.test_withdrawals import EMAIL_STUDY, STUDY, STUDY_WITHOUT_3, build, get_refusal, write_form

NEW_ROWS = "5,cat,fur\n5,sun,day\n"


@pytest.fixture
def build_without_record(monkeypatch):
    def run_build(*arguments):
        with monkeypatch.context() as patch:
            patch.setattr("assocnet.pipeline.build.update_withdrawals", lambda *_: None)
            patch.setattr("assocnet.pipeline.build.compute_fingerprint", lambda *_: "another version")
            build(*arguments)

    return run_build


def list_exclusions(respondent_ids):
    return [f"--exclude={respondent_id}" for respondent_id in respondent_ids]


@pytest.mark.slow
@pytest.mark.parametrize(("added_rows", "excluded_ids"), [("", "2"), ("", "124"), (NEW_ROWS, "24")])
def test_incomplete_list_is_refused_until_it_is_completed(build_without_record, added_rows, excluded_ids):
    build_without_record(write_file("a.csv", STUDY), *list_exclusions("23"))
    write_file("a.csv", STUDY + added_rows)
    assert "'3'" in get_refusal("a.csv", *list_exclusions(excluded_ids))
    assert "secret" not in build("a.csv", *list_exclusions("23"))
    assert "would restore" in get_refusal("a.csv", "--exclude", 2)


def test_further_withdrawal_is_accepted(build_without_record):
    build_without_record(write_file("a.csv", STUDY), "--exclude", 3)
    assert build("a.csv", *list_exclusions("23")) == {"cat", "dog", "sun", "moon", "hot"}


@pytest.mark.slow
def test_deleted_rows_need_the_override_which_keeps_the_list_in_force(build_without_record):
    build_without_record(write_file("a.csv", STUDY), "--exclude", 3)
    arguments = [write_file("a.csv", STUDY_WITHOUT_3), *list_exclusions("23")]
    assert "--restore-withdrawn once" in get_refusal(*arguments)
    assert "milk" not in build(*arguments, "--restore-withdrawn")
    assert "milk" not in build(*arguments, "--force")
    assert "'3'" in get_refusal(write_file("a.csv", STUDY), "--exclude", 2)


def test_renewed_consent_restores_the_respondent(build_without_record):
    build_without_record(write_file("a.csv", STUDY), "--exclude", 3)
    assert "secret" in build("a.csv", "--restore-withdrawn")
    assert "secret" in build("a.csv", "--force")


@pytest.mark.slow
def test_shifted_row_number_is_refused(build_without_record):
    build_without_record(*write_form(range(1, 5)), "--exclude", 2)
    assert "not in the graph: '1', '3'" in get_refusal(*write_form(range(5)), "--exclude", 2)
    assert "secret" not in build(*write_form(range(5)), "--exclude", 3)


def test_personal_ids_are_compared_by_answers_and_not_printed(build_without_record):
    build_without_record(write_file("a.csv", EMAIL_STUDY), "--exclude", "b@example.org")
    message = get_refusal("a.csv", "--exclude", "c@example.org")
    assert "may restore" in message
    assert "not in the graph" not in message
    assert "secret" not in build("a.csv", "--exclude", "b@example.org")


@pytest.mark.slow
@pytest.mark.parametrize("replacement", ["corpus", "demo"])
def test_count_survives_a_corpus_or_the_demo(build_without_record, replacement, monkeypatch):
    build_without_record(write_file("a.csv", STUDY), "--exclude", 3)
    if replacement == "corpus":
        corpus = write_file("corpus.txt", "the cat sees a dog\nthe dog sees a cat\n" * 10)
        assocnet.Corpus(corpus).store("test.db", force=True).close()
    else:
        monkeypatch.setattr("assocnet.pipeline.project.SETTINGS", {"only": "load"})
        assocnet.demo("test.db", force=True).close()
    assert len(get_rows("status", "--history", "--db", "test.db")) == 2
    assert "2 then, 0 now" in get_refusal("a.csv")
