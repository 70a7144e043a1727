"""The routes of the step Keep."""

import flask

blueprint = flask.Blueprint("keep", __name__, url_prefix="/keep")
