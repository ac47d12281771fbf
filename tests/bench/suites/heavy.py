"""Nested and huge messages, a chain of three services and 1,000 connections, beside gRPC"""

import loads
from harness import Bench, Table, times


def rows(bench: Bench) -> dict[str, loads.Settings]:
    """A batch of 512 spans is 180 KB, in 13,000 messages."""
    spans = {"shape": "export", "batch": loads.batch(bench, 512), "calls": 4}
    return {
        "512 spans": spans,
        "512 spans three hops": {**spans, "hops": 3},
        "1 call three hops": {"shape": "echo", "hops": 3},
        "64 calls three hops": {"shape": "echo", "hops": 3, "calls": 64},
        "1 MiB echo": {"shape": "echo", "bytes": 1 << 20},
        "16 MiB echo": {"shape": "echo", "bytes": 16 << 20},
        "1,000 connections": {"shape": "echo", "calls": 1_000, "connections": 1_000},
    }


def run(bench: Bench) -> None:
    """Prints one table."""
    table = Table(
        "heavy: calls/s on ipc; CPU is µs a call, in all the processes",
        ("Weir", "gRPC", "vs gRPC", "CPU Weir", "CPU gRPC"),
    )
    for row in bench.select(rows(bench)):
        weir, grpc = loads.beside_grpc(loads.shortened(bench, 0.25), "ipc", rows(bench)[row])
        rates = weir["per_second"], grpc["per_second"]
        table.add(row, *rates, times(rates[0] / rates[1]), weir["cpu_us"], grpc["cpu_us"])
