"""A load of any shape and size (load/load.h), on one server or a chain of them."""

import contextlib
import resource
import time
from collections.abc import Mapping

import contest
from harness import Bench, Figures
from processes import cpu_seconds, next_line, resident_mib, running

Settings = Mapping[str, object]
WARM_UP_SECONDS = 0.2


def arguments(settings: Settings) -> list[str]:
    """Settings, as a command line."""
    return [f"{name}={value}" for name, value in settings.items()]


def weir_server(bench: Bench, link: str, shape: object, after: str) -> contest.Pair:
    """A server for the shape, which relays to `after` unless that is empty."""
    pair = contest.weir(bench, link, "")
    if after or shape in ("notify", "export"):
        pair.server = [bench.program("bench-hop"), *pair.server[1:]]
    pair.environment = {"WEIR_CONFIG_NEXT": after} if after else {}
    pair.client = [bench.program("bench-load"), f"connect={pair.dial}"]
    return pair


def grpc_server(bench: Bench, link: str, shape: object, after: str) -> contest.Pair:
    """The same from gRPC."""
    url, program = contest.new_url(bench, link), bench.program("bench-grpc-load")
    settings = {"listen": url, "shape": shape} | ({"connect": after} if after else {})
    return contest.Pair(url, [program, *arguments(settings)], [program, f"connect={url}"], url)


def measure(bench: Bench, who: str, link: str, settings: Settings, hops: int = 1) -> Figures:
    """The client's figures, with the CPU time and the memory of all the processes."""
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    make_server = weir_server if who == "weir" else grpc_server
    with contextlib.ExitStack() as stack:
        servers, after = [], ""
        for _ in range(hops):
            pair = make_server(bench, link, settings["shape"], after)
            servers.append(stack.enter_context(contest.serving(pair)))
            after = pair.dial
        command = [*pair.client, *arguments({**settings, "seconds": bench.seconds})]
        client = stack.enter_context(running(command))
        next_line(client, 60)
        time.sleep(WARM_UP_SECONDS)
        began, spent = time.monotonic(), sum(map(cpu_seconds, servers))
        time.sleep(bench.seconds * 0.8)
        cores = (sum(map(cpu_seconds, servers)) - spent) / (time.monotonic() - began)
        memory = {"server_mib": sum(map(resident_mib, servers)), "client_mib": resident_mib(client)}
        got = contest.report_of(client, bench.seconds)
    server_us = cores * 1e6 / got["per_second"]
    return {
        **got,
        **memory,
        "server_percent": cores * 100,
        "server_us": server_us,
        "cpu_us": server_us + got["cpu_us_per_message"],
    }
