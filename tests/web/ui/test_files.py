"""Which files a page may replace, create or name."""

import json
from pathlib import Path

import pytest

from assocnet.analyses.calls.catalogue import find_command
from assocnet.core.errors import InputError
from assocnet.loaders.resources.side_tables import read_side_sheets
from assocnet.loaders.table_editing import TextTable
from assocnet.web.ui.keeping.entries import parse_arguments
from assocnet.web.ui.new_files import choose_table_path, store_files
from assocnet.web.ui.study import Study


@pytest.fixture
def study(tmp_path, monkeypatch):
    (tmp_path / "study/coding").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "study")
    study = Study()
    yield study
    study.close()


@pytest.mark.parametrize(
    "settings",
    [
        'inputs = ["coding/a.csv"]',
        'inputs = ["coding/*"]\ncorrections = "coding/a.csv"',
        'respondents = "coding/a.csv"\ntheme_table = "./coding/a.csv"',
        'dataset = ["a=coding/a.csv"]\nexclude_file = "coding/a.csv"',
    ],
)
def test_input_is_never_editable(study, settings):
    (path := Path("coding/a.csv")).write_text("original")
    study.settings_path.write_text(settings)
    assert not study.is_editable(path)
    with pytest.raises(InputError, match="not a file"), study.edit_files(json.dumps(study.read_revision())) as edit:
        edit.write_bytes(path, b"changed")


@pytest.mark.parametrize("pattern", ["*.csv", "./*.csv", "../study/*.csv", "{directory}/*.csv"])
def test_new_table_is_matched_by_no_spelling_of_a_pattern(study, pattern):
    study.settings_path.write_text(f"inputs = ['{pattern.format(directory=study.directory)}']")
    assert choose_table_path(study, "themes.csv") == Path("coding/themes.csv")


@pytest.mark.parametrize(("expected_names", "expected"), [([], "uploads/a.csv"), (["data/a.csv"], "data/a.csv")])
def test_upload_replaces_a_missing_input_only_on_request(study, expected_names, expected):
    study.settings_path.write_text('inputs = ["data/a.csv"]')
    with study.edit_files("{}") as edit:
        assert store_files(study, edit, [("a.csv", b"x")], expected_names=expected_names) == [expected]


def test_entry_takes_no_cypher_and_no_directory_with_an_outside_link(study):
    Path("../outside.csv").write_text("x")
    Path("coding/link.csv").symlink_to("../../outside.csv")
    with pytest.raises(InputError, match="outside the study"):
        parse_arguments(study, find_command("pairs"), '{"file": "coding"}')
    command = find_command("query")
    name = next(name for name, field in command.fields.items() if field.refers_to == "query")
    with pytest.raises(InputError):
        parse_arguments(study, command, json.dumps({name: "MATCH (n) RETURN n"}))


def test_table_keeps_its_separator_line(tmp_path):
    (path := tmp_path / "a.csv").write_bytes(b"sep=;\nword;correction\nteh;the\n")
    table = TextTable(read_side_sheets(path, None)[0], path.read_bytes())
    table.set_cells(None, {0: "a", 1: "b"})
    assert table.to_bytes() == path.read_bytes() + b"a;b\n"
