"""The participants' application, which has the task and nothing else."""

import logging
import signal
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import flask
from werkzeug.exceptions import HTTPException, ServiceUnavailable, TooManyRequests

from assocnet.core.errors import AssocnetError
from assocnet.studies.collection.fields import InvalidFieldError
from assocnet.studies.collection.questionnaires import Questionnaires
from assocnet.studies.collection.watcher import DesignWatcher
from assocnet.web.addresses import PublicUrl, Subnet, check_host, parse_proxies, parse_public_url
from assocnet.web.collecting.api import add_api_routes
from assocnet.web.collecting.page import add_page_routes
from assocnet.web.collecting.rate_limits import RateLimit, TaskLimits
from assocnet.web.server import create_bare_app, serve_public_app

log = logging.getLogger(__name__)

_RETRY_AFTER_SECONDS = 2
_LOG_INTERVAL_SECONDS = 60  # between repetitions of a store's error


def create_task_app(
    questionnaires: Questionnaires,
    public_url: PublicUrl | None = None,
    proxies: Sequence[Subnet] = (),
    is_preview: bool = False,
) -> flask.Flask:
    """Return the application. `proxies` are the peers whose `X-Forwarded-For` header is trusted."""
    app = create_bare_app(public_url)
    app.config["IS_PREVIEW"] = is_preview
    add_api_routes(app, questionnaires, TaskLimits(proxies))
    add_page_routes(app, questionnaires)
    log_limit = RateLimit(1, _LOG_INTERVAL_SECONDS)

    @app.after_request
    def disable_caching(response: flask.Response) -> flask.Response:
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    @app.errorhandler(HTTPException)
    def handle_http_error(error: HTTPException) -> Any:
        headers = [(name, value) for name, value in error.get_headers() if name != "Content-Type"]
        return {"error": error.name}, error.code, headers

    @app.errorhandler(AssocnetError)
    def handle_assocnet_error(error: AssocnetError) -> Any:
        if isinstance(error, InvalidFieldError):
            return {"error": str(error)}, 400
        with suppress(TooManyRequests):
            log_limit.take_token(str(error))
            log.warning("%s Participants' browsers keep their answers and retry.", error)
        return handle_http_error(ServiceUnavailable(retry_after=_RETRY_AFTER_SECONDS))

    return app


def serve_task(
    settings_path: Path, host: str, port: int, public_url: str | None, proxy: str | None, is_preview: bool
) -> None:
    """Serve the design of a settings file until interrupted. A preview has a temporary store and no redirect."""
    url = None if public_url is None else parse_public_url(public_url)
    check_host(host, url)
    proxies = parse_proxies(proxy, url)
    with _interrupt_on_sigterm(), ExitStack() as stack:
        overrides: dict[str, Any] = {}
        if is_preview:
            directory = stack.enter_context(tempfile.TemporaryDirectory(prefix="assocnet-preview-"))
            overrides = {"store": Path(directory, "preview.sqlite"), "redirect": None}
        watcher = DesignWatcher(settings_path, requires_consent=not is_preview, **overrides)
        questionnaires = stack.enter_context(closing(Questionnaires(watcher.design)))
        app = create_task_app(questionnaires, url, proxies, is_preview)
        app.before_request(lambda: watcher.refresh_design(questionnaires.load_design))
        serve_public_app(app, host, port)


@contextmanager
def _interrupt_on_sigterm() -> Iterator[None]:
    """Treat SIGTERM like Ctrl-C, so that running requests finish and a preview's store is deleted."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            stack.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, signal.default_int_handler))
        yield
