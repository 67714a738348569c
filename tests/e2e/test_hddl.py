"""HDDL through the tool, in-process and through a server."""
import json
import os
import re
import subprocess
import sys

import harness

COURIER = (harness.EXAMPLES / "courier.hddl").read_text(encoding="utf-8")
FLOUR = (harness.EXAMPLES / "courier.problem.hddl").read_text(encoding="utf-8")
ROUND = """drive(red-van, depot, mill)
load(flour, red-van, mill)
drive(red-van, mill, inn)
unload(flour, red-van, inn)
drive(red-van, inn, depot)
"""
OBJECTIVES = ("any", "first", "cheapest", "likeliest", "best_utility")


def domain_of(body: str) -> str:
    return f"(define (domain d)\n{body})"


def problem_of(body: str) -> str:
    return f"(define (problem p) (:domain other)\n{body})"


class Planning(harness.InProcess):
    def plan(self, domain: str, problem: str, *flags: str, status: int = 0) -> harness.Run:
        name = self.domain(self.write("d.hddl", domain))
        return self.htn("plan", name, self.write("p.hddl", problem), *flags, status=status)

    def assert_plans(self, domain: str, problem: str, steps: str | None) -> None:
        """Under each way of searching: these are the only steps, or there is no plan."""
        for objective in OBJECTIVES[:3]:
            run = self.plan(domain_of(domain), problem_of(problem), "--objective", objective,
                            status=1 if steps is None else 0)
            self.assertEqual(" ".join(run.stdout.splitlines()), steps or "", objective)

    def test_every_objective_plans(self) -> None:
        for objective in OBJECTIVES:
            self.assertEqual(self.plan(COURIER, FLOUR, "--objective", objective).stdout, ROUND)

    def test_costs_come_from_functions(self) -> None:
        roads = ("(road depot inn) (= (miles depot inn) 0.5) (road inn mill) (= (miles inn mill) 1)"
                 "(at flour mill)")
        run = self.plan(COURIER, FLOUR.replace("(at flour mill)", roads), "--objective=cheapest",
                        "--format=json")
        self.assertEqual(json.loads(run.stdout)["value"], 0.5 + 1 + 2 + 4)

    def test_files_as_they_are_saved_give_the_same_plan(self) -> None:
        for newline in ("\r\n", "\r"):
            for name, text in (("d.PDDL", COURIER), ("p.PDDL", FLOUR)):
                text = text.replace("- ", "-").replace("\n", newline) + "; caf"
                (self.folder / name).write_bytes(b"\xef\xbb\xbf" + text.encode() + b"\xe9")
            self.assertEqual(self.htn("plan", self.domain("d.PDDL"), "p.PDDL").stdout, ROUND)

    def test_names_match_in_any_case_and_keep_their_spelling(self) -> None:
        self.assert_plans(
            """(:ACTION Go :Parameters (?X - GO) :precondition (go ?x))
               (:predicates (GO ?x - go) (when) (increase ?x)) (:types Go) (:constants gO - go)
               (:action stop :precondition (when) :effect (increase go))""",
            "(:objects GO - object) (:init (Go go) (when)) (:goal (increase go))"
            "(:htn :ordered-tasks (and (gO Go) (STOP)))", "Go(gO) stop")

    def test_every_spelling_of_a_network(self) -> None:
        for network in (":ordered-subtasks (and (a) (b))", ":ordered-tasks (and (x (a)) (b))",
                        ":subtasks (and (y (b)) (x (a))) :ordering (< x y) :constraints ()",
                        ":tasks (and (y (b)) (x (a))) :order (and (x < y) (< x y)) :effect ()"):
            self.assert_plans(f"(:action a) (:action b) (:task t) (:method m :task (t) {network})",
                              "(:htn :tasks (t))", "a b")
            self.assert_plans("(:action a) (:action b)", f"(:htn {network})", "a b")

    def test_subtasks_in_no_order(self) -> None:
        self.assert_plans("""(:predicates (swept)) (:action mop :precondition (swept))
            (:action sweep :effect (swept))""", "(:htn :subtasks (and (mop) (sweep)))", "sweep mop")

    def test_conditions_of_effects_see_the_state_before(self) -> None:
        domain = """(:predicates (on ?x) (kept))
            (:action flip :effect (and (kept) (not (kept)) (forall (?x) (and
               (when (on ?x) (not (on ?x))) (when (not (on ?x)) (on ?x))))))"""
        start = "(:objects a b) (:init (on a)) (:htn :subtasks (flip))"
        self.assert_plans(domain, start + "(:goal (and (kept) (not (on a)) (on b)))", "flip")
        self.assert_plans(domain, start + "(:goal (on a))", None)

    def test_types_with_several_parents_and_arguments_of_the_wrong_type(self) -> None:
        domain = """(:types duck - flier duck - swimmer fish - swimmer stone)
            (:action swim :parameters (?x - swimmer))
            (:action rest :parameters (?x - (either flier stone)))
            (:task live :parameters (?x))
            (:method both :parameters (?x) :task (live ?x)
               :ordered-subtasks (and (swim ?x) (rest ?x)))"""
        objects = "(:objects cod - fish owl - flier teal - duck flint - stone)"
        self.assert_plans(domain, objects + "(:htn :parameters (?x) :subtasks (live ?x))",
                          "swim(teal) rest(teal)")
        for call in ("(live cod)", "(swim owl)", "(swim flint)", "(rest cod)"):
            self.assert_plans(domain, objects + f"(:htn :subtasks {call})", None)

    def test_the_initial_networks_parameters_are_chosen_to_meet_the_goal(self) -> None:
        self.assert_plans(
            "(:predicates (red ?x) (held ?x)) (:action take :parameters (?x) :effect (held ?x))",
            """(:objects a b c) (:init (red b) (red c))
               (:htn :parameters (?x) :subtasks (take ?x) :constraints (not (= ?x b)))
               (:goal (exists (?y) (and (held ?y) (red ?y))))""", "take(c)")

    def test_many_parameters(self) -> None:
        variables = " ".join(f"?x{i}" for i in range(200))
        self.assert_plans(f"(:action a :parameters ({variables}))",
                          f"(:objects o) (:htn :parameters ({variables}) :tasks (a {variables}))",
                          f"a({', '.join('o' * 200)})")

    def test_an_empty_network_has_an_empty_plan(self) -> None:
        run = self.plan(domain_of(""), problem_of("(:htn :subtasks ())"), "--format=ipc")
        self.assertEqual(run.stdout, "==>\nroot\n<==\n")

    def test_a_problem_by_name_and_test_cases(self) -> None:
        by_name = {"plan": "DELIVER(flour, inn)",
                   "objects": {"van": ["red-van"], "parcel": ["flour"], "Place": ["mill", "inn"]},
                   "state": {"at": [["red-van", "depot"], ["flour", "mill"]],
                             "road": [["depot", "mill"], ["mill", "inn"], ["inn", "depot"]]}}
        name = self.domain(self.write("d.hddl", COURIER))
        self.assertEqual(self.htn("plan", name, "-", stdin=json.dumps(by_name)).stdout,
                         ROUND + "\n")
        cases = [{"name": "by name", "expect": ROUND.splitlines(), **by_name},
                 {"name": "as text", "expect": ROUND.splitlines(), "hddl": FLOUR},
                 {"name": "cut off", "expect": "no_plan",
                  "hddl": FLOUR.replace("(road inn depot)", "")}]
        tests = self.write("t.json", json.dumps({"domain": "d.hddl", "cases": cases}))
        self.assertIn("chose 3 of 3 methods\n3 passed", self.htn("test", tests).stdout)

    def test_calls_by_name_may_have_hyphens(self) -> None:
        self.write("d.hddl", domain_of("(:constants a-b) (:action look-at :parameters (?x))"))
        tests = self.write("t.yaml", "domain: d.hddl\ncases:\n"
                           "- {name: n, plan: look-at(a-b), expect: [look-at(a-b)]}")
        self.domain("d.hddl")
        self.assertIn("1 passed", self.htn("test", tests).stdout)

    def test_a_yaml_domain_has_a_decomposition_too(self) -> None:
        name = self.domain(self.write("d.htn.yaml", """
            domain: d
            actions: {wait(int n): {}}
            tasks: {idle: [{method: twice, do: "wait(1), wait(2)"}]}"""))
        run = self.htn("plan", name, self.write("p.yaml", "plan: idle"), "--format=ipc")
        self.assertEqual(run.stdout, "==>\n1 wait 1\n2 wait 2\nroot 0\n0 idle -> twice 1 2\n<==\n")
        self.assertIn("p.hddl:1:1: error: an HDDL problem needs an HDDL domain",
                      self.htn("plan", name, self.write("p.hddl", FLOUR), status=2).stderr)


class PlanningOnAServer(Planning, harness.Served):
    def test_an_object_of_two_types_belongs_among_the_constants(self) -> None:
        run = self.plan(COURIER, FLOUR.replace("inn - place", "inn - place inn - van"), status=2)
        self.assertIn("'inn' is already a place; declare it with its types among", run.stderr)

    def test_batches(self) -> None:
        name = self.domain(self.write("d.hddl", COURIER))
        with_choice = FLOUR.replace(":ordered-subtasks (deliver flour",
                                    ":parameters (?p - parcel) :subtasks (deliver ?p")
        lines = "\n".join(json.dumps({"hddl": text}) for text in (FLOUR, with_choice))
        run = self.htn("bench", name, "-", "--batch=3", "--format=json", stdin=lines)
        report = json.loads(run.stdout)
        self.assertEqual((report["outcomes"], report["mean_steps"]), ({"found": 6}, 5))


class Mistakes(harness.InProcess):
    """In each text, ^ marks the place that the error must name."""

    def assert_refused(self, file: str, text: str, message: str, *command: str) -> None:
        before = text[:text.index("^")].split("\n")
        self.write(file, text.replace("^", ""))
        errors = self.htn(*command, file, status=2).stderr
        self.assertIn(f"{file}:{len(before)}:{len(before[-1]) + 1}: error: {message}", errors)
        self.assertEqual(errors.count(": error: "), 1, errors)

    def test_in_a_files_form(self) -> None:
        for text, message in (
                ("^", "the file is empty"),
                ("(define (domain d) ^(:types a", "this '(' is never closed"),
                ("(define (domain d))^)", "this ')' closes nothing"),
                ("(define (domain d)) ^(:action a)", "this follows the end of 'define'"),
                ("(define ^(problem p))", "expected (domain NAME)"),
                ("(define (domain ^a/b))", "expected a domain name"),
                ("(define (domain é) (:types a^\u00a0b))", "unexpected character '<U+00A0>'"),
                ("(^\0d\0e\0", "this is not UTF-8 text"),
                ("(" * 128 + "^" + "(" * 100000, "lists are nested deeper than the limit"),
                ("^" + "x" * 257, "'xxx")):
            with self.subTest(message):
                self.assert_refused("d.hddl", text, message, "check")

    def test_in_a_domain(self) -> None:
        known = "(:types block) (:predicates (on ?x)) (:task t) (:action a)\n"
        method = "(:method m :task (t) "
        for body, message in (
                (method + ":subtasks (x (a)) :ordering ^(< x x))", "the ordering has a cycle"),
                (method + ":subtasks (x (a)) :ordering (< x ^y))", "no subtask has the label 'y'"),
                (method + ":ordered-tasks (and (x (a)) (^x (a))) :order ())", "two subtasks have"),
                (method + ":subtasks ^(a b))", "'a' takes 0 arguments, but here it has 1"),
                (method + ":subtasks (^b))", "unknown task or action 'b'"),
                (method + "^:effect (on x))", "':effect' is not supported in a method"),
                (method + ":tasks () ^:subtasks ())", "':subtasks' repeats an earlier part"),
                ("(:method ^m)", "the method 'm' needs a :task"),
                ("(:method m :task ^(a))", "this is an action"),
                ("(:task ^A)", "'A' is also declared on line 2"),
                ("(:action b :parameters (?x - ^blok))",
                 "unknown type 'blok'; did you mean 'block'"),
                ("(:action b :parameters (^x))", "expected a variable"),
                ("(:action b :parameters (?x ^?X))", "two parameters are named '?X'"),
                ("(:action b :parameters (?x ^-))", "a type must follow '-'"),
                ("(:action b :precondition (on ^?x))", "'?x' is not declared"),
                ("(:action b :precondition (^off))", "unknown predicate 'off'"),
                ("(:action b :precondition ^(not))", "'not' takes 1 operand"),
                ("(:action b :precondition ^(< (f) 1))", "numeric conditions and effects"),
                ("(:action b :effect (increase ^(fuel) 1))", "numeric conditions and effects"),
                ("(:action b :effect (increase (total-cost) ^-1))", "expected a number from 0"),
                ("(:types ^x - y y - x)", "'x' is its own ancestor"),
                ("(:predicates (^on))", "'on' is declared otherwise on line 2"),
                ("(:predicates (^p ?a ?b ?c ?d ?e ?f ?g ?h ?i))", "'p' has more parameters than"),
                ("(:task u :parameters (^" + "?x " * 257 + "))", "more variables than the limit"),
                ("(^:derived (p) (q))", "expected :requirements, :types")):
            with self.subTest(message):
                self.assert_refused("d.hddl", domain_of(known + body), message, "check")

    def test_effects_that_would_be_too_large_written_out(self) -> None:
        atoms = "(p)" * 300
        self.write("d.hddl", domain_of(
            f"(:predicates (p)) (:action a :effect (when (and {atoms}) (and {atoms})))"))
        self.assertIn("more terms than the limit", self.htn("check", "d.hddl", status=2).stderr)

    def test_in_a_problem(self) -> None:
        self.write("d.hddl", COURIER)
        for old, new, message in (
                ("(at flour mill)", "(at flour ^mil)", "unknown object 'mil'; did you mean 'mill'"),
                ("(at flour mill)", "^(at flour)", "'at' takes 2 arguments, but here it has 1"),
                ("inn - place", "inn - place depot - ^vann", "unknown type 'vann'"),
                ("(miles mill inn) 2", "(miles mill inn) ^far", "expected a number"),
                ("(:goal", "(:constraints ^(always (at flour inn))) (:goal", "constraints on")):
            with self.subTest(message):
                self.assert_refused("p.hddl", FLOUR.replace(old, new), message, "plan", "d.hddl")
        self.assert_refused("p.hddl", "^" + problem_of(""), "there is nothing to plan", "plan",
                            "d.hddl")
        self.assert_refused("p.yaml", f"{{hddl: {json.dumps(FLOUR)},\n ^plan: go}}",
                            "'plan' cannot stand beside 'hddl'", "plan", "d.hddl")


class Verifying(harness.InProcess):
    def setUp(self) -> None:
        super().setUp()
        self.files = (self.write("d.hddl", COURIER), self.write("p.hddl", FLOUR))
        self.plan = self.htn("plan", *self.files, "--format=ipc").stdout

    def verdict(self, plan: str, status: int) -> str:
        return self.htn("verify", *self.files, self.write("plan", plan), status=status).stdout

    def test_other_planners_forms_are_valid(self) -> None:
        for plan in (self.plan, f"a log\n{self.plan}more", self.plan.upper(),
                     "\ufeff" + self.plan.replace("\n", "\r\n\r\n"), self.plan.replace("<==", ""),
                     self.plan.replace("root 0", "root 99\n99 __top -> __top_method 0"),
                     self.plan.replace("load flour red-van mill", "(load flour red-van mill)")):
            self.assertEqual(self.verdict(plan, 0), "valid\n")

    def test_the_first_flaw_is_named(self) -> None:
        drive, load = self.plan.splitlines(keepends=True)[1:3]
        for old, new, line, message in (
                ("==>", "", 1, "there is no plan"),
                ("root 0\n", "", 14, "the plan has no 'root' line"),
                ("4 load", "4 lod", 3, "unknown action 'lod'; did you mean 'load'?"),
                ("4 load flour", "4 load rye", 3, "unknown object 'rye'"),
                ("4 load flour", "4 load", 3, "'load' takes 3 arguments, but here it has 2"),
                ("4 load", "2 load", 3, "the id '2' is already used on line 2"),
                ("6 7", "6 77", 11, "no line has the id '77'"),
                (" -> one-road-on 6 7", "", 11, "'go' is a task, so '->' and a method must follow"),
                ("root 0", "root 0 0", 7, "it has 1 subtask, but the plan gives 2"),
                ("deliver flour inn", "deliver flour mill", 7, "its argument 2 is 'inn'"),
                ("by-van", "by-vans", 8, "no method 'by-vans'; did you mean 'by-van'?"),
                ("1 4 5", "4 1 5", 8, "subtask 1 cannot be load(flour, red-van, mill), since it"),
                ("9 go red-van depot", "9 go red-van inn", 8, "its argument 2 is 'depot'"),
                ("red-van", "flour", 8, "?v must be a van, which 'flour' is not"),
                ("one-road-on 2 3", "already-there", 9, "(at ?v ?to) is false  [d.hddl:25:19]"),
                ("one-road-on 2 3", "one-road-on 2 1", 9, "the id '1' already has a place"),
                (drive + load, load + drive, 3, "puts it next, but the plan has line 2 next"),
                ("root", "99 drive red-van depot mill\nroot", 7, "the root does not lead to it")):
            with self.subTest(message):
                self.assertRegex(self.verdict(self.plan.replace(old, new), 1),
                                 rf"\Aplan:{line}: invalid: .*{re.escape(message)}.*\n\Z")

    def test_a_false_precondition_and_an_unmet_goal(self) -> None:
        self.write("d.hddl", COURIER.replace("(and (in ?p ?v)", "(and (not (in ?p ?v))"))
        self.assertIn("plan:5: invalid: unload(flour, red-van, inn): its precondition fails: "
                      "(not (in ?p ?v))", self.verdict(self.plan, 1))
        self.write("d.hddl", COURIER)
        for goal, why in (("(at flour mill)", "at[flour, mill] should be true but is false"),
                          ("(exists (?v - van) (in flour ?v))", "(exists (?v - van)")):
            self.write("p.hddl", FLOUR.replace("(at flour inn)", goal))
            self.assertIn(f"plan:15: invalid: the goal is not met: {why}",
                          self.verdict(self.plan, 1))

    def test_a_long_and_deep_plan(self) -> None:
        count = 50_000
        self.write("d.hddl", domain_of("""(:predicates (at ?x) (next ?x ?y)) (:task walk)
            (:method on :parameters (?x ?y) :task (walk) :precondition (and (at ?x) (next ?x ?y))
               :ordered-subtasks (and (step ?x ?y) (walk)))
            (:constants n0) (:method end :task (walk) :precondition (at n0))
            (:action step :parameters (?x ?y) :effect (and (not (at ?x)) (at ?y)))"""))
        self.write("p.hddl", problem_of(f"""(:objects {' '.join(f'n{i + 1}' for i in range(count))})
            (:init (at n{count}) {''.join(f'(next n{i + 1} n{i})' for i in range(count))})
            (:htn :subtasks (walk))"""))
        plan = self.htn("plan", *self.files, "--format=ipc", "--time-limit=100").stdout
        self.assertEqual(plan.count(" step "), count)
        self.assertEqual(self.verdict(plan, 0), "valid\n")


class Manual(harness.InProcess):
    def test_its_transcripts_are_true(self) -> None:
        page = (harness.ROOT / "docs" / "hddl.md").read_text(encoding="utf-8")
        transcripts = re.findall(r"(?ms)^```console\n(.*?)^```", page)
        self.assertGreaterEqual(len(transcripts), 3)
        environment = {**os.environ, "PATH": f"{harness.PROGRAMS}:{os.environ['PATH']}"}
        for transcript in transcripts:
            run = subprocess.run("\n".join(re.findall(r"(?m)^\$ (.*)", transcript)), shell=True,
                                 cwd=harness.ROOT, env=environment, text=True, check=False,
                                 stdout=subprocess.PIPE)
            self.assertEqual(run.stdout, re.sub(r"(?m)^\$ .*\n", "", transcript))

    def test_the_benchmark_prints_its_table_and_heeds_a_verifier(self) -> None:
        self.write("vans/domain.hddl", COURIER)
        self.write("vans/one.hddl", FLOUR)
        self.write("vans/cut.hddl", FLOUR.replace("(road mill inn)", ""))
        self.write("peers.tsv", "folder\tproblem\ta_s\ta_steps\tb_s\tb_steps\n"
                   "vans\tone.hddl\t2\t7\t3\t6\nvans\tcut.hddl\t-\t-\t-\t-\n")

        def bench(verifier: str) -> harness.Run:
            return subprocess.run(
                [sys.executable, harness.ROOT / "bench" / "hddl.py", ".", "--peers=peers.tsv",
                 "--repeats=1", "--memory=0", "--bin", harness.PROGRAMS, "--verifier", verifier],
                cwd=self.folder, capture_output=True, text=True, check=False)

        run = bench("true")
        self.assertEqual(run.returncode, 0, run.stderr)
        self.assertRegex(run.stdout, r"vans/cut.hddl \| no plan .*\n"
                         r"\| vans/one.hddl \| [\d.]+ \| \d+ \| 5 \| 7 \| 6 \| 2000 \| [\d.]+ \|"
                         r"\n\nSolved 1 of 2.\nOn the 1 that")
        self.assertEqual(bench("false").returncode, 1)
