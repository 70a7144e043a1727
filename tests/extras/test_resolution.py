"""Plain pip resolves every extra. This reads the package index, and installs nothing."""

import json
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest
from packaging.version import Version

from tests.helpers import ROOT

EXTRAS = list(tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"])
CASES = [",".join(EXTRAS), *reversed(EXTRAS)]  # the slowest first
# `fast-deps` reads each wheel's metadata without downloading the wheel. The resolver is the same.
DRY_RUN = ["install", "--quiet", "--dry-run", "--use-feature=fast-deps", "--report", "-"]
TIMEOUT_SECONDS = 600  # pip backtracks for hours where two requirements conflict


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    """A future of pip's report for each case.

    All extras together are resolved from nothing. A single one is added to the base install, which takes half as long.
    """
    directory = tmp_path_factory.mktemp("resolution")
    environment = directory / "base"
    uv = [sys.executable, "-m", "uv", "--quiet"]
    subprocess.run([*uv, "build", "--wheel", "--out-dir", directory, ROOT], check=True)
    (wheel,) = directory.glob("*.whl")
    subprocess.run([*uv, "venv", "--python", sys.executable, environment], check=True)
    subprocess.run([*uv, "pip", "install", "--python", environment, wheel], check=True)

    def resolve_extras(extras):
        options = ["--ignore-installed"] if "," in extras else []
        command = [sys.executable, "-m", "pip", "--python", environment, *DRY_RUN, *options, f"{wheel}[{extras}]"]
        return json.loads(subprocess.check_output(command, timeout=TIMEOUT_SECONDS))

    with ThreadPoolExecutor(4) as pool:
        yield {extras: pool.submit(resolve_extras, extras) for extras in CASES}


@pytest.mark.parametrize("extras", CASES)
def test_pip_resolves_the_extras_to_final_releases(extras, reports):
    packages = reports[extras].result()["install"]
    versions = {item["metadata"]["name"]: Version(item["metadata"]["version"]) for item in packages}
    versions.pop("assocnet", None)
    assert versions
    assert {name: version for name, version in versions.items() if version.is_prerelease} == {}
    assert extras != "dev" or not [name for name in versions if name.startswith(("torch", "nvidia"))]
