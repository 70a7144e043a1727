"""Real databases for the tests: an embedded file, and a Neo4j that `assocnet server` starts."""

import asyncio
import gc
import os
import shutil
import tempfile

import numpy as np
import pandas as pd
import psutil
import pytest
from hypothesis import HealthCheck, settings

import assocnet
from assocnet.graph.neo4j import server as neo4j_server
from assocnet.graph.neo4j.connection import open_driver
from assocnet.graph.neo4j.server import format_configuration
from tests.helpers import DATA, find_free_port, import_or_skip, skip_or_fail

# The tests' servers live too briefly to gain from Java's optimising compiler, and share two cores with the tests.
JAVA_OPTIONS = (
    "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:ParallelGCThreads=1 -Xms512m "
    "-XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote"
)
ADDRESS_SPACE_BYTES = 16 << 30
MEMORY_DIRECTORY = "/dev/shm"
MIN_MEMORY_DIRECTORY_BYTES = 8 << 30
MAX_HUB_TIMEOUT_SECONDS = 2_000_000
PAGE_TIMEOUT_MILLISECONDS = 90_000  # a first view may compile kernels, on a busy machine

gc.set_threshold(50_000)  # otherwise the collector traverses every imported module, again and again

# The HTTP client of huggingface_hub overflows `poll` if it has to wait under a timeout of 2**31 milliseconds or more.
if float(os.environ.get("HF_HUB_ETAG_TIMEOUT") or 0) > MAX_HUB_TIMEOUT_SECONDS:
    os.environ["HF_HUB_ETAG_TIMEOUT"] = str(MAX_HUB_TIMEOUT_SECONDS)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("ASSOCNET_TESTS_EXAMPLES") or 20),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    """Use a tmpfs for temporary files unless `--basetemp` is given. On a disk, a small build waits mostly for fsync."""
    if config.option.basetemp or not os.access(MEMORY_DIRECTORY, os.W_OK):
        return
    status = os.statvfs(MEMORY_DIRECTORY)
    if status.f_bavail * status.f_frsize >= MIN_MEMORY_DIRECTORY_BYTES and not status.f_flag & os.ST_NOEXEC:
        config.option.basetemp = tempfile.mkdtemp(prefix="assocnet-tests-", dir=MEMORY_DIRECTORY)
        config.add_cleanup(lambda: shutil.rmtree(config.option.basetemp, ignore_errors=True))


def pytest_collection_modifyitems(items):
    """Put the tests of Neo4j first. Idle workers take tests from the end, so only one of them starts a server."""

    def get_rank(item):
        parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
        uses_server = "server" in item.fixturenames or "neo4j" in map(str, parameters)
        # The demo and the real data sets take long to load and to delete.
        return not uses_server, uses_server and "data" in item.fixturenames, "neo4j_demo" in item.fixturenames

    items.sort(key=get_rank)
    gc.freeze()  # the modules and the collected tests last for the session


@pytest.fixture(scope="session", autouse=True)
def isolate_environment(tmp_path_factory):
    """No test can reach the developer's own server, database or settings."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("ASSOCNET_DB", "COLUMNS", "NEO4J_DATABASE", "NEO4J_USERNAME", "NEO4J_PASSWORD"):
            patch.delenv(name, raising=False)
        patch.setenv("ASSOCNET_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("JDK_JAVA_OPTIONS", JAVA_OPTIONS)
        # The embedded engine's default buffer pool, 80% of the memory, takes longer to set up than most tests' queries.
        patch.setattr("assocnet.graph.embedded.database._get_free_address_space", lambda: ADDRESS_SPACE_BYTES)
        yield


@pytest.fixture(autouse=True)
def use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def server(isolate_environment):
    """The address of a Neo4j server. ASSOCNET_TESTS_NEO4J chooses the version."""
    local = assocnet.LocalServer()
    try:
        with pytest.MonkeyPatch.context() as patch:
            # Each test's data would otherwise make the server plan every query again.
            setting = "dbms.cypher.min_replan_interval=1h\n"
            patch.setattr(neo4j_server, "format_configuration", lambda *values: format_configuration(*values) + setting)
            status = local.start(port=find_free_port(), version=os.environ.get("ASSOCNET_TESTS_NEO4J"))
    except assocnet.AssocnetError as error:
        skip_or_fail(f"NEO4J WAS NOT TESTED: {error}")
    yield status["db"]
    psutil.Process(status["pid"]).kill()  # a clean stop takes ten seconds, and test_server.py tests it


@pytest.fixture(scope="session")
def admin(server):
    """Run Cypher as the database's owner would, with the right to write."""
    with open_driver(server) as driver, driver.session() as session:
        yield lambda cypher, **parameters: session.run(cypher, parameters).values()


@pytest.fixture
def neo4j(server, admin):
    """The address of an empty Neo4j."""
    admin("MATCH ()-[r]->() CALL (r) { DELETE r } IN TRANSACTIONS")
    admin("MATCH (n) CALL (n) { DELETE n } IN TRANSACTIONS")
    return server


@pytest.fixture(params=["embedded", "neo4j"])
def db(request, tmp_path):
    return str(tmp_path / "test.db") if request.param == "embedded" else request.getfixturevalue("neo4j")


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    with assocnet.demo(tmp_path_factory.mktemp("demo") / "demo.db") as network:
        yield network


@pytest.fixture(scope="module")
def neo4j_demo(server, admin, demo):
    """The demo on Neo4j. A module keeps the previous module's graph if that is the demo."""
    cypher = "MATCH (b:Build) RETURN b.fingerprint AS fingerprint"
    if admin(cypher) != demo.query(cypher).values.tolist():
        admin("MATCH (n) DETACH DELETE n")
    with assocnet.demo(server) as network:
        yield network


@pytest.fixture(autouse=True)
def fill_doctest_namespace(request, doctest_namespace):
    """The examples of the Python interface use `net`, the demo."""
    prefixes = ("assocnet.api.", "assocnet.analyses.")
    if isinstance(request.node, pytest.DoctestItem) and request.node.name.startswith(prefixes):
        doctest_namespace.update(assocnet=assocnet, np=np, pd=pd, net=request.getfixturevalue("demo"))


@pytest.fixture(scope="session")
def data():
    if not DATA.is_dir():
        pytest.skip(f"The real data sets are not in {DATA}. Point ASSOCNET_DATA at them.")
    return DATA


@pytest.fixture(scope="session")
def usf(data, tmp_path_factory):
    with assocnet.build(data / "usf/*", tmp_path_factory.mktemp("usf") / "usf.db", only="load") as network:
        yield network


@pytest.fixture(scope="session")
def chromium():
    """One browser process for the session, and the event loop that Playwright leaves running in this thread."""
    if not (path := shutil.which("chromium")):
        skip_or_fail("Chromium is not installed, so no page was tested.")
    sync_api = import_or_skip("playwright.sync_api")
    sync_api.expect.set_options(timeout=PAGE_TIMEOUT_MILLISECONDS)
    with sync_api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])
        loop = asyncio.get_running_loop()
        yield browser, loop
        asyncio._set_running_loop(loop)


@pytest.fixture(scope="module")
def browser(chromium):
    """Playwright's loop is the running loop only in the modules that use it, so that others can call `asyncio.run`."""
    browser, loop = chromium
    asyncio._set_running_loop(loop)
    yield browser
    for context in browser.contexts:
        context.close()
    asyncio._set_running_loop(None)


@pytest.fixture
def page(browser):
    """The test fails if a script fails or opens a dialog, or if anything is fetched from elsewhere."""
    problems = []
    with browser.new_context() as context:
        context.set_default_timeout(PAGE_TIMEOUT_MILLISECONDS)
        page = context.new_page()
        page.on("pageerror", problems.append)
        page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda r: r.url.startswith(("http://127.0.0.1", "data:", "file:")) or problems.append(r.url))
        yield page
    assert problems == []
