"""One server and one client of bench.proto, from Weir or a peer, measured over one link."""

import contextlib
import itertools
import subprocess
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from harness import Bench, Command, Figures, last_line_figures
from processes import Process, connect_when_listening, cpu_seconds, free_port, output_of, running

_serial = itertools.count()


@dataclass
class Pair:
    """How to run a server, and a client of it."""

    url: str
    server: Command
    client: Command
    dial: str = ""  # the URL with a Weir client's settings
    pinned: bool = False  # to a core each
    environment: Mapping[str, str] = field(default_factory=dict)


def new_url(bench: Bench, link: str) -> str:
    """An address that is not in use."""
    if link in ("ipc", "shm"):
        return f"{link}://{bench.scratch}/{next(_serial)}.sock"
    return f"{link}://127.0.0.1:{free_port()}"


def certificate(bench: Bench) -> tuple[Path, Path]:
    """A self-signed certificate for 127.0.0.1, and its key."""
    chain, key = bench.scratch / "certificate.pem", bench.scratch / "key.pem"
    if not chain.exists():
        request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1"
        names = "-subj /CN=bench -addext subjectAltName=IP:127.0.0.1"
        command: Command = [*request.split(), *names.split(), "-out", chain, "-keyout", key]
        subprocess.run(command, check=True, capture_output=True)
    return chain, key


def weir(bench: Bench, link: str, workload: str) -> Pair:
    """bench-server and bench-client, with default settings."""
    url = listen = dial = new_url(bench, link)
    if link == "tls":
        chain, key = certificate(bench)
        listen, dial = f"{url}?cert={chain}&key={key}", f"{url}?ca={chain}"
    return Pair(
        url,
        [bench.program("bench-server"), "--listen", listen],
        [bench.program("bench-client"), "--connect", dial, "--workload", workload],
        dial,
    )


def peer(bench: Bench, name: str, link: str, workload: str) -> Pair:
    """`grpc` or `floor`, tuned for the workload."""
    url = new_url(bench, link)
    program: Command = [bench.program(f"bench-{name}"), "--workload", workload]
    pair = Pair(url, [*program, "--listen", url], [*program, "--connect", url], pinned=True)
    if link == "tls":
        chain, key = certificate(bench)
        pair.server = [*pair.server, "--cert", chain, "--key", key]
        pair.client = [*pair.client, "--ca", chain]
    return pair


@contextlib.contextmanager
def serving(pair: Pair) -> Iterator[Process]:
    """Runs the server, and waits until it listens."""
    with running(pair.server, 0 if pair.pinned else None, pair.environment) as server:
        connect_when_listening(pair.url, server).close()
        yield server


def calling(pair: Pair, seconds: float) -> contextlib.AbstractContextManager[Process]:
    """Runs the client."""
    command = [*pair.client, "--seconds", str(seconds)]
    return running(command, 1 if pair.pinned else None, pair.environment)


def report_of(client: Process, seconds: float) -> Figures:
    """Waits for the figures of a client that was asked to run for `seconds`."""
    return last_line_figures(output_of(client, seconds + 30))


def measure(bench: Bench, pair: Pair) -> Figures:
    """The client's figures, and `cpu_us`: both processes' CPU time for one message."""
    with serving(pair) as server, calling(pair, bench.seconds) as client:
        time.sleep(bench.seconds * 0.4)
        began, spent = time.monotonic(), cpu_seconds(server) + cpu_seconds(client)
        time.sleep(bench.seconds * 0.55)
        cores = (cpu_seconds(server) + cpu_seconds(client) - spent) / (time.monotonic() - began)
        got = report_of(client, bench.seconds)
    return {**got, "cpu_us": cores * 1e6 / got["per_second"]}
