"""Simulated participants against a real `collect serve`: latency, throughput, kills and a full disk."""

import asyncio
import collections
import json
import random
import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, asynccontextmanager, closing, suppress

import numpy as np
import psutil

from benchmarks.harness import find_free_port, mount_tmpfs

PARTICIPANT_COUNT = 500
STIMULUS_COUNT = 1_200
STIMULI_PER_PERSON = 100  # so that nobody finishes
PAUSE_SECONDS = (3, 5)  # before each answer
PACED_SECONDS = 15
SATURATED_SECONDS = 5
KILL_COUNT = 20
GOAL_SECONDS = 0.1
RETRY_SECONDS = (0.2, 0.6)
TIMEOUT_SECONDS = 60
ANSWERS_PER_TRIAL = 3


class Server:
    """A server process for a new design in `directory`."""

    def __init__(self, directory):
        directory.mkdir(exist_ok=True)
        self.store_path = directory / "collection.sqlite"
        self.settings_path = directory / "assocnet.toml"
        stimuli = json.dumps([f"stimulus{index}" for index in range(STIMULUS_COUNT)])
        self.settings_path.write_text(
            f'[collect]\nconsent = "Simulated."\nstimuli = {stimuli}\n'
            f"stimuli_per_person = {STIMULI_PER_PERSON}\nanswers = {ANSWERS_PER_TRIAL}\n"
        )
        self.port = find_free_port()
        self.process = None

    async def start(self):
        command = ["-m", "assocnet", "collect", "serve", f"--config={self.settings_path}", f"--port={self.port}"]
        self.process = await asyncio.create_subprocess_exec(sys.executable, *command, stderr=subprocess.PIPE)
        output = b""
        while b"http://" not in output:
            if not (line := await self.process.stderr.readline()):
                raise RuntimeError(output.decode())
            output += line

    async def kill(self):
        with suppress(ProcessLookupError):
            self.process.kill()
        await self.process.communicate()

    def get_cpu_seconds(self):
        return sum(psutil.Process(self.process.pid).cpu_times()[:2])


class Load:
    """Participants who each keep a connection open, and retry a request until it succeeds, as the page does."""

    def __init__(self, port, seed, pause_seconds):
        self.port = port
        self.rng = random.Random(seed)
        self.pause_seconds = pause_seconds
        self.is_stopping = False
        self.acknowledged = []  # each reaction is unique
        self.latencies = []  # of answers, including retries
        self.statuses = collections.Counter()  # None is a failed connection

    async def simulate_participant(self, index):
        streams = None
        cookie = ""

        async def send_once(route, body):
            nonlocal streams, cookie
            streams = streams or await asyncio.open_connection("127.0.0.1", self.port)
            reader, writer = streams
            writer.write(
                f"POST /api/{route} HTTP/1.1\r\nHost: 127.0.0.1\r\nCookie: {cookie}\r\n"
                f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
            )
            status_line, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
            headers = dict(line.split(": ", 1) for line in lines)
            content = await reader.readexactly(int(headers.get("Content-Length", 0)))
            cookie = headers.get("Set-Cookie", cookie).partition(";")[0]
            if headers.get("Connection") == "close":
                writer.close()
                streams = None
            return int(status_line.split()[1]), content

        async def send_request(route, **fields):
            nonlocal streams
            while True:
                try:
                    status, content = await send_once(route, json.dumps(fields))
                except ConnectionError, asyncio.IncompleteReadError:
                    if streams:
                        streams[1].close()
                    status = streams = None
                self.statuses[status] += 1
                if status in (200, 204):
                    return content and json.loads(content)
                if status not in (None, 429, 503):
                    raise RuntimeError(f"api/{route} returned status {status} for {fields}.")
                await asyncio.sleep(self.rng.uniform(*RETRY_SECONDS))

        await asyncio.sleep(self.rng.uniform(0, self.pause_seconds[1]))
        trial = (await send_request("consent", nonce=self.rng.randbytes(16).hex()))["trial"]["number"]
        position = 1
        while not self.is_stopping:
            await asyncio.sleep(self.rng.uniform(*self.pause_seconds))
            reaction = f"word {index} {trial} {position}"
            start_time = time.perf_counter()
            await send_request(
                "answer", trial=trial, position=position, reaction=reaction, first_key_ms=900, submit_ms=2_500
            )
            self.latencies.append(time.perf_counter() - start_time)
            self.acknowledged.append(reaction)
            position += 1
            if position > ANSWERS_PER_TRIAL:
                trial = (await send_request("trial", trial=trial, outcome="answered"))["trial"]["number"]
                position = 1
        if streams:
            streams[1].close()

    async def wait_for_answers(self, answer_count):
        expected_count = len(self.acknowledged) + answer_count
        async with asyncio.timeout(TIMEOUT_SECONDS):
            while len(self.acknowledged) < expected_count:
                await asyncio.sleep(0.005)


@asynccontextmanager
async def run_load(directory, seed, participant_count, pause_seconds):
    """Yield a server and its load. Then kill the server, and check that it stored each acknowledged answer once."""
    server = Server(directory)
    load = Load(server.port, seed, pause_seconds)
    try:
        await server.start()
        async with asyncio.TaskGroup() as group:
            for index in range(participant_count):
                group.create_task(load.simulate_participant(index))
            yield server, load
            load.is_stopping = True
    finally:
        await server.kill()
    with closing(sqlite3.connect(server.store_path)) as connection:
        integrity = connection.execute("PRAGMA integrity_check").fetchone()[0]
        stored = collections.Counter(reaction for (reaction,) in connection.execute("SELECT reaction FROM answers"))
    expected = collections.Counter(load.acknowledged)
    if stored != expected or integrity != "ok":
        lost_count = (expected - stored).total()
        raise RuntimeError(f"{lost_count} answers lost, {(stored - expected).total()} extra; integrity: {integrity}")


async def measure_period(server, load, seconds):
    first_index = len(load.latencies)
    request_count = load.statuses.total()
    cpu_seconds = server.get_cpu_seconds()
    start_time = time.perf_counter()
    await asyncio.sleep(seconds)
    seconds = time.perf_counter() - start_time
    latencies = np.array(load.latencies[first_index:])
    request_count = load.statuses.total() - request_count
    median, p95, p99 = 1000 * np.percentile(latencies, [50, 95, 99])
    return (
        f"{len(latencies) / seconds:.0f} answers/s, {request_count / seconds:.0f} requests/s; "
        f"{np.mean(latencies <= GOAL_SECONDS):.1%} of {len(latencies):,} answers within {1000 * GOAL_SECONDS:.0f} ms "
        f"(median {median:.0f}, p95 {p95:.0f}, p99 {p99:.0f} ms); "
        f"server CPU {1000 * (server.get_cpu_seconds() - cpu_seconds) / request_count:.2f} ms per request"
    )


async def measure_speed(directory, seed):
    async with run_load(directory, seed, PARTICIPANT_COUNT, PAUSE_SECONDS) as (server, load):
        await asyncio.sleep(PAUSE_SECONDS[1])  # everybody consents
        result = await measure_period(server, load, PACED_SECONDS)
        print(f"{PARTICIPANT_COUNT} participants, pauses of {PAUSE_SECONDS[0]} to {PAUSE_SECONDS[1]} s: {result}")
        load.pause_seconds = (0, 0)
        await asyncio.sleep(PAUSE_SECONDS[1])
        print(f"without pauses: {await measure_period(server, load, SATURATED_SECONDS)}", flush=True)


async def kill_server_under_load(directory, seed, participant_count, kill_count):
    """Return the load, and the number of kills that interrupted a write and left its journal."""
    journal_count = 0
    async with run_load(directory, seed, participant_count, (0, 0.05)) as (server, load):
        for _ in range(kill_count):
            await load.wait_for_answers(load.rng.randint(20, 120))
            await asyncio.sleep(load.rng.uniform(0, 0.05))
            await server.kill()
            journal_count += server.store_path.with_name(f"{server.store_path.name}-journal").exists()
            await server.start()
        await load.wait_for_answers(participant_count)
    return load, journal_count


async def fill_disk_under_load(directory, seed, participant_count):
    """Return the load, and how the disk was filled: a tmpfs if it can be mounted, or else a limit on file size."""
    with ExitStack() as stack:
        with suppress(subprocess.CalledProcessError, FileNotFoundError):
            stack.enter_context(mount_tmpfs(directory, 8_000))
        is_mounted = directory.is_mount()
        async with run_load(directory, seed, participant_count, (0, 0.05)) as (server, load):
            process = psutil.Process(server.process.pid)
            filler_path = directory / "filler"
            await load.wait_for_answers(participant_count)
            if is_mounted:
                filler_path.touch()
            else:
                limits = process.rlimit(psutil.RLIMIT_FSIZE)
                process.rlimit(psutil.RLIMIT_FSIZE, (server.store_path.stat().st_size, limits[1]))
            async with asyncio.timeout(TIMEOUT_SECONDS):
                while load.statuses[503] < 2 * participant_count:
                    if is_mounted:  # again and again, because each commit frees the space of its journal
                        with suppress(OSError), filler_path.open("ab", buffering=0) as file:
                            file.write(bytes(psutil.disk_usage(directory).free))
                    await asyncio.sleep(0.02)
            if is_mounted:
                filler_path.unlink()
            else:
                process.rlimit(psutil.RLIMIT_FSIZE, limits)
            await load.wait_for_answers(2 * participant_count)
    return load, "tmpfs" if is_mounted else "RLIMIT_FSIZE"


def run_benchmark(working_directory, seed, part=None):
    """`part` is `speed` or `failures`."""
    if part != "failures":
        asyncio.run(measure_speed(working_directory / "speed", seed))
    if part != "speed":
        verdict = "acknowledged answers, none lost or doubled"  # otherwise `run_load` raises
        directory = working_directory / "kills"
        load, journal_count = asyncio.run(kill_server_under_load(directory, seed, PARTICIPANT_COUNT, KILL_COUNT))
        print(f"{KILL_COUNT} kills, {journal_count} during a write: {len(load.acknowledged):,} {verdict}", flush=True)
        load, method = asyncio.run(fill_disk_under_load(working_directory / "disk", seed, PARTICIPANT_COUNT))
        print(f"full disk ({method}), {load.statuses[503]:,} requests refused: {len(load.acknowledged):,} {verdict}")
