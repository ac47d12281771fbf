"""Copying a file and splitting it into lines, beside Node's streams and coreutils"""

import subprocess
import time
from functools import partial
from pathlib import Path

from harness import Bench, Command, Failure, Figures, Table, last_line_figures, times

LINE = b"A line of sixty-four bytes, as a log or a table might have them\n"
MEBIBYTE = 1 << 20
NODE_COPY = """const fs = require("fs"), [, from, to] = process.argv;
require("stream/promises").pipeline(fs.createReadStream(from), fs.createWriteStream(to))"""
NODE_LINES = """let count = 0;
require("readline").createInterface({input: require("fs").createReadStream(process.argv[1])})
  .on("line", () => count++).on("close", () => console.log(count))"""


def timed(command: Command, size: int, copy: Path) -> Figures:
    """Runs a whole program, and gives its rate and any figures of its own."""
    began = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    rate = size / 1e9 / (time.perf_counter() - began)
    if done.returncode != 0 or (copy in command and copy.stat().st_size != size):
        raise Failure(f"{command[0]} failed: {done.stderr.strip()}")
    copy.unlink(missing_ok=True)
    return {"rate": rate, **(last_line_figures(done.stdout) if "{" in done.stdout else {})}


def run(bench: Bench) -> None:
    """Prints the rates on a file that is in the page cache: 512 MiB for each of --seconds."""
    source, copy = bench.scratch / "source", bench.scratch / "copy"
    weir = bench.program("bench-files")
    rows: dict[str, dict[str, Command]] = {
        "files copy": {
            "weir": [weir, "copy", source, copy],
            "node": ["node", "-e", NODE_COPY, source, copy],
            "tool": ["cp", "--reflink=never", source, copy],
        },
        "files lines": {
            "weir": [weir, "lines", source],
            "node": ["node", "-e", NODE_LINES, source],
            "tool": ["wc", "-l", source],
        },
    }
    size = max(1, int(512 * bench.seconds)) * MEBIBYTE
    table = Table(
        f"A file of {size // MEBIBYTE} MiB, GB/s; the tool is cp or wc -l",
        ["Weir", "Node", "ratio", "tool", "peak MiB", "target"],
    )
    for row in bench.select(rows):
        with source.open("wb") as file:
            file.writelines([LINE * (MEBIBYTE // len(LINE))] * (size // MEBIBYTE))
        got = bench.interleave({k: partial(timed, v, size, copy) for k, v in rows[row].items()})
        source.unlink()
        if got["weir"]["count"] != (size if "copy" in row else size // len(LINE)):
            raise Failure(f"bench-files counted {got['weir']['count']}")
        ours, node, tool = (each["rate"] for each in got.values())
        peak = got["weir"]["peak_mib"]
        table.add(row, ours, node, times(ours / node), tool, peak, bench.at_most(peak, 16, " MiB"))
