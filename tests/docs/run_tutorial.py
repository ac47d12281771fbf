"""Follows docs/tutorial.md as a reader would.

A block after <!-- file: PATH --> is saved. Each ```sh block is run, and must print the ```text block
that follows it, if one does. One after <!-- until: TEXT --> is left running once it has printed that.

    run_tutorial.py PAGE BIN_DIR
"""

import os
import re
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from check_docs import BLOCK


def leave_running(command: str, folder: Path, sign: str) -> "subprocess.Popen[str]":
    process = subprocess.Popen(
        ["sh", "-c", f"exec {command}"], cwd=folder, text=True,
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
    )
    assert process.stdout
    seen = ""
    while sign not in seen:
        line = process.stdout.readline()
        assert line, f"{command} ended early:\n{seen}"
        seen += line
    threading.Thread(target=process.stdout.read, daemon=True).start()
    return process


def run(script: str, folder: Path, expected: str) -> None:
    result = subprocess.run(
        ["sh", "-ec", script], cwd=folder, text=True, timeout=120, check=False,
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
    )
    assert result.returncode == 0 and expected in result.stdout, f"{script}gave:\n{result.stdout}"


def follow(page: str, folder: Path, running: "list[subprocess.Popen[str]]") -> None:
    for block in BLOCK.finditer(page):
        if block["mark"] == "file":
            (folder / block["subject"]).write_text(block["code"])
        elif block["mark"] == "until":
            running.append(leave_running(block["code"], folder, block["subject"]))
        elif block["language"] == "sh":
            run(block["code"], folder, block["output"] or "")
            for name in re.findall(r"^cd (\S+)$", block["code"], re.MULTILINE):
                folder /= name
    assert running and all(process.wait(timeout=60) == 0 for process in running)


def main() -> None:
    os.environ["PATH"] = f"{sys.argv[2]}:{os.environ['PATH']}"
    running: "list[subprocess.Popen[str]]" = []
    with tempfile.TemporaryDirectory() as folder:
        try:
            follow(Path(sys.argv[1]).read_text(), Path(folder), running)
        finally:
            for process in running:
                process.kill()


if __name__ == "__main__":
    main()
