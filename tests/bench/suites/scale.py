"""Ten thousand connections, or a hundred thousand open streams, and the memory for each"""

import resource
import signal
import time

import contest
from harness import Bench, Failure, Figures, Table
from processes import cpu_seconds, next_line, output_of, resident_mib, running

KEEPALIVE_SECONDS = 5
CROWDS = {
    "ipc connections": (10_000, 1),
    "tcp connections": (10_000, 1),
    "tls connections": (2_000, 1),
    "shm connections": (2_000, 1),
    "tcp streams": (1, 100_000),
}


def hold(bench: Bench, link: str, connections: int, streams: int) -> Figures:
    """Both processes' memory while the streams are open. Each must then still give an item."""
    pair = contest.weir(bench, link, "stream")
    command = [bench.program("bench-crowd"), pair.dial, str(connections), str(streams)]
    began = time.monotonic()
    with contest.serving(pair) as server, running(command) as client:
        next_line(client, 120)
        opened, spent = time.monotonic(), cpu_seconds(server)
        held = KEEPALIVE_SECONDS if connections > 1 else 0.1
        time.sleep(held)
        got = {
            "seconds": opened - began,
            "idle": (cpu_seconds(server) - spent) / held * 100,
            "server": resident_mib(server),
            "client": resident_mib(client),
        }
        client.send_signal(signal.SIGUSR1)
        output_of(client, 120)
    return got


def allow_descriptors(count: int) -> None:
    """Raises the limit that the clients inherit. A server raises its own."""
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    if most < count:
        raise Failure(f"it needs {count} descriptors, and the hard limit is {most}")
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


def run(bench: Bench) -> None:
    """Prints one table, from one run of each row."""
    table = Table(
        "scale: resident KiB for each; a connection has one stream; the kernel's is not counted",
        ("count", "server", "client", "seconds to open", "server idle, % of a core"),
    )
    for row in bench.select(CROWDS):
        link, (connections, streams) = row.split()[0], CROWDS[row]
        allow_descriptors(connections + 100)
        one, many = hold(bench, link, 1, 1), hold(bench, link, connections, streams)
        count = connections * streams
        each = [(many[end] - one[end]) * 1024 / count for end in ("server", "client")]
        table.add(row, count, *each, many["seconds"], many["idle"])
