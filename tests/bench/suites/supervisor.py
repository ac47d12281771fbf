"""How soon a killed service answers again, and how soon 100 services are ready"""

import contextlib
import json
import os
import signal
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import by_hand
from harness import Bench, Failure, Figures, Table
from processes import Process, connect_when_listening, free_port, running

SERVICES = 100


@contextlib.contextmanager
def ready(bench: Bench, services: dict[str, dict[str, object]]) -> Iterator[tuple[Process, Path]]:
    """Runs these copies of bench-server under `weir up`, from the moment that all are ready."""
    manifest = bench.scratch / "weir.yaml"
    server = {"run": [str(bench.program("bench-server"))]}
    described = {name: server | keys for name, keys in services.items()}
    manifest.write_text(json.dumps({"services": described}), encoding="utf-8")

    with running([bench.program("weir"), "up", manifest]) as supervisor:
        assert supervisor.stdout
        if not any("all services are ready" in line for line in supervisor.stdout):
            raise Failure(f"weir up failed: {supervisor.communicate()[1]}")
        yield supervisor, manifest
        supervisor.terminate()
        supervisor.communicate()


def start_many(bench: Bench, chained: bool) -> Figures:
    """From running `weir up` until it says that all are ready."""
    services: dict[str, dict[str, object]] = {
        f"s{i}": {"needs": [f"s{i - 1}"] if chained and i else []} for i in range(SERVICES)
    }
    began = time.monotonic()
    with ready(bench, services):
        return {"ms": (time.monotonic() - began) * 1e3}


def kill_and_call(bench: Bench, url: str) -> Figures:
    """From SIGKILL until a new connection has its first reply."""
    first_call = by_hand.rsocket_setup() + by_hand.rsocket_request(1, "Echo", by_hand.ORDER)
    with ready(bench, {"a": {"listen": url}}) as (supervisor, manifest):
        weir = bench.program("weir")
        status = subprocess.check_output([weir, "status", "--json", "--file", manifest])
        pid = json.loads(status)["services"][0]["processes"][0]["pid"]

        began = time.monotonic()
        os.kill(pid, signal.SIGKILL)
        while Path(f"/proc/{pid}").exists():
            time.sleep(0.0002)
        with connect_when_listening(url, supervisor) as connection:
            by_hand.echo(connection, first_call)
        return {"ms": (time.monotonic() - began) * 1e3}


def run(bench: Bench) -> None:
    """Prints one table."""
    rows = {
        "kill to reply, ipc": (lambda: kill_and_call(bench, f"ipc://{bench.scratch}/a"), 50),
        "kill to reply, tcp": (lambda: kill_and_call(bench, f"tcp://127.0.0.1:{free_port()}"), 50),
        f"start {SERVICES} services": (lambda: start_many(bench, False), 2000),
        f"start a chain of {SERVICES}": (lambda: start_many(bench, True), 2000),
    }
    table = Table("supervisor: milliseconds", ("Weir", "target"))
    for row in bench.select(rows):
        measure, target = rows[row]
        got = bench.interleave({"weir": measure})["weir"]["ms"]
        table.add(row, got, bench.at_most(got, target, " ms"))
