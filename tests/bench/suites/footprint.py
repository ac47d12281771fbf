"""A server's time from start to first reply, and its CPU and memory when idle, beside gRPC's"""

import time

import by_hand
import contest
from harness import Bench, Figures, Table, times
from processes import connect_when_listening, cpu_seconds, resident_mib, running

TRICKLE_PER_SECOND = 100


def weir_first_echo() -> bytes:
    """Opens a connection and calls Echo."""
    return by_hand.rsocket_setup() + by_hand.rsocket_request(1, "Echo", by_hand.ORDER)


def start_and_idle(bench: Bench, pair: contest.Pair, first_call: bytes) -> Figures:
    """Starts a server, calls it once, and leaves it alone."""
    began = time.monotonic()
    with running(pair.server) as server, connect_when_listening(pair.url, server) as connection:
        by_hand.echo(connection, first_call)
        first_reply = time.monotonic() - began
        time.sleep(0.1)
        spent = cpu_seconds(server)
        time.sleep(bench.seconds)
        return {
            "start_ms": first_reply * 1e3,
            "cpu_percent": (cpu_seconds(server) - spent) / bench.seconds * 100,
            "mib": resident_mib(server),
        }


def trickle(bench: Bench) -> Figures:
    """Weir's share of a core under calls too rare for polling to pay."""
    pair = contest.weir(bench, "ipc", "latency")
    with running(pair.server) as server, connect_when_listening(pair.url, server) as connection:
        by_hand.echo(connection, weir_first_echo())
        began, spent = time.monotonic(), cpu_seconds(server)
        for call in range(1, int(bench.seconds * TRICKLE_PER_SECOND) + 1):
            time.sleep(1 / TRICKLE_PER_SECOND)
            by_hand.echo(connection, by_hand.rsocket_request(2 * call + 1, "Echo", by_hand.ORDER))
        return {"cpu_percent": (cpu_seconds(server) - spent) / (time.monotonic() - began) * 100}


def run(bench: Bench) -> None:
    """Prints one table."""
    if not bench.select(["start idle memory"]):
        return
    got = bench.interleave(
        {
            "weir": lambda: start_and_idle(
                bench, contest.weir(bench, "ipc", "latency"), weir_first_echo()
            ),
            "grpc": lambda: start_and_idle(
                bench, contest.peer(bench, "grpc", "ipc", "latency"), by_hand.grpc_first_echo()
            ),
            "trickle": lambda: trickle(bench),
        }
    )
    weir, grpc, slow = got["weir"], got["grpc"], got["trickle"]["cpu_percent"]
    table = Table("footprint: a server on ipc", ("Weir", "gRPC", "ratio", "target"), 32)
    for label, key in (("start to first reply, ms", "start_ms"), ("idle memory, MiB", "mib")):
        ratio = weir[key] / grpc[key]
        table.add(label, weir[key], grpc[key], times(ratio), bench.at_most(ratio, 0.5))
    idle = weir["cpu_percent"]
    table.add("idle, % of a core", idle, grpc["cpu_percent"], "", bench.at_most(idle, 0.1, "%"))
    table.add("at 100 calls/s, % of a core", slow, "", "", bench.at_most(slow, 3, "%"))
