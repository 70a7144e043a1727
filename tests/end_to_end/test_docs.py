"""The generated pages are current and complete, and the manual names only files that exist."""

import re
import tomllib

import pytest

import assocnet
from assocnet.analyses.registry import Task
from assocnet.config.build import BuildSettings
from scripts.write_reference import RENDERERS, list_result_classes
from tests.helpers import ROOT, import_or_skip


def read_page(file_name):
    return (ROOT / "docs" / file_name).read_text(encoding="utf-8")


def read_project():
    return tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]


@pytest.mark.parametrize("file_name", RENDERERS)
def test_generated_page_is_current(file_name):
    if file_name == "python-reference.md":
        import_or_skip("sklearn")
    assert read_page(file_name) == RENDERERS[file_name](), "Run: make docs"


def test_settings_page_has_one_row_for_each_setting():
    row_names = re.findall(r"^\| `(\w+)` \|", read_page("settings.md"), re.MULTILINE)
    assert sorted(row_names) == sorted(BuildSettings.get_fields())


def test_python_reference_has_a_heading_for_each_public_name():
    classes = [assocnet.Network, assocnet.Corpus, assocnet.Cloze, assocnet.LocalServer]
    classes += list_result_classes()
    expected = {*assocnet.__all__, "analytics.fit_power_law", "analytics.nearest_neighbours", "simulated.simulate"}
    expected |= {f"{cls.__name__}.{name}" for cls in classes for name in vars(cls) if not name.startswith("_")}
    headings = re.findall(r"^###? (?:assocnet\.)?(.+)", read_page("python-reference.md"), re.MULTILINE)
    assert expected - set(headings) == set()


def test_site_and_readme_list_every_page_under_the_same_tasks():
    """`make site` checks the links and anchors."""
    _, *sections = tomllib.loads((ROOT / "zensical.toml").read_text("utf-8"))["project"]["nav"]
    site_pages = {
        task: [path for page in pages for path in page.values()]
        for section in sections
        for task, pages in section.items()
    }
    manual = (ROOT / "README.md").read_text("utf-8").partition("## Manual")[2]
    rows = re.findall(r"^\| ([^|]+) \| (\[.*)", manual, re.MULTILINE)
    assert {task: re.findall(r"\]\((.+?)\)", links) for task, links in rows} == site_pages
    assert set(Task) <= set(site_pages)
    listed_paths = [ROOT / path for paths in site_pages.values() for path in paths]
    assert sorted(listed_paths) == sorted([ROOT / "CHANGELOG.md", *ROOT.glob("docs/*.md")])


def test_manual_links_to_exactly_the_notebooks_that_exist():
    """`make site` does not check links to notebooks."""
    text = "".join(read_page(page.name) for page in ROOT.glob("docs/*.md"))
    assert set(re.findall(r"\]\(\.\./notebooks/(.+?)\)", text)) == {
        path.name for path in ROOT.glob("notebooks/*.ipynb")
    }


def test_readme_lists_every_extra():
    table = (ROOT / "README.md").read_text("utf-8").partition("| Extra |")[2].partition("\n\n")[0]
    first_cells = " ".join(re.findall(r"^\| ([^|]+)", table, re.MULTILINE))
    assert sorted(re.findall(r"`(.+?)`", first_cells)) == sorted(read_project()["optional-dependencies"])


def test_changelog_starts_with_the_package_version():
    latest_version = re.search(r"^## (\d.*)", (ROOT / "CHANGELOG.md").read_text("utf-8"), re.MULTILINE)[1]
    assert latest_version.removesuffix(" (unreleased)") == assocnet.__version__.partition(".dev")[0]


def test_citation_file_has_the_package_version():
    citation = import_or_skip("yaml").safe_load((ROOT / "CITATION.cff").read_text("utf-8"))
    assert citation["version"] == assocnet.__version__.partition(".dev")[0]


def test_source_paths_in_the_development_page_exist():
    description, _, remainder = read_page("development.md").partition("## Adding an analysis")
    _, _, remainder = remainder.partition("\n## ")  # the walkthrough names files that the reader creates
    paths = re.findall(r"`([\w/]+(?:/|\.py|\.sh))`", description + remainder)
    assert paths
    assert [path for path in paths if not (ROOT / path).exists() and not (ROOT / "assocnet" / path).exists()] == []


def test_github_workflow_forbids_skips_on_every_system():
    workflow = import_or_skip("yaml").safe_load((ROOT / ".github/workflows/test.yml").read_text(encoding="utf-8"))
    assert {job["env"]["ASSOCNET_TESTS_STRICT"] for job in workflow["jobs"].values()} == {"1"}


def test_paths_in_the_github_workflow_exist():
    paths = re.findall(r"\btests/[\w/.]+", (ROOT / ".github/workflows/test.yml").read_text(encoding="utf-8"))
    assert paths
    assert [path for path in paths if not (ROOT / path).exists()] == []
