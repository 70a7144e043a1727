"""From the raw politics export to a figure and a report, with a restart in the middle."""

import shutil
import zipfile

import pytest

import assocnet
from benchmarks.ui import download_figure, follow_link, open_export, open_study
from tests.web.accessibility import check_accessibility


@pytest.mark.slow
def test_the_pages_give_the_outputs_of_run(browser, data, tmp_path, monkeypatch):
    export_path = data / "politics-survey/qualtrics.csv"
    directory = tmp_path / "study"
    with open_study(browser, directory) as page:
        open_export(page, export_path)
        check_accessibility(page)
    with open_study(browser, directory) as page:
        assert download_figure(page).startswith(b"%PDF")
        page.get_by_role("button", name="Add to report").click()
        follow_link(page, "In the report")
        check_accessibility(page)
        with page.expect_download() as download:
            page.get_by_role("button", name="Download all outputs").click()
        with zipfile.ZipFile(download.value.path()) as archive:
            archive.extractall(tmp_path / "downloaded")
    assert (directory / "data/qualtrics.csv").read_bytes() == export_path.read_bytes()
    shutil.copytree(directory / "data", tmp_path / "copy/data")
    shutil.copytree(directory / "coding", tmp_path / "copy/coding")
    shutil.copy(directory / "assocnet.toml", tmp_path / "copy")
    monkeypatch.chdir(tmp_path / "copy")
    names = assocnet.run_analyses()["output"]
    assert len(names) >= 4
    for name in names:
        assert (tmp_path / "copy" / name).read_bytes() == (tmp_path / "downloaded" / name).read_bytes(), name
