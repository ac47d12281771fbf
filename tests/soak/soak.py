#!/usr/bin/env python3
"""Runs the examples together under mixed load, kills and rolling restarts.

It fails if a call hangs, a stream skips an item, or a process that was left alone has grown.

    tests/soak/soak.py [MINUTES [BUILD_DIR]]
"""

import http.client
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "bench"))
from processes import free_port

MINUTES = float(sys.argv[1]) if len(sys.argv) > 1 else 30
BUILD = Path(sys.argv[2] if len(sys.argv) > 2 else "build").resolve()
HANG_SECONDS = 120
MOST_GROWTH_MIB = 8

VICTIMS = ["sensor", "calibrate", "carts", "catalog", "payments", "shipping", "market", "rates"]
SURVIVORS = ["classify", "checkout", "gateway", "aggregator"]
PORTS = {name: free_port() for name in ["market", "checkout", "gateway", "aggregator"]}

counts: Counter[str] = Counter()
faults: list[str] = []


def manifest() -> dict[str, Any]:
    def service(example: str, name: str, **more: object) -> tuple[str, dict[str, object]]:
        listen = {"listen": f"http://127.0.0.1:{PORTS[name]}"} if name in PORTS else {}
        return name, {"run": [str(BUILD / "examples" / example / name)], **listen, **more}

    markets = dict.fromkeys(["north", "east", "west"], f"http://127.0.0.1:{PORTS['market']}")
    services = [
        service("demo", "sensor"),
        service("demo", "calibrate", needs=["sensor"], listen="tcp://127.0.0.1:0"),
        service("demo", "classify", needs=["calibrate"]),
        *(service("checkout", name) for name in ["carts", "payments", "shipping"]),
        service("checkout", "catalog", replicas=2),
        service("checkout", "checkout", needs=["carts", "catalog", "payments", "shipping"]),
        service("gateway", "market", config={"delay_ms": "5"}),
        service("gateway", "gateway", config=markets),
        *(service("aggregator", name) for name in ["customers", "rates"]),
        service("aggregator", "aggregator", needs=["customers", "rates"], config={"database": "db"}),
    ]
    return {"max_restarts": 100000, "grace": "500ms", "services": dict(services)}


def weir(*arguments: str) -> str:
    command = [str(BUILD / "bin" / "weir"), *arguments]
    return subprocess.check_output(command, text=True, timeout=HANG_SECONDS)


def pids() -> dict[str, int]:
    status = json.loads(weir("status", "--json"))
    found = {s["name"]: s["processes"][-1]["pid"] for s in status["services"] if s["processes"]}
    return {"supervisor": status["pid"], **found}


# ---- Load ----


def read_a_stream() -> None:
    """Takes some readings in order, stalls for a while, and leaves."""
    command = [BUILD / "bin" / "weir", "call", "classify", "demo.Classify.Watch", "{}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as call:
        assert call.stdout
        watchdog = threading.Timer(HANG_SECONDS, faults.append, ["a stream hung"])
        watchdog.start()
        for sequence, line in zip(range(1, random.randrange(2, 40000)), call.stdout):
            assert line.startswith(b'{"sequence":"%d"' % sequence), line
            counts["readings"] += 1
        watchdog.cancel()
        time.sleep(random.random())
        call.send_signal(random.choice([signal.SIGKILL, signal.SIGTERM]))


def requests(name: str, path: str, body: object = None) -> Callable[[], None]:
    def make_some() -> None:
        connection = http.client.HTTPConnection("127.0.0.1", PORTS[name], timeout=HANG_SECONDS)
        for _ in range(20):
            connection.request("POST" if body else "GET", path, body and json.dumps(body),
                               {"Content-Type": "application/json"})
            response = connection.getresponse()
            text = response.read()
            assert response.status in (200, 503), text
            counts[f"{name} {response.status}"] += 1
            time.sleep(0.02)
        connection.close()

    return make_some


def strike() -> None:
    victim = random.choice(VICTIMS)
    time.sleep(4)
    if random.random() < 0.5:
        weir("restart", victim)
        counts["restarts"] += 1
    elif pid := pids().get(victim):
        os.kill(pid, signal.SIGKILL)
        counts["kills"] += 1


def work_for(seconds: float) -> None:
    def repeat(job: Callable[[], None]) -> None:
        try:
            while not is_over.is_set():
                job()
        except Exception as error:
            faults.append(f"{job.__name__}: {error!r}")

    is_over = threading.Event()
    jobs = [
        read_a_stream,
        requests("checkout", "/shop.Checkout/Place", {"userId": "42", "card": "4242"}),
        requests("gateway", "/compare/ACME"),
        requests("aggregator", "/report.Aggregator/Summarize", {"customerId": 1, "currency": "USD"}),
        strike,
    ]
    threads = [threading.Thread(target=repeat, args=[job]) for job in jobs]
    for thread in threads:
        thread.start()
    for _ in range(int(seconds)):
        if not faults:
            time.sleep(1)
    is_over.set()
    for thread in threads:
        thread.join()


# ---- Measuring ----


def usage() -> dict[str, tuple[int, float, int]]:
    """The pid, MiB and descriptors of each process that is never struck, at rest."""
    time.sleep(3)
    alive = pids()
    return {
        name: (
            alive[name],
            int(Path(f"/proc/{alive[name]}/statm").read_text().split()[1]) / 256,
            len(os.listdir(f"/proc/{alive[name]}/fd")),
        )
        for name in ["supervisor", *SURVIVORS]
    }


def soak() -> None:
    work_for(MINUTES * 6)
    before = usage()
    work_for(MINUTES * 54)
    for name, (pid, mib, descriptors) in usage().items():
        first_pid, first_mib, first_descriptors = before[name]
        print(f"{name:12}{first_mib:5.1f} to {mib:5.1f} MiB, "
              f"{first_descriptors:3} to {descriptors:3} descriptors")
        if pid != first_pid or mib > first_mib + MOST_GROWTH_MIB or descriptors > first_descriptors + 8:
            faults.append(f"{name} has died or grown")
    print(dict(sorted(counts.items())))


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["no_proxy"] = "*"
        Path("weir.yaml").write_text(json.dumps(manifest()))
        command = [str(BUILD / "bin" / "weir"), "up", "--quiet"]
        with subprocess.Popen(command, start_new_session=True) as supervisor:
            try:
                time.sleep(3)
                soak()
            finally:
                supervisor.terminate()
    print("\n".join(faults))
    return int(bool(faults) or supervisor.returncode != 0)


if __name__ == "__main__":
    sys.exit(main())
