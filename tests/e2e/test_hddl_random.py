"""The planner and the verifier against brute force, on random HDDL.

HTN_DOMAINS sets how many domains, and HTN_FIRST_SEED the first one's seed.
"""
import collections
import json
import os

import harness
from random_hddl import Instance

USUAL_DOMAINS = 80
FILES = ("domain.hddl", "problem.hddl")
PLAN = ("plan", *FILES, "--max-steps=2000000000")  # A few need more than the default.


class RandomHddl(harness.InProcess):
    def check(self, instance: Instance, tally: collections.Counter[str]) -> None:
        self.write(FILES[0], instance.domain())
        self.write(FILES[1], instance.problem())
        cost = instance.least_cost()
        status = 1 if cost is None else 0
        tally["no plan" if cost is None else "plan"] += 1
        cheapest = self.htn(*PLAN, "--objective=cheapest", "--format=json", status=status)
        self.assertEqual(json.loads(cheapest.stdout).get("value"), cost)
        plans = [self.htn(*PLAN, "--objective", objective, "--format=ipc", status=status).stdout
                 for objective in ("first", "any")]
        if cost is None:
            return
        for plan in plans:
            self.assertTrue(instance.accepts(plan), plan)
            self.htn("verify", *FILES, "-", stdin=plan)
        for plan in plans:  # From another state it may be a solution or not.
            instance.start = instance.new_state()
            self.write(FILES[1], instance.problem())
            tally["valid" if instance.accepts(plan) else "invalid"] += 1
            self.htn("verify", *FILES, "-", stdin=plan, status=0 if instance.accepts(plan) else 1)

    def test_answers_are_those_of_brute_force(self) -> None:
        first = int(os.environ.get("HTN_FIRST_SEED", 1))
        count = int(os.environ.get("HTN_DOMAINS", USUAL_DOMAINS))
        tally: collections.Counter[str] = collections.Counter()
        for seed in range(first, first + count):
            with self.subTest(seed=seed):
                self.check(Instance(seed), tally)
        if count >= USUAL_DOMAINS:  # Agreement means little unless every answer is common.
            for answer in ("plan", "no plan", "valid", "invalid"):
                self.assertGreaterEqual(tally[answer], count // 10, tally)
