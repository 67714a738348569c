"""htn plan and htn bench, which must behave alike in-process and through a server."""
import json
import subprocess
from typing import Any

import harness

DOMAIN = """\
domain: yard
types:
  Mood: [calm, angry]
  Unit: object
state:
  n: int
world:
  price[Unit]: int = 1
sensed:
  far[Unit]: float
actions:
  report(int i, float f, bool b, vec3 p, Mood m, Unit u):
    by: u
    meta: {clip: wave}
  nap: {}
  spend:
    when: n > 0
  divide:
    effect: n = 1 // n
  buy(Unit u):
    cost: price[u]
  turn(int bit):
    effect: n = n * 2 + bit
  tally:
    effect: n += 1
tasks:
  shop:
    - method: anywhere
      with: Unit u
      do: buy(u)
  scout:
    - method: nearest
      with: Unit u
      score: -far[u]
      do: buy(u)
  rest:
    - method: twice
      do: nap, pause, nap, spend
  count_to(int last):
    - method: done
      when: n >= last
    - method: more
      do: tally, count_to(last)
  endless(int left):
    - method: done
      when: left == 0 and n < 0
    - method: turn
      with: Mood m
      when: left > 0
      do: turn(1 if m == calm else 0), endless(left - 1)
"""

FOUND = '{"plan": "nap"}\n'
NO_PLAN = '{"plan": "spend"}\n'
TOO_LONG = '{"plan": "endless(60)"}\n'
MISTAKEN = '{"plan": "nap", "state": {"n": "many"}}\n'


class Plan(harness.InProcess):
    def setUp(self) -> None:
        super().setUp()
        self.yard = self.domain(self.write("yard.htn.yaml", DOMAIN))

    def plan(self, problem: str, *flags: str, status: int = 0) -> harness.Run:
        return self.htn("plan", self.yard, self.write("p.yaml", problem), *flags, status=status)

    def answer(self, problem: str, *flags: str, status: int = 0) -> Any:
        return json.loads(self.plan(problem, "--format", "json", *flags, status=status).stdout)

    def many(self, command: str, lines: str, *flags: str, status: int = 0) -> harness.Run:
        return self.htn(command, self.yard, self.write("p.jsonl", lines), *flags, status=status)

    def test_text_is_one_step_a_line(self) -> None:
        run = self.plan("plan: nap, buy(木)\nobjects: {Unit: [木]}")
        self.assertEqual((run.stdout, run.stderr), ("nap\nbuy(木)\n", ""))

    def test_json_arguments_are_typed(self) -> None:
        call = "report(9007199254740993, 0.5, true, vec3(1, 2, 3), angry, u) for u in Unit"
        unit = 'say "4\\2"'
        step = {"action": "report", "args": [9007199254740993, 0.5, True, [1, 2, 3], "angry", unit],
                "agent": unit, "meta": {"clip": "wave"}}
        self.assertEqual(
            self.answer(json.dumps({"plan": [call, call], "objects": {"Unit": [unit]}})),
            {"outcome": "found", "steps": [{**step, "waits_for": []}, {**step, "waits_for": [0]}]})

    def test_an_objective_reports_its_total(self) -> None:
        problem = ("plan: shop\nobjective: cheapest\nobjects: {Unit: [a, b]}\n"
                   "state: {price: {a: 5, b: 3}}")
        self.assertRegex(self.plan(problem, "--explain").stderr, "^total: 3\n")
        answer = self.answer(problem)
        self.assertEqual(answer, {"outcome": "found", "steps": [{"action": "buy", "args": ["b"]}],
                                  "value": 3, "proven_best": True})

    def test_standard_input_is_json(self) -> None:
        run = self.htn("plan", self.yard, "-", stdin="{plan: nap}\n" + FOUND, status=2)
        self.assertEqual(run.stdout, "\nnap\n\n")
        self.assertRegex(run.stderr, "^<stdin>:1:2: error: invalid JSON: expected a key")

    def test_no_plan_says_why(self) -> None:
        run = self.plan(NO_PLAN, status=1)
        self.assertEqual(run.stdout, "")
        self.assertRegex(run.stderr, "(?s)^no plan.*n > 0: n is 0")
        self.assertEqual(self.answer(NO_PLAN, status=1), {"outcome": "no_plan", "steps": []})

    def test_missing_facts_are_named(self) -> None:
        problem = "plan: scout\nobjects: {Unit: [a, b]}\nsensed: {far: {a: 1}}"
        self.assertEqual(self.plan(problem, status=2).stderr, "needs facts: far[b]\n")
        self.assertEqual(self.answer(problem, status=2)["missing"],
                         [{"variable": "far", "keys": ["b"]}])

    def test_an_evaluation_error_has_its_place(self) -> None:
        self.assertIn("yard.htn.yaml:19:", self.plan("plan: divide", status=2).stderr)
        self.assertEqual(self.answer("plan: divide", status=2)["outcome"], "error")

    def test_a_pause_leaves_tasks(self) -> None:
        run = self.plan("plan: rest")
        self.assertEqual((run.stdout, run.stderr), ("nap\n", "paused; tasks left: nap, spend\n"))
        self.assertEqual(self.answer("plan: rest")["tasks_left"], ["nap", "spend"])

    def test_each_budget_ends_a_search(self) -> None:
        self.assertEqual(self.plan("plan: count_to(5000)").stdout, "tally\n" * 5000)
        for flag in ("--max-steps", "--max-depth", "--max-bytes"):
            with self.subTest(flag):
                run = self.plan("plan: count_to(5000)", flag, "100", status=3)
                self.assertEqual(run.stdout, "")
                self.assertIn("out of budget", run.stderr)
        answer = self.answer(TOO_LONG, "--time-limit", "0.02", status=3)
        self.assertEqual(answer["outcome"], "budget_exhausted")

    def test_a_time_limit_replaces_the_step_budget(self) -> None:
        self.plan("plan: endless(21)", status=3)
        self.plan("plan: endless(21)", "--time-limit", "100", status=1)

    def test_explain(self) -> None:
        run = self.plan("plan: count_to(1)", "--explain")
        self.assertEqual(run.stdout, "tally\n")
        self.assertIn("+ count_to(1)\n  - method done: n >= last: n is 0", run.stderr)
        attempts = self.answer("plan: count_to(1)", "--explain")["explanation"]["attempts"]
        self.assertEqual([(a["subject"], a["verdict"], a["text"]) for a in attempts[:3]],
                         [("task", "chosen", "count_to(1)"), ("method", "rejected", "done"),
                          ("method", "chosen", "more")])

    def test_a_mistake_has_its_place_in_the_file(self) -> None:
        run = self.plan("plan: nap\nstate:\n  prise: {}\n", status=2)
        self.assertEqual(run.stdout, "")
        self.assertRegex(run.stderr, "^p.yaml:3:3: error: .*did you mean 'price'")
        self.assertRegex(self.plan("plan: [nap", status=2).stderr, r"^p.yaml:\d+:\d+: error: ")

    def test_unreadable_problems_are_named(self) -> None:
        (self.folder / "folder.jsonl").mkdir()
        for name in ("none.yaml", "none.jsonl", ".", "folder.jsonl", self.write("e.jsonl", "\n")):
            with self.subTest(name):
                run = self.htn("plan", self.yard, name, status=2)
                self.assertEqual(run.stdout, "")
                self.assertTrue(run.stderr.startswith(f"{name}: error: "), run.stderr)

    def test_many_problems_keep_their_order(self) -> None:
        lines = FOUND + "\r\n" + MISTAKEN + "{\n" + NO_PLAN + FOUND.strip()
        run = self.many("plan", lines, "--format", "json", status=2)
        self.assertEqual([json.loads(line)["outcome"] for line in run.stdout.splitlines()],
                         ["found", "error", "error", "no_plan", "found"])
        self.assertRegex(run.stderr, "^p.jsonl:3:32: error: ")
        self.assertIn("p.jsonl:5: no plan\n", run.stderr)
        self.assertEqual(self.many("plan", lines, status=2).stdout, "nap\n\n\n\n\nnap\n\n")

    def test_the_worst_status_wins(self) -> None:
        self.many("plan", NO_PLAN + FOUND, status=1)
        self.many("plan", TOO_LONG + NO_PLAN, "--max-steps", "1000", status=3)
        self.many("plan", MISTAKEN + TOO_LONG, "--max-steps", "1000", status=2)

    def test_standard_input_is_answered_line_by_line(self) -> None:
        command = [str(harness.PROGRAMS / "htn"), "plan", self.yard, "-", *self.server]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
                              bufsize=1, cwd=self.folder) as htn:
            assert htn.stdin is not None and htn.stdout is not None
            htn.stdin.write(FOUND)
            self.assertEqual(htn.stdout.readline(), "nap\n")

    def test_bench_counts_what_it_times(self) -> None:
        lines = FOUND + NO_PLAN + '{"plan": "shop, nap, nap", "objects": {"Unit": ["a"]}}\n'
        report = json.loads(self.many("bench", lines, "--no-cache", "--format", "json").stdout)
        self.assertGreater(report["ns_per_plan"], 0)
        self.assertGreaterEqual(report["trials"], 3)
        self.assertEqual(report["outcomes"], {"found": 2, "no_plan": 1})
        self.assertAlmostEqual(report["mean_steps"], 4 / 3)

    def test_bench_does_not_pass_off_bad_problems(self) -> None:
        self.assertIn("p.jsonl:2:", self.many("bench", FOUND + MISTAKEN, status=2).stderr)
        run = self.many("bench", TOO_LONG, "--max-steps", "1000", status=3)
        self.assertRegex(run.stdout, r"^ns_per_plan: \d")
        self.assertIn("budget_exhausted", run.stderr)


class ServedPlan(Plan, harness.Served):
    def test_bench_fills_a_batch_for_each_world(self) -> None:
        script = '{"plan": "buy(u) for u in Unit", "objects": {"Unit": ["a", "b"]}}\n'
        run = self.many("bench", FOUND + script + NO_PLAN, "--batch", "10", "--format", "json")
        report = json.loads(run.stdout)
        self.assertEqual(report["outcomes"], {"found": 15, "no_plan": 5})
        self.assertEqual(report["mean_steps"], (5 + 2 * 10) / 20)
