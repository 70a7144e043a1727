"""What the pages of the step Clean share."""

from typing import Any
from urllib.parse import urlencode

import flask

from assocnet.web.ui.pages import render_step

PAGE_SIZE = 20
TABS = {
    "/clean": "Spellings",
    "/clean/words": "Words",
    "/clean/codes": "Missing codes",
    "/clean/attributes": "Attributes",
    "/clean/screening": "Screening",
    "/clean/withdrawals": "Withdrawals",
}


def create_url(path: str = "", **arguments: Any) -> str:
    """Return a URL of the request's data set. Without `path`, it is the request's own, with `arguments` changed."""
    request = flask.request
    kept = {"dataset": request.args.get("dataset")} if path else request.args.to_dict()
    query = urlencode({name: value for name, value in (kept | arguments).items() if value is not None})
    return (path or request.path) + (query and f"?{query}")


def get_offset() -> int:
    """Return the index of the first row to show."""
    return max(0, flask.request.args.get("offset", 0, type=int))


def render_tab(name: str, /, **values: Any) -> str:
    """Render `templates/ui/clean_<name>.html`."""
    names = [dataset.name for dataset in flask.g.get("datasets", []) if dataset.name]
    return render_step(
        f"clean_{name}",
        tabs=TABS,
        path=flask.request.path,
        create_url=create_url,
        dataset_names=names,
        dataset_name=flask.request.args.get("dataset") or next(iter(names), None),
        query=flask.request.args.get("query", ""),
        offset=get_offset(),
        page_size=PAGE_SIZE,
        **values,
    )


def redirect_to_tab() -> Any:
    """Answer an edit. Each form posts to the URL of its own page."""
    return flask.redirect(create_url(), 303)
