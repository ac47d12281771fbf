"""A load of any shape and size (load/load.h), on one server or a chain of them."""

import contextlib
import resource
import subprocess
import time
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

import contest
from harness import Bench, Figures
from processes import cpu_seconds, next_line, resident_mib, running

Settings = Mapping[str, object]
WARM_UP_SECONDS = 0.2
PROTOS = Path(__file__).resolve().parent / "load"


def arguments(settings: Settings) -> list[str]:
    """Settings, as a command line."""
    return [f"{name}={value}" for name, value in settings.items()]


def weir_server(bench: Bench, link: str, settings: Settings, after: str) -> contest.Pair:
    """A server for the load, which relays to `after` unless that is empty."""
    pair = contest.weir(bench, link, "")
    if after or settings["shape"] in ("notify", "export"):
        pair.server = [bench.program("bench-hop"), *pair.server[1:]]
    pair.environment = {"WEIR_CONFIG_NEXT": after} if after else {}
    pair.client = [bench.program("bench-load"), f"connect={pair.dial}"]
    return pair


def grpc_server(bench: Bench, link: str, settings: Settings, after: str) -> contest.Pair:
    """The same from gRPC."""
    url, program = contest.new_url(bench, link), bench.program("bench-grpc-load")
    own = {**settings, "listen": url} | ({"connect": after} if after else {})
    return contest.Pair(url, [program, *arguments(own)], [program, f"connect={url}"], url)


def span(number: int) -> str:
    """A span in protobuf's text format, with eight attributes and an event."""
    values = {
        "http.method": 'text: "GET"',
        "http.url": f'text: "https://shop.example/orders/{number * 7919}?view=full"',
        "http.status_code": "whole: 200",
        "net.peer.port": f"whole: {30000 + number % 9000}",
        "user.name": 'text: "Zoë"',
        "cache.hit": "flag: true",
        "sample.rate": "real: 0.25",
        "tags": 'list { values { text: "blue" } values { text: "canary" } }',
    }
    attributes = [f'attributes {{ key: "{k}" value {{ {v} }} }}' for k, v in values.items()]
    now = 1_700_000_000 * 10**9 + number
    return (
        f'spans {{ trace: "{number // 8:016}" id: "{number:08}" parent: "{number // 2:08}" '
        f'name: "GET /orders/:id" kind: SERVER began: {now} ended: {now + 999} '
        f'{" ".join(attributes)} events {{ time: {now} name: "sent" {attributes[2]} }} '
        "outcome { code: 1 } }"
    )


def batch(bench: Bench, spans: int) -> Path:
    """A file that holds a traces.Batch."""
    path = bench.scratch / f"batch-{spans}"
    if not path.exists():
        text = f'origins {{ libraries {{ name: "http" {" ".join(map(span, range(spans)))} }} }}'
        command = ["protoc", f"-I{PROTOS}", "--encode=traces.Batch", "traces.proto"]
        path.write_bytes(subprocess.check_output(command, input=text.encode()))
    return path


def measure(bench: Bench, who: str, link: str, settings: Settings) -> Figures:
    """The client's figures, and the CPU time and memory of all. `hops` servers form a chain."""
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    make_server = weir_server if who == "weir" else grpc_server
    with contextlib.ExitStack() as stack:
        servers, after = [], ""
        for _ in range(int(str(settings.get("hops", 1)))):
            pair = make_server(bench, link, settings, after)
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


def shortened(bench: Bench, share: float) -> Bench:
    """The same settings with shorter runs, for a suite that makes many."""
    return replace(bench, seconds=bench.seconds * share)


def beside_grpc(
    bench: Bench, link: str, settings: Settings, with_grpc: bool = True
) -> tuple[Figures, Figures]:
    """Weir's medians, and gRPC's or none."""
    names = ("weir", "grpc") if with_grpc else ("weir",)
    got = bench.interleave({who: partial(measure, bench, who, link, settings) for who in names})
    return got["weir"], got.get("grpc", {})
