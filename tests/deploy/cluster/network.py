#!/usr/bin/env python3
"""Runs exports as a kubelet would, and replaces every pod under load. No call may fail.

Each pod has a network namespace, an unwritable root, and the exported user, command, arguments and
environment. dnsmasq lists the pods whose probe passes. It needs root, ip, dnsmasq and openssl, and
puts itself in new namespaces first, so the machine's own network and mounts are not touched.
"""

import contextlib
import http.client
import itertools
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import BUILD, CHECKOUT, Command, Object, export, run, running, wait_until

NETWORK = "10.77.0"
DOMAIN = "default.svc.cluster.local"
LOAD_SECONDS = 30


class Cluster:
    """A bridge, a DNS server's records, and the files that every pod sees."""

    def __init__(self, scratch: Path) -> None:
        self.scratch, self.root, self.hosts = scratch, scratch / "root", scratch / "hosts"
        self.numbers = itertools.count(2)
        self.records: set[str] = set()
        self.lock = threading.Lock()
        self.cleanup = contextlib.ExitStack()
        self.hosts.touch()

        run("mount", "-t", "tmpfs", "none", "/run")
        run("ip", "link", "set", "lo", "up")
        # Without an address of its own a bridge borrows a port's, and a new pod would change it.
        run(*"ip link add pods up address 02:00:00:00:00:01 type bridge".split())
        run("ip", "address", "add", f"{NETWORK}.1/24", "dev", "pods")
        dnsmasq = [
            *"dnsmasq --no-daemon --conf-file=/dev/null --no-resolv --no-hosts --local=/#/".split(),
            f"--addn-hosts={self.hosts}",
        ]
        log = scratch / "dnsmasq.log"
        self.dns = self.cleanup.enter_context(running(dnsmasq, log))
        wait_until(lambda: str(self.hosts) in log.read_text(encoding="utf-8"), log)

    def make_root(self, names: list[str]) -> None:
        """What the image and the Secret would hold."""
        secret = self.root / "etc/weir/tls"
        secret.mkdir(parents=True)
        make_secret(secret, names)
        resolver = f"nameserver {NETWORK}.1\nsearch {DOMAIN}\noptions ndots:5\n"
        (self.root / "etc/resolv.conf").write_text(resolver, encoding="utf-8")

        mounts = {name: Path("/", name) for name in ("bin", "lib", "lib64", "usr", "proc")}
        for place, source in (mounts | {"app": CHECKOUT, "opt/bench": BUILD / "bin"}).items():
            if source.exists():
                (self.root / place).mkdir(parents=True)
                run("mount", "--bind", "-o", "ro", source, self.root / place)
                self.cleanup.callback(run, "umount", "--lazy", self.root / place)

    def new_host(self) -> tuple[str, Command]:
        """Gives its address, and what to put before a command to run it there."""
        number = next(self.numbers)
        name, address = f"pod{number}", f"{NETWORK}.{number}"
        run("ip", "netns", "add", name)
        run(*f"ip link add {name} up master pods type veth peer eth0 netns {name}".split())
        run(*f"ip -n {name} address add {address}/24 dev eth0".split())
        run(*f"ip -n {name} link set eth0 up".split())
        return address, ["ip", "netns", "exec", name, "chroot", "--userspec=65532:65532", self.root]

    def toggle(self, record: str) -> None:
        """Adds a line to DNS, or takes it out."""
        with self.lock:
            self.records ^= {record}
            draft = self.hosts.with_suffix(".new")
            draft.write_text("".join(f"{line}\n" for line in self.records), encoding="utf-8")
            draft.replace(self.hosts)
            self.dns.send_signal(signal.SIGHUP)


def make_secret(folder: Path, names: list[str]) -> None:
    """An authority, and one certificate that bears every name."""
    new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1".split()
    authority, its_key = folder / "ca.crt", folder / "ca.key"
    run(*new, "-subj", "/CN=authority", "-out", authority, "-keyout", its_key)
    run(
        *new,
        *("-subj", "/CN=pods", "-CA", authority, "-CAkey", its_key),
        *("-addext", "basicConstraints=CA:FALSE"),
        *("-addext", "subjectAltName=" + ",".join(f"DNS:{name}" for name in names)),
        *("-out", folder / "tls.crt", "-keyout", folder / "tls.key"),
    )
    (folder / "tls.key").chmod(0o444)


class Pod:
    """Starts, waits for the startup probe, and joins DNS."""

    def __init__(self, cluster: Cluster, deployment: Object) -> None:
        self.cluster = cluster
        self.spec = deployment["spec"]["template"]["spec"]
        self.container = container = self.spec["containers"][0]
        self.address, self.enter = cluster.new_host()
        self.record = f"{self.address} {container['name']}.{DOMAIN}"
        self.log = cluster.scratch / f"{self.address}.log"

        variables = [f"{variable['name']}={variable['value']}" for variable in container["env"]]
        words = [*variables, *container["command"], *container["args"]]
        command = [*self.enter, "env", "-i", "-C", container["workingDir"], *words]
        self.process = cluster.cleanup.enter_context(running(command, self.log))
        for probe in ("startupProbe", "readinessProbe", "livenessProbe"):
            wait_until(lambda: self.status(container[probe]["httpGet"]["path"]) == 200, self.log)
        if self.status("/weir.Health/Check", "POST") != 404:
            sys.exit("the port for probes serves methods")
        cluster.toggle(self.record)

    def status(self, path: str, method: str = "GET") -> int:
        """Of a request to the port for probes, or 0."""
        ports = {port["name"]: port["containerPort"] for port in self.container["ports"]}
        connection = http.client.HTTPConnection(self.address, ports["probes"], timeout=5)
        with contextlib.closing(connection), contextlib.suppress(OSError):
            connection.request(method, path)
            return connection.getresponse().status
        return 0

    def stop(self, with_hook: bool) -> None:
        """Leaves DNS, runs preStop, and drains within the grace period."""
        self.cluster.toggle(self.record)
        if with_hook:
            run(*self.enter, *self.container["lifecycle"]["preStop"]["exec"]["command"])
        self.process.terminate()
        if self.process.wait(self.spec["terminationGracePeriodSeconds"]) != 0:
            sys.exit(f"{self.record} failed:\n{self.log.read_text(encoding='utf-8')}")


def roll(cluster: Cluster, deployment: Object, pods: list[Pod]) -> int:
    """Replaces each pod with the preStop hook and then without it. Gives how many stopped."""
    for with_hook in (True, False):
        old, pods[:] = list(pods), [Pod(cluster, deployment) for _ in pods]
        with ThreadPoolExecutor() as pool:
            list(pool.map(Pod.stop, old, itertools.repeat(with_hook)))
    return 2 * len(pods)


def target(name: str, port: int) -> str:
    """How a client that holds the Secret calls a service."""
    files = "cert=/etc/weir/tls/tls.crt&key=/etc/weir/tls/tls.key&ca=/etc/weir/tls/ca.crt"
    return f"tls://{name}:{port}?{files}"


def buy_during(load: subprocess.Popen[bytes], enter: Command) -> int:
    """Places orders with the example's own client, and counts them."""
    orders = 0
    while load.poll() is None:
        run(*enter, "/app/buy", target("checkout", 7400), "42")
        orders += 1
    return orders


def check(cluster: Cluster) -> None:
    """Runs the checkout example beside three replicas of bench-server."""
    scratch = cluster.scratch
    bench = {"run": [str(BUILD / "bin" / "bench-server")], "replicas": 3}
    (scratch / "weir.yaml").write_text(json.dumps({"services": {"bench": bench}}), encoding="utf-8")
    deployments = export(CHECKOUT / "weir.yaml", scratch / "checkout")
    deployments += export(scratch / "weir.yaml", scratch / "bench")
    cluster.make_root([deployment["metadata"]["name"] for deployment in deployments])
    pods = [[Pod(cluster, it) for _ in range(it["spec"]["replicas"])] for it in deployments]

    _, enter = cluster.new_host()
    client = [*enter, "/opt/bench/bench-client", "--connect", target("bench", 7000)]
    client += ["--workload", "unary", "--seconds", str(LOAD_SECONDS)]
    with ThreadPoolExecutor(len(pods) + 1) as pool, running(client, scratch / "load") as load:
        orders = pool.submit(buy_during, load, enter)
        stopped = sum(pool.map(roll, itertools.repeat(cluster), deployments, pods))
        outlasted = load.poll() is None
        load.wait()

    report = (scratch / "load").read_text(encoding="utf-8")
    if load.returncode != 0 or not outlasted:
        sys.exit(f"bench-client failed, or ended before the last pod was replaced: {report}")
    print(f"{stopped} pods replaced, and no call failed: {orders.result()} orders, and {report}")


if __name__ == "__main__":
    if os.getpid() != 1:
        apart = "unshare --net --mount-proc --pid --fork --kill-child".split()
        os.execvp("unshare", [*apart, sys.executable, __file__])
    with tempfile.TemporaryDirectory(prefix="weir-cluster-") as folder:
        whole = Cluster(Path(folder))
        with whole.cleanup:
            check(whole)
