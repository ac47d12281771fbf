#!/usr/bin/env python3
"""Runs benchmark suites, and prints Weir's figures beside its peers' and its targets."""

import argparse
import importlib
import os
import sys
import tempfile
from pathlib import Path
from types import ModuleType

from harness import Bench, Failure

HERE = Path(__file__).resolve().parent


def find_suites() -> dict[str, ModuleType]:
    """Every module in suites/, by name."""
    names = sorted(path.stem for path in (HERE / "suites").glob("*.py"))
    return {name: importlib.import_module(f"suites.{name}") for name in names}


def parse_arguments(suites: dict[str, ModuleType]) -> argparse.Namespace:
    """Reads the command line, or exits with the usage."""
    summaries = [f"  {name:12}{(s.__doc__ or '').splitlines()[0]}" for name, s in suites.items()]
    parser = argparse.ArgumentParser(
        prog="./dev bench",
        description=__doc__,
        epilog="suites:\n" + "\n".join(summaries),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("suites", nargs="*", metavar="SUITE", help="all, if none is named")
    parser.add_argument(
        "--only",
        action="append",
        default=[],
        metavar="WORDS",
        help="keep the rows with all these words, such as 'ipc latency'; may be repeated",
    )
    parser.add_argument("--runs", type=int, default=5, help="runs behind each median (5)")
    parser.add_argument("--seconds", type=float, default=1, help="length of one run (1)")
    parser.add_argument("--build", type=Path, default=HERE.parents[1] / "build", metavar="DIR")
    arguments = parser.parse_args()
    for name in set(arguments.suites) - set(suites):
        parser.error(f"no suite is named {name}; there are {', '.join(suites)}")
    if arguments.runs < 1 or arguments.seconds <= 0:
        parser.error("--runs and --seconds must be above zero")
    return arguments


def main() -> int:
    """Gives 1 if a suite could not be run."""
    suites = find_suites()
    arguments = parse_arguments(suites)
    failed = False
    with tempfile.TemporaryDirectory(prefix="weir-bench-") as scratch:
        bench = Bench(
            arguments.build.resolve(),
            Path(scratch),
            arguments.seconds,
            arguments.runs,
            arguments.only,
        )
        print(f"Medians of {bench.runs} interleaved runs, on {len(os.sched_getaffinity(0))} cores")
        for name in arguments.suites or suites:
            try:
                suites[name].run(bench)
            except Failure as failure:
                print(f"{name}: {failure}", file=sys.stderr)
                failed = True
    print(f"\n{bench.met} targets met, {bench.missed} missed")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
