"""The routes of the step Edit themes."""

import flask

blueprint = flask.Blueprint("themes", __name__, url_prefix="/themes")
