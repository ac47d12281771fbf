"""JSON over HTTP under wrk, beside Node's http module; and RSocket over WebSocket, beside TCP"""

import base64
import contextlib
import http.client
import json
from functools import partial
from pathlib import Path

import contest
from harness import Bench, Command, Failure, Figures, Table, last_line_figures, times
from processes import connect_when_listening, cpu_seconds, free_port, output_of, running

PATH = "/bench.Bench/Echo"
CONNECTIONS = 64
ORDER = {
    "id": "123456",
    "symbol": "ACME",
    "price": 61728.5,
    "quantity": 456,
    "payload": base64.b64encode(bytes(range(32))).decode(),
}
SCRIPT = f"""
wrk.method = "POST"
wrk.headers["Content-Type"] = "application/json"
wrk.body = '{json.dumps(ORDER, separators=(",", ":"))}'

function done(summary, latency)
  local e = summary.errors
  print(string.format('{{"requests": %d, "us": %d, "p99_us": %d, "errors": %d}}', summary.requests,
    summary.duration, latency:percentile(99), e.connect + e.read + e.write + e.status + e.timeout))
end
"""


def server_command(bench: Bench, name: str, port: int) -> Command:
    """Either server, on one thread."""
    if name == "weir":
        return [bench.program("bench-server"), "--listen", f"http://127.0.0.1:{port}"]
    return ["node", Path(__file__).parent.parent / "peers" / "echo.js", str(port)]


def check_echo(port: int) -> None:
    """Fails unless the server gives the order back."""
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("POST", PATH, json.dumps(ORDER), {"Content-Type": "application/json"})
        if (reply := json.load(connection.getresponse())) != ORDER:
            raise Failure(f"the echo is {reply}")


def load(script: Path, url: str, seconds: int) -> Figures:
    """Runs wrk on the second core."""
    command: Command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "-s", script, url]
    with running(command, 1) as wrk:
        got = last_line_figures(output_of(wrk, seconds + 30))
    if got["errors"]:
        raise Failure(f"wrk saw {got['errors']:.0f} errors")
    return got


def measure_http(bench: Bench, name: str) -> Figures:
    """One run, after a second in which Node compiles its hot code."""
    script, port = bench.scratch / "echo.lua", free_port()
    script.write_text(SCRIPT, encoding="ascii")
    url = f"http://127.0.0.1:{port}{PATH}"
    with running(server_command(bench, name, port), 0) as server:
        connect_when_listening(url, server).close()
        check_echo(port)
        load(script, url, 1)
        spent = cpu_seconds(server)
        got = load(script, url, max(1, round(bench.seconds)))
        spent = cpu_seconds(server) - spent
    return {
        "per_second": got["requests"] * 1e6 / got["us"],
        "p99_us": got["p99_us"],
        "cpu_us": spent * 1e6 / got["requests"],
    }


def run_http(bench: Bench) -> None:
    """Prints the table of HTTP."""
    table = Table(
        f"JSON Echo over HTTP, {CONNECTIONS} connections: thousands/s; µs; the server's CPU µs",
        ["Weir", "Node", "vs Node", "target", "p99 Weir", "p99 Node", "CPU Weir", "CPU Node"],
        10,
    )
    for row in bench.select(["http"]):
        got = bench.interleave({who: partial(measure_http, bench, who) for who in ("weir", "node")})
        rates = [figures["per_second"] / 1e3 for figures in got.values()]
        ratio = rates[0] / rates[1]
        rest = [figures[key] for key in ("p99_us", "cpu_us") for figures in got.values()]
        table.add(row, *rates, times(ratio), bench.at_least(ratio, 2), *rest)


def measure_link(bench: Bench, link: str, workload: str) -> Figures:
    """One run of bench-client."""
    return contest.measure(bench, contest.weir(bench, link, workload))


def run_websocket(bench: Bench) -> None:
    """Prints the table of WebSocket."""
    table = Table("RSocket over WebSocket: thousands/s", ["ws://", "tcp://", "ratio"], 10)
    for row in bench.select(["ws unary", "ws stream"]):
        got = bench.interleave(
            {link: partial(measure_link, bench, link, row.split()[1]) for link in ("ws", "tcp")}
        )
        rates = [figures["per_second"] / 1e3 for figures in got.values()]
        table.add(row, *rates, times(rates[0] / rates[1]))


def run(bench: Bench) -> None:
    """Prints both tables."""
    run_http(bench)
    run_websocket(bench)
