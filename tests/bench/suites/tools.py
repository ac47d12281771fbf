"""`weir call` and the code generator, at a usual size and at ten times that"""

import subprocess
import time
from collections.abc import Callable
from functools import partial

import contest
from harness import Bench, Command, Failure, Figures, Table, times


def timed(command: Command, given: bytes = b"") -> Figures:
    """Runs a program, whose output goes through a pipe."""
    began = time.monotonic()
    done = subprocess.run(command, input=given, capture_output=True, timeout=120, check=False)
    if done.returncode != 0:
        raise Failure(f"{command[0]} exited with {done.returncode}: {done.stderr.decode()}")
    return {"ms": (time.monotonic() - began) * 1e3}


def schema(messages: int) -> str:
    """A file with so many messages of twenty fields, and a method for every tenth."""
    kinds = ("string", "int64", "repeated double", "map<string, bytes>")
    lines = ['syntax = "proto3"; package large;']
    for i in range(messages):
        fields = (f"{kinds[k % 4]} field_{k} = {k};" for k in range(2, 21))
        lines.append(f"message M{i} {{ M{i // 2} parent = 1; {' '.join(fields)} }}")
    methods = (f"rpc Call{i}(M{i}) returns (stream M{i});" for i in range(0, messages, 10))
    return "\n".join([*lines, "service Large {", *methods, "}"])


def generate(bench: Bench, output: str, scale: int) -> Figures:
    """Runs protoc with Weir's plugin, or with protobuf-c's."""
    path = bench.scratch / "large.proto"
    path.write_text(schema(200 * scale), encoding="ascii")
    plugin = f"--plugin={bench.program('protoc-gen-weir')}"
    return timed(["protoc", plugin, f"-I{path.parent}", f"--{output}_out={path.parent}", path])


def run(bench: Bench) -> None:
    """Prints one table."""
    table = Table("tools: milliseconds", ("usual", "ten times", "ratio"), 40)
    pair = contest.weir(bench, "ipc", "")
    call: Command = [bench.program("weir"), "call", pair.url]
    order = b'{"id": "7", "symbol": "ACME", "price": 3.5, "payload": "AAECAwQFBgc="}\n'
    rows: dict[str, Callable[[int], Figures]] = {
        "weir call, 50,000 replies": lambda scale: timed(
            [*call, "Download", f'{{"n": {50_000 * scale}, "payloadBytes": 32}}']
        ),
        "weir call, 50,000 requests": lambda scale: timed(
            [*call, "Upload"], order * 50_000 * scale
        ),
        "protoc-gen-weir, 200 messages": partial(generate, bench, "weir"),
        "protobuf-c's generator, 200 messages": partial(generate, bench, "c"),
    }
    with contest.serving(pair):
        for row in bench.select(["weir call, start to exit"]):
            got = bench.interleave({"once": partial(timed, [*call, "Echo", "{}"])})
            table.add(row, got["once"]["ms"])
        for row in bench.select(rows):
            got = bench.interleave({"1": partial(rows[row], 1), "10": partial(rows[row], 10)})
            table.add(row, got["1"]["ms"], got["10"]["ms"], times(got["10"]["ms"] / got["1"]["ms"]))
