#!/usr/bin/python3
"""Prints the figures of docs/performance.md, and more. Run scripts/build first."""
import argparse
import re
import sys
import tempfile
from pathlib import Path

from figures import cache, features, live, load, matches, planning, scaling, server
from figures.rig import Rig

SECTIONS = {"matches": matches.run, "planning": planning.run, "features": features.run,
            "live": live.run, "cache": cache.run, "scaling": scaling.run, "server": server.run,
            "load": load.run}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION",
                        help=f"only these of: {', '.join(SECTIONS)}")
    parser.add_argument("--only", default="", metavar="REGEX",
                        help="only the rows whose names match; the rows of `server` are overhead, "
                             "threads and runaways")
    parser.add_argument("--seed", type=int, default=1, help="for all generated inputs (1)")
    parser.add_argument("--quick", action="store_true",
                        help="tiny counts and times, to check that everything runs")
    parser.add_argument("--peer", type=Path, metavar="PROGRAM",
                        help="another planner to time on soldier; see workloads/README.md")
    parser.add_argument("--plot", type=Path, metavar="SVG",
                        help="draw latency against load; needs python3-matplotlib")
    parser.add_argument("--bin", type=Path, default=Path(__file__).parents[1] / "build" / "bin",
                        help="the folder that holds htn, htnd and the bench-* programs")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(sorted(unknown))}")

    with tempfile.TemporaryDirectory() as folder:
        rig = Rig(arguments.bin.resolve(), Path(folder), arguments.seed, re.compile(arguments.only),
                  arguments.quick, arguments.peer and arguments.peer.resolve(), arguments.plot)
        for name in arguments.sections or SECTIONS:
            SECTIONS[name](rig)


if __name__ == "__main__":
    try:
        main()
    except (ImportError, OSError, ValueError, re.error) as error:
        sys.exit(f"error: {error}")
