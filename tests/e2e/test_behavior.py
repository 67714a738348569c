"""The keys of docs/behavior.md, --plans, and files as editors save them, through htn."""
import json

import harness

STORIES = harness.ROOT / "examples" / "stories"
RUIN = """
domain: ruin
types: {Item: object}
state: {ammo: int}
world: {"claimed[Item]": bool}
actions:
  idle: {}
  taunt: {optional: true, when: ammo > 5}
  cover: {when: ammo >= 0}
  fetch(Item i): {}
tasks:
  scavenge:
    - {method: fetch, with: Item i, holds: "claimed[i]", do: "taunt, fetch(i)", alongside: cover}
    - {method: idle, do: idle}
"""
PROBLEM = '{"plan": "scavenge", "objects": {"Item": ["axe", "épée🗡"]}}'


class Behavior(harness.InProcess):
    def setUp(self) -> None:
        super().setUp()
        self.ruin = self.domain(self.write("ruin.htn.yaml", RUIN))
        self.write("p.json", PROBLEM)

    def test_the_stories_of_the_language_pass(self) -> None:
        file = STORIES / "language.test.yaml"
        self.domain(STORIES / "language.htn.yaml")
        self.assertIn(f"{file.read_text().count('- name:')} passed, 0 failed",
                      self.htn("test", file).stdout)

    def test_text_has_each_plan_and_what_it_holds(self) -> None:
        run = self.htn("plan", self.ruin, "p.json", "--plans", "9")
        self.assertEqual(run.stdout, 'fetch(axe)\n\nfetch(épée🗡)\n\nidle\n')
        self.assertEqual(run.stderr.splitlines(), [
            "alongside step 1: cover", "held through step 1: claimed[axe]",
            "plan 2: alongside step 1: cover", "plan 2: held through step 1: claimed[épée🗡]"])
        run = self.htn("plan", self.ruin, "-", "--plans", "2", stdin=PROBLEM)
        self.assertEqual(run.stdout, 'fetch(axe)\n--\nfetch(épée🗡)\n\n')

    def test_json_has_each_plan_and_what_it_holds(self) -> None:
        run = self.htn("plan", self.ruin, "p.json", "--plans", "3", "--format", "json")
        answer = json.loads(run.stdout)
        self.assertEqual(answer["alongside"],
                         [{"action": "cover", "args": [], "first_step": 0, "last_step": 0}])
        self.assertEqual(answer["holds"],
                         [{"variable": "claimed", "keys": ["axe"], "last_step": 0}])
        self.assertEqual(answer["more_plans"][1],
                         {"outcome": "found", "steps": [{"action": "idle", "args": []}]})

    def test_an_hddl_problem_has_more_plans(self) -> None:
        domain = self.domain(self.write("d.hddl", """(define (domain d) (:types spot)
            (:task visit :parameters (?s - spot))
            (:method m :parameters (?s - spot) :task (visit ?s) :ordered-subtasks (go ?s))
            (:action go :parameters (?s - spot)))"""))
        problem = self.write("p.hddl", """(define (problem p) (:domain d) (:objects a b c - spot)
            (:htn :parameters (?s - spot) :ordered-subtasks (visit ?s)) (:init))""")
        run = self.htn("plan", domain, problem, "--plans", "5")
        self.assertEqual(sorted(run.stdout.split()), ["go(a)", "go(b)", "go(c)"])

    def test_a_bad_count_of_plans_is_refused(self) -> None:
        for flags in (["0"], ["1001"], ["1.5"], ["2", "--format", "ipc"]):
            run = self.htn("plan", self.ruin, "p.json", "--plans", *flags, status=2)
            self.assertIn("--plans", run.stderr)

    def test_an_explanation_names_what_the_keys_ruled_out(self) -> None:
        def explain(state: str) -> str:
            problem = f"{{plan: scavenge, objects: {{Item: [axe, rope]}}, state: {state}}}"
            return self.htn("plan", self.ruin, self.write("p.yaml", problem), "--explain").stderr

        self.assertRegex(explain("{claimed: [axe]}"),
                         r"- method fetch with i = axe: claimed\[i\] is held already")
        self.assertRegex(explain("{}"), r"- taunt: ammo > 5: ammo is 0; it is optional")
        self.assertRegex(explain("{ammo: -1}"), "i = axe: cover, alongside, needs ammo >= 0: ammo")

    def test_utf16_reads_as_its_utf8_twin(self) -> None:
        tests = ("domain: ruin.htn.yaml\ncases:\n  - {name: n, plan: scavenge, "
                 "objects: {Item: [é]}, expect: [fetch(é)]}\n")
        expected = self.htn("plan", self.ruin, "p.json").stdout
        version = self.htn("list").stdout if self.server else ""
        for encoding in ("utf-16-le", "utf-16-be"):
            for name, text in [("ruin.htn.yaml", RUIN), ("p.json", PROBLEM), ("t.yaml", tests),
                               ("p.jsonl", f"{PROBLEM}\r\n{PROBLEM}\r\n")]:
                (self.folder / name).write_bytes(f"\ufeff{text}".encode(encoding))
            domain = self.domain("ruin.htn.yaml")
            self.assertEqual(self.htn("list").stdout if self.server else "", version)
            self.assertEqual(self.htn("plan", domain, "p.json").stdout, expected)
            self.assertEqual(self.htn("plan", domain, "p.jsonl").stdout, f"{expected}\n" * 2)
            self.assertIn("1 passed, 0 failed", self.htn("test", "t.yaml").stdout)
        (self.folder / "p.json").write_bytes(f"\ufeff{PROBLEM}".encode("utf-16-le")[:-1])
        self.assertIn("UTF-16", self.htn("plan", domain, "p.json", status=2).stderr)

    def test_curly_quotes_around_an_id_get_one_warning(self) -> None:
        def warnings(*arguments: str, stdin: str = "") -> list[str]:
            lines = self.htn(*arguments, stdin=stdin).stderr.splitlines()
            return [line.split(" become")[0] for line in lines if "warning" in line]

        self.write("p.yaml", "plan: scavenge\nobjects: {Item: [“axe”]}\nstate: {claimed: [“axe”]}")
        self.assertEqual(warnings("plan", self.ruin, "p.yaml"),
                         ["p.yaml:2:18: warning: the curly quotes in '“axe”'"])
        line = PROBLEM.replace("axe", "‘axe’") + "\n"
        self.assertEqual(len(warnings("plan", self.ruin, "-", stdin=line * 3)), 1)
        self.write("t.yaml", "domain: ruin.htn.yaml\ncases:\n  - name: “two words”\n"
                   "    agents: {g: {plan: scavenge}}\n    story: [add: {Item: [“axe”]}, wait: 1]")
        for command in ("test", "play"):
            self.assertEqual(warnings(command, "t.yaml"),
                             ["t.yaml:5:26: warning: the curly quotes in '“axe”'"])


class ServedBehavior(Behavior, harness.Served):
    pass
