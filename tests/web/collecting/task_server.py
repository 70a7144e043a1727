"""A participants' server in the test's process, for the browser tests."""

import sqlite3
import threading
from contextlib import closing

from werkzeug.serving import make_server

from assocnet.config.collection import Design
from assocnet.studies.collection.questionnaires import Questionnaires
from assocnet.web.collecting.application import create_task_app

DEFAULT_DESIGN = {"stimuli": ["cat", "dog", "sea"], "stimuli_per_person": 2, "answers": 3, "consent": "May we?"}


class TaskServer:
    """Serves a design on a loopback port, which it keeps when it is started again."""

    def __init__(self, directory):
        self._store_path = directory / "collection.sqlite"
        self._port = 0
        self._server = None

    def start(self, is_preview=False, **design):
        """Serve `design`, with `DEFAULT_DESIGN` for its other keys, and return the URL."""
        self._questionnaires = Questionnaires(Design(store=self._store_path, **DEFAULT_DESIGN | design))
        app = create_task_app(self._questionnaires, is_preview=is_preview)
        self._server = make_server("127.0.0.1", self._port, app, threaded=True)
        self._port = self._server.port
        self._thread = threading.Thread(target=self._server.serve_forever, kwargs={"poll_interval": 0.02})
        self._thread.start()
        return f"http://127.0.0.1:{self._port}/"

    def stop(self):
        if self._server:
            self._server.shutdown()
            self._thread.join()
            self._questionnaires.close()
            self._server = None

    def read_rows(self, sql):
        with closing(sqlite3.connect(self._store_path)) as connection:
            return connection.execute(sql).fetchall()

    def read_column(self, table, column):
        """Return a column in the order of the table's primary key."""
        return [value for (value,) in self.read_rows(f"SELECT {column} FROM {table} NOT INDEXED")]
