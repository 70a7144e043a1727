"""A real server process: behind nginx, as a preview, killed, and on a full disk."""

import asyncio
import http.client
import json
import os
import re
import shutil
import socket
import ssl
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from urllib.request import Request, urlopen

import pytest
from waitress.adjustments import Adjustments
from waitress.channel import HTTPChannel

from assocnet.web.server import _remove_client_address
from benchmarks import collecting
from tests.helpers import ROOT, find_free_port, skip_or_fail, write_file

SETTINGS = """[collect]
consent = "Agree?"
stimuli = ["cat"]
id_parameter = "PID"
redirect = "https://panel.example/?id={id}"
"""
CONSENT = {"nonce": "a" * 32, "panel_id": "secret-id"}
CLIENT_ADDRESS = "127.0.0.77"


@contextmanager
def run_server(*arguments):
    """Yield the process and its port. The rest of its log is written to server.log."""
    write_file("assocnet.toml", SETTINGS)
    command = [sys.executable, "-m", "assocnet", "collect", "serve", "--port=0", *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process, next(match[1] for line in process.stderr if (match := re.search(r"0\.1:(\d+)", line)))
        finally:
            process.terminate()
            write_file("server.log", process.stderr.read())


@contextmanager
def run_nginx(port, server_port):
    """Run deploy/nginx.conf, with only its ports and paths replaced."""
    if not (nginx := shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")) or not shutil.which("openssl"):
        skip_or_fail("nginx or openssl is not installed, so deploy/nginx.conf was not tested.")
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    command += " -addext subjectAltName=DNS:localhost -keyout privkey.pem -out fullchain.pem"
    subprocess.run(command.split(), check=True, capture_output=True)
    directory = Path.cwd()
    modules = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    replacements = dict.fromkeys(["/etc/nginx/tls/", "/var/log/nginx/", "/run/"], f"{directory}/") | {
        "listen 443": f"listen 127.0.0.1:{port}",
        ":8642;": f":{server_port};",
        "\nhttp {": "\nhttp {" + "".join(f"{name}_temp_path {directory}/{name};" for name in modules),
    }
    configuration = (ROOT / "deploy/nginx.conf").read_text()
    for old, new in replacements.items():
        assert old in configuration
        configuration = configuration.replace(old, new)
    command = [nginx, "-e", "stderr", "-g", "daemon off;", "-c", write_file("nginx.conf", configuration).absolute()]
    with Path("nginx.log").open("w") as log_file, subprocess.Popen(command, stderr=log_file) as process:
        try:
            while True:
                assert process.poll() is None, Path("nginx.log").read_text()
                with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.02)
            yield
        finally:
            process.terminate()


@pytest.mark.slow
def test_task_runs_behind_nginx_under_a_prefix_and_no_log_identifies_anybody():
    port = find_free_port()
    origin = f"https://localhost:{port}"

    def send_request(path, body=None, address=CLIENT_ADDRESS, **headers):
        context = ssl.create_default_context(cafile="fullchain.pem")
        headers = {"Origin": origin, "Content-Type": "application/json", "User-Agent": "secret-agent"} | headers
        connection = http.client.HTTPSConnection("localhost", port, source_address=(address, 0), context=context)
        with closing(connection):
            connection.request("POST" if body else "GET", f"/words{path}", body and json.dumps(body), headers)
            response = connection.getresponse()
            response.read()
            return response

    with run_server(f"--public-url={origin}/words/") as (process, server_port), run_nginx(port, server_port):
        assert send_request("/?PID=secret-id").status == 200
        assert send_request("?PID=secret-id").headers["Location"] == f"{origin}/words/?PID=secret-id"
        cookie, *attributes = send_request("/api/consent", CONSENT).headers["Set-Cookie"].split("; ")
        assert {"Secure", "Path=/words/"} <= set(attributes)
        answer = {"trial": 1, "position": 1, "reaction": "milk", "first_key_ms": 1, "submit_ms": 2}
        assert send_request("/api/answer", answer, Cookie=cookie).status == 204
        assert send_request("/api/answer", answer, Cookie=cookie, Origin="https://other.example").status == 403
        assert send_request("/", Host="other.example").status == 400
        assert send_request("/api/answer", answer, **{"Content-Length": "200000"}).status == 413
        statuses = [
            send_request("/api/withdraw", {"code": "A"}, **{"X-Forwarded-For": f"192.0.2.{index}"}).status
            for index in range(21)
        ]
        assert statuses == [404] * 20 + [429]
        assert send_request("/api/withdraw", {"code": "A"}, address="127.0.0.78").status == 404
        process.terminate()
        assert process.wait() == 0
        assert send_request("/?PID=secret-id").status == 502
    assert " GET 502 " in Path("access.log").read_text()
    assert b"milk" in Path("collection.sqlite").read_bytes()
    for name in ("access.log", "nginx.log", "server.log", "collection.sqlite"):
        assert not re.search(f"secret-|{CLIENT_ADDRESS}".encode(), Path(name).read_bytes()), name


def test_log_of_a_failed_connection_has_no_address(caplog, monkeypatch):
    monkeypatch.setattr(HTTPChannel.logger, "filters", [_remove_client_address])
    channel = HTTPChannel(SimpleNamespace(active_channels={}), socket.socket(), (CLIENT_ADDRESS, 1), Adjustments(), {})
    assert CLIENT_ADDRESS in repr(channel)
    try:
        raise OSError("simulated failure")
    except OSError:
        channel.handle_error()
    assert "simulated failure" in caplog.text
    assert CLIENT_ADDRESS not in caplog.text


@pytest.mark.slow
def test_preview_has_no_redirect_and_leaves_no_file(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    headers = {"Content-Type": "application/json"}
    with run_server("--preview") as (_, port):

        def post_json(route, body):
            with urlopen(Request(f"http://127.0.0.1:{port}/api/{route}", json.dumps(body).encode(), headers)) as reply:
                headers["Cookie"] = reply.headers.get("Set-Cookie", "").partition(";")[0]
                return json.load(reply)

        post_json("consent", CONSENT)
        state = post_json("trial", {"trial": 1, "outcome": "unknown"})
        assert (state["step"], state["redirect"]) == ("done", None)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["assocnet.toml", "server.log"]


@pytest.mark.slow
def test_kills_lose_and_double_no_acknowledged_answer(tmp_path):
    load, _ = asyncio.run(collecting.kill_server_under_load(tmp_path, seed=0, participant_count=20, kill_count=3))
    assert load.statuses[None] >= 3


@pytest.mark.slow
@pytest.mark.parametrize("can_mount", [True, False])
def test_full_disk_loses_no_acknowledged_answer_and_the_server_recovers(tmp_path, can_mount, monkeypatch):
    if not can_mount:
        monkeypatch.setenv("PATH", "")
    load, _ = asyncio.run(collecting.fill_disk_under_load(tmp_path / "disk", seed=0, participant_count=20))
    assert set(load.statuses) == {200, 204, 503}
