"""A Flask application that serves only the browser on this machine."""

import logging
import threading
import webbrowser
from collections.abc import Callable
from typing import Any

import flask
import jinja2
import waitress
from werkzeug.exceptions import HTTPException, SecurityError

from assocnet.core.errors import AssocnetError, InputError
from assocnet.core.messages import OptionRef
from assocnet.output.html import STATIC_DIRECTORY, TEMPLATES
from assocnet.web.messages import format_message, render_error

log = logging.getLogger(__name__)

_SECURITY_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_PAGE_TEMPLATES = TEMPLATES.overlay(
    loader=jinja2.ChoiceLoader([jinja2.PackageLoader(__package__), jinja2.PackageLoader("assocnet.output")])
)


def render_page(name: str, /, **values: Any) -> str:
    """Render `templates/<name>.html`, with the application's layout values."""
    layout_values = flask.current_app.extensions["get_layout_values"]()
    return _PAGE_TEMPLATES.get_template(f"{name}.html").render(layout_values | values, render_error=render_error)


def format_error(error: AssocnetError) -> str:
    """Return an error's message, without advice about options."""
    return format_message(error.message, {})


def create_app(get_layout_values: Callable[[], dict[str, object]]) -> flask.Flask:
    """Return an application that accepts only loopback host names and same-origin forms.

    `get_layout_values` returns the template values that every page has.
    """
    app = flask.Flask(__name__, static_folder=STATIC_DIRECTORY)
    app.extensions["get_layout_values"] = get_layout_values
    app.config.update(TRUSTED_HOSTS=["127.0.0.1", "localhost"], MAX_CONTENT_LENGTH=100_000)

    @app.before_request
    def check_host_and_origin() -> None:
        own_origin = flask.request.host_url.rstrip("/")  # raises SecurityError for a host that is not trusted
        if flask.request.method == "POST" and flask.request.origin not in (None, own_origin):
            flask.abort(403)

    @app.after_request
    def add_security_headers(response: flask.Response) -> flask.Response:
        for name, value in _SECURITY_HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    @app.errorhandler(AssocnetError)
    def handle_assocnet_error(error: AssocnetError) -> tuple[str, int]:
        status_code = 400 if isinstance(error, InputError) else 503
        return render_page("layout", message=format_error(error)), status_code

    @app.errorhandler(HTTPException)
    def handle_http_error(error: HTTPException) -> HTTPException | tuple[str, int]:
        if isinstance(error, SecurityError):
            return error
        return render_page("layout", message=error.description), error.code or 500

    return app


def serve_app(app: flask.Flask, port: int, start_path: str = "/", opens_browser: bool = False) -> None:
    """Serve on 127.0.0.1 until interrupted. `start_path` is the page to open."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:
        server = waitress.create_server(app, host="127.0.0.1", port=port, threads=8)
    except OSError as error:
        raise AssocnetError(
            t"Port {port} can't be used ({error.strerror}). Choose another with {OptionRef('port')}."
        ) from None
    url = f"http://127.0.0.1:{server.effective_port}{start_path}"
    log.warning("Open %s in your browser. Ctrl-C stops the page.", url)
    if opens_browser:
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()  # some launchers wait for the browser
    server.run()
