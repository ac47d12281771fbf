"""The cache-client example's one connection to memcached, against a pool of blocking ones"""

import getpass
import socket
import time
from functools import partial

from harness import Bench, Failure, Figures, Table, figures, times
from processes import START_LIMIT_SECONDS, free_port, running

MODES = ("pool", "shared", "async")


def await_listener(port: int) -> None:
    """Returns once memcached takes connections."""
    give_up = time.monotonic() + START_LIMIT_SECONDS
    while time.monotonic() < give_up:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.01)
    raise Failure("memcached did not start")


def measure(bench: Bench, port: int, mode: str, callers: str) -> Figures:
    """One run of bench-cache."""
    return figures([bench.program("bench-cache"), str(port), mode, callers, str(bench.seconds)])


def run(bench: Bench) -> None:
    """Prints the rates of threads with a connection each, of threads that share one, and of as many
    requests in flight with no threads."""
    table = Table(
        "memcached gets, thousands a second; CPU is the client's µs a get",
        [*MODES, "shared/pool", "async/pool", *(f"CPU {mode}" for mode in MODES)],
    )
    port = free_port()
    server = ["memcached", "-l", "127.0.0.1", "-p", str(port), "-u", getpass.getuser()]
    for row in bench.select(f"cache callers {count}" for count in (1, 8, 64, 512)):
        with running(server):
            await_listener(port)
            callers = row.split()[-1]
            got = bench.interleave({m: partial(measure, bench, port, m, callers) for m in MODES})
        pool, *others = (got[mode]["per_second"] / 1e3 for mode in MODES)
        ratios = [times(rate / pool) for rate in others]
        table.add(row, pool, *others, *ratios, *(got[m]["cpu_us_per_message"] for m in MODES))
