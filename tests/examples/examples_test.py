"""Runs the three simulations from an empty folder, and checks the stories that they tell.

Usage: examples_test.py FOLDER_OF_PROGRAMS
"""
import json
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROGRAMS = Path(sys.argv[1]).resolve()
EXAMPLES = Path(__file__).resolve().parents[2] / "examples"

# Replies from a server come a tick or more late unless the game waits for them.
EMBEDDED = ("--planner", "embedded")
LATE = ("--planner", "server")
IN_LOCKSTEP = [(*EMBEDDED, "--sync"), (*LATE, "--sync")]


class Example(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_program(self, name: str | Path, *arguments: str | Path, status: int = 0) -> str:
        # An htnd left running would hold the pipe open, and time this out.
        run = subprocess.run([PROGRAMS / name, *arguments], cwd=self.folder, text=True, check=False,
                             stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=120)
        self.assertEqual(run.returncode, status, run.stdout)
        return run.stdout

    def tell_every_way(self, name: str) -> tuple[str, str]:
        """What a program prints in the three ways that repeat exactly, and with late replies."""
        on_time = self.run_program(name, *EMBEDDED)
        for way in IN_LOCKSTEP:
            self.assertEqual(self.run_program(name, *way), on_time, way)
        return on_time, self.run_program(name, *LATE)

    def assert_in_order(self, output: str, *patterns: str) -> None:
        lines = iter(output.splitlines())
        for pattern in patterns:
            self.assertTrue(any(re.search(pattern, line) for line in lines), (pattern, output))


class Domains(Example):
    def test_they_have_no_warnings_and_pass_their_cases(self) -> None:
        for name in ("blacksmith", "builders", "skirmish"):
            folder = EXAMPLES / name
            self.assertRegex(self.run_program("htn", "check", *folder.glob("*.htn.yaml")), r"ok\n$")
            self.assertRegex(self.run_program("htn", "test", *folder.glob("*.test.yaml")),
                             r"[1-9]\d* passed, 0 failed")


class Blacksmith(Example):
    def test_the_smith_recovers_from_each_mishap(self) -> None:
        output, late = self.tell_every_way("example-blacksmith")
        self.assert_in_order(
            output, r"goal +craft_sword, craft_sword", r"plan +walk_to\(mine\), mine_ore",
            "steals the axe", "has_axe=false", r"plan +walk_to\(shed\), take_axe", "has_axe=true",
            r"walk_to\(anvil\) timed out", r"plan +detour_to\(anvil\), forge", "swords=1",
            "mine runs dry", r"plan +walk_to\(market\), buy_ore", "swords=2",
            r"goal +go\(home\)", "at=home", "^2 swords forged")
        # One for each goal and each mishap: the smith's own progress replaces none.
        self.assertEqual(len(re.findall(r"plan +\w+\(", output)), 5, output)
        events = re.compile(r"(?:goal|state|mishap|stopped) .*|plan +\w+\(.*")
        self.assertEqual(events.findall(late), events.findall(output))


class Builders(Example):
    def test_the_house_rises_and_dropped_plans_release_their_claims(self) -> None:
        for output in self.tell_every_way("example-builders"):
            self.assert_in_order(output, "built +foundation", "built +walls", "built +roof",
                                 r"finished: 0 races for a pile, and 0 material")
            for worker in range(1, 5):
                self.assertRegex(output, rf"worker{worker} +walk_to\(")
            self.assertRegex(output, r"worker\d +walk_to_site, build\(")
            left = re.findall(r"(?s)worker4 +walk_to\((\w+)\).*?called away", output)[0]
            self.assert_in_order(output, "worker4 is called away", rf"worker\d +walk_to\({left}\)")
            self.assert_in_order(output, "rain spoils reed_bed", r"walk_to\(barn\)")

    def test_a_missing_server_is_named(self) -> None:
        alone = Path(shutil.copy(PROGRAMS / "example-builders", self.folder))
        output = self.run_program(alone, status=1)
        self.assertIn(f"cannot start {self.folder.resolve()}/htnd", output)


class Skirmish(Example):
    def fight(self, *arguments: str) -> tuple[str, str]:
        output = self.run_program("example-skirmish", *arguments)
        return output, (self.folder / "skirmish.html").read_text(encoding="utf-8")

    def test_red_breaches_the_bunker_and_wins(self) -> None:
        output, _ = self.tell_every_way("example-skirmish")
        self.assert_in_order(output, "bounds to", "rocket hits", "bunker +is down", "^Red wins")

    def test_red_bounds_under_covering_fire(self) -> None:
        for way in (EMBEDDED, LATE):
            with self.subTest(way):
                self.assert_covers_its_bounds(self.fight(*way)[1])

    def assert_covers_its_bounds(self, page: str) -> None:
        self.assertNotRegex(page, r"\b(src|href)=|https?:|\{\{(battle|script)")
        battle = json.loads(re.findall(r'"application/json">([^<]*)</script>', page)[0])
        moments = [{(state["order"], state["step"].split("(")[0])
                    for unit, state in zip(battle["units"], frame["units"]) if unit["squad"] == 0}
                   for frame in battle["frames"]]
        self.assertTrue(any({("advance", "run_to"), ("suppress", "fire")} <= m for m in moments))
        self.assertTrue(any(("suppress", "reload") in moment for moment in moments))

    def test_a_seed_decides_the_battle(self) -> None:
        self.assertTrue(self.fight("--seed", "7") == self.fight("--seed", "7"))
        self.assertNotEqual(self.fight("--seed", "7")[0], self.fight("--seed", "8")[0])

    def test_squad_tactics_beat_rushing(self) -> None:
        output = self.run_program("example-skirmish", "--compare", "12")
        squad, rush = map(int, re.findall(r"red wins (\d+) of 12", output))
        self.assertGreaterEqual(squad, rush + 2)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_bad_options_are_refused(self) -> None:
        self.assertIn("--tactic", self.run_program("example-skirmish", "--tactic", "x", status=2))
        self.assertIn("cannot write no/page.html", self.run_program(
            "example-skirmish", "--tactic", "rush", "--replay", "no/page.html", status=1))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
