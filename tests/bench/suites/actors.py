"""Messages between actors, and a million idle ones, beside Erlang and CAF

Each program takes WORKLOAD THREADS SECONDS. THREADS is 1; or 2, which forces the receiver onto
another thread; or, for a peer, `any`, which leaves its scheduler two threads to use as it likes.
"""

import shutil
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

from harness import Bench, Command, Failure, Figures, Table, figures, times

Contestant = Callable[[Bench, str, str], Figures]

# For each row: the workload, Weir's threads, and the settings of which each peer gets its best.
MESSAGE_ROWS = {
    "ping-pong one thread": ("ping-pong", "1", ("1",)),
    "ping-pong two threads": ("ping-pong", "2", ("2",)),
    "two senders": ("two-senders", "1", ("1", "any")),
    "two senders two threads": ("two-senders", "2", ("2",)),
}
MOST_IDLE_BYTES = 400


def compile_erlang(bench: Bench) -> None:
    """Leaves actors.beam in the scratch directory."""
    if not shutil.which("erlc"):
        raise Failure("Erlang is not installed; ./dev bench installs it")
    source = Path(__file__).resolve().parents[1] / "peers" / "actors.erl"
    subprocess.run(["erlc", "-o", bench.scratch, source], check=True)


def erlang(bench: Bench, workload: str, threads: str) -> Figures:
    """Its schedulers spin for as long as they can before they sleep, as Weir's loops do."""
    options = ["+S", "1" if threads == "1" else "2", "+sbwt", "very_long"]
    if workload == "idle":
        options += ["+P", "1048576"]
    command: Command = ["erl", *options, "-noshell", "-pa", bench.scratch, "-run", "actors", "main"]
    return figures([*command, workload, threads, f"{bench.seconds:f}"])


def program(name: str, bench: Bench, workload: str, threads: str) -> Figures:
    """Weir's or CAF's."""
    return figures([bench.program(name), workload, threads, str(bench.seconds)])


PEERS: dict[str, Contestant] = {"erlang": erlang, "caf": partial(program, "bench-caf")}


def contest(
    bench: Bench, workload: str, threads: str, settings: tuple[str, ...]
) -> tuple[Figures, list[list[Figures]]]:
    """Weir's figures, and each peer's in each of its settings."""
    runs = {"weir": partial(program, "bench-actors", bench, workload, threads)}
    for name, peer in PEERS.items():
        runs |= {f"{name} {each}": partial(peer, bench, workload, each) for each in settings}
    got = bench.interleave(runs)
    return got["weir"], [[got[f"{name} {each}"] for each in settings] for name in PEERS]


def run_messages(bench: Bench) -> None:
    """Prints the table of rates."""
    table = Table(
        "actors: millions of round trips or messages a second, and CPU ns for each",
        ("Weir", "Erlang", "CAF", "ratio", "target", "Weir CPU", "Erlang CPU", "CAF CPU"),
    )
    for row in bench.select(MESSAGE_ROWS):
        weir, settings = contest(bench, *MESSAGE_ROWS[row])
        peers = [max(each, key=lambda got: got["per_second"]) for each in settings]
        ratio = weir["per_second"] / max(peer["per_second"] for peer in peers)
        rates = [got["per_second"] / 1e6 for got in (weir, *peers)]
        costs = [got["cpu_ns"] for got in (weir, *peers)]
        table.add(row, *rates, times(ratio), bench.at_least(ratio, 2), *costs)


def run_idle(bench: Bench) -> None:
    """Prints the table of costs."""
    table = Table("actors: a million idle ones", ("Weir", "Erlang", "CAF", "ratio", "target"))
    weir, settings = contest(bench, "idle", "1", ("1",))
    for row, key in (("seconds to spawn", "seconds"), ("bytes each", "bytes")):
        peers = [each[0][key] for each in settings]
        ratio = min(peers) / weir[key]
        table.add(row, weir[key], *peers, times(ratio), bench.at_least(ratio, 2))
    verdict = bench.at_most(weir["bytes"], MOST_IDLE_BYTES, " B")
    table.add("bytes each", weir["bytes"], "", "", "", verdict)


def run(bench: Bench) -> None:
    """Prints two tables."""
    compile_erlang(bench)
    run_messages(bench)
    if bench.select(["idle"]):
        run_idle(bench)
