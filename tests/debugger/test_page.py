"""The debugger's page, as a designer uses it, in headless Chromium."""
import json
import tempfile
from pathlib import Path

import harness
from browser import eventually, start_browser
from support import AMMO, GUARD, HP, WithServer

STEPS = "#answer .step code"
MARKUP = '<img src=x onerror="document.title=1">'


class Page(WithServer):
    @classmethod
    def setUpClass(cls) -> None:
        cls.downloads = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.page = cls.enterClassContext(start_browser(cls.downloads))

    def tearDown(self) -> None:
        self.assertEqual(self.page.complaints(), [])
        self.page.run("localStorage.clear(); sessionStorage.clear()")
        self.page.command("url", url="about:blank")

    def visit(self) -> None:
        self.page.command("url", url=f"http://{self.htnd.http}/")

    def open_guard(self) -> None:
        self.start()
        self.register()
        self.visit()
        self.page.expect(STEPS, ["fire(enemy1)"])

    def open_file(self, path: Path | str) -> None:
        self.page.press("#file", str(self.folder / path))

    def download_and_run_test(self) -> str:
        """Takes the test that the dialog offers, and runs it beside its domain."""
        self.page.click("#test-download")
        [saved] = eventually(lambda: list(self.downloads.glob("*.test.yaml")))
        text = eventually(lambda: saved.read_text("utf-8"))
        saved.unlink()
        self.page.click("#test-close")
        self.assertIn("1 passed", self.htn("test", self.write("saved.test.yaml", text)).stdout)
        return text

    def test_a_changed_value_gives_a_new_plan_and_no_plan_has_a_reason(self) -> None:
        self.open_guard()
        self.page.type("ammo", "0")
        self.page.expect(STEPS, ["reload", "fire(enemy1)"])
        self.page.click("[aria-label=spare]")
        self.page.expect("#answer .badge", ["No plan"])
        self.page.expect_part("#answer .why", "reload: spare: spare is false")
        self.page.expect(".attempt.rejected .reason",
                         ["ammo > 0: ammo is 0", "spare: spare is false"])

        self.page.click(".reason .variable", "ammo")
        self.page.press(":focus", "3")
        self.page.expect(STEPS, ["fire(enemy1)"])
        self.page.type("ammo", "many")
        self.page.expect_part("#answer .why", "state.ammo")
        self.page.click(".field.set .reset")
        self.page.expect(STEPS, ["fire(enemy1)"])

    def test_scores_states_and_source_explain_a_plan(self) -> None:
        self.open_guard()
        self.page.click("summary", "hp")
        self.page.type("hp[enemy2]", "30")
        self.page.expect(STEPS, ["fire(enemy2)"])
        self.page.expect(".score", ["score -30", "score -100"])
        self.page.click("#answer .step")
        self.page.expect(".effects .entry",
                         ["ammo2 → 1", "targetnull → enemy2", "hp[enemy2]30 → 20"])
        self.page.click(".attempt .place")
        self.page.expect("#source mark", ["  fight:\n"])
        self.visit()
        self.page.expect(STEPS, ["fire(enemy2)"])

    def test_missing_facts_and_a_goal_are_filled_in_the_form(self) -> None:
        self.open_guard()
        self.page.type("Plan", "approach")
        self.page.expect("#answer .badge", ["Needs facts"])
        self.page.click("#answer button", "Give them values")
        self.page.type("far[enemy1]", "4")
        self.page.expect(STEPS, ["walk(enemy2)"])
        self.page.click("[aria-label='Add to the goal'] option", "here")
        self.page.type("goal here.x", "4")
        self.page.type("goal here.z", "1")
        self.page.expect(STEPS, ["walk(enemy1)"])

    def test_a_team_has_lanes_and_its_network_marks_the_plan(self) -> None:
        self.start()
        self.register((harness.EXAMPLES / "squad.htn.yaml").read_text("utf-8"), "squad.htn.yaml")
        self.visit()
        self.page.expect(STEPS, ["duck(soldier1)", "duck(soldier2)"])
        self.open_file(harness.EXAMPLES / "squad.test.yaml")
        self.page.click("#cases option", "two fire")
        self.page.expect(".lane-name", ["s1", "s2", "s3"])
        self.assertEqual(self.page.run("return [...document.querySelectorAll('#answer .step')]"
                                       ".map((step) => step.style.gridArea)"),
                         ["1 / 2", "2 / 2", "2 / 3", "3 / 2"])
        self.page.click("#views button", "Task network")
        self.page.expect(".card .head", ["command", "bound_to(Cover c)", "covering_fire(Soldier s)",
                                         "ready_weapon(Soldier s)"])
        self.page.expect(".card.task .chosen b", ["nearest_enemy", "loaded", "reload"])
        self.page.expect(".card.tree .rejected b", ["condition"])
        self.assertEqual(len(self.page.texts("#graph path")), 4)

    def test_a_large_network_is_drawn_around_one_task_or_whole(self) -> None:
        tasks = {f"t{n}": [{"method": f"m{child}", "do": f"t{child}" if child < 500 else "act"}
                           for child in (2 * n + 1, 2 * n + 2)] for n in range(500)}
        self.start()
        self.register(json.dumps({"domain": "big", "actions": {"act": {}}, "tasks": tasks}),
                      "big.json")
        self.visit()
        self.page.expect(STEPS, ["act"])
        self.page.click("#views button", "Task network")
        self.page.press("#graph-tools input", "t100\n")
        self.page.expect(".card .head", ["t100", "t49", "t201", "t202", "t403"])
        self.page.click(".chip", "t404 +")
        self.page.expect(".card.picked .head", ["t404"])
        self.page.click("#graph-tools option", "Whole domain")
        eventually(lambda: len(self.page.texts(".card")) == 500)

    def test_a_file_that_cannot_be_used_says_why_and_changes_nothing(self) -> None:
        self.open_guard()
        for content, cause in (("objects: {Enemy: [épée]}".encode("latin-1"), "not UTF-8"),
                               (b"plan: fihgt", "problem.yaml:1:"), (b"plan: [", "cannot be read")):
            (self.folder / "problem.yaml").write_bytes(content)
            self.open_file("problem.yaml")
            self.page.expect_part("#notices", cause)
            self.page.expect(STEPS, ["fire(enemy1)"])

    def test_an_hddl_problem_fills_the_form_and_is_saved(self) -> None:
        source = (harness.EXAMPLES / "courier.hddl").read_text("utf-8")
        problem = harness.EXAMPLES / "courier.problem.hddl"
        self.start()
        self.register(source, self.write("courier.hddl", source))
        self.visit()
        self.page.find("#answer .badge")
        self.open_file(problem)
        self.page.expect(STEPS, self.htn("plan", "courier.hddl", problem).stdout.splitlines())
        self.page.expect_part("#form .count", "set")
        self.page.click("#save")
        self.download_and_run_test()

    def test_names_stay_text_and_a_saved_case_passes(self) -> None:
        self.open_guard()
        self.write("guard.htn.yaml", GUARD)
        ids = [MARKUP, "__proto__", "a, b: #c", "no", "010", "木材\u2028", "~"]
        self.open_file(self.write("odd.json", json.dumps({
            "plan": "fight, fight, walk(e) for e in Enemy if hp[e] < 20", "seed": "7",
            "objects": {"Enemy": ids}, "sensed": {"far": dict.fromkeys(ids, 1.5)},
            "state": {"ammo": str(2**62 + 1), "hp": {name: 9 + n for n, name in enumerate(ids)}}})))
        self.page.expect_part(STEPS, "<img")
        for view in ("Task network", "Source", "Decomposition"):
            self.page.click("#views button", view)
        self.assertEqual(self.page.run("return document.images.length"), 0)

        self.page.press("[aria-label='Objects of Enemy']", " ")  # Reads the ids back.
        self.page.type("here.x", "-2")
        self.page.expect_part("#state", "(-2, 0, 0)")
        self.assertEqual(len(self.page.texts(STEPS)), 2 + len(ids))
        self.page.click("#save")
        self.page.press("#test-name", "odd: #1")
        self.assertIn(str(2**62 + 1), self.download_and_run_test())

        self.page.type("ammo", "-1")
        self.page.expect("#answer .badge", ["No plan"])
        self.page.click("#save")
        self.assertIn("expect: no_plan", self.download_and_run_test())

    def test_it_follows_a_watched_folder_and_can_go_back(self) -> None:
        (self.folder / "domains").mkdir()
        self.start("--watch", self.folder / "domains")
        self.visit()
        self.page.expect_part("#no-domains", "no domains yet")
        self.write("domains/guard.htn.yaml", GUARD)
        self.page.expect(STEPS, ["fire(enemy1)"])
        self.page.type("Objects of Enemy", "orc")
        self.write("domains/guard.htn.yaml", GUARD.replace("do: fire(e)", "do: fire(e), fire(e)"))
        self.page.expect(STEPS, ["fire(orc)", "fire(orc)"])

        self.write("domains/guard.htn.yaml", GUARD.replace("ammo == 0", f"ammo == {MARKUP}"))
        self.page.expect_part("#notices", MARKUP)
        self.page.expect_part("#notices", "guard.htn.yaml:33:")
        self.page.expect(STEPS, ["fire(orc)", "fire(orc)"])
        self.page.click("#version option:last-child")
        self.page.expect(STEPS, ["fire(orc)"])
        self.write("domains/guard.htn.yaml", GUARD)
        self.page.expect(".notice", [])

    def test_a_live_agent_is_followed_and_saved(self) -> None:
        self.open_guard()
        self.write("guard.htn.yaml", GUARD)
        self.page.click("#pages button", "Live")
        self.page.expect_part("#agents", "No stream is open")
        game = self.game()
        game.add_fighters([3, 8], ["orc", MARKUP])
        self.page.click("#agents tr[title='Agent 8']")
        self.page.expect_part("#agent h2", "Agent 8")
        self.page.expect("#agent .step code", ["fire(orc)"])
        game.tick(world=[HP, 1, 30], facts=[8, 2, AMMO, 0])
        self.page.expect("#agent .step code", ["reload", "fire(orc)"])
        self.page.expect("#replaced", ["tick 2: the old plan no longer applied"])
        self.page.expect_part("#agent .entry", "hp[orc]30")

        self.page.click("#agent button", "Save as test")
        self.page.expect("#test-dialog h2", ["Save as a test case"])
        self.assertIn("- reload\n", self.download_and_run_test())
        self.assertEqual(self.page.run("return document.images.length"), 0)

    def test_it_asks_for_a_token_and_says_what_one_may_not_do(self) -> None:
        self.write("domains/guard.htn.yaml", GUARD)
        self.start("--watch", self.folder / "domains",
                   "--plan-tokens", self.folder / self.write("tokens", "a-token-of-this-test"))
        self.visit()
        self.page.expect("#token-dialog h2", ["Token"])
        self.page.press("#token-text", "a-token-of-this-test\n")
        self.page.expect(STEPS, ["fire(enemy1)"])
        self.page.click("#pages button", "Live")
        self.page.expect_part("#agents", "manage")
