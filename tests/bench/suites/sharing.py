"""Small calls beside a saturating stream, and one shared connection against a pool"""

from functools import partial

import contest
from harness import Bench, Figures, Table, figures, times

LINKS = ("ipc", "tcp")
STREAMS = {"stream": 32, "bulk": 64 * 1024}


def measure(bench: Bench, link: str, mode: str, number: int) -> Figures:
    """One run of bench-sharing against bench-server."""
    pair = contest.weir(bench, link, "latency")
    with contest.serving(pair):
        arguments = [pair.url, mode, str(number), str(bench.seconds)]
        return figures([bench.program("bench-sharing"), *arguments])


def run_beside(bench: Bench) -> None:
    """Prints the latency of calls whose connection also carries an endless stream."""
    table = Table("One call at a time beside a saturating stream, µs", ["p50", "p99", "target"])
    for row in bench.select(f"{link} beside {stream}" for link in LINKS for stream in STREAMS):
        link, mode, stream = row.split()
        got = bench.interleave({row: partial(measure, bench, link, mode, STREAMS[stream])})[row]
        table.add(row, got["p50_us"], got["p99_us"], bench.at_most(got["p99_us"], 2000, " µs"))


def run_threads(bench: Bench) -> None:
    """Prints the rates of blocking threads that share one connection, or have one each."""
    modes = ("shared", "pool")
    table = Table(
        "Blocking threads, thousands of calls/s; p99 is µs; CPU is the client's µs a call",
        [*modes, "ratio", "p99 shared", "p99 pool", "CPU shared", "CPU pool"],
    )
    for row in bench.select(f"{link} threads {count}" for link in LINKS for count in (1, 8, 64)):
        link, _, count = row.split()
        got = bench.interleave({m: partial(measure, bench, link, m, int(count)) for m in modes})
        shared, pool = (got[mode]["per_second"] / 1e3 for mode in modes)
        details = [got[mode][key] for key in ("p99_us", "cpu_us_per_message") for mode in modes]
        table.add(row, shared, pool, times(shared / pool), *details)


def run(bench: Bench) -> None:
    """Prints both tables."""
    run_beside(bench)
    run_threads(bench)
