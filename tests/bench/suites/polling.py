"""Polling on a crowded machine, beside the same with WEIR_POLL=0"""

import contextlib
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import contest
from harness import Bench, Command, Figures, Table, times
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


@contextlib.contextmanager
def cpu_limit(cores: float) -> Iterator[Command]:
    """A new cgroup with a quota, as a container has. Gives the prefix that runs a command in it."""
    quota = int(cores * 100_000)
    first_version = Path("/sys/fs/cgroup/cpu/cpu.cfs_quota_us").exists()
    parent = Path("/sys/fs/cgroup/cpu" if first_version else "/sys/fs/cgroup")
    group = Path(tempfile.mkdtemp(prefix="weir-bench-", dir=parent))
    try:
        (group / ("cpu.cfs_quota_us" if first_version else "cpu.max")).write_text(str(quota))
        yield ["sh", "-c", 'echo $$ > "$0" && exec "$@"', group / "cgroup.procs"]
    finally:
        group.rmdir()


def under_limit(bench: Bench, link: str, polling: bool) -> Figures:
    """One pair, each with a quarter of a core."""
    pair = latency_pair(bench, link, polling)
    with cpu_limit(0.25) as server_limit, cpu_limit(0.25) as client_limit:
        pair.server, pair.client = [*server_limit, *pair.server], [*client_limit, *pair.client]
        return contest.measure(bench, pair)


def can_limit_cpu() -> bool:
    """It takes root, and a writable cgroup file system."""
    with contextlib.suppress(OSError), cpu_limit(1):
        return True
    return False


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
    if can_limit_cpu():
        crowds["under a CPU limit"] = under_limit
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
