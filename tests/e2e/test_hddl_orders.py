"""HDDL's partial orders through the tool: planning them, and verifying plans that interleave."""
import harness
from test_hddl import domain_of, problem_of

CHORES = """(:predicates (swept) (mopped))
    (:action mop :precondition (swept) :effect (mopped)) (:action sweep :effect (swept))"""

# Each of two people can go through only once the other has knocked.
DOORS = """(:constants ann bob) (:predicates (knocked ?x) (in ?x))
    (:task visit :parameters (?x ?y)) (:task listen :parameters (?x))
    (:method politely :parameters (?x ?y) :task (visit ?x ?y) :precondition (not (in ?y))
       :ordered-subtasks (and (knock ?x) (listen ?y) (enter ?x)))
    (:method heard :parameters (?x) :task (listen ?x) :precondition (knocked ?x))
    (:action knock :parameters (?x) :effect (knocked ?x))
    (:action enter :parameters (?x) :effect (in ?x))"""
VISITS = "(:htn :subtasks (and (a (visit ann bob)) (b (visit bob ann))) :ordering ())"
ACTIONS = {1: "knock ann", 2: "enter ann", 3: "knock bob", 4: "enter bob"}
TASKS = """root 10 20
10 visit ann bob -> politely 1 11 2
11 listen bob -> heard
20 visit bob ann -> politely 3 21 4
21 listen ann -> heard
"""


def visits(*order: int) -> str:
    return "==>\n" + "".join(f"{step} {ACTIONS[step]}\n" for step in order) + TASKS


class Orders(harness.InProcess):
    def files(self, domain: str, problem: str) -> tuple[str, str]:
        return self.write("d.hddl", domain_of(domain)), self.write("p.hddl", problem_of(problem))

    def verdict(self, files: tuple[str, str], plan: str, status: int) -> str:
        run = self.htn("verify", *files, "-", stdin=plan, status=status)
        return run.stdout + run.stderr

    def test_what_is_needed_comes_first(self) -> None:
        network = ":subtasks (and (a (mop)) (b (sweep)))"
        for files in ((CHORES, f"(:htn {network})"),
                      (f"{CHORES} (:task t) (:method m :task (t) {network})", "(:htn :tasks (t))")):
            for objective in ("any", "first", "cheapest"):
                run = self.htn("plan", *self.files(*files), "--objective", objective)
                self.assertEqual(run.stdout, "sweep\nmop\n")

    def test_the_ordering_is_kept(self) -> None:
        self.htn("plan", *self.files(CHORES, """(:htn :ordering (and (< a b) (< a c))
            :subtasks (and (a (mop)) (b (sweep)) (c (sweep))))"""), status=1)

    def test_where_only_an_interleaving_works_it_says_so(self) -> None:
        run = self.htn("plan", *self.files(DOORS, VISITS), status=3)
        self.assertIn("but not the plans that interleave", run.stderr)
        self.assertNotIn("--max-steps", run.stderr)

    def test_interleaved_plans_are_valid(self) -> None:
        files = self.files(DOORS, VISITS)
        for plan in (visits(1, 3, 2, 4), visits(3, 1, 2, 4),
                     visits(1, 3, 4, 2).replace("root 10 20", "root 20 10"),
                     visits(1, 3, 4, 2).replace("1 11 2", "2 1 11")):
            self.assertEqual(self.verdict(files, plan, 0), "valid\n")

    def test_their_flaws_are_named(self) -> None:
        files = self.files(DOORS, VISITS)
        for plan, message in (
                (visits(1, 2, 3, 4), ":8: invalid: listen(bob): the method 'heard' does not fit: "
                                     "(knocked ?x)"),
                (visits(3, 2, 1, 4), ":7: invalid: visit(ann, bob): the method 'politely' does not "
                                     "fit: the plan does not have its subtasks, with their"),
                (visits(1, 3, 2, 4).replace("11 listen bob", "11 listen ann"), ":7: invalid"),
                (visits(1, 3, 2, 4).replace("root 10 20", "root 10"), "does not lead to it")):
            self.assertIn(message, self.verdict(files, plan, 1))
        ordered = self.files(DOORS + "(:task t) (:method m :task (t) :tasks (and (t) (t)))",
                             VISITS.replace("()", "(< a b)"))
        self.assertIn("the root is not", self.verdict(ordered, visits(1, 3, 2, 4), 1))

    def test_a_methods_conditions_must_hold_after_what_precedes_it(self) -> None:
        domain = CHORES + "(:task look) (:method dusty :task (look) :precondition (not (swept)))"
        plan = "==>\n1 sweep\n2 mop\nroot 1 2 3\n3 look -> dusty\n"
        for ordering, status in (("()", 0), ("(< l s)", 0), ("(< s l)", 1), ("(< m l)", 1)):
            self.verdict(self.files(domain, f"""(:htn :ordering {ordering}
                :subtasks (and (s (sweep)) (m (mop)) (l (look))))"""), plan, status)

    def test_many_like_subtasks(self) -> None:
        def judge(calls: list[str], htn: str, status: int) -> str:
            files = self.files("(:constants o) (:action a :parameters (?x)) (:action b)",
                               f"(:htn {htn} :subtasks (and {''.join(calls)}))")
            ids = [str(i) for i in range(len(calls))]
            steps = "".join(f"{i} a o\n" for i in ids)
            return self.verdict(files, f"==>\n{steps}root {' '.join(ids)}\n", status)

        judge(["(a o)"] * 30, "", 0)
        judge(["(a o)"] * 30 + ["(b)"], "", 1)
        names = [f"?x{i}" for i in range(12)]
        self.assertIn("cannot be judged", judge([f"(a {name})" for name in names] + ["(b)"],
                                                f":parameters ({' '.join(names)})", 2))
