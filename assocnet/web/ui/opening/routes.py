"""The routes of the step Open."""

import flask

blueprint = flask.Blueprint("open", __name__, url_prefix="/open")
