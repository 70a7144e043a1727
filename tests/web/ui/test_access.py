"""Who may use the pages, and what a request may name."""

import io
import re
import subprocess
import sys
import urllib.error
import urllib.request

import psutil
import pytest

from assocnet.core import limits
from assocnet.core.errors import InputError
from tests.web.ui.driver import TOKEN, open_client


@pytest.fixture
def client(tmp_path):
    (tmp_path / "secret-study").mkdir()
    with open_client(tmp_path / "secret-study") as client:
        yield client


def list_routes(app, method):
    rules = (rule for rule in app.url_map.iter_rules() if method in rule.methods and rule.endpoint != "static")
    return [re.sub("<[^>]*>", "overview", rule.rule) for rule in rules]


@pytest.mark.parametrize("query", ["", "?token=wrong", "?token=é"])
@pytest.mark.parametrize("method", ["GET", "POST"])
def test_every_route_needs_the_token(client, method, query):
    stranger = client.application.test_client()
    paths = list_routes(client.application, method)
    responses = [stranger.open(path + query, method=method, headers={"Origin": "http://localhost"}) for path in paths]
    assert len(paths) > 6
    assert {response.status_code for response in responses} == {403}
    assert not any("secret-study" in response.text or TOKEN in response.text for response in responses)


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"Origin": "null"},
        {"Origin": "http://localhost:1"},
        {"Origin": "https://example.org"},
        {"Origin": "http://localhost", "Sec-Fetch-Site": "same-site"},
    ],
)
def test_every_form_needs_the_pages_own_origin(client, headers):
    paths = list_routes(client.application, "POST")
    assert {client.post(path, headers=headers, data={"revision": "{}"}).status_code for path in paths} == {403}
    assert list(client.study.directory.iterdir()) == []


def test_another_host_name_is_refused_even_with_the_token(client):
    assert client.get(f"/open?token={TOKEN}", headers={"Host": "example.org"}).status_code == 400


def test_the_token_leaves_the_url_and_the_redirect_stays_on_this_host(client):
    response = client.application.test_client().get(f"/word?word=a+b&token={TOKEN}")
    assert response.location == "/word?word=a+b"
    assert "HttpOnly" in response.headers["Set-Cookie"]
    response = client.get(f"/?token={TOKEN}", environ_overrides={"PATH_INFO": "//example.org/"})
    assert not response.location.startswith("//")


def test_opening_the_pages_of_an_empty_directory_writes_nothing(client):
    paths = list_routes(client.application, "GET")
    assert max(client.get(path, follow_redirects=True).status_code for path in paths) < 500
    assert list(client.study.directory.iterdir()) == []


def test_forms_without_their_fields_get_an_error_page(client):
    assert [
        path for path in list_routes(client.application, "POST") if client.submit_form(path).status_code >= 500
    ] == []


@pytest.mark.parametrize("name", ["../other.csv", "/etc/hosts", "link/other.csv", "data/../../other.csv", "a\0b"])
def test_a_path_outside_the_directory_is_refused(client, name):
    (client.study.directory / "link").symlink_to(client.study.directory.parent)
    with pytest.raises(InputError, match="outside the study's directory"):
        client.study.resolve_path(name)


def test_an_upload_past_the_limit_is_refused_before_it_is_read(client):
    path = next(path for path in list_routes(client.application, "POST") if path.startswith("/open"))
    response = client.post(
        path,
        input_stream=io.BytesIO(),
        content_type="multipart/form-data; boundary=x",
        headers={"Origin": "http://localhost"},
        environ_overrides={"CONTENT_LENGTH": str(limits.UPLOAD_BYTES + 1)},
    )
    assert response.status_code == 413
    assert "limited to 200 MB" in response.text


@pytest.mark.slow
def test_each_launch_listens_on_loopback_with_a_new_token(tmp_path):
    tokens = set()
    for _ in range(2):
        command = [sys.executable, "-m", "assocnet", "ui", tmp_path / "new" / "study", "--no-browser"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            try:
                url, token = re.search(r"(http\S+)\?token=(\S+)", process.stderr.readline()).groups()
                tokens.add(token)
                assert {item.laddr.ip for item in psutil.Process(process.pid).net_connections()} == {"127.0.0.1"}
                with pytest.raises(urllib.error.HTTPError, match="403"):
                    urllib.request.urlopen(url)
                opener = urllib.request.build_opener(urllib.request.HTTPCookieProcessor())
                assert opener.open(f"{url}?token={token}").url == f"{url}open"
            finally:
                process.terminate()
    assert len(tokens) == 2
