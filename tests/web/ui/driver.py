"""Serve a study in this process, and use it through HTTP or through a browser."""

import json
import threading
from contextlib import chdir, closing, contextmanager

from flask.testing import FlaskClient
from werkzeug.serving import make_server

from assocnet.web.ui.application import create_ui
from assocnet.web.ui.study import Study

TOKEN = "test-token"


class StudyClient(FlaskClient):
    """An HTTP client that has the token, for what needs no script."""

    @property
    def study(self):
        return self.application.extensions["study"]

    def submit_form(self, path, revision=None, **fields):
        """Post a form as a page does, on the current revision by default, and follow the redirect."""
        data = {"revision": json.dumps(self.study.read_revision() if revision is None else revision), **fields}
        return self.post(path, data=data, headers={"Origin": "http://localhost"}, follow_redirects=True)

    def wait_for_jobs(self):
        assert all(job.ended.wait(300) for job in self.study.jobs.list_jobs())


@contextmanager
def open_client(directory):
    with chdir(directory), closing(Study()) as study:
        app = create_ui(study, TOKEN)
        app.test_client_class = StudyClient
        client = app.test_client()
        client.get(f"/?token={TOKEN}")
        yield client


@contextmanager
def open_page(browser, directory):
    """Yield a tab on the study's first page. The test fails if a script fails, or if another host is contacted."""
    errors = []
    with chdir(directory), closing(Study()) as study:
        server = make_server("127.0.0.1", 0, create_ui(study, TOKEN), threaded=True)
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        base_url = f"http://127.0.0.1:{server.port}"
        try:
            with browser.new_context(base_url=base_url) as context:
                context.set_default_timeout(90_000)
                context.on("weberror", lambda event: errors.append(event.error))
                context.on("request", lambda request: request.url.startswith(base_url) or errors.append(request.url))
                page = context.new_page()
                page.goto(f"/?token={TOKEN}")
                yield page
        finally:
            server.shutdown()
    assert errors == []


def wait_until_idle(page):
    """Wait until no edit is being saved and no job is shown."""
    page.locator("body:not([aria-busy=true]):not(:has([data-job]))").wait_for(state="attached")
