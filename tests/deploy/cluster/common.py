"""What the two checks of `weir export kubernetes` share."""

import contextlib
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import yaml

Command = Sequence[str | Path]
Object = dict[str, Any]

BUILD = Path(__file__).resolve().parents[3] / "build"
CHECKOUT = BUILD / "examples" / "checkout"


def run(*command: str | Path, given: str | None = None) -> str:
    """Gives what a command printed, or ends the check if it fails."""
    done = subprocess.run(command, input=given, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


@contextlib.contextmanager
def running(command: Command, log: Path) -> Iterator[subprocess.Popen[bytes]]:
    """Runs a program for the length of a `with` block."""
    with log.open("wb") as file, subprocess.Popen(command, stdout=file, stderr=file) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition: Callable[[], bool], log: Path) -> None:
    """Ends the check, showing `log`, if a minute is not enough."""
    deadline = time.monotonic() + 60
    while not condition():
        if time.monotonic() > deadline:
            sys.exit(f"gave up waiting; {log} ends:\n{log.read_text(encoding='utf-8')[-3000:]}")
        time.sleep(0.05)


def export(manifest: Path, out: Path) -> list[Object]:
    """Exports a manifest, and gives its Deployments."""
    run(BUILD / "bin" / "weir", "export", "kubernetes", "--file", manifest, "--out", out)
    texts = [file.read_text(encoding="utf-8") for file in sorted(out.glob("*.yaml"))]
    return [it for text in texts for it in yaml.safe_load_all(text) if it["kind"] == "Deployment"]
