#!/usr/bin/env python3
"""Offers an htnd of its own, with one pool thread, five times what it can answer.

Fails unless the server sheds load, keeps 80% of its peak throughput and stays within its memory
limit. The throughput by the clock needs two idle cores; that by CPU time does not.
"""
import argparse
import json
import math
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from htnd_process import Htnd, start_htnd
from process_usage import cpu_seconds, peak_mib

PROGRAMS = Path(__file__).resolve().parents[1] / "build" / "bin"
MEMORY_LIMIT_MIB = 256
FEWEST_TRIES, MOST_TRIES = 2**10, 2**24 - 1
CALIBRATIONS = 8
LEAST_KEPT = 0.8


@dataclass(frozen=True)
class Phase:
    replies: Counter[str]
    seconds: float
    cpu: float  # The server's, in seconds.

    def per_second(self, kind: str = "found") -> float:
        return self.replies[kind] / self.seconds

    def per_cpu_second(self) -> float:
        return self.replies["found"] / self.cpu

    def show(self, name: str) -> None:
        print(f"{name:9}{self.per_second('sent'):10.0f}{self.per_second():10.0f}"
              f"{self.per_second('RESOURCE_EXHAUSTED'):10.0f}"
              f"{self.per_second('DEADLINE_EXCEEDED'):8.0f}{self.per_cpu_second():15.0f}"
              f"{self.replies['median_wait'] * 1000:12.0f}")


def offer(server: Htnd, tries: int, rate: float, seconds: float, deadline: float) -> Phase:
    before = cpu_seconds(server.process.pid)
    arguments = [server.grpc.rpartition(":")[2], *map(str, (tries, rate, seconds, deadline))]
    command = [str(PROGRAMS / "bench-overload"), *arguments]
    output = subprocess.check_output(command, timeout=seconds + 60)
    return Phase(Counter(json.loads(output)), seconds, cpu_seconds(server.process.pid) - before)


def calibrate(server: Htnd, ms: float) -> int:
    """The fewest tries that take `ms` or more. Time is not in proportion to them, so it bisects."""
    low, high = FEWEST_TRIES, MOST_TRIES
    for _ in range(CALIBRATIONS):
        tries = math.isqrt(low * high)
        too_quick = offer(server, tries, 0, 2, 60).per_cpu_second() > 1000 / ms
        low, high = (tries, high) if too_quick else (low, tries)
    return high


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ms", type=float, default=1, help="least CPU time of each (1, up to 50)")
    parser.add_argument("--seconds", type=float, default=10, help="of each phase (10)")
    parser.add_argument("--deadline", type=float, default=1, help="of a request, in seconds (1)")
    options = parser.parse_args()

    flags = ["--threads", "1", "--memory-limit", f"{MEMORY_LIMIT_MIB}MB"]
    with start_htnd(PROGRAMS, *flags) as server:
        tries = calibrate(server, options.ms)
        peak = offer(server, tries, 0, options.seconds, 60)
        overload = offer(server, tries, 5 * peak.per_second(), options.seconds, options.deadline)
        memory = peak_mib(server.process.pid)

    print(f"{'':9}{'sent/s':>10}{'plans/s':>10}{'shed/s':>10}{'late/s':>8}{'plans/CPU s':>15}"
          f"{'median ms':>12}")
    peak.show("peak")
    overload.show("overload")
    kept = overload.per_second() / peak.per_second()
    kept_by_cpu = overload.per_cpu_second() / peak.per_cpu_second()
    print(f"with requests of {1000 / peak.per_cpu_second():.1f} ms, "
          f"kept {kept:.0%} by the clock and {kept_by_cpu:.0%} by CPU time; "
          f"peak memory {memory:.0f} of {MEMORY_LIMIT_MIB} MiB")
    sheds = overload.replies["RESOURCE_EXHAUSTED"] > 0
    return 0 if sheds and kept >= LEAST_KEPT and memory <= MEMORY_LIMIT_MIB else 1


if __name__ == "__main__":
    sys.exit(main())
