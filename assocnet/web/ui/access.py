"""Admit only the browser that has this launch's token, and only forms of the application's own pages."""

import hashlib
import hmac
from typing import Any
from urllib.parse import quote, urlencode

import flask

_DENIED_MESSAGE = (
    "This browser tab is not connected to the running assocnet, which may have been restarted. "
    "Open the link that it printed when it started. Your study's files are unchanged."
)


def require_token(app: flask.Flask, token: str) -> None:
    """Refuse each request without `token`. A link with `?token=` moves it from the URL into a cookie."""
    # Cookies ignore the port, so two studies that are open at once need different names.
    cookie_name = f"assocnet_{hashlib.sha256(token.encode()).hexdigest()[:12]}"

    def is_token(value: str) -> bool:
        return hmac.compare_digest(value.encode(), token.encode())

    @app.before_request
    def check_access() -> Any:
        request = flask.request
        if request.endpoint == "static":
            return None
        if request.method == "GET" and is_token(request.args.get("token", "")):
            query = urlencode([item for item in request.args.items(multi=True) if item[0] != "token"])
            response = flask.redirect("/" + quote(request.path.lstrip("/")) + (query and f"?{query}"), 303)
            response.set_cookie(cookie_name, token, httponly=True, samesite="Lax")
            return response
        if not is_token(request.cookies.get(cookie_name, "")):
            flask.abort(403, _DENIED_MESSAGE)
        # A page on another port of this host is same-site, so the browser sends it the cookie too.
        if request.headers.get("Sec-Fetch-Site") == "same-site" or (request.method == "POST" and not request.origin):
            flask.abort(403, "This request did not come from one of assocnet's own pages.")
        flask.g.is_admitted = True
        return None
