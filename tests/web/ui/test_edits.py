"""Edits replace only what their author has seen, and replace all their files or none."""

import json
from contextlib import closing

import pytest

from assocnet.core.errors import InputError
from assocnet.web.ui.edits import EditConflictError
from assocnet.web.ui.study import Study

SETTINGS = '# mine\ninputs = ["answers.csv"]\ncorrections = "fixes.csv"\n'


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"assocnet.toml": SETTINGS, "answers.csv": "a", "fixes.csv": "b"}.items():
        (tmp_path / name).write_text(text)
    with closing(Study()) as study:
        yield study


def get_revision(study):
    return json.dumps(study.read_revision())


def read_files(study):
    return {path.name: path.read_text() for path in study.directory.iterdir()}


def test_a_stale_tab_changes_nothing(study):
    revision = get_revision(study)
    with study.edit_files(revision) as edit:
        edit.set_settings({"seed": 1})
    expected = read_files(study)
    with pytest.raises(EditConflictError, match=r"assocnet\.toml was changed"), study.edit_files(revision) as edit:
        edit.write_bytes("fixes.csv", b"c")
        edit.set_settings({"seed": 2})
    assert read_files(study) == expected


def test_a_change_to_another_file_is_no_conflict(study):
    revision = get_revision(study)
    (study.directory / "fixes.csv").write_text("outside")
    with study.edit_files(revision) as edit:
        edit.set_settings({"seed": 1})
    assert read_files(study) == {"assocnet.toml": f"{SETTINGS}seed = 1\n", "answers.csv": "a", "fixes.csv": "outside"}


def test_a_file_that_changes_during_the_edit_is_kept(study):
    with pytest.raises(EditConflictError), study.edit_files(get_revision(study)) as edit:
        edit.set_settings({"seed": 1})
        edit.write_bytes("fixes.csv", b"c")
        (study.directory / "fixes.csv").write_text("outside")
    assert read_files(study) == {"assocnet.toml": SETTINGS, "answers.csv": "a", "fixes.csv": "outside"}


def test_a_file_that_was_deleted_outside_is_a_conflict(study):
    revision = get_revision(study)
    (study.directory / "fixes.csv").unlink()
    with pytest.raises(EditConflictError), study.edit_files(revision) as edit:
        edit.write_bytes("fixes.csv", b"c")


def test_an_input_is_never_replaced(study):
    with pytest.raises(InputError, match="not a file that this page edits"), study.edit_files("{}") as edit:
        edit.write_bytes("answers.csv", b"c")
    assert read_files(study)["answers.csv"] == "a"
