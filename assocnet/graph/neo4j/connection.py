"""Connect to a Neo4j server, and translate the driver's exceptions into errors that name a remedy."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from weakref import WeakValueDictionary

import neo4j
from neo4j import exceptions
from neo4j.api import BookmarkManager

from assocnet.core.errors import AssocnetError, InputError
from assocnet.core.messages import OptionRef
lazy from assocnet.graph.neo4j.server import LocalServer

CONNECTION_TIMEOUT_SECONDS = 5
# A NAT gateway can drop a connection silently after four idle minutes, and a liveness check on it would only time out.
CONNECTION_LIFETIME_SECONDS = 180

# By address and database name. An entry lives as long as a `Database` that uses it.
_bookmark_managers: WeakValueDictionary[tuple[str, str | None], BookmarkManager] = WeakValueDictionary()

# The driver logs a warning for each retried transaction. Show those only if the user configures logging.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


class Database:
    """The database that NEO4J_DATABASE names at `address`, or else the user's home database.

    All live instances for one database share their bookmarks, also after `close`. So in a cluster, a read
    waits for the writes of any of them: a `Network` sees the build that returned it, and later ones.
    """

    def __init__(self, address: str) -> None:
        self.address = address
        self.name = os.environ.get("NEO4J_DATABASE") or None
        self._bookmarks = _bookmark_managers.setdefault((address, self.name), neo4j.GraphDatabase.bookmark_manager())
        self._driver: neo4j.Driver | None = None

    @property
    def driver(self) -> neo4j.Driver:
        if self._driver is None:
            self._driver = open_driver(self.address)
        return self._driver

    def open_session(self, access_mode: str = neo4j.WRITE_ACCESS) -> neo4j.Session:
        """Return a session that uses the shared bookmarks."""
        return self.driver.session(
            database=self.name, bookmark_manager=self._bookmarks, default_access_mode=access_mode
        )

    def execute_query(self, cypher: str, **parameters: Any) -> list[neo4j.Record]:
        """Run `cypher` in a write transaction, with the driver's retries, and return its records."""
        result = self.driver.execute_query(cypher, parameters, database_=self.name, bookmark_manager_=self._bookmarks)
        return result.records

    def close(self) -> None:
        """Close the driver. The next use opens a new one."""
        if self._driver is not None:
            with suppress(BufferError):  # the thread of an abandoned lock request may be sending on a connection
                self._driver.close()
        self._driver = None


def open_driver(address: str) -> neo4j.Driver:
    """Return a driver for `address` after verifying connectivity and the credentials."""
    if not re.fullmatch(r"(bolt|neo4j)(\+s|\+ssc)?://[\w.:\[\]-]+/?", address):
        # The message omits the address, which may contain a password.
        raise InputError(
            t"{OptionRef('db')} must be a file path, bolt://HOST:PORT, neo4j://… or neo4j+s://…. "
            t"Set credentials in NEO4J_USERNAME and NEO4J_PASSWORD, not in the address."
        )
    with translate_errors(address):
        try:
            driver = neo4j.GraphDatabase.driver(
                address,
                auth=_get_credentials(address),
                telemetry_disabled=True,
                connection_timeout=CONNECTION_TIMEOUT_SECONDS,
                liveness_check_timeout=0,  # test each pooled connection before reuse
                max_connection_lifetime=CONNECTION_LIFETIME_SECONDS,
                initial_retry_delay=0.05,
                connection_acquisition_timeout=CONNECTION_TIMEOUT_SECONDS,
                notifications_min_severity=neo4j.NotificationMinimumSeverity.OFF,
            )
        except ValueError as error:
            raise InputError(f"{address} is not a valid address: {error}.") from None
        try:
            driver.verify_connectivity()
        except BaseException:
            driver.close()
            raise
    return driver


def _get_credentials(address: str) -> tuple[str, str] | None:
    if password := os.environ.get("NEO4J_PASSWORD"):
        return os.environ.get("NEO4J_USERNAME") or "neo4j", password
    return LocalServer().get_credentials(address)


@contextmanager
def translate_errors(address: str) -> Iterator[None]:
    """Convert the driver's exceptions in the block to AssocnetError or InputError."""
    try:
        yield
    except exceptions.IncompleteCommit:
        raise AssocnetError(
            f"The connection to {address} was lost during a commit. `assocnet status` shows the current build."
        ) from None
    except exceptions.DriverError as error:
        raise AssocnetError(
            f"Cannot connect to Neo4j at {address} ({type(error).__name__}). Check the address, or start a server "
            "with `assocnet server start` or `docker compose up`."
        ) from None
    except exceptions.Neo4jError as error:
        if ".Security." in str(error.code) and "Forbidden" not in str(error.code):
            raise AssocnetError(
                f"Neo4j at {address} rejected the credentials. Check NEO4J_USERNAME and NEO4J_PASSWORD; for the "
                "server of `assocnet server start`, leave both unset."
            ) from None
        if "DatabaseNotFound" in str(error.code):
            raise InputError(
                f"Neo4j at {address} reports: {error.message} Set NEO4J_DATABASE to an existing database, "
                "or unset it to use the user's home database."
            ) from None
        raise AssocnetError(f"Neo4j at {address} reports: {error.message}") from None
