"""Streams over a 20 ms round trip, and a partition, between network namespaces (needs root)"""

import contextlib
import signal
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import wire
from harness import Bench, Command, Failure, Figures, Table, figures, times
from processes import START_LIMIT_SECONDS, Process, next_line, running

ROUND_TRIP_MS = 20
SILENCE_LIMIT_SECONDS = 15
URL = f"tcp://{wire.ADDRESSES[0]}:7000"


@dataclass
class Network:
    """The wire, and the prefixes that run a command at either end of it."""

    wire: Process
    at_server: Command
    at_client: Command


@contextlib.contextmanager
def new_network() -> Iterator[Network]:
    """Nothing that TCP learnt in an earlier one carries over."""
    with running([sys.executable, wire.__file__, str(ROUND_TRIP_MS)]) as relay:
        server, client = (["nsenter", f"--net={path}"] for path in next_line(relay).split())
        yield Network(relay, server, client)


@contextlib.contextmanager
def serving(network: Network, command: Command) -> Iterator[None]:
    """Runs a server, and waits until its namespace has a listening socket."""
    with running([*network.at_server, *command]) as server:
        give_up = time.monotonic() + START_LIMIT_SECONDS
        while ":1B58 00000000:0000 0A" not in Path(f"/proc/{server.pid}/net/tcp").read_text("ascii"):
            if server.poll() is not None or time.monotonic() > give_up:
                raise Failure(f"{command[0]} does not listen")
            time.sleep(0.005)
        yield


def weir_server(bench: Bench) -> Command:
    """With default settings."""
    return [bench.program("bench-server"), "--listen", f"{URL}?plaintext"]


def download(bench: Bench, server: Command, client: str, workload: str) -> Figures:
    """One run, long enough for slow start not to dominate it."""
    arguments = ["--connect", URL, "--workload", workload, "--seconds", str(3 * bench.seconds)]
    with new_network() as network, serving(network, server):
        return figures([*network.at_client, bench.program(client), *arguments])


def run_distance(bench: Bench) -> None:
    """The plain copy is the floor's: the same messages on a blocking socket, with no credits."""
    table = Table(
        f"network: a stream over a {ROUND_TRIP_MS} ms round trip, MB/s of payload",
        ("Weir", "plain TCP", "ratio", "target"),
    )
    for row in bench.select(["distant stream", "distant bulk"]):
        workload = row.split()[1]
        floor: Command = [bench.program("bench-floor"), "--listen", URL, "--workload", workload]
        got = bench.interleave(
            {
                "weir": partial(download, bench, weir_server(bench), "bench-client", workload),
                "plain": partial(download, bench, floor, "bench-floor", workload),
            }
        )
        weir, plain = got["weir"]["mb_per_second"], got["plain"]["mb_per_second"]
        table.add(row, weir, plain, times(weir / plain), bench.at_least(weir / plain, 0.8))


def seconds_until(network: Network, client: Process, outcome: str) -> float:
    """Cuts or mends the wire, and times the client's noticing."""
    began = time.monotonic()
    network.wire.send_signal(signal.SIGUSR1)
    line = next_line(client, 60)
    if not line.startswith(outcome):
        raise Failure(f"expected '{outcome}', but the client said '{line}'")
    return time.monotonic() - began


def run_partition(bench: Bench) -> None:
    """Runs once, as it takes the whole keepalive limit."""
    with new_network() as network, serving(network, weir_server(bench)):
        with running([*network.at_client, bench.program("bench-outage"), URL]) as client:
            next_line(client)
            failed = seconds_until(network, client, "failed: unavailable")
            time.sleep(3)
            restored = seconds_until(network, client, "answered")
    table = Table("network: a partition, seconds", ("Weir", "target"))
    table.add("until calls fail", failed, bench.at_most(round(failed, 1), SILENCE_LIMIT_SECONDS, " s"))
    table.add("from healing to a reply", restored, bench.at_most(restored, 5, " s"))


def run(bench: Bench) -> None:
    """Prints two tables, or why it cannot."""
    try:
        with new_network():
            pass
    except Failure as failure:
        print(f"\nnetwork: skipped, as it needs root, ip and /dev/net/tun: {failure}")
        return
    run_distance(bench)
    if bench.select(["partition"]):
        run_partition(bench)
