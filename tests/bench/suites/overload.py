"""A server's useful throughput when it is offered ten times its capacity"""

from functools import partial

import contest
from harness import Bench, Figures, Table, figures, times

DEADLINE_MS = 100
ROWS = ("ipc compute 1", "tcp compute 1", "tcp compute 16", "tcp compute 256", "tcp wait 16")


def overload(bench: Bench, link: str, work: str, connections: str) -> Figures:
    """Finds one server's peak with 64 calls in flight, floods it, and finds the peak again."""
    pair = contest.weir(bench, link, "unary")
    pair.server = [bench.program("bench-worker"), "--listen", pair.url]
    pair.environment = {"WEIR_CONFIG_WORK": work}
    find_peak = [*pair.client, "--seconds", str(bench.seconds / 2)]
    with contest.serving(pair):
        peak = figures(find_peak)["per_second"]
        load = [connections, str(10 * peak), str(DEADLINE_MS), str(bench.seconds)]
        flooded = figures([bench.program("bench-flood"), pair.url, *load])
        return {"peak": peak, **flooded, "afterwards": figures(find_peak)["per_second"]}


def run(bench: Bench) -> None:
    """Prints one table."""
    table = Table(
        f"overload: replies/s within {DEADLINE_MS} ms, by kind of handler and connections",
        ("peak", "offered", "answered", "ratio", "target", "afterwards"),
    )
    for row in bench.select(ROWS):
        got = bench.interleave({row: partial(overload, bench, *row.split())})[row]
        ratio = got["per_second"] / got["peak"]
        rates = got["peak"], got["offered_per_second"], got["per_second"]
        table.add(row, *rates, times(ratio), bench.at_least(ratio, 0.8), got["afterwards"])
