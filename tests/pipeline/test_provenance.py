"""A build records every file that it reads, and the versions of its libraries."""

import ast
import hashlib
import json
import os
import sys
import zipfile
from pathlib import Path
from typing import Annotated

import numpy as np
import pytest

import assocnet
from assocnet.config.build import FILES_KEY, LIBRARIES_KEY, BuildSettings
from assocnet.config.options import Option
from assocnet.pipeline import provenance
from tests.end_to_end.releases import FORMAT_3
from tests.helpers import ROOT, SMALL_STUDY, get_rows, write_file

ANSWERS = "id,cue,response\n1,cat,dog\n1,sun,hot\n2,cat,milk\n2,sun,hot\n3,cat,dog\n3,sun,moon\n"
FILE_TEXTS = {
    "respondents": "id,gender\n1,female\n2,male\n3,male\n",
    "corrections": "word,correction\ndgo,dog\n",
    "word_list": "dog\nhot\nmilk\nmoon\n",
    "exclude_file": "3\n",
    "ngrams": "cat dog\t5\n",
    "ngram_corpus": "the cat and the dog\n",
    "thesaurus": "word,other,relation\ncat,dog,antonym\n",
    "word_table": "word,valence\ncat,7.5\ndog,7.1\n",
    "theme_table": "stimulus,reaction,label\ncat,dog,animals\n",
}
# These don't affect what a build stores. Only the prediction of word properties uses sklearn.
UNRECORDED_MODULES = {"assocnet", "cronsim", "platformdirs", "sklearn", "threadpoolctl", "tqdm", "tzlocal"}


def get_checksum(path):
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def get_last_record():
    return get_rows("status", "--history")[0]


def list_opened_files(action):
    """Return the names of the files in the working directory that Python or SQLite opens during `action`."""
    paths = []
    is_recording = True

    def record_path(event, arguments):
        if is_recording and event in ("open", "sqlite3.connect") and isinstance(arguments[0], str | os.PathLike):
            paths.append(Path(arguments[0]))

    sys.addaudithook(record_path)  # a hook can't be removed
    try:
        action()
    finally:
        is_recording = False
    return {path.name for path in paths if path.absolute().parent == Path.cwd() and path.is_file()}


@pytest.mark.slow
def test_every_file_that_a_build_opens_is_recorded_and_named_when_it_changes():
    options = {name: write_file(f"{name}.txt", text) for name, text in FILE_TEXTS.items()}
    options["cloze"] = FORMAT_3.extract_file("cloze.sqlite")
    file_options = {name for name, field in BuildSettings.get_fields().items() if "Path" in repr(field.value_type)}
    assert options.keys() == file_options
    write_file("a.csv", ANSWERS)

    def run_build():
        assocnet.build("a.csv", only=["types", "cloze"], **options).close()

    opened_names = {name for name in list_opened_files(run_build) if "assocnet.db" not in name}
    record = get_last_record()
    files = json.loads(record["inputs"]) + json.loads(record["settings"])[FILES_KEY]
    assert {item["file"]: item["sha256"] for item in files} == {name: get_checksum(name) for name in opened_names}

    for name, text in FILE_TEXTS.items():
        write_file(f"{name}.txt", text.replace("\n", "\r\n"))
    run_build()
    expected_names = ", ".join(f"{name}.txt ({name})" for name in sorted(FILE_TEXTS))
    assert get_last_record()["changes"] == f"changed: {expected_names}"


def test_new_option_is_recorded_at_any_depth_without_registration():
    class ExtendedSettings(BuildSettings):
        single: Annotated[Path | None, Option("A file.")] = None
        several: Annotated[tuple[Path, ...], Option("Files.")] = ()
        nested: Annotated[dict[str, dict[str, Path]] | None, Option("Files by name.")] = None

    first, second, third, fourth, answers = (write_file(f"{name}.txt", name) for name in "abcde")
    dataset = {"pilot": {"inputs": [answers], "corrections": fourth}}
    settings = ExtendedSettings(single=first, several=[second], nested={"x": {"y": third}}, dataset=dataset)
    files = provenance.collect_provenance([answers], settings).setting_files
    expected = {"single": first, "several": second, "nested.x.y": third, "dataset.pilot.corrections": fourth}
    assert {item["setting"]: item["sha256"] for item in files} == {
        name: get_checksum(path) for name, path in expected.items()
    }


def test_library_upgrade_causes_a_build_whose_record_names_it(monkeypatch):
    build_arguments = ["build", write_file("a.csv", SMALL_STUDY), "--only", "load"]
    assert get_rows(*build_arguments) == get_rows(*build_arguments)
    assert json.loads(get_last_record()["settings"])[LIBRARIES_KEY]["numpy"] == np.__version__
    versions = provenance.read_library_versions()
    monkeypatch.setattr(provenance, "read_library_versions", lambda: versions | {"numpy": "99.0"})
    get_rows(*build_arguments)
    assert get_last_record()["changes"] == f"libraries: numpy {np.__version__} → 99.0"


def test_every_library_that_the_build_imports_is_listed():
    module_names = set()
    for package in ("core", "loaders", "analytics", "pipeline"):
        for path in (ROOT / "assocnet" / package).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
                if isinstance(node, ast.Import):
                    module_names.update(alias.name.partition(".")[0] for alias in node.names)
                elif isinstance(node, ast.ImportFrom):
                    module_names.add(node.module.partition(".")[0])
    library_names = module_names - sys.stdlib_module_names - UNRECORDED_MODULES
    assert library_names <= {name.replace("-", "_") for name in provenance.LIBRARIES}


def test_export_omits_the_checksum_of_the_exclusion_file():
    get_rows("build", write_file("a.csv", ANSWERS), "--exclude-file", write_file("ids.txt", "3\n"), "--only", "load")
    get_rows("export", "norms.xlsx")
    with zipfile.ZipFile("norms.xlsx") as workbook:
        text = "".join(workbook.read(name).decode() for name in workbook.namelist())
    assert get_checksum("a.csv") in text
    assert get_checksum("ids.txt") not in text
