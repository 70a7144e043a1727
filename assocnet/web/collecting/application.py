"""The participants' application, which has the task and nothing else."""

import flask

from assocnet.studies.collection.questionnaires import Questionnaires
from assocnet.web.collecting.api import add_api_routes
from assocnet.web.collecting.page import add_page_routes
from assocnet.web.server import create_app


def create_task_app(questionnaires: Questionnaires) -> flask.Flask:
    app = create_app(dict)
    add_page_routes(app, questionnaires)
    add_api_routes(app, questionnaires)
    return app
