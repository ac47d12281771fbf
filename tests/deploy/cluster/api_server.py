#!/usr/bin/env python3
"""Has a real kube-apiserver, on loopback, take exports under the restricted Pod Security level.

It needs etcd, kube-apiserver, kubectl and openssl on the PATH. No pod runs: there is no node.
"""

import json
import secrets
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from common import CHECKOUT, Command, Object, export, run, running, wait_until

# Every optional part of an export, and text that means something to YAML or Kubernetes.
VARIED = """
name: Varied_Shop
services:
  Web_Front:
    run: [./web, "a: b", "$(HOME)", "no", "", "é\\u2028\\n"]
    listen: [http://127.0.0.1:80, tcp://127.0.0.1:9090, "ws://127.0.0.1:0?plaintext"]
    needs: [plain]
    env: {A.b-c: "007"}
    start_timeout: never
  plain: {run: ./plain, plaintext: true, replicas: 0, instances: 2, hang_timeout: never}
"""


def free_ports(count: int) -> list[int]:
    """Loopback ports that nobody listens on."""
    listeners = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [listener.getsockname()[1] for listener in listeners]
    for listener in listeners:
        listener.close()
    return ports


def commands(scratch: Path) -> tuple[Command, Command, Command]:
    """Those of etcd, of the API server, and of a kubectl that knows no other cluster."""
    store, peers, api = free_ports(3)
    token, key = secrets.token_hex(), scratch / "accounts.key"
    (scratch / "tokens").write_text(f"{token},admin,1,system:masters\n", encoding="utf-8")
    (scratch / "kubeconfig").touch()
    run("openssl", "genrsa", "-out", key)
    etcd = [
        "etcd",
        f"--data-dir={scratch}/etcd",
        f"--listen-client-urls=http://127.0.0.1:{store}",
        f"--advertise-client-urls=http://127.0.0.1:{store}",
        f"--listen-peer-urls=http://127.0.0.1:{peers}",
        f"--initial-advertise-peer-urls=http://127.0.0.1:{peers}",
        f"--initial-cluster=default=http://127.0.0.1:{peers}",
    ]
    server = [
        "kube-apiserver",
        f"--etcd-servers=http://127.0.0.1:{store}",
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        f"--secure-port={api}",
        f"--cert-dir={scratch}",
        f"--token-auth-file={scratch}/tokens",
        f"--service-account-key-file={key}",
        f"--service-account-signing-key-file={key}",
        "--service-account-issuer=https://localhost",
        "--service-cluster-ip-range=10.0.0.0/24",
    ]
    kubectl = [
        "kubectl",
        f"--kubeconfig={scratch}/kubeconfig",
        f"--cache-dir={scratch}/cache",
        f"--server=https://127.0.0.1:{api}",
        f"--certificate-authority={scratch}/apiserver.crt",
        f"--token={token}",
        "--namespace=strict",
        "--warnings-as-errors",
    ]
    return etcd, server, kubectl


def attempt(*command: str | Path, given: str = "") -> subprocess.CompletedProcess[str]:
    """Runs a command that may fail."""
    return subprocess.run(command, input=given, capture_output=True, text=True, check=False)


def pod_of(deployment: Object, name: str) -> str:
    """What its controller would make. The level is enforced on pods alone."""
    template = deployment["spec"]["template"]
    metadata = template["metadata"] | {"name": name}
    return json.dumps(template | {"apiVersion": "v1", "kind": "Pod", "metadata": metadata})


def check(kubectl: Command, manifest: Path, out: Path) -> None:
    """Applies one export, and creates a pod from each of its Deployments."""
    deployments = export(manifest, out)
    print(run(*kubectl, "apply", "--validate=strict", "-f", out), end="")
    for deployment in deployments:
        pod = pod_of(deployment, deployment["metadata"]["name"])
        print(run(*kubectl, "create", "-f", "-", given=pod), end="")

    del deployments[0]["spec"]["template"]["spec"]["securityContext"]
    lax = attempt(*kubectl, "create", "-f", "-", given=pod_of(deployments[0], "lax"))
    if "violates PodSecurity" not in lax.stderr:
        sys.exit(f"the level is not enforced: {lax.stdout}{lax.stderr}")


def main(scratch: Path) -> None:
    """Starts the servers, and checks two manifests."""
    etcd, server, kubectl = commands(scratch)
    log = scratch / "server.log"
    (scratch / "weir.yaml").write_text(VARIED, encoding="utf-8")

    with running(etcd, scratch / "etcd.log"), running(server, log):
        wait_until(lambda: attempt(*kubectl, "get", "--raw=/readyz").returncode == 0, log)
        run(*kubectl, "create", "namespace", "strict")
        run(*kubectl, "create", "serviceaccount", "default")
        for mode in ("enforce", "warn"):
            label = f"pod-security.kubernetes.io/{mode}=restricted"
            run(*kubectl, "label", "namespace", "strict", label)
        check(kubectl, CHECKOUT / "weir.yaml", scratch / "checkout")
        check(kubectl, scratch / "weir.yaml", scratch / "varied")
        print("accepted by", run("kube-apiserver", "--version"), end="")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="weir-cluster-") as folder:
        main(Path(folder))
