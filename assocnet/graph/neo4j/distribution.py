"""Download the official Maven artifacts of Neo4j Community, and find a compatible Java runtime.

`jars/<version>.txt` pins every artifact by SHA-256; `scripts/pin_neo4j.py` writes those lists.
"""

import glob
import hashlib
import logging
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from filelock import FileLock
lazy from jgo.maven import MavenContext

from assocnet.core.errors import AssocnetError, UnknownNameError
from assocnet.core.files import get_cache_directory
from assocnet.core.progress import track_progress

log = logging.getLogger(__name__)

PINS_DIRECTORY = Path(__file__).with_name("jars")
MINIMUM_JAVA_VERSIONS = {"5.26.30": 17, "2026.08.1": 25}

# By sys.platform. Homebrew and several Windows installers do not put Java on the PATH.
JAVA_HOME_PATTERNS = {
    "linux": ["/usr/lib/jvm/*"],
    "darwin": [
        "/Library/Java/JavaVirtualMachines/*/Contents/Home",
        "~/Library/Java/JavaVirtualMachines/*/Contents/Home",
        "/opt/homebrew/opt/openjdk*",
        "/usr/local/opt/openjdk*",
    ],
    "win32": ["${ProgramFiles}/*/jdk*", "${ProgramFiles}/*/jre*"],
}
JAVA_INSTALL_COMMANDS = {
    "darwin": "brew install --cask temurin@{}",
    "win32": "winget install EclipseAdoptium.Temurin.{}.JRE",
}


def list_versions() -> list[str]:
    """Return the pinned Neo4j versions in ascending order."""
    return sorted((path.stem for path in PINS_DIRECTORY.glob("*.txt")), key=parse_version)


def parse_version(version: str) -> tuple[int, ...]:
    """Return `version` as a tuple that compares in release order."""
    return tuple(map(int, version.split(".")))


def check_version(version: str) -> None:
    """Raise InputError unless `version` is pinned."""
    if version not in list_versions():
        raise UnknownNameError("Neo4j version", version, list_versions())


def is_lts(version: str) -> bool:
    """Return whether `version` belongs to the 5.x long-term support series."""
    return version.startswith("5.")


def find_java(version: str, platform: str = sys.platform) -> str:
    """Return the first Java that can run Neo4j `version`, from JAVA_HOME, PATH or JAVA_HOME_PATTERNS."""
    minimum_version = MINIMUM_JAVA_VERSIONS[version]
    patterns = [os.path.expandvars(Path(pattern).expanduser()) for pattern in JAVA_HOME_PATTERNS.get(platform, [])]
    java_homes = [home for pattern in patterns for home in sorted(glob.glob(pattern))]  # noqa: PTH207
    installed_directories = [Path(home, "bin") for home in java_homes]
    configured_directories = [Path(home, "bin")] if (home := os.environ.get("JAVA_HOME")) else []
    for search_path in [*configured_directories, None, *installed_directories]:
        if java := shutil.which("java", path=search_path):
            # Without a JDK, the /usr/bin/java of macOS is a stub that prints no version.
            banner = subprocess.run([java, "-version"], capture_output=True, check=False).stderr
            version_match = re.search(rb'version "(\d+)', banner)
            if version_match and int(version_match[1]) >= minimum_version:
                return str(Path(java).absolute())
    command = JAVA_INSTALL_COMMANDS.get(platform, "apt install openjdk-{}-jre-headless").format(minimum_version)
    raise AssocnetError(
        f"Neo4j {version} needs Java {minimum_version} or newer. "
        f"Install it (`{command}`, or from https://adoptium.net), or set JAVA_HOME to its directory."
    )


def fetch_class_path(version: str) -> list[Path]:
    """Return the paths of the server's jars. Download missing ones, and verify the SHA-256 of all."""
    check_version(version)
    cache_directory = get_cache_directory() / "maven"
    cache_directory.mkdir(parents=True, exist_ok=True)
    pins = [line.split() for line in (PINS_DIRECTORY / f"{version}.txt").read_text().splitlines()]
    if not (cache_directory / "org/neo4j/neo4j" / version).exists():
        log.info("Downloading Neo4j %s (GPL-3.0, about 150 MB) to %s", version, cache_directory)
    with FileLock(cache_directory / "download.lock"), ThreadPoolExecutor(8) as pool:
        jars = pool.map(lambda pin: fetch_jar(cache_directory, *pin), pins)
        return list(track_progress(jars, "Neo4j", len(pins)))


def fetch_jar(cache_directory: Path, coordinate: str, sha256: str) -> Path:
    """Return the path of the jar with a Maven `coordinate`. Download it unless the cached file matches `sha256`."""
    group, name, version, classifier = coordinate.split(":")
    maven = MavenContext(repo_cache=cache_directory, timeout=60)
    artifact = maven.project(group, name).at_version(version).artifact(classifier=classifier)
    jar = Path(str(artifact.cached_path))
    if jar.exists() and _compute_sha256(jar) == sha256:
        return jar
    jar.unlink(missing_ok=True)
    try:
        artifact.resolve()
    except (OSError, RuntimeError) as error:
        raise AssocnetError(f"Could not download {jar.name}. Check the network and try again. {error}") from None
    if _compute_sha256(jar) != sha256:
        jar.unlink()
        raise AssocnetError(f"{jar.name} does not match its pinned SHA-256, so it was not used. Try again.")
    return jar


def _compute_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
