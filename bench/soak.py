#!/usr/bin/env python3
"""Churns the domains and drops the streams of an htnd of its own, and watches its memory.

Fails if the last quarter of the run needs more memory than the second, or if anything is still
charged to the memory limit for a stream or a request once the client has gone.
"""
import argparse
import re
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

from htnd_process import Htnd, start_htnd
from process_usage import allocated_mib, cpu_seconds

PROGRAMS = Path(__file__).resolve().parents[1] / "build" / "bin"
ROUNDS_PER_SECOND = 5
MOST_GROWTH = 1.05


def still_charged(server: Htnd) -> float:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(f"http://{server.metrics}/metrics", timeout=60) as page:
        text = page.read().decode()
    return sum(map(float, re.findall(r'htn_memory_bytes{use="(?:streams|requests)"} (\S+)', text)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=600, help="of the run (600)")
    seconds = parser.parse_args().seconds
    rounds = seconds * ROUNDS_PER_SECOND

    # A small cache is full early, so that its filling is not taken for a leak.
    with tempfile.TemporaryDirectory() as folder, start_htnd(
            PROGRAMS, "--store", Path(folder, "htn.db"), "--cache-size", "256KB") as server:
        pid = server.process.pid
        samples = []
        arguments = [server.grpc.rpartition(":")[2], str(rounds), str(seconds)]
        with subprocess.Popen([PROGRAMS / "bench-soak", *arguments]) as client:
            while client.poll() is None:
                samples.append(allocated_mib(pid))
                time.sleep(0.5)
        time.sleep(2)
        charged, cpu = still_charged(server), cpu_seconds(pid)
    if client.returncode != 0:
        return 1

    size = len(samples) // 4
    quarters = [statistics.median(samples[i * size:(i + 1) * size]) for i in range(4)]
    print(f"{rounds} versions and streams in {len(samples) / 2:.0f} s, for {cpu:.0f} CPU seconds")
    print("median allocated MiB, by quarter:", ", ".join(f"{mib:.1f}" for mib in quarters))
    print(f"charged to streams and requests at the end: {charged:.0f} bytes")
    return 0 if quarters[3] <= quarters[1] * MOST_GROWTH and charged == 0 else 1


if __name__ == "__main__":
    sys.exit(main())
