"""The page of the task, and its script and style sheet."""

import flask

from assocnet.studies.collection.questionnaires import Questionnaires
from assocnet.web.server import render_page


def add_page_routes(app: flask.Flask, questionnaires: Questionnaires) -> None:
    @app.get("/")
    def show_task() -> str:
        return render_page("layout", message=questionnaires.design.consent)
