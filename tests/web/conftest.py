"""Fixtures that the browser tests share."""

import pytest

from tests.helpers import import_or_skip
from tests.web.browsing import serve_explorer
from tests.web.survey import build_survey


@pytest.fixture(scope="session")
def expect():
    return import_or_skip("playwright.sync_api").expect


@pytest.fixture(scope="session")
def survey(tmp_path_factory):
    directory = tmp_path_factory.mktemp("survey")
    with build_survey(directory / "survey.db", directory) as network:
        yield network


@pytest.fixture(scope="module")
def survey_page(browser, survey):
    """One tab on the explorer of `survey`. The module fails if a script fails."""
    errors = []
    with serve_explorer(survey) as base_url, browser.new_context(base_url=base_url) as context:
        context.set_default_timeout(90_000)
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert errors == []
