"""Start the installed `assocnet` with the given arguments, and fetch its pages, scripts and style sheets."""

import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

SOURCE_DIRECTORY = Path(__file__).resolve().parents[1] / "assocnet"
# For each command: its further pages, and the URL path and source directory of its static files.
SITES = {
    "explore": (["/word?word=doctor"], "/static/", "output/static"),
    "ui": (["/open", "/clean", "/build", "/themes", "/analyse", "/keep"], "/static/", "output/static"),
    "collect": ([], "/task/", "web/collecting/static"),
}
TIMEOUT_SECONDS = 300  # a first view may compile kernels


def check_site(url: str, page_paths: list[str], static_path: str, directory_name: str) -> None:
    """Assert that each page's references resolve, and that each static file of the checkout is served unchanged."""
    opener = build_opener(ProxyHandler({}), HTTPCookieProcessor())

    def fetch_content(path: str) -> bytes:
        print("GET", path)
        with opener.open(urljoin(url, path), timeout=TIMEOUT_SECONDS) as response:
            return response.read()

    for path in [url, *page_paths]:
        references = re.findall(r'(?:src|href)="([^"]+\.(?:js|css))"', fetch_content(path).decode())
        assert references, f"{path} refers to no script or style sheet"
        for reference in references:
            assert fetch_content(reference), f"{reference} is empty"
    directory = SOURCE_DIRECTORY / directory_name
    files = [*directory.rglob("*.js"), *directory.rglob("*.css")]
    assert files, f"{directory} has no static files"
    for file in files:
        content = fetch_content(static_path + file.relative_to(directory).as_posix())
        assert content == file.read_bytes(), f"The installed {file.name} differs from the checkout's"


def main() -> None:
    with subprocess.Popen(["assocnet", *sys.argv[1:], "--port", "0"], stderr=subprocess.PIPE, text=True) as server:
        try:
            for line in server.stderr or ():
                print(line, end="")
                if match := re.search(r"http://127\.0\.0\.1:\d+(/\?token=[\w-]+)?", line):
                    return check_site(match[0], *SITES[sys.argv[1]])
            sys.exit("The server exited without printing its URL.")
        finally:
            server.kill()


if __name__ == "__main__":
    main()
