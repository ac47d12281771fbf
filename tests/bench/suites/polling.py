"""Polling on a crowded machine, beside the same with WEIR_POLL=0"""

import contextlib
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial

import contest
from harness import Bench, Figures, Table, times
from processes import running

NOISE = 0.9  # runs of one setting differ by this much


def latency_pair(bench: Bench, link: str, polling: bool) -> contest.Pair:
    """One call at a time: the workload that polling changes most."""
    pair = contest.weir(bench, link, "latency")
    pair.environment = {} if polling else {"WEIR_POLL": "0"}
    return pair


def beside_hogs(bench: Bench, link: str, polling: bool) -> Figures:
    """One pair, while two other programs want a whole core each."""
    spin = f"import time\nwhile time.monotonic() < {time.monotonic() + bench.seconds + 20}: pass"
    hog = [sys.executable, "-c", spin]
    with running(hog), running(hog):
        return contest.measure(bench, latency_pair(bench, link, polling))


def eight_services(bench: Bench, link: str, polling: bool) -> Figures:
    """Eight pairs at once."""
    pairs = [latency_pair(bench, link, polling) for _ in range(8)]
    with contextlib.ExitStack() as stack:
        for pair in pairs:
            stack.enter_context(contest.serving(pair))
        clients = [stack.enter_context(contest.calling(pair, bench.seconds)) for pair in pairs]
        reports = [contest.report_of(client, bench.seconds) for client in clients]
    return {
        "per_second": sum(report["per_second"] for report in reports),
        "p50_us": statistics.median(report["p50_us"] for report in reports),
    }


def run(bench: Bench) -> None:
    """Prints one table."""
    crowds: dict[str, Callable[[Bench, str, bool], Figures]] = {
        "beside two hogs": beside_hogs,
        "eight services": eight_services,
    }
    table = Table(
        "polling: one call at a time on a crowded machine, thousands/s",
        ("default", "WEIR_POLL=0", "ratio", "target", "p50 µs", "p50 µs, off"),
    )
    for row in bench.select(f"{link} {crowd}" for crowd in crowds for link in ("ipc", "shm")):
        link, crowd = row.split(" ", 1)
        measure = partial(crowds[crowd], bench, link)
        got = bench.interleave({"on": partial(measure, True), "off": partial(measure, False)})
        on, off = got["on"], got["off"]
        ratio = on["per_second"] / off["per_second"]
        rates = on["per_second"] / 1e3, off["per_second"] / 1e3
        table.add(
            row, *rates, times(ratio), bench.at_least(ratio, NOISE), on["p50_us"], off["p50_us"]
        )
