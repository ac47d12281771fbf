"""All five shapes of call on every link, from empty messages to 16 MiB"""

import loads
from harness import Bench, Table

SHAPES = ("echo", "download", "upload", "chat", "notify")
LINKS = ("ipc", "tcp", "tls", "shm")
SIZES = {"empty": 0, "1 KiB": 1 << 10, "1 MiB": 1 << 20, "16 MiB": 16 << 20}


def rate(bench: Bench, shape: str, link: str, size: int) -> float:
    """One cell: thousands of messages a second if they are small, and otherwise GB/s."""
    is_small = size < 1 << 20
    settings = {"shape": shape, "bytes": size}
    if shape == "echo":
        settings["calls"] = 64 if is_small else 2
    if shape == "notify":
        settings["items"] = 1000 if is_small else 2
    got = loads.measure(loads.shortened(bench, 0.1), "weir", link, settings)
    return got["per_second" if is_small else "mb_per_second"] / 1e3


def run(bench: Bench) -> None:
    """Prints one table, from one short run of each cell."""
    table = Table("shapes: thousands of messages/s up to 1 KiB, and then GB/s", list(SIZES))
    for row in bench.select(f"{shape} {link}" for shape in SHAPES for link in LINKS):
        shape, link = row.split()
        table.add(row, *(rate(bench, shape, link, size) for size in SIZES.values()))
