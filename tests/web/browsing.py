"""Serve the explorer, and read its pages."""

import re
import threading
from contextlib import contextmanager
from urllib.parse import urlencode

import pandas as pd
from werkzeug.serving import make_server

from assocnet.web.explorer import create_explorer
from tests.web.clipping import load_figures


@contextmanager
def serve_explorer(network):
    """Yield the URL of an explorer in this process, which shares its compiled kernels."""
    server = make_server("127.0.0.1", 0, create_explorer(network._manager), threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.02]).start()
    try:
        yield f"http://127.0.0.1:{server.port}"
    finally:
        server.shutdown()


def open_view(page, view, **arguments):
    return page.goto(f"/{view}?{urlencode(arguments)}")


def find_table(page, title):
    return page.locator("section.table", has=page.locator("h2", has_text=title))


def read_table(section):
    script = "table => [...table.rows].map(row => [...row.cells].map(cell => cell.textContent.trim()))"
    header, *rows = section.locator("table").evaluate(script)
    return pd.DataFrame(rows, columns=[name.replace(" ", "_") for name in header])


def read_figure(page):
    """Return the SVG text of the figure that the page displays."""
    load_figures(page)
    return page.request.get(page.locator("figure img").first.evaluate("image => image.currentSrc")).text()


def read_findings(page):
    return tuple(page.locator(".findings p").all_inner_texts())


def list_unexplained_columns(page):
    """Return the headings of the columns that the visible key under their table does not name."""
    return page.evaluate("""() => [...document.querySelectorAll("section.table")].flatMap(section => {
        const explained = [...section.querySelectorAll(".key b")].flatMap(names => names.innerText.split(", "));
        const names = [...section.querySelectorAll("th")].map(cell => cell.textContent);
        return names.filter(name => !explained.includes(name));
    })""")


def download_table(page, title):
    """Return the file name and the content of the download of the table whose heading starts with `title`."""
    section = page.locator("section.table", has=page.locator("h2", has_text=re.compile(f"^{re.escape(title)}")))
    with page.expect_download() as download:
        section.get_by_role("link", name="Download CSV").click()
    return download.value.suggested_filename, pd.read_csv(download.value.path())
