"""CPU time for a message as streams, connections and callers on other threads multiply"""

import loads
from harness import Bench, Table

COUNTS = (1, 100, 1_000, 10_000)
STREAMS = ("echo", "download", "upload", "chat")


def rows(count: int) -> dict[str, tuple[str, loads.Settings]]:
    """The link and the load of each row that goes as far as `count`."""
    found: dict[str, tuple[str, loads.Settings]] = {}
    for shape in STREAMS:
        found[f"{shape} calls"] = "ipc", {"shape": shape, "calls": count}
    if count > 1_000:
        return found
    for link in ("ipc", "tcp", "tls", "shm"):
        spread = {"shape": "echo", "calls": count, "connections": count}
        found[f"echo {link} connections"] = link, spread
    for callers in ("threads", "loops"):
        for shape in ("echo", "download"):
            elsewhere = {"shape": shape, "calls": count, "callers": callers}
            found[f"{shape} from {callers}"] = "ipc", elsewhere
    return found


def run(bench: Bench) -> None:
    """Prints one table, from one short run of each cell."""
    table = Table(
        "growth: µs of CPU for a 32-byte message, in both processes, with so many calls at once",
        [f"{count:,}" for count in COUNTS],
    )
    short = loads.shortened(bench, 0.3)
    for row in bench.select(rows(1)):
        cells = (rows(count)[row] for count in COUNTS if row in rows(count))
        table.add(row, *(loads.measure(short, "weir", *cell)["cpu_us"] for cell in cells))
