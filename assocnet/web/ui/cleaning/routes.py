"""The routes of the step Clean."""

import flask

blueprint = flask.Blueprint("clean", __name__, url_prefix="/clean")
