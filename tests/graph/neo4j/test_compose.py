"""docker-compose.yml has the same safe defaults as the local server."""

import os
import re
import shutil
import subprocess

import yaml

from assocnet.graph.neo4j.server import INITIAL_PORT, INITIAL_VERSION, format_configuration
from tests.helpers import ROOT, skip_or_fail


def test_compose_file_requires_a_password_binds_loopback_and_disables_telemetry():
    if not shutil.which("docker-compose"):
        skip_or_fail("docker-compose is not installed, so docker-compose.yml was not checked.")
    shutil.copy(ROOT / "docker-compose.yml", ".")

    def run_compose_config(**variables):
        command = ["docker-compose", "--profile", "collect", "config"]
        return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, check=False)

    assert "NEO4J_PASSWORD" in run_compose_config().stderr
    services = yaml.safe_load(run_compose_config(NEO4J_PASSWORD="a-test-password").stdout)["services"]
    service = services["neo4j"]
    scheduler = services["scheduler"]
    assert scheduler["command"] == ["schedule", "0 3 * * *", "--now"]
    assert scheduler["depends_on"]["neo4j"]["condition"] == "service_healthy"
    assert service["image"] == f"neo4j:{INITIAL_VERSION}-community"
    assert all("127.0.0.1" in str(port) for port in service["ports"])
    local_settings = format_configuration(INITIAL_PORT, INITIAL_VERSION).splitlines()
    opt_outs = [line.partition("=")[0] for line in local_settings if re.search("usage_report|telemetry|fleet", line)]
    variables = ["NEO4J_" + name.replace("_", "__").replace(".", "_") for name in opt_outs]
    assert [service["environment"][name] for name in variables] == ["false"] * 4
    assert service["healthcheck"]
    assert service["volumes"]
    collector = services["collector"]
    assert collector["profiles"] == services["proxy"]["profiles"] == ["collect"]
    assert collector["command"] == ["collect", "serve", "--public-url", "https://localhost/"]
    assert collector["network_mode"] == services["proxy"]["network_mode"] == "host"
    assert (collector["build"], collector.get("user")) == (scheduler["build"], scheduler.get("user"))
    assert str(collector["volumes"]).replace(":rw", ":ro") == str(scheduler["volumes"])
    assert "deploy/nginx.conf" in str(services["proxy"]["volumes"])
