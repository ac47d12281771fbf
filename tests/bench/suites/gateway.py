"""The gateway example, on one thread, in front of slow backends"""

import contextlib
import math
from collections.abc import Iterator
from functools import partial

from harness import Bench, Figures, Table, figures
from processes import connect_when_listening, free_port, running

REPORT = """
done = function(summary, latency)
  local errors = summary.errors
  print(string.format('{"p50_ms": %f, "max_ms": %f, "requests": %d, "errors": %d}',
    latency:percentile(50) / 1000, latency.max / 1000, summary.requests,
    errors.connect + errors.read + errors.write + errors.status + errors.timeout))
end
"""

# The route, the backends' delay in ms, the requests at once, and the figure with its target.
ROWS = {
    "one backend, 100": ("quote", 40, 100, "p50_ms", 50),
    "three backends, 100": ("compare", 40, 100, "p50_ms", 50),
    "slow backend, 2000": ("quote", 1000, 2000, "max_ms", 1200),
}


@contextlib.contextmanager
def serving(bench: Bench, program: str, config: dict[str, str]) -> Iterator[str]:
    """Runs one of the example's programs, and gives its URL."""
    url = f"http://127.0.0.1:{free_port()}"
    command = [bench.build / "examples" / "gateway" / program, "--listen", url]
    environment = {f"WEIR_CONFIG_{key}": value for key, value in config.items()}
    with running(command, environment={**environment, "no_proxy": "*"}) as process:
        connect_when_listening(url, process).close()
        yield url


def measure(bench: Bench, route: str, delay_ms: int, requests: int) -> Figures:
    """One run of wrk against fresh processes."""
    script = bench.scratch / "report.lua"
    script.write_text(REPORT, encoding="ascii")
    seconds = math.ceil(max(bench.seconds, 3 * delay_ms / 1000))
    with contextlib.ExitStack() as stack:
        markets = {
            name: stack.enter_context(serving(bench, "market", {"DELAY_MS": str(delay_ms)}))
            for name in ("NORTH", "EAST", "WEST")
        }
        url = stack.enter_context(serving(bench, "gateway", markets))
        wrk = f"ulimit -n $(ulimit -Hn); exec wrk -t1 -c{requests} -d{seconds} --timeout 10"
        return figures(["sh", "-c", f"{wrk} -s {script} {url}/{route}/ACME"])


def run(bench: Bench) -> None:
    """Prints the time that requests take."""
    table = Table("The gateway's answers, ms", ["median", "slowest", "requests", "errors", "target"])
    for row in bench.select(ROWS):
        route, delay_ms, requests, figure, target = ROWS[row]
        got = bench.interleave({row: partial(measure, bench, route, delay_ms, requests)})[row]
        verdict = bench.at_most(math.inf if got["errors"] else got[figure], target, " ms")
        table.add(row, got["p50_ms"], got["max_ms"], got["requests"], got["errors"], verdict)
