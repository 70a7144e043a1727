"""Fixtures of the collection's tests."""

import pytest

from tests.web.collecting.task_server import TaskServer


@pytest.fixture
def task_server(tmp_path):
    server = TaskServer(tmp_path)
    yield server
    server.stop()
