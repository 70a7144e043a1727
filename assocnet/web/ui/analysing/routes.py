"""The routes of the step Analyse."""

import flask

blueprint = flask.Blueprint("analyse", __name__, url_prefix="/analyse")
