"""Serialize builds, and keep readers from observing a partially applied swap transaction."""

import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from threading import Event, Lock, Thread
from typing import Any

import neo4j
from neo4j import exceptions

from assocnet.core.errors import AssocnetError
from assocnet.graph.neo4j.connection import Database

LOCK_TIMEOUT_SECONDS = 5  # for a request that another build blocks
SLOW_LOCK_TIMEOUT_SECONDS = 120  # for one that is not blocked: an overloaded server can take seconds to plan it
HEARTBEAT_INTERVAL_SECONDS = 5
HEARTBEAT_TIMEOUT_SECONDS = 300  # expires the lock of a holder whose connection stays open, as after a power failure
DRAIN_TIMEOUT_SECONDS = 5  # the maximum time that a swap waits for running queries, while it blocks new ones
GATE_TIMEOUT_SECONDS = 20  # the maximum time that readers wait for a build that crashed during its swap
_POLL_INTERVAL_SECONDS = 0.02
_DRAINED_POLL_COUNT = 3  # consecutive polls without a running query

_DELETE_EXPIRED_HEARTBEAT_CYPHER = "MATCH (b:AssocnetBeat) WHERE b.at <= timestamp() - $timeout DELETE b RETURN 1"
# SHOW TRANSACTIONS lists every database on the server, so both statements filter by $name.
_TERMINATE_TRANSACTIONS_CYPHER = """
    SHOW TRANSACTIONS YIELD transactionId AS id, database, metaData, elapsedTime AS age
    WHERE database = $name AND metaData.assocnet = $tag AND age.milliseconds >= $min_age
    TERMINATE TRANSACTIONS id YIELD message RETURN message"""
_ACTIVE_TRANSACTIONS_CYPHER = """
    SHOW TRANSACTIONS YIELD currentQuery AS text, database, metaData, status
    WHERE database = $name AND text <> '' AND NOT text CONTAINS 'SHOW TRANSACTIONS'
    RETURN metaData.assocnet, status STARTS WITH 'Blocked'"""
_BARRIER_STATEMENTS = [
    "CREATE LOOKUP INDEX FOR (n) ON EACH labels(n)",
    "CREATE INDEX FOR (n:Word) ON (n.text)",
]
_IS_GATE_CLOSED_CYPHER = "EXISTS { MATCH (g:AssocnetGate) WHERE g.until > timestamp() }"


class BuildLock:
    """An uncommitted transaction that holds a unique key. The server releases it if the holder disconnects."""

    def __init__(self, transaction: neo4j.Transaction) -> None:
        self._transaction = transaction
        self._transaction_mutex = Lock()  # a transaction is not thread-safe

    def check_held(self) -> None:
        """Raise AssocnetError unless the lock is still held."""
        with self._transaction_mutex:
            try:
                self._transaction.run("RETURN 1").consume()
            except exceptions.Neo4jError, exceptions.DriverError:
                raise AssocnetError("This build lost its lock or its connection to Neo4j. Build again.") from None


@contextmanager
def acquire_build_lock(database: Database) -> Iterator[BuildLock]:
    """Hold the build lock, or raise AssocnetError if another build still holds it after LOCK_TIMEOUT_SECONDS.

    Neo4j has no non-blocking lock request, so a daemon thread makes the request and is abandoned on timeout.
    """
    database.execute_query(
        "CREATE CONSTRAINT assocnet_lock IF NOT EXISTS FOR (n:AssocnetLock) REQUIRE n.name IS UNIQUE"
    )
    _terminate_expired_holder(database)
    lock_future: Future[BuildLock] = Future()
    release_event = Event()

    def write_heartbeat() -> None:
        database.execute_query("MERGE (b:AssocnetBeat) SET b.at = timestamp()")

    def hold_lock() -> None:
        with suppress(Exception), database.open_session() as session:
            try:
                transaction = session.begin_transaction(timeout=0, metadata={"assocnet": "lock"})
                transaction.run("MERGE (:AssocnetLock {name: 'build'})").consume()
                write_heartbeat()
                lock_future.set_result(BuildLock(transaction))
            except Exception as error:
                lock_future.set_exception(error)
            while not release_event.wait(HEARTBEAT_INTERVAL_SECONDS):
                lock_future.result().check_held()
                write_heartbeat()
            lock_future.result().check_held()
            database.execute_query("MATCH (b:AssocnetBeat) DELETE b")

    holder_thread = Thread(target=hold_lock, daemon=True)
    holder_thread.start()
    try:
        yield _wait_for_lock(database, lock_future)
    finally:
        release_event.set()
        if lock_future.done():
            holder_thread.join()


@contextmanager
def close_reader_gate(database: Database) -> Iterator[None]:
    """Block `read_committed_build` during the block. Neo4j makes a commit visible to readers incrementally."""
    database.execute_query(
        "MERGE (g:AssocnetGate) SET g.until = timestamp() + $timeout", timeout=1000 * GATE_TIMEOUT_SECONDS
    )
    try:
        yield
    finally:
        database.execute_query("MATCH (g:AssocnetGate) DELETE g")


def read_committed_build(session: neo4j.Session) -> dict[str, Any] | None:
    """Return the properties of the Build node, read while no swap transaction is committing."""
    cypher = f"""WITH {_IS_GATE_CLOSED_CYPHER} AS was_closed
        CALL (was_closed) {{ MATCH (b:Build:Assocnet) RETURN collect(properties(b)) AS builds }}
        RETURN was_closed OR {_IS_GATE_CLOSED_CYPHER} AS is_closed, builds"""
    while True:
        is_gate_closed, builds = session.run(cypher).values()[0]
        if not is_gate_closed:
            return builds[0] if builds else None
        time.sleep(_POLL_INTERVAL_SECONDS)


@contextmanager
def block_queries(database: Database) -> Iterator[None]:
    """Block new queries of all clients, and wait for running ones. Enter after the swap's writes, before its commit.

    A query holds a shared lock on each index that it uses, as does the swap transaction. A CREATE INDEX for the same
    schema waits for an exclusive lock, and new queries queue behind it. That statement is never committed.
    """

    def request_index_lock(cypher: str) -> None:
        with suppress(exceptions.Neo4jError, exceptions.DriverError), database.open_session() as session:
            transaction = session.begin_transaction(metadata={"assocnet": "barrier"}, timeout=GATE_TIMEOUT_SECONDS)
            transaction.run(cypher).consume()
            transaction.rollback()

    with ThreadPoolExecutor() as pool, database.open_session() as session:
        database_name = _get_database_name(session)
        requests = [pool.submit(request_index_lock, cypher) for cypher in _BARRIER_STATEMENTS]
        try:
            _wait_until_drained(session, database_name, requests)
            yield
        finally:
            while wait(requests, 0.01).not_done:
                session.run(_TERMINATE_TRANSACTIONS_CYPHER, name=database_name, tag="barrier", min_age=0).consume()


def _wait_until_drained(session: neo4j.Session, database_name: str, requests: list[Future[None]]) -> None:
    """Poll until each index lock request is blocked or done and no untagged query runs, or until the timeout."""
    drained_poll_count = 0
    deadline = time.monotonic() + DRAIN_TIMEOUT_SECONDS
    while drained_poll_count < _DRAINED_POLL_COUNT and time.monotonic() < deadline:
        time.sleep(_POLL_INTERVAL_SECONDS)
        transactions = session.run(_ACTIVE_TRANSACTIONS_CYPHER, name=database_name).values()
        blocked_count = sum(tag == "barrier" and is_blocked for tag, is_blocked in transactions)
        done_count = sum(request.done() for request in requests)
        has_running_query = not all(tag or is_blocked for tag, is_blocked in transactions)
        is_drained = blocked_count + done_count >= len(requests) and not has_running_query
        drained_poll_count = drained_poll_count + 1 if is_drained else 0


def _wait_for_lock(database: Database, lock_future: Future[BuildLock]) -> BuildLock:
    """Return the result of `lock_future`. A timeout implies another build only if a lock request is blocked."""
    deadline = time.monotonic() + SLOW_LOCK_TIMEOUT_SECONDS
    while wait([lock_future], LOCK_TIMEOUT_SECONDS).not_done:
        with database.open_session() as session:
            transactions = session.run(_ACTIVE_TRANSACTIONS_CYPHER, name=_get_database_name(session)).values()
        if lock_future.done():
            break
        if ["lock", True] in transactions:
            raise AssocnetError(f"Another build is writing {database.address}. Try again when it has finished.")
        if time.monotonic() > deadline:
            raise AssocnetError(
                f"{database.address} did not grant the build lock within {SLOW_LOCK_TIMEOUT_SECONDS} seconds. "
                "The server is overloaded, or another build is writing. Try again later."
            )
    return lock_future.result()


def _terminate_expired_holder(database: Database) -> None:
    timeout_milliseconds = 1000 * HEARTBEAT_TIMEOUT_SECONDS
    with database.open_session() as session:
        if session.run(_DELETE_EXPIRED_HEARTBEAT_CYPHER, {"timeout": timeout_milliseconds}).value():
            parameters = {"name": _get_database_name(session), "tag": "lock", "min_age": timeout_milliseconds}
            session.run(_TERMINATE_TRANSACTIONS_CYPHER, parameters).consume()


def _get_database_name(session: neo4j.Session) -> str:
    """Return the name that the server resolved. The session may specify an alias, or no name."""
    return session.run("CALL db.info() YIELD name").value()[0]
