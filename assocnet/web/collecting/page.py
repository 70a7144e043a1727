"""The page of the task, and its scripts and style sheet. All URLs are relative, so a proxy can add a path prefix."""

import json
from pathlib import Path

import flask
import jinja2

from assocnet.config.collection_texts import DEFAULT_TEXTS
from assocnet.output.html import TEMPLATES
from assocnet.studies.collection.questionnaires import Questionnaires

_STATIC_DIRECTORY = Path(__file__).with_name("static")
_TEMPLATES = TEMPLATES.overlay(loader=jinja2.PackageLoader(__package__))


def add_page_routes(app: flask.Flask, questionnaires: Questionnaires) -> None:
    """Add the page at `/`, and its files under `task/`."""

    @app.get("/")
    def show_task() -> flask.Response:
        design = questionnaires.design
        texts = DEFAULT_TEXTS | design.texts
        is_preview = bool(app.config.get("IS_PREVIEW"))
        settings = {
            "texts": texts,
            "consent": design.consent,
            "idParameter": design.id_parameter,
            "isPreview": is_preview,
        }
        html = _TEMPLATES.get_template("task.html").render(
            texts=texts,
            language=design.language,
            direction=design.get_direction(),
            is_preview=is_preview,
            settings=json.dumps(settings, ensure_ascii=False),
            scripts=sorted(path.name for path in _STATIC_DIRECTORY.glob("*.js")),
        )
        return flask.Response(html, headers={"Cache-Control": "no-store"})

    @app.get("/task/<name>")
    def send_task_file(name: str) -> flask.Response:
        # Browsers refuse a module of another type, and the Windows registry can map .js to text/plain.
        mimetype = "text/javascript" if name.endswith(".js") else "text/css"
        return flask.send_from_directory(_STATIC_DIRECTORY, name, mimetype=mimetype)
