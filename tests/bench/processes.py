"""Starting, watching and stopping the processes that a suite measures."""

import contextlib
import os
import select
import socket
import subprocess
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import urlsplit

from harness import Command, Failure

Process = subprocess.Popen[str]
START_LIMIT_SECONDS = 10


@contextlib.contextmanager
def running(
    command: Command, core: int | None = None, environment: Mapping[str, str] | None = None
) -> Iterator[Process]:
    """Runs a program for the length of a `with` block, on one core if that is given."""
    if core is not None:
        cores = sorted(os.sched_getaffinity(0))
        command = ["taskset", "--cpu-list", str(cores[core % len(cores)]), *command]
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env={**os.environ, **(environment or {})},
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def output_of(process: Process, timeout: float) -> str:
    """Waits for a program to succeed, and gives what it printed."""
    try:
        output, errors = process.communicate(timeout=timeout)
    except subprocess.TimeoutExpired as expired:
        raise Failure(str(expired)) from expired
    if process.returncode != 0:
        raise Failure(f"{process.args!r} exited with {process.returncode}: {errors.strip()}")
    return output


def next_line(process: Process, timeout: float = START_LIMIT_SECONDS) -> str:
    """Waits for a program that prints one line at a time to print the next."""
    assert process.stdout
    has_printed = select.select([process.stdout], [], [], timeout)[0]
    if has_printed and (line := process.stdout.readline()):
        return line.rstrip()
    process.kill()
    last_words = process.communicate()[1].strip().rpartition("\n")[2]
    raise Failure(last_words or f"{process.args!r} printed nothing")


def cpu_seconds(process: Process) -> float:
    """The CPU time of all its threads, to the nanosecond."""
    return time.clock_gettime(~process.pid << 3 | 2)  # what clock_getcpuclockid(3) gives


def resident_mib(process: Process) -> float:
    """Its resident memory."""
    pages = int(Path(f"/proc/{process.pid}/statm").read_text(encoding="ascii").split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20


def free_port() -> int:
    """A loopback port that nobody listens on."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def connect(url: str) -> socket.socket:
    """A plain socket to the address in `url`."""
    parts = urlsplit(url)
    if parts.port:
        return socket.create_connection((parts.hostname, parts.port), START_LIMIT_SECONDS)
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.connect(parts.path)
    except OSError:
        connection.close()
        raise
    connection.settimeout(START_LIMIT_SECONDS)
    return connection


def connect_when_listening(url: str, server: Process) -> socket.socket:
    """The same, as soon as a server that is starting allows."""
    deadline = time.monotonic() + START_LIMIT_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(OSError):
            return connect(url)
        time.sleep(0.0002)
    server.kill()
    raise Failure(f"nothing listens on {url}: {server.communicate()[1].strip()}")
