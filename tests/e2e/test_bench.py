"""bench/run.py measures what it says. No test here looks at a time."""
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import harness

DURATION = r"^[\d,.]+ (s|ms|µs|ns)$"

# Gives htn's own plans, or with `wrong` one step too few, and then a time.
PEER = """#!{python}
import subprocess, sys
text = subprocess.check_output(["{htn}", "plan", "{domain}", sys.argv[1]], text=True)
for plan in text.removesuffix("\\n\\n").split("\\n\\n"):
    print(*plan.split()[{wrong:d}:])
print(1500)
"""


def bench(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run([sys.executable, "-B", harness.ROOT / "bench" / "run.py", *arguments,
                           "--quick", "--bin", harness.PROGRAMS],
                          capture_output=True, encoding="utf-8", check=False)


class BenchTest(unittest.TestCase):
    def rows(self, *arguments: str | Path) -> dict[str, dict[str, str]]:
        """The cells of all tables, by their row's name and their heading."""
        run = bench(*arguments)
        self.assertEqual((run.returncode, run.stderr), (0, ""))
        rows = {}
        for table in (part for part in run.stdout.split("\n\n") if part.startswith("|")):
            headings, _, *lines = ([cell.strip() for cell in line.split("|")[1:-1]]
                                   for line in table.splitlines())
            rows |= {line[0]: dict(zip(headings, line, strict=True)) for line in lines}
        return rows

    def peer(self, wrong: bool) -> Path:
        path = Path(self.enterContext(tempfile.TemporaryDirectory())) / "peer"
        path.write_text(PEER.format(python=sys.executable, htn=harness.PROGRAMS / "htn",
                                    domain=harness.ROOT / "bench/workloads/soldier.htn.yaml",
                                    wrong=wrong), encoding="utf-8")
        path.chmod(0o700)
        return path

    def test_workloads_are_timed_beside_a_peer(self) -> None:
        rows = self.rows("planning", "--only", "soldier|cover|tasks|market", "--peer",
                         self.peer(wrong=False))
        self.assertEqual(list(rows), ["soldier", "soldier-peer", "soldier-grpc", "cover",
                                      "tasks500", "market-grpc"])
        self.assertEqual(rows["soldier-peer"]["Time"], "1.50 µs")
        self.assertEqual(rows["market-grpc"]["Steps"], "6.00")

    def test_a_peer_with_other_plans_is_refused(self) -> None:
        run = bench("planning", "--only", "^soldier$", "--peer", self.peer(wrong=True))
        self.assertEqual(run.returncode, 1)
        self.assertIn("gives other plans than htn", run.stderr)

    def test_every_interface_gives_plans_of_the_same_length(self) -> None:
        rows = self.rows("features", "--only", "soldier|9 towns|10 covers|4 workers|11 tasks")
        self.assertEqual(len(rows), 10)
        self.assertEqual(rows["team, 4 workers"]["Steps"], "9.00")
        absent = {"explain, soldier": ("PlanBatch", "PlanStream"), "running, soldier": ("CLI",),
                  "register, 11 tasks": ("PlanBatch", "PlanStream")}
        for name, row in rows.items():
            for interface in ("Embedded", "CLI", "Plan", "PlanBatch", "PlanStream", "HTTP"):
                expected = "^-$" if interface in absent.get(name, ()) else DURATION
                self.assertRegex(row[interface], expected, (name, interface))

    def test_the_cache_rows_hit_and_miss_as_they_claim(self) -> None:
        rows = self.rows("cache")
        for name in ("crafting, repeated", "an irrelevant variable changed",
                     "a number moved in its interval"):
            self.assertEqual(rows[name]["Hits"], "100%", name)
        shared = rows["blind under another root"]
        self.assertEqual((shared["Hits"], shared["Subtask hits"]), ("0%", "100%"))
        for name in ("soldier", "backtrack", "blind", "blocks200", "cover", "tasks500", "market"):
            self.assertEqual(rows[name]["Hits"], "0.0", name)

    def test_the_other_sections_print_their_rows(self) -> None:
        rows = self.rows("live", "scaling", "server", "load")
        for name, heading in (("PlanStream", "A tick"), ("50 agents in a stream", "Time at 10×"),
                              ("5 tasks to register", "Time"), ("16 in flight", "Fixed reply"),
                              ("20 of cover", "Two"), ("4 runaway searches", "99%"),
                              ("PlanBatch of 1,000", "Server CPU a call")):
            self.assertRegex(rows[name][heading], DURATION, name)

    def test_each_moving_match_has_one_history_in_every_way(self) -> None:
        rows = self.rows("matches")  # It fails if they differ.
        for name in ("horde", "colony", "squads"):
            self.assertRegex(rows[name]["Slowest"], DURATION, name)

    def test_an_unknown_section_is_named(self) -> None:
        run = bench("speed")
        self.assertEqual(run.returncode, 2)
        self.assertIn("no such section: speed", run.stderr)
