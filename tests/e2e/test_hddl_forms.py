"""HDDL as people write it: forms beyond the competition's, and the warnings of `htn check`."""
import json
import re

import harness
from test_hddl import COURIER, FLOUR, domain_of, problem_of

FALCONRY = """(:types perch post mitt - perch) (:predicates (on ?p - perch)) (:task recall)
    (:method whistle :task (recall) :ordered-subtasks (land glove))
    (:action land :parameters (?p - perch) :effect (on ?p))
    (:action wash :parameters (?m - mitt))"""
CAMP = """(:types tool weapon) (:predicates (sharp ?t - tool) (drawn ?w - weapon))
    (:action chop :parameters (?t - tool) :precondition (sharp ?t))
    (:action strike :parameters (?w - weapon) :precondition (drawn ?w))"""


class Forms(harness.InProcess):
    def files(self, domain: str, problem: str) -> tuple[str, str]:
        return self.write("d.hddl", domain_of(domain)), self.write("p.hddl", problem_of(problem))

    def assert_plans(self, domain: str, problem: str, steps: str) -> None:
        files = self.files(domain, problem)
        for objective in ("any", "first", "cheapest"):
            run = self.htn("plan", *files, "--objective", objective)
            self.assertEqual(" ".join(run.stdout.splitlines()), steps, objective)
        self.htn("verify", *files, "-", stdin=self.htn("plan", *files, "--format=ipc").stdout)

    def refusal(self, domain: str, problem: str) -> str:
        return self.htn("plan", *self.files(domain, problem), status=2).stderr

    def assert_warns(self, domain: str, *messages: str) -> None:
        """The domain has a ^ at the place of each warning."""
        text = domain_of(domain)
        places = [f"{number}:{mark.start() - count + 1}"
                  for number, line in enumerate(text.split("\n"), 1)
                  for count, mark in enumerate(re.finditer(r"\^", line))]
        run = self.htn("check", self.write("d.hddl", text.replace("^", "")))
        found = re.findall(r"(?m)^d\.hddl:(\d+:\d+): warning: (.*)", run.stderr)
        self.assertEqual([place for place, _ in found], places, run.stderr)
        for (_, warning), message in zip(found, messages, strict=True):
            self.assertIn(message, warning)

    def test_the_domain_names_an_object_of_the_problem(self) -> None:
        self.assert_plans(FALCONRY, "(:objects rail glove - perch) (:htn :subtasks (recall))",
                          "land(glove)")
        self.assert_warns(FALCONRY.replace("glove", "^glove").replace("wash", "^wash"),
                          "'glove' is not among the :constants", "'wash' is never used")
        self.assertIn("p.hddl:1:18: error: the domain uses 'glove' on line 3",
                      self.refusal(FALCONRY, "(:htn :subtasks (recall))"))

    def test_the_problem_decides_that_objects_type(self) -> None:
        self.assert_plans(FALCONRY, """(:objects glove - mitt)
            (:htn :ordered-subtasks (and (recall) (wash glove)))""", "land(glove) wash(glove)")
        files = self.files(FALCONRY, "(:objects glove) (:htn :subtasks (recall))")
        self.assertIn("no plan", self.htn("plan", *files, status=1).stderr.lower())

    def test_a_tasks_precondition_and_effect_are_passed_over(self) -> None:
        domain = """(:predicates (dough) (loaf))
            (:task make-bread :precondition ^(loaf) :effect (not (loaf)))
            (:method in-oven :task (make-bread) :ordered-subtasks (bake))
            (:action bake :precondition (dough) :effect (loaf))"""
        self.assert_plans(domain.replace("^", ""),
                          "(:htn :subtasks (make-bread)) (:init (dough)) (:goal (loaf))", "bake")
        self.assert_warns(domain, "of the task 'make-bread' are passed over")

    def test_an_object_of_two_types(self) -> None:
        rest = """(:htn :parameters (?x) :ordered-subtasks (and (chop ?x) (strike ?x)))
            (:init (sharp saw) (sharp hatchet) (drawn bow) (drawn hatchet))"""
        others = "(:objects saw - tool bow - weapon)"
        for constants, objects in (("", "hatchet - tool hatchet - weapon"),
                                   ("", "hatchet - object hatchet - weapon hatchet - tool"),
                                   ("hatchet - tool", "hatchet - weapon"),
                                   ("hatchet - tool hatchet - weapon", "")):
            with self.subTest(constants=constants, objects=objects):
                self.assert_plans(f"{CAMP} (:constants {constants})",
                                  f"{others} (:objects {objects}) {rest}",
                                  "chop(hatchet) strike(hatchet)")

    def test_both_in_one_problem(self) -> None:
        self.assert_plans(CAMP + "(:task t) (:method m :task (t) :subtasks (strike bow))",
                          """(:objects axe - tool axe bow - weapon) (:init (drawn bow) (sharp axe))
                          (:htn :ordered-subtasks (and (t) (chop axe)))""", "strike(bow) chop(axe)")

    def test_the_cost_function_has_another_name(self) -> None:
        files = self.files("""(:functions (coins-spent) (toll) - number)
            (:action cross :effect (and (increase (coins-spent) 2) (increase (COINS-SPENT) (toll))))
            """, """(:htn :subtasks (cross)) (:init (= (coins-spent) 0) (= (toll) 0.5))
            (:metric minimize (coins-spent))""")
        run = self.htn("plan", *files, "--objective=cheapest", "--format=json")
        self.assertEqual(json.loads(run.stdout)["value"], 2.5)

    def test_other_uses_of_numbers_are_refused_as_such(self) -> None:
        for part in (":precondition (<= 1 (oil))", ":precondition (not (> (oil) 0))",
                     ":precondition (= (oil) 0)", ":effect (decrease (oil) 1)",
                     ":effect (assign (oil) 1)", ":effect (increase (oil) (oil))",
                     ":effect (increase (oil) (* 2 (wick)))",
                     ":effect (and (increase (oil) 1) (increase (wick) 1))"):
            with self.subTest(part):
                self.assertRegex(
                    self.refusal(f"(:functions (oil) (wick)) (:action burn {part})", ""),
                    r"\Ad.hddl:2:\d+: error: numeric conditions and effects are not read")

    def test_typeof_is_sortof(self) -> None:
        self.assert_plans("""(:types cat dog) (:action pat :parameters (?x)
            :precondition (typeof ?x - dog))""", """(:objects tom - cat rex - dog)
            (:htn :parameters (?x) :subtasks (pat ?x))""", "pat(rex)")
        self.assert_plans("(:predicates (typeof ?x ?y)) (:constants a b)"
                          "(:action go :precondition (typeof a b))",
                          "(:htn :subtasks (go)) (:init (typeof a b))", "go")

    def test_objects_that_differ_only_in_case_are_refused(self) -> None:
        self.assertIn("p.hddl:2:13: error: 'A' differs only in letter case from 'a' on line 2",
                      self.refusal("", "(:objects a A) (:htn :subtasks ())"))
        self.assertIn("d.hddl:2:15: error: 'A' differs", self.refusal("(:constants a A)", ""))

    def test_a_plan_with_arguments_in_brackets(self) -> None:
        files = self.write("d.hddl", COURIER), self.write("p.hddl", FLOUR)
        plan = self.htn("plan", *files, "--format=ipc").stdout
        for comma in (",", ", "):
            written = re.sub(r"(?m)^(\d+ \S+) (.*?)(?= ->|$)",
                             lambda call: f"{call[1]}[{comma.join(call[2].split())}]", plan)
            self.assertIn(f"2 drive[red-van{comma}depot", written)
            self.htn("verify", *files, "-", stdin=written)
            self.htn("verify", *files, "-", stdin=written.replace("mill]", "inn]"), status=1)

    def test_warnings(self) -> None:
        self.assert_warns(
            """(:types horse cart) (:predicates (fed ?h - horse) (^shod ?h - horse))
            (:task ^groom :parameters (?h - horse)) (:task tend :parameters (?c - cart))
            (:task ^pace) (:method again :task (pace) :subtasks (pace))
            (:method mixed-up :parameters (?c - cart) :task (tend ?c) :subtasks ^(feed ?c))
            (:method odd :parameters (?c - cart) :task (tend ?c) :precondition (fed ^?c))
            (:action feed :parameters (?h - horse) :precondition (and (fed ?h) ^(not (fed ?h))))""",
            "'shod' is never used", "the task 'groom' has no method", "'pace' can never finish",
            "'?c' is a cart, and is never a horse", "does not fit the declaration of 'fed'",
            "the action 'feed' can never run")

    def test_left_recursion_earns_no_warning(self) -> None:
        self.assert_warns("""(:task t) (:action a) (:method stop :task (t))
            (:method more :task (t) :ordered-subtasks (and (t) (a)))""")
