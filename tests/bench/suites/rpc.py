"""Calls and streams between two processes, on every link, beside gRPC and bare sockets"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import contest
from harness import Bench, Figures, Table, times

LINKS = ("ipc", "tcp", "shm", "tls")
PEER_LINK = {"ipc": "ipc", "tcp": "tcp", "shm": "ipc", "tls": "tls"}
COLUMNS = ("Weir", "gRPC", "floor", "vs gRPC", "target", "CPU Weir", "CPU gRPC", "CPU floor")


@dataclass
class Workload:
    """What to report of a workload, and how many times better than gRPC it should be."""

    title: str
    figure: str
    scale: float
    targets: dict[str, float]


WORKLOADS = {
    "latency": Workload("one call at a time, p50 µs", "p50_us", 1, {"ipc": 4, "tcp": 4, "shm": 40}),
    "unary": Workload(
        "64 calls in flight, thousands/s", "per_second", 1e3, {"ipc": 10, "tcp": 10, "shm": 20}
    ),
    "stream": Workload(
        "32-byte items, millions/s", "per_second", 1e6, {"ipc": 8, "tcp": 8, "shm": 10}
    ),
    "bulk": Workload("64 KiB items, GB/s", "mb_per_second", 1e3, {"ipc": 1, "tcp": 0.9, "shm": 2}),
}


def measure(bench: Bench, name: str, link: str, workload: str) -> Figures:
    """One run of Weir or of a peer."""
    if name == "weir":
        return contest.measure(bench, contest.weir(bench, link, workload))
    return contest.measure(bench, contest.peer(bench, name, link, workload))


def entries(link: str) -> list[tuple[str, str]]:
    """Who runs for a row, and over which link. The floor has no TLS."""
    peers = ["grpc"] if link == "tls" else ["grpc", "floor"]
    return [("weir", link)] + [(peer, PEER_LINK[link]) for peer in peers]


def run_workload(bench: Bench, name: str, workload: Workload) -> None:
    """Prints one table."""
    links = [link for link in LINKS if bench.select([f"{link} {name}"])]
    contestants: dict[str, Callable[[], Figures]] = {
        f"{who} {over}": partial(measure, bench, who, over, name)
        for link in links
        for who, over in entries(link)
    }
    got = bench.interleave(contestants)
    table = Table(f"{name}: {workload.title}; CPU is µs a message, both processes", COLUMNS, 6)
    for link in links:
        row = [got[f"{who} {over}"] for who, over in entries(link)]
        values = [figures[workload.figure] / workload.scale for figures in row]
        ratio = values[1] / values[0] if name == "latency" else values[0] / values[1]
        target = bench.at_least(ratio, workload.targets[link]) if link in workload.targets else ""
        no_floor = [""] * (3 - len(row))
        table.add(link, *values, *no_floor, times(ratio), target, *(f["cpu_us"] for f in row))


def run(bench: Bench) -> None:
    """Prints a table for each workload."""
    for name, workload in WORKLOADS.items():
        run_workload(bench, name, workload)
