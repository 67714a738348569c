#!/usr/bin/env python3
"""Times the workloads, and prints each beside the peers' figures and the target.

Build the programs first, with scripts/build. workloads/README.md explains the figures.
"""
import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from htnd_process import htnd_process, running_htnd

BENCH = Path(__file__).resolve().parent
WORKLOADS = BENCH / "workloads"


@dataclass(frozen=True)
class Row:
    name: str
    workload: str  # As generate.py names it.
    domain: str
    count: int
    peers: tuple[str, str, str]  # In H: derplanner, Fluid HTN and SHOP3.
    target: float  # In H.
    batch: int = 0  # Agents in a gRPC call; 0 plans in-process.


ROWS = (
    Row("soldier", "soldier", "soldier", 131072, ("8.6", "17", "1,100"), 2.9),
    Row("crafting", "crafting", "crafting", 256, ("310", "1,600", "210,000"), 100),
    Row("backtrack", "backtrack", "backtrack", 1, ("3,100", "no plan", "1,500,000"), 1000),
    Row("blind", "backtrack", "blind", 1, ("-", "-", "-"), 1000),
    Row("blocks20", "blocks20", "blocks", 16, ("-", "-", "41,000"), 300),
    Row("blocks200", "blocks200", "blocks", 16, ("-", "-", "3,000,000"), 3000),
    Row("soldier-grpc", "soldier", "soldier", 131072, ("-", "(17)", "-"), 8.5, batch=1000),
)

LIVE = "soldier-live"

HEADINGS = ("workload", "ns", "H (ns)", "in H", "target", "met", "derplanner", "Fluid HTN", "SHOP3")


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def generate(workload: str, count: int, seed: int | None, folder: Path) -> Path:
    problems = folder / f"{workload}-{count}.jsonl"
    if not problems.exists():
        numbers = [count] if seed is None else [count, seed]
        problems.write_text(output_of(
            sys.executable, WORKLOADS / "generate.py", workload, *map(str, numbers)))
    return problems


def nanoseconds_per_plan(row: Row, problems: Path, programs: Path) -> float:
    htn = programs / "htn"
    domain = WORKLOADS / f"{row.domain}.htn.yaml"
    options = ("--no-cache", "--format", "json")
    if row.batch:
        with running_htnd(programs) as address:
            output_of(htn, "push", domain, "--server", address)
            report = output_of(htn, "bench", row.domain, problems, *options,
                               "--server", address, "--batch", str(row.batch))
    else:
        report = output_of(htn, "bench", domain, problems, *options)
    return float(json.loads(report)["ns_per_plan"])


def print_cells(cells: Sequence[str]) -> None:
    print(f"{cells[0]:<13}" + "".join(f"{cell:>11}" for cell in cells[1:]), flush=True)


def print_live(problems: Path, programs: Path) -> None:
    with htnd_process(programs) as (address, process):
        report = json.loads(output_of(programs / "bench-live", WORKLOADS / "soldier.htn.yaml",
                                      problems, address, str(process)))
    print(f"\n{LIVE}: of {report['agents']:,} agents, {report['changed']} change one variable "
          f"each tick, and {report['new_plans']} get a new plan")
    print_cells(("round trip", "us", "of batch", "target", "met"))
    for name, key in (("batch", "batch_us"), ("running batch", "running_batch_us"),
                      ("stream", "stream_us"), ("runner", "runner_us")):
        share = report[key] / report["batch_us"]
        verdict = ("0.25", "yes" if share <= 0.25 else "no") if name == "stream" else ()
        print_cells((name, f"{report[key]:,.0f}", f"{share:.2f}", *verdict))
    memory = report["bytes_per_agent"]
    print_cells(("bytes/agent", f"{memory:,.0f}", "", "2,048", "yes" if memory < 2048 else "no"))


def main() -> None:
    names = [row.name for row in ROWS] + [LIVE]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"only these of: {', '.join(names)}")
    parser.add_argument("--seed", type=int, help="for the problems; each workload has a default")
    parser.add_argument("--agents", type=int, default=10000, help=f"for {LIVE}")
    parser.add_argument("--bin", type=Path, default=BENCH.parent / "build" / "bin",
                        help="the folder that holds htn, htnd and bench-live")
    arguments = parser.parse_args()
    if unknown := set(arguments.rows) - set(names):
        parser.error(f"no such row: {', '.join(sorted(unknown))}")

    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        yardstick = folder / "yardstick"
        output_of(os.environ.get("CXX", "g++"), "-O2", "-std=c++20", WORKLOADS / "yardstick.cc",
                  "-o", yardstick)
        rows = [row for row in ROWS if row.name in (arguments.rows or names)]
        if rows:
            print_cells(HEADINGS)
        for row in rows:
            problems = generate(row.workload, row.count, arguments.seed, folder)
            unit = float(output_of(yardstick))
            time = nanoseconds_per_plan(row, problems, arguments.bin)
            print_cells((row.name, f"{time:,.1f}", f"{unit:.1f}", f"{time / unit:,.1f}",
                         f"{row.target:,g}", "yes" if time / unit <= row.target else "no",
                         *row.peers))
        if LIVE in (arguments.rows or names):
            print_live(generate("soldier", arguments.agents, arguments.seed, folder), arguments.bin)


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
