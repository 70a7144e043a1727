"""The routes of the step Build."""

import flask

blueprint = flask.Blueprint("build", __name__, url_prefix="/build")
