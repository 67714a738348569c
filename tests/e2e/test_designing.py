"""htn init, check and test, and the command line itself."""
import subprocess

import harness

WALK = """\
domain: walk
state:
  tired: bool
actions:
  step(int i): {}
tasks:
  stroll:
    - method: rest
      when: tired
    - method: go
      do: step(1), step(2), step(3), step(4), step(5), step(6), step(7)
"""
STEPS = "step(1), step(2), step(3), step(4), step(5), step(6), step(7)"


def cases(*items: str) -> str:
    return "domain: walk.htn.yaml\ncases:\n" + "".join(f"  - {{{item}}}\n" for item in items)


class Test(harness.InProcess):
    def setUp(self) -> None:
        super().setUp()
        self.walk = self.domain(self.write("walk.htn.yaml", WALK))

    def test_a_failure_shows_a_diff(self) -> None:
        expected = "step(1), step(2), step(3), step(4), step(9), step(6)"
        file = self.write("t.yaml", cases(f"name: wrong, plan: stroll, expect: [{expected}]"))
        self.assertRegex(self.htn("test", file, status=1).stdout, r"^t.yaml:3:\d+: failed: wrong")
        self.assertEqual(self.htn("test", file, status=1).stdout.splitlines()[1:9], [
            "    ...", "    step(2)", "    step(3)", "    step(4)",
            "  - step(9)", "  + step(5)", "    step(6)", "  + step(7)"])

    def test_no_plan_is_not_an_empty_plan(self) -> None:
        file = self.write("t.yaml", cases(
            "name: a, plan: stroll, state: {tired: true}, expect: no_plan",
            "name: b, plan: stroll, goal: {tired: true}, expect: []"))
        run = self.htn("test", file, status=1)
        self.assertIn("expected no_plan, got a plan", run.stdout)
        self.assertIn("expected a plan, got no_plan", run.stdout)
        self.assertIn("0 passed, 2 failed", run.stdout)

    def test_unchosen_methods_are_counted_over_all_files(self) -> None:
        going = self.write("a.yaml", cases(f"name: a, plan: stroll, expect: [{STEPS}]"))
        resting = self.write("b.yaml",
                             cases("name: b, plan: stroll, state: {tired: true}, expect: []"))
        self.assertRegex(self.htn("test", going).stdout,
                         r"1 of 2 methods; no case chose:\n  walk.htn.yaml:8:\d+: stroll.rest\n")
        self.assertEqual(self.htn("test", going, f"./{resting}").stdout,
                         "walk: the cases chose 2 of 2 methods\n2 passed, 0 failed\n")

    def test_bad_input_does_not_stop_the_other_cases(self) -> None:
        file = self.write("t.yaml", cases("name: a, plan: strol, expect: []",
                                          f"name: b, plan: stroll, expect: [{STEPS}]"))
        lost = self.write("lost.yaml", cases("name: a, plan: x, expect: []").replace("walk", "no"))
        run = self.htn("test", "none.yaml", lost, file, status=2)
        self.assertRegex(run.stderr, "(?s)^none.yaml: error: .*no.htn.yaml.*t.yaml:3:.*'stroll'")
        self.assertIn("1 passed, 1 failed", run.stdout)

    def test_check_passes_a_domain_with_warnings(self) -> None:
        self.assertEqual(self.htn("check", self.walk).stdout, f"{self.walk}: ok\n")
        idle = self.domain(self.write("idle.yaml", WALK.replace("state:", "state:\n  unused: int")))
        run = self.htn("check", idle)
        self.assertEqual(run.stdout, f"{idle}: ok, 1 warning\n")
        self.assertIn("idle.yaml:3:3: warning: ", run.stderr)


class ServedTest(Test, harness.Served):
    def test_the_registered_version_is_tested_with_a_warning(self) -> None:
        self.write("walk.htn.yaml", WALK.replace("step(7)", "step(8)"))
        run = self.htn("test", self.write("t.yaml",
                                          cases(f"name: a, plan: stroll, expect: [{STEPS}]")))
        self.assertRegex(run.stderr, "^walk.htn.yaml: warning: .*differs")


class Local(harness.InProcess):
    def test_check_reports_every_error_of_every_file(self) -> None:
        bad = self.write("bad.yaml", WALK.replace("when: tired", "when: tierd")
                         .replace("step(7)", "stop(7)"))
        run = self.htn("check", bad, "none.yaml", self.write("good.yaml", WALK), status=2)
        self.assertEqual(run.stdout, "good.yaml: ok\n")
        self.assertRegex(run.stderr, "(?s)bad.yaml:9:13: error: .*bad.yaml:11:.*none.yaml")

    def test_a_bad_domain_stops_every_command(self) -> None:
        bad = self.write("bad.yaml", WALK.replace("when: tired", "when: tierd"))
        for command in ("plan", "bench"):
            run = self.htn(command, bad, self.write("p.yaml", "plan: stroll"), status=2)
            self.assertEqual(run.stdout, "")
            self.assertRegex(run.stderr, "^bad.yaml:9:13: error: ")

    def test_init_writes_files_that_pass(self) -> None:
        (self.folder / "empty").mkdir()
        for argument, stem in (("ai/épée", "ai/épée"), ("empty", "empty/guard"),
                               ("orc.htn.yaml", "orc")):
            with self.subTest(argument):
                self.assertEqual(self.htn("init", argument).stdout,
                                 f"{stem}.htn.yaml\n{stem}.test.yaml\n")
                self.assertEqual(self.htn("check", f"{stem}.htn.yaml").stderr, "")
                self.assertIn("7 passed", self.htn("test", f"{stem}.test.yaml").stdout)

    def test_init_never_overwrites(self) -> None:
        for name in ("guard.htn.yaml", "guard.test.yaml"):
            self.write(name, "mine")
            self.assertIn(name, self.htn("init", status=2).stderr)
            self.assertEqual([file.read_text() for file in self.folder.iterdir()], ["mine"])
            (self.folder / name).unlink()

    def test_init_refuses_a_bad_name(self) -> None:
        self.assertIn("cannot name a domain", self.htn("init", "a: b", status=2).stderr)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_version_and_help(self) -> None:
        self.assertRegex(self.htn("--version").stdout, r"^htn \d+\.\d+\.\d+\n$")
        self.assertIn("--time-limit", self.htn("plan", "--help").stdout)

    def test_a_bad_command_line_names_its_fault(self) -> None:
        plan = ("plan", "d", "p")
        for arguments, hint in (
                ((), "OPTIONS"), (("plna",), "plna"), (("plan", "d"), "PROBLEM"),
                ((*plan, "--format", "xml"), "xml"), ((*plan, "--time-limit", "nan"), "nan"),
                ((*plan, "--max-steps", "0"), "--max-steps"), ((*plan, "--server", ""), "--server"),
                (("bench", "d", "p", "--batch", "5"), "--server")):
            with self.subTest(arguments):
                run = self.htn(*arguments, status=2)
                self.assertEqual(run.stdout, "")
                self.assertIn(hint, run.stderr)

    def test_output_that_cannot_be_written_is_an_error(self) -> None:
        walk = self.folder / self.write("walk.yaml", WALK)
        with walk.open("rb") as read_only:
            run = subprocess.run([harness.PROGRAMS / "htn", "check", walk], stdout=read_only,
                                 stderr=subprocess.PIPE, text=True, check=False)
        self.assertEqual((run.returncode, run.stderr),
                         (2, "htn: error: cannot write to standard output\n"))
