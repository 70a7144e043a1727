"""What every server shares: the checks of host and origin, the security headers, cookies and the HTTP server."""

import errno
import logging
import re
import sys
import threading
import time
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from typing import Any
lazy import resource

import flask
import jinja2
import waitress
import werkzeug
from waitress import wasyncore
from werkzeug.exceptions import HTTPException, SecurityError

from assocnet.core.errors import AssocnetError, InputError
from assocnet.core.messages import OptionRef
from assocnet.output.html import STATIC_DIRECTORY, TEMPLATES
from assocnet.web.addresses import LOOPBACK_URL, PublicUrl
from assocnet.web.messages import format_message, render_error

log = logging.getLogger(__name__)

_MAX_BODY_BYTES = 100_000
_MAX_CONNECTIONS = 4_000
_MAX_WINDOWS_CONNECTIONS = 500  # `select` takes at most 512 sockets there
_RESERVED_FILE_COUNT = 64  # for the store, its journal and the page's files
_PAUSE_SECONDS_PER_CONNECTION = 1e-5  # about ten times the cost of polling one
_MAX_PAUSE_SECONDS = 0.005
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


def set_cookie(response: werkzeug.Response, name: str, value: str, max_age_seconds: int | None = None) -> None:
    """Set a cookie that scripts can't read, for the application's URL only. An empty `value` deletes the cookie."""
    url: PublicUrl = flask.current_app.config["PUBLIC_URL"] or LOOPBACK_URL
    response.set_cookie(
        name,
        value,
        max_age=max_age_seconds if value else 0,
        path=f"{url.prefix}/",
        secure=url.scheme == "https",
        httponly=True,
        samesite="Lax",
    )


def create_bare_app(public_url: PublicUrl | None = None) -> flask.Flask:
    """Return an application without routes, which accepts only the hosts and origins of loopback and `public_url`."""
    app = flask.Flask(__name__, static_folder=None)
    app.extensions["get_layout_values"] = dict
    trusted_hosts = [LOOPBACK_URL.host, "localhost", *([public_url.host] if public_url else [])]
    app.config.update(TRUSTED_HOSTS=trusted_hosts, MAX_CONTENT_LENGTH=_MAX_BODY_BYTES, PUBLIC_URL=public_url)

    @app.before_request
    def check_host_and_origin() -> None:
        request = flask.request
        host = request.host  # raises SecurityError for a host that is not trusted
        own_origin = public_url.origin if public_url else f"{request.scheme}://{host}"
        if request.method == "POST" and request.origin not in (None, own_origin):
            flask.abort(403)

    @app.after_request
    def add_security_headers(response: flask.Response) -> flask.Response:
        for name, value in _SECURITY_HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    return app


def create_app(get_layout_values: Callable[[], dict[str, object]]) -> flask.Flask:
    """Return an application for the browser on this machine, with the static files and with error pages.

    `get_layout_values` returns the template values that every page has.
    """
    app = create_bare_app()
    app.extensions["get_layout_values"] = get_layout_values
    app.static_folder = STATIC_DIRECTORY
    app.add_url_rule("/static/<path:filename>", "static", app.send_static_file)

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
    server = _create_server(app, LOOPBACK_URL.host, port, threads=8)
    url = f"{LOOPBACK_URL.origin}:{server.effective_port}{start_path}"
    log.warning("Open %s in your browser. Ctrl-C stops the page.", url)
    if opens_browser:
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()  # some launchers wait for the browser
    server.run()


def serve_public_app(app: flask.Flask, host: str, port: int) -> None:
    """Serve many clients until interrupted, at the application's public URL if it has one."""
    url: PublicUrl | None = app.config["PUBLIC_URL"]
    logging.getLogger("waitress").addFilter(_remove_client_address)
    channels: dict[int, Any] = {}
    server = _create_server(
        app,
        host,
        port,
        map=channels,
        threads=32,  # also the most requests that can share a commit
        connection_limit=_reserve_connections(),
        asyncore_use_poll=True,
        channel_timeout=30,
        cleanup_interval=10,
        max_request_body_size=2 * _MAX_BODY_BYTES,
        max_request_header_size=32_768,
        clear_untrusted_proxy_headers=False,  # `find_client_address` decides
        log_socket_errors=False,
        ident="",
        url_scheme=(url or LOOPBACK_URL).scheme,
        url_prefix=(url or LOOPBACK_URL).prefix,
    )
    address = f"http://{f'[{host}]' if ':' in host else host}:{server.effective_port}/"
    if url:
        log.warning("Listening on %s for %s%s/. Ctrl-C stops the server.", address, url.origin, url.prefix)
        if url.scheme != "https":
            log.warning("The public URL is not https, so answers cross the network unencrypted.")
    else:
        log.warning("Open %s in your browser. Ctrl-C stops the page.", address)
    _run_paced_loop(server, channels)


def _run_paced_loop(server: Any, channels: dict[int, Any]) -> None:
    """Run waitress's event loop with pauses, so that one pass over all open connections serves several requests."""
    with suppress(KeyboardInterrupt):
        while channels:
            wasyncore.loop(timeout=1, use_poll=True, map=channels, count=1)
            time.sleep(min(len(channels) * _PAUSE_SECONDS_PER_CONNECTION, _MAX_PAUSE_SECONDS))
    server.task_dispatcher.shutdown()
    wasyncore.close_all(channels)


def _create_server(app: flask.Flask, host: str, port: int, **settings: Any) -> Any:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:
        return waitress.create_server(app, host=host, port=port, **settings)
    except OSError as error:
        if error.errno == errno.EADDRNOTAVAIL:
            raise InputError(t"{OptionRef('host')} must be an address of this machine, not {host}.") from None
        raise AssocnetError(
            t"Port {port} can't be used ({error.strerror}). Choose another with {OptionRef('port')}."
        ) from None


def _reserve_connections() -> int:
    """Raise the limit on open files as far as needed, and return how many connections it allows."""
    if sys.platform == "win32":
        return _MAX_WINDOWS_CONNECTIONS
    soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    file_count = _MAX_CONNECTIONS + _RESERVED_FILE_COUNT
    if hard_limit != resource.RLIM_INFINITY:
        file_count = min(file_count, hard_limit)
    if soft_limit != resource.RLIM_INFINITY and soft_limit < file_count:
        resource.setrlimit(resource.RLIMIT_NOFILE, (file_count, hard_limit))
    return file_count - _RESERVED_FILE_COUNT


def _remove_client_address(record: logging.LogRecord) -> bool:
    """Waitress logs the `repr` of a failed connection, which has the client's address."""
    record.msg = re.sub(r"<waitress\.channel\.[^>]*>", "<connection>", record.getMessage())
    record.args = ()
    return True
