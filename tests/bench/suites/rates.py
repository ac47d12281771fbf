"""Latency and the server's CPU at fixed rates of arrival, beside gRPC"""

import loads
from harness import Bench, Table

RATES = (100, 1_000, 10_000, 30_000, 100_000, 300_000)
MOST_FOR_GRPC = 30_000  # past what it can serve, its replies stop coming
FIGURES = {"p50": "p50_us", "p99": "p99_us", "CPU": "server_percent", "calls/s": "per_second"}


def run(bench: Bench) -> None:
    """Prints one table. A thread of the client's makes each call, and latency counts from when
    it was due, so a rate that cannot be kept up shows as a long wait."""
    table = Table(
        "rates: Echo on ipc; latency is µs, and CPU is the server's % of a core",
        [*(f"{name} {who}" for name in FIGURES for who in ("Weir", "gRPC")), "target"],
        12,
    )
    short = loads.shortened(bench, 0.35)
    for row in bench.select(f"{rate} calls/s" for rate in RATES):
        rate = int(row.split()[0])
        settings = {"shape": "echo", "calls": 64, "rate": rate}
        both = loads.beside_grpc(short, "ipc", settings, with_grpc=rate <= MOST_FOR_GRPC)
        target = bench.at_most(both[0]["server_percent"], 3, "%") if rate == RATES[0] else ""
        table.add(row, *(got.get(key, "") for key in FIGURES.values() for got in both), target)
