"""The example cases and the workloads give their known answers, in-process and through Plan."""
import hashlib
import json
import subprocess
import sys

import harness

WORKLOADS = harness.ROOT / "bench" / "workloads"
CHECKSUMS = (
    ("soldier", "soldier", "b27059950fabca60"),
    ("crafting", "crafting", "09bb95304184410a"),
    ("backtrack", "backtrack", "424c7274718bdf00"),
    ("blocks20", "blocks", "0d23873bcd7dbb77"),
    ("blocks200", "blocks", "3406be4b225e0239"),
)


def checksum(answers: str) -> str:
    text = ""
    for line in answers.splitlines():
        text += " ".join(step["action"] + (f"({','.join(step['args'])})" if step["args"] else "")
                         for step in json.loads(line)["steps"]) + "\n"
    return hashlib.sha256(text.encode()).hexdigest()[:16]


class Answers(harness.InProcess):
    def test_example_cases_pass(self) -> None:
        files = sorted(harness.EXAMPLES.glob("*.test.yaml"))
        self.assertGreaterEqual(len(files), 4)
        for file in files:
            with self.subTest(file.name):
                self.domain(str(file).replace(".test.", ".htn."))
                run = self.htn("test", file)
                self.assertIn(f"\n{file.read_text().count('- name:')} passed, 0 failed", run.stdout)
                self.assertEqual(run.stderr, "")

    def test_workloads_give_their_checksums(self) -> None:
        for workload, name, expected in CHECKSUMS:
            problems = self.write("problems.jsonl", subprocess.check_output(
                [sys.executable, WORKLOADS / "generate.py", workload], text=True))
            domain = self.domain(WORKLOADS / f"{name}.htn.yaml")
            for flags in ((), ("--no-cache",)):
                with self.subTest(workload=workload, flags=flags):
                    run = self.htn("plan", domain, problems, "--format", "json", *flags)
                    self.assertEqual(checksum(run.stdout), expected)


class ServedAnswers(Answers, harness.Served):
    pass
