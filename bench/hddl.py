#!/usr/bin/env python3
"""Plans each HDDL problem under a folder, verifies the plan, and prints a Markdown table.

A problem's domain is NAME-domain.hddl or else domain.hddl beside it. Each run has one thread and
4 GB. Its time is the process's CPU time, reading included, less that of `htn --version`; both are
the least of several runs. The exit status is 1 if a plan is invalid or the planner fails.
"""
import argparse
import csv
import os
import re
import resource
import shlex
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

SHORTEST_TIME = 1e-4  # Seconds. The difference of two runs is noise below this.
TIME_FOR_REPEATS = 0.3  # Seconds of CPU time, after which a problem is not run again.
ENDINGS = {1: "no plan", 3: "out of budget"}  # By exit status.


@dataclass(frozen=True)
class Case:
    name: str  # Its path from the folder.
    domain: Path
    problem: Path


@dataclass(frozen=True)
class Run:
    status: int
    seconds: float
    megabytes: int


@dataclass(frozen=True)
class Solution:
    seconds: float
    steps: int


def find_cases(folder: Path) -> Iterator[Case]:
    for problem in sorted(folder.rglob("*.hddl")):
        own = problem.with_name(f"{problem.stem}-domain.hddl")
        domain = own if own.exists() else problem.with_name("domain.hddl")
        if not problem.stem.endswith("domain") and domain.exists():
            yield Case(problem.relative_to(folder).as_posix(), domain, problem)


def read_peers(path: Path) -> dict[str, dict[str, Solution | None]]:
    """Each problem's solution by each peer."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {
            f"{row['folder']}/{row['problem']}": {
                peer: None if row[f"{peer}_s"] == "-"
                else Solution(float(row[f"{peer}_s"]), int(row[f"{peer}_steps"]))
                for peer in (key.removesuffix("_s") for key in row if key.endswith("_s"))}
            for row in csv.DictReader(file, delimiter="\t")}


def run_once(command: Sequence[str], output: Path) -> Run:
    with output.open("wb") as file:
        process = os.posix_spawn(command[0], list(command), os.environ, file_actions=[
            (os.POSIX_SPAWN_DUP2, file.fileno(), 1),
            (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)])
    _, status, usage = os.wait4(process, 0)
    return Run(os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime,
               usage.ru_maxrss // 1000)


def quickest(command: Sequence[str], output: Path, repeats: int) -> Run:
    runs = [run_once(command, output)]
    while len(runs) < repeats and sum(run.seconds for run in runs) < TIME_FOR_REPEATS:
        runs.append(run_once(command, output))
    return min(runs, key=lambda run: run.seconds)


def first_flaw(verifiers: Sequence[Sequence[str]], case: Case, plan: Path) -> str:
    for verifier in verifiers:
        verdict = subprocess.run([*verifier, case.domain, case.problem, plan], check=False,
                                 stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        if verdict.returncode != 0:
            return f"{shlex.join(verifier)}: {verdict.stdout.strip()}"
    return ""


def count_steps(plan: Path) -> int:
    actions = re.split(r"(?m)^root\b", plan.read_text(encoding="utf-8"), maxsplit=1)[0]
    return actions.count("\n") - 1


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def solve(case: Case, options: argparse.Namespace, plan: Path) -> tuple[Solution | str, Run]:
    """A solution, or why there is none."""
    htn = str(options.bin / "htn")
    run = quickest([htn, "plan", str(case.domain), str(case.problem), "--format", "ipc",
                    "--time-limit", str(options.time_limit)], plan, options.repeats)
    if run.status != 0:
        return ENDINGS.get(run.status, f"FAILED with status {run.status}"), run
    if flaw := first_flaw([[htn, "verify"], *map(shlex.split, options.verifier)], case, plan):
        print(flaw, file=sys.stderr)
        return "FAILED verification", run
    if run.seconds > options.time_limit:
        return "too slow", run
    steps = count_steps(plan)
    start = quickest([htn, "--version"], plan, options.repeats)
    return Solution(max(run.seconds - start.seconds, SHORTEST_TIME), steps), run


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("only", nargs="*", help="run the problems whose paths hold one of these")
    parser.add_argument("--time-limit", type=float, default=5, metavar="SECONDS")
    parser.add_argument("--memory", type=float, default=4, metavar="GB",
                        help="the limit on address space; 0 for none, as sanitizers need")
    parser.add_argument("--repeats", type=int, default=9, help="runs of a quick problem")
    parser.add_argument("--verifier", action="append", default=[], metavar="COMMAND",
                        help="also verify with COMMAND DOMAIN PROBLEM PLAN, by its exit status")
    parser.add_argument("--peers", type=Path, metavar="TSV",
                        help="run the problems of this table, and compare. Its columns are folder, "
                        "problem, and PEER_s and PEER_steps for each peer, with - if unsolved")
    parser.add_argument("--bin", type=Path, default=Path(__file__).parents[1] / "build" / "bin",
                        help="the folder that holds htn")
    return parser.parse_intermixed_args()


def main() -> int:
    options = parse_options()
    peers = read_peers(options.peers) if options.peers else {}
    cases = [case for case in find_cases(options.folder) if case.name in peers or not peers
             if any(part in case.name for part in options.only or [""])]
    if not cases:
        sys.exit(f"{options.folder}: no problem to run")
    if limit := int(options.memory * 1e9):
        resource.setrlimit(resource.RLIMIT_AS, (limit, limit))  # The runs inherit it.

    names = list(next(iter(peers.values()), {}))
    headings = ["ms", "MB", "steps", *(f"{name} steps" for name in names)]
    headings += ["quickest peer's ms", "ratio"] if peers else []
    print_row("problem", *headings)
    print_row("---", *["--:"] * len(headings))
    ratios = []
    unsolved = {}
    with tempfile.TemporaryDirectory() as scratch:
        for case in cases:
            ours, run = solve(case, options, Path(scratch) / "plan.txt")
            theirs = peers.get(case.name, {}).values()
            best = min((peer.seconds for peer in theirs if peer), default=None)
            cells: list[object] = [peer.steps if peer else "-" for peer in theirs]
            cells += [f"{1000 * best:.0f}" if best else "-", "-"] if peers else []
            if isinstance(ours, str):
                unsolved[case.name] = ours
                print_row(case.name, ours, run.megabytes, "-", *cells)
                continue
            if best:
                ratios.append(best / ours.seconds)
                cells[-1] = f"{ratios[-1]:.1f}"
            print_row(case.name, f"{1000 * ours.seconds:.1f}", run.megabytes, ours.steps, *cells)

    print(f"\nSolved {len(cases) - len(unsolved)} of {len(cases)}.")
    if ratios:
        print(f"On the {len(ratios)} that a peer solves too, the geometric mean of the quickest "
              f"peer's time over ours is {statistics.geometric_mean(ratios):.1f}.")
    return int(any(why.startswith("FAILED") for why in unsolved.values()))


if __name__ == "__main__":
    sys.exit(main())
