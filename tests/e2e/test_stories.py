"""Stories in htn test and htn play, in-process and through htnd."""
import json
import textwrap
from typing import Any

import harness

CAMP = """\
domain: camp
types: {Mob: object, Boss: Mob, Mood: [calm, angry]}
state:
  hp: int = 10
  speed: float
  luck: probability
  here: vec3
  mood: Mood
  foe: Mob
  seen[Mob]: bool
  danger: bool
world:
  wood: int
  grudge[Mob, Mood]: float
  deep[Mood, Mood, Mood, Mood, Mood, Mood, Mood, Mob]: vec3
sensed:
  omen: Mood
  prey: Mob
  gap[Mob, Mood]: float
actions:
  idle: {}
  work: {effect: wood += 1}
  hide: {}
  hit(Mob m): {}
  aim(vec3 at, float x, Mood how): {}
  hurry: {effect: speed += 0.1}
  split: {effect: hp = 10 // wood}
tasks:
  live:
    - {method: hide, when: danger, do: hide}
    - {method: idle, do: idle}
  sense:
    - {method: omen, when: omen == angry, while: omen == angry, do: hide}
    - {method: prey, when: prey != null, while: prey != null, do: hit(prey)}
    - {method: near, with: Mob m, when: "gap[m, angry] > 1", do: hit(m)}
    - {method: idle, do: idle}
  whim:
    - {method: work, weight: 1, do: work}
    - {method: idle, weight: 1, do: idle}
  commute:
    - {method: slow, do: "idle, idle"}
    - {method: quick, do: work}
  count(int n):
    - {method: end, when: n == 0, do: work}
    - {method: on, when: n > 0, do: count(n - 1)}
"""
CAMP2 = """\
domain: camp
import: camp.htn.yaml
override: [live]
sensed: {music: bool}
actions: {dance: {}}
tasks:
  live: [{method: dance, when: music, do: dance}]
"""
THIEF = """\
domain: thief
state: {loot: int}
world: {wood: int}
actions:
  steal: {when: wood > 0, effect: "wood -= 1, loot += 1"}
"""


class Stories(harness.InProcess):
    def setUp(self) -> None:
        super().setUp()
        self.write("camp.htn.yaml", CAMP)
        self.write("camp2.htn.yaml", CAMP2)
        self.write("thief.htn.yaml", THIEF)

    def file(self, *cases: str) -> str:
        """A test file whose cases are called s0, s1 and so on. The first text is at line 4."""
        return self.write("t.yaml", "domain: camp.htn.yaml\ncases:\n" + "".join(
            f"  - name: s{i}\n" + textwrap.indent(textwrap.dedent(case).strip(), "    ") + "\n"
            for i, case in enumerate(cases)))

    def passes(self, *cases: str) -> None:
        self.assertEqual(self.htn("test", self.file(*cases)).stdout,
                         f"{len(cases)} passed, 0 failed\n")

    def events(self, case: str) -> list[dict[str, Any]]:
        run = self.htn("play", self.file(case), "--format", "json")
        return [json.loads(line) for line in run.stdout.splitlines()]

    def steps(self, case: str) -> list[tuple[float, str, str]]:
        return [(e["time"], e["event"], e["step"]) for e in self.events(case) if e["step"]]

    def test_the_example_stories_pass(self) -> None:
        run = self.htn("test", harness.ROOT / "examples" / "stories" / "rules.test.yaml")
        self.assertEqual(run.stdout, "23 passed, 0 failed\n")
        run = self.htn("test", harness.ROOT / "examples" / "stories" / "miner.test.yaml")
        self.assertEqual(run.stdout, "7 passed, 0 failed\n")
        run = self.htn("test", harness.ROOT / "examples" / "stories" / "language.test.yaml")
        self.assertEqual(run.stdout, "13 passed, 0 failed\n")

    def test_the_faults_that_the_twin_found_stay_fixed(self) -> None:
        run = self.htn("test", harness.ROOT / "tests" / "twin" / "found" / "found.test.yaml")
        self.assertEqual(run.stdout, "15 passed, 0 failed\n")
        run = self.htn("test", harness.ROOT / "tests" / "twin" / "found" / "keys.test.yaml")
        self.assertEqual(run.stdout, "14 passed, 0 failed\n")

    def test_a_step_takes_its_ticks(self) -> None:
        self.assertEqual(self.steps("""
            agents: {g: {plan: "idle, work, hide"}}
            takes: {work: 1, hide: forever}
            story: [wait: 5]"""), [
            (0.1, "start", "idle"), (0.1, "succeed", "idle"), (0.2, "start", "work"),
            (1.1, "succeed", "work"), (1.2, "start", "hide")])

    def test_the_timeline_says_why_plans_change(self) -> None:
        case = """
            agents: {g: {plan: live}}
            takes: {idle: forever}
            story: [wait: 1, set: {g: {danger: true}}, wait: 1]"""
        events = self.events(case)
        self.assertIn({"time": 1.1, "agent": "g", "event": "plan", "step": "", "plan": ["hide"],
                       "reason": "better_choice", "case": "s0"}, events)
        self.assertIn({"time": 1.1, "agent": "g", "event": "stop", "step": "idle",
                       "reason": "replaced", "case": "s0"}, events)
        self.assertEqual(events[-1]["event"], "done")
        self.assertRegex(self.htn("play", "t.yaml").stdout,
                         r"(?s)^s0\n.* 1.0  - set: {g: {danger: true}}\n"
                         r".* 1.1  g: plan \[hide\] \(better choice\)\n")

    def test_values_of_every_kind_are_set_and_checked(self) -> None:
        deep = "{calm: {angry: {calm: {calm: {calm: {calm: {angry: {orc: %s}}}}}}}}"
        scene = f"""
            objects: {{Mob: [orc]}}
            state: {{wood: 3, grudge: {{orc: {{angry: 0.5}}}}, deep: {deep % "[1, 2, 3]"}}}
            agents:
              g: {{plan: "hurry, hurry, hurry", state: {{hp: 7, luck: 0.5, foe: orc, seen: [orc]}}}}
            story:
              - add: {{Boss: [big-1]}}
              - set: {{g: {{here: [1, 0, 2.5], mood: angry, foe: big-1, seen: {{big-1: true}}}}}}
              - wait: 1
              - values: """
        self.passes(scene + f"""
                  g: {{hp: 7, speed: 0.3, luck: 0.5, here: [1, 0, 2.5], mood: angry, foe: big-1}}
                  world: {{wood: 3, grudge: {{orc: {{angry: 0.5}}}}, deep: {deep % "[1, 2, 3]"}}}
              - values: {{g: {{seen: [orc, big-1]}}}}
              - remove: [big-1]
              - values: {{g: {{foe: null}}}}""")
        run = self.htn("test", self.file(scene + f"""
                  g: {{hp: 8, speed: 0.31, here: [1, 0, 2], mood: calm, foe: null}}
                  world: {{grudge: {{orc: {{calm: 0.5}}}}, deep: {deep % "[1, 2, 4]"}}}
            """), status=1)
        self.assertEqual(
            [line.split(":")[1].strip() for line in run.stdout.splitlines() if "actual:" in line],
            ["7", "0.30000000000000004", "vec3(1, 0, 2.5)", "angry", "big-1", "0", "vec3(1, 2, 3)"])
        self.assertIn("grudge[orc, calm] of the world\n      expected: 0.5\n", run.stdout)

    def test_sensors_answer_as_told(self) -> None:
        self.passes("""
            sensed: {omen: angry}
            agents: {g: {plan: sense, repeat: true}}
            takes: {idle: forever, hide: forever, hit: forever}
            story:
              - wait: 1
              - sense: {omen: calm}
              - wait: 1
              - add: {Mob: [orc, imp]}
              - sense: {gap: {orc: {angry: 2}}}
              - wait: 1
              - sense: {prey: imp}
              - wait: 1
              - began: {g: [hide, idle, hit(orc), hit(imp)]}
              - remove: [orc, imp]
              - add: {Mob: [orc, imp]}
              - wait: 1
              - doing: {g: [idle]}""")

    def test_fail_takes_a_call_or_an_action(self) -> None:
        steps = self.steps("""
            objects: {Mob: [orc, imp]}
            story:
              - fail: [hit(orc), aim]
              - join: {a: {plan: hit(orc)}, b: {plan: hit(imp)}}
              - join: {c: {plan: "aim(vec3(1, 2, 3), 2.0, calm)"}}
              - wait: 0.1
              - fail: []
              - wait: 1
              - began: {c: ["aim( vec3(1.0,2,3), 2, calm)", aim(vec3(1, 2, 3), 2, calm)]}""")
        aim = "aim(vec3(1, 2, 3), 2, calm)"
        self.assertEqual([step[1:] for step in steps if step[1] != "start"], [
            ("fail", "hit(orc)"), ("succeed", "hit(imp)"), ("fail", aim),
            ("succeed", "hit(orc)"), ("succeed", aim)])

    def test_agents_join_take_orders_and_leave(self) -> None:
        self.passes("""
            agents: {g: {plan: []}}
            takes: {idle: forever, steal: 1}
            story:
              - order: {g: [work, idle]}
              - wait: 1
              - join: {t: {plan: steal, domain: thief.htn.yaml, state: {loot: 4}}}
              - order: {g: []}
              - doing: {g: [idle], t: []}
              - wait: 1.5
              - doing: {g: []}
              - values: {t: {loot: 5}, world: {wood: 0}}
              - order: {g: idle}
              - wait: 0.5
              - leave: [g]
              - doing: {g: []}
              - began: {g: [work, idle, idle]}
              - join: {g: {plan: hide}}
              - wait: 0.5
              - began: {g: [hide]}""")

    def test_a_reload_only_begins_the_steps_again(self) -> None:
        self.assertEqual([step[1:] for step in self.steps("""
            objects: {Mob: [orc]}
            sensed: {prey: orc}
            agents: {g: {plan: "work, sense"}, t: {plan: [], domain: thief.htn.yaml}}
            takes: {hit: 2}
            story:
              - wait: 1
              - reload: true
              - doing: {g: [hit(orc)]}
              - set: {t: {loot: 1}}
              - wait: 1.9
              - doing: {g: [hit(orc)]}
              - wait: 0.5
              - began: {g: [work, hit(orc), hit(orc)]}
              - values: {world: {wood: 1}, t: {loot: 1}}""")], [
            ("start", "work"), ("succeed", "work"), ("start", "hit(orc)"), ("start", "hit(orc)"),
            ("succeed", "hit(orc)")])

    def test_a_step_that_does_not_begin_again_after_a_reload_is_stopped(self) -> None:
        steps = self.steps("""
            agents: {g: {plan: idle}}
            takes: {idle: forever, hide: forever}
            story: [wait: 1, reload: true, order: {g: hide}, wait: 1, doing: {g: [hide]}]""")
        self.assertEqual([step[1:] for step in steps],
                         [("start", "idle"), ("stop", "idle"), ("start", "hide")])

    def test_a_push_lasts_for_its_own_story(self) -> None:
        scene = """
            agents: {g: {plan: live}}
            takes: {idle: forever%s}
            story: """
        self.passes(
            scene % ", dance: forever" + """[wait: 1, push: camp2.htn.yaml, sense: {music: true},
                    wait: 1, reload: true, wait: 1, began: {g: [idle, dance, dance]}]""",
            scene % "" + "[wait: 1, doing: {g: [idle]}, push: camp2.htn.yaml]")

    def test_a_seed_decides_the_draws(self) -> None:
        def draws(seed: int) -> list[tuple[float, str, str]]:
            return self.steps(f"agents: {{g: {{plan: whim, repeat: true, seed: {seed}}}}}\n"
                              "story: [wait: 6]")
        self.assertEqual(draws(1), draws(1))
        self.assertNotEqual(draws(1), draws(2))

    def test_the_objective_and_the_budget_reach_the_runner(self) -> None:
        self.passes("""
            objective: cheapest
            agents: {g: {plan: commute}}
            story: [wait: 1, began: {g: [work]}]""", """
            agents: {g: {plan: count(5000)}}
            story: [wait: 1, began: {g: [work]}]""")
        run = self.htn("test", "t.yaml", "--max-steps", "2000", status=1)
        self.assertRegex(run.stdout, "(?s)failed: s1\n.*g: budget exhausted.*1 passed, 1 failed")

    def test_a_failed_check_shows_the_timeline_up_to_its_line(self) -> None:
        file = self.file("""
            agents: {g: {plan: "work, idle"}}
            takes: {idle: 2}
            story:
              - wait: 1
              - began: {g: [work, hide]}
              - wait: 2
              - doing: {g: [idle]}""")
        self.assertEqual(self.htn("test", file, status=1).stdout, textwrap.dedent("""\
            t.yaml:8:9: failed: s0
              at 1.0 s:
                what g began
                  expected: [work, hide]
                  actual:   [work, idle]
              timeline:
                 0.1  g: plan [work, idle]
                 0.1  g: start work
                 0.1  g: succeed work
                 0.2  g: start idle
                 1.0  - began: {g: [work, hide]}
            0 passed, 1 failed
            """))
        run = self.htn("play", file, status=1)
        self.assertIn("2.1  g: succeed idle", run.stdout)
        self.assertRegex(run.stderr, r"(?s)^t.yaml:8:9: failed.*t.yaml:10:9: .*actual:   \[\]\n$")

    def test_an_error_from_the_runner_fails_the_story_and_names_the_real_file(self) -> None:
        run = self.htn("test", self.file("agents: {g: {plan: split}}\nstory: [wait: 1]"), status=1)
        self.assertRegex(run.stdout, r"the runner reports: .*camp.htn.yaml:27:")
        self.assertNotIn("story-", run.stdout)

    def test_a_mistake_does_not_stop_the_other_stories(self) -> None:
        file = self.file("agents: {g: {plan: lvie}}\nstory: [wait: 1]",
                         "agents: {g: {plan: live}}\nstory: [wait: 1]")
        for command, output in (("test", "1 passed, 1 failed"), ("play", "start idle")):
            run = self.htn(command, file, status=2)
            self.assertRegex(run.stderr, "^t.yaml:4:24: error: .*did you mean 'live'")
            self.assertIn(output, run.stdout)

    def test_domains_that_clash_are_a_mistake(self) -> None:
        self.write("thief.htn.yaml", THIEF.replace("wood: int", "wood: float"))
        file = self.file("agents: {t: {plan: steal, domain: thief.htn.yaml}}\nstory: [wait: 1]")
        self.assertRegex(self.htn("test", file, status=2).stderr, r"^t.yaml:3:\d+: error: .*wood")

    def test_play_chooses_a_story_by_name(self) -> None:
        file = self.file("agents: {g: {plan: work}}\nstory: [wait: 1]",
                         "agents: {g: {plan: hide}}\nstory: [wait: 1]", "plan: live\nexpect: []")
        run = self.htn("play", file, "--case", "s1")
        self.assertIn("start hide", run.stdout)
        self.assertNotIn("work", run.stdout)
        self.assertIn("has no 'story'", self.htn("play", file, "--case", "s2", status=2).stderr)
        self.assertIn("no story is called", self.htn("play", file, "--case", "x", status=2).stderr)

    def test_methods_that_a_story_may_choose_are_not_called_unchosen(self) -> None:
        self.domain("camp.htn.yaml")
        run = self.htn("test", self.file("agents: {g: {plan: whim}}\nstory: [wait: 1]",
                                         "plan: live\nexpect: [idle]"))
        self.assertIn("chose 1 of 12 methods; stories are not counted", run.stdout)
        self.assertNotIn("no case chose", run.stdout)


class ServedStories(Stories, harness.Served):
    def test_a_story_neither_uses_nor_changes_the_servers_domains(self) -> None:
        live = self.write("live.yaml", "{domain: camp, actions: {nap: {}}}")
        listed = self.htn("push", live).stdout
        versions = self.htn("get", "camp").stdout
        self.test_a_push_lasts_for_its_own_story()
        self.test_a_failed_check_shows_the_timeline_up_to_its_line()
        self.assertEqual(self.htn("list").stdout, listed)
        self.assertEqual(self.htn("get", "camp").stdout, versions)

    def test_a_missing_server_is_not_a_failed_check(self) -> None:
        self.server = ("--server", f"unix:{self.folder}/none.sock")
        run = self.htn("test", self.file("agents: {g: {plan: live}}\nstory: [wait: 1]"), status=2)
        self.assertIn("is htnd running?", run.stderr)
