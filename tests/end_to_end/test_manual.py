"""Run the manual's examples on simulated files, and give each result to its check in manual/checks/."""

import importlib
import json
import pkgutil
import shutil
from pathlib import Path

import pandas as pd
import pytest

import assocnet
from tests.end_to_end.manual import checks
from tests.end_to_end.manual.examples import CHECKS, PAGES, list_examples, list_misquoted_findings
from tests.end_to_end.manual.input_files import write_input_files
from tests.helpers import get_address, import_or_skip, run_cli

QUICK_PAGES = {"README", "cleaning", "graph", "neo4j", "repeating", "salience", "siblings", "themes"}
OPTIONAL_MODULES = {"profiling": ["sklearn"], "thesaurus": ["fasttext", "pymorphy3"], "types": ["simplemma"]}
# The pages whose blockquotes all come from their own `sh` examples.
QUOTING_PAGES = [
    "cleaning",
    "collecting-tutorial",
    "fluency",
    "properties",
    "salience",
    "scores",
    "survey",
    "themes",
    "zones",
]

for module in pkgutil.iter_modules(checks.__path__, f"{checks.__name__}."):
    importlib.import_module(module.name)  # registers the module's checks


@pytest.fixture(scope="module")
def input_directory(tmp_path_factory, demo):
    directory = tmp_path_factory.mktemp("manual")
    write_input_files(directory)
    shutil.copy(get_address(demo), directory / "assocnet.db")
    return directory


@pytest.mark.parametrize(
    "page_name",
    [pytest.param(name, marks=[pytest.mark.slow] * (name not in QUICK_PAGES)) for name in PAGES if list_examples(name)],
)
def test_examples_give_the_expected_results(page_name, input_directory):
    for module_name in OPTIONAL_MODULES.get(page_name, []):
        import_or_skip(module_name)
    shutil.copytree(input_directory, ".", dirs_exist_ok=True)
    if page_name == "cleaning":
        assocnet.init("answers.csv")
    if page_name == "repeating":
        assocnet.init()
    if page_name in ("tutorial", "collecting-tutorial", "scheduling", "README"):
        Path("assocnet.db").unlink()
    if page_name == "collecting":
        Path("lists.csv").unlink()
    namespace = {}
    messages = ""
    for key, example in list_examples(page_name):
        if isinstance(example, str):
            exec(example, namespace)
            CHECKS[page_name, key](namespace)
        elif ">" in example:
            *arguments, _, path = example
            Path(path).write_text(run_cli(*arguments).stdout, "utf-8")
            CHECKS[page_name, key](pd.read_csv(path))
        else:
            result = run_cli(*example, "--format", "json")
            assert result.exit_code == 0, result.stderr
            messages += result.stderr
            CHECKS[page_name, key](pd.DataFrame(json.loads(result.stdout)))
    if page_name in QUOTING_PAGES:
        assert list_misquoted_findings(page_name, messages) == []


def test_changed_number_in_a_quoted_finding_is_detected():
    finding = "Loaded 6,000 rows and\nleft out {} (not an answer: 1)."
    assert list_misquoted_findings("cleaning", finding.format(1)) == []
    assert len(list_misquoted_findings("cleaning", finding.format(2))) == 1


def test_each_example_has_a_check_and_each_check_an_example():
    assert sorted((name, key) for name in PAGES for key, _ in list_examples(name)) == sorted(CHECKS)
