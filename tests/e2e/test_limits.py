"""Domains and requests that ask for too much, against a server with little memory.

After each test the server must still plan, and must never have passed its memory limit.
"""
import base64
import http.client
import json
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from harness import PROGRAMS
from htnd_process import start_htnd
from process_usage import peak_mib

LIMIT_MIB = 192
NO_MEMORY = r"RESOURCE_EXHAUSTED: the memory limit .* for {}, .*--memory-limit"

DOMAIN = """\
domain: d
types: {Thing: object}
state: {n: int, b: bool}
actions:
  add: {effect: n += 1}
  touch(Thing t): {}
  say: {meta: {line: %s}}
  ponder: {when: "sum(1 for a in Thing for c in Thing for e in Thing for f in Thing) < 0"}
tasks:
  forever: [{method: m, do: "add, forever"}]
  bind: [{method: m, with: "Thing a, Thing c, Thing e, Thing f", when: "a == c and a != c"}]
  chat(int k): [{method: done, when: k == 0}, {method: more, do: "say, chat(k - 1)"}]
  poke(Thing t, int k): [{method: done, when: k == 0}, {method: m, do: "touch(t), poke(t, k - 1)"}]
  count(int k): [{method: done, when: k == 0}, {method: more, do: "add, count(k - 1)"}]
""" % ("x" * 10_000)

ENDLESS = {"steps": 10**10, "depth": 10**7, "memory_bytes": 2**30}


def doubling(levels: int, name: str = "big") -> str:
    """A short domain whose one condition has about 2^(levels + 2) terms."""
    lines = [f"  d{i + 1}: d{i} * d{i}\n" for i in range(levels)]
    return (f"domain: {name}\nstate: {{n: int}}\nderived:\n  d0: n\n{''.join(lines)}"
            f"actions: {{add: {{when: d{levels} == 0}}}}\n")


class Limits(unittest.TestCase):
    def setUp(self) -> None:
        self.server = self.enterContext(start_htnd(
            PROGRAMS, "--memory-limit", f"{LIMIT_MIB}MB", "--cache-size", "1MB", "--threads", "2",
            "--max-batch", "500000"))
        self.version = self.register(DOMAIN)["domain"]["version"]

    def tearDown(self) -> None:
        self.assertEqual(self.plan("add")["outcome"], "OUTCOME_FOUND")
        if b"__asan_init" not in Path(PROGRAMS, "htnd").read_bytes():  # It multiplies all memory.
            self.assertLess(peak_mib(self.server.process.pid), LIMIT_MIB)

    def call(self, name: str, **request: Any) -> Any:
        connection = http.client.HTTPConnection(self.server.http, timeout=600)
        try:
            connection.request("POST", f"/htn.v1.PlanService/{name}", json.dumps(request),
                               {"Content-Type": "application/json"})
            return json.load(connection.getresponse())
        finally:
            connection.close()

    def register(self, text: str, path: str = "d.yaml") -> Any:
        return self.call("RegisterDomain", files=[{"path": path, "text": text}])

    def plan(self, plan: str, domain: str = "d", **request: Any) -> Any:
        return self.call("Plan", domain=domain, plan=plan, **request)

    def batch(self, plan: str, agents: int, **request: Any) -> Any:
        return self.call("PlanBatch", domain="d", version=self.version, plan=plan,
                         agent_count=agents, **request)

    def assertRefused(self, reply: Any, pattern: str) -> None:
        self.assertRegex(f"{reply.get('code')}: {reply.get('message')}", pattern)

    def test_a_large_domain_is_refused_before_it_is_read(self) -> None:
        self.assertRefused(self.register("a" * 800_000), NO_MEMORY.format("domains"))

    def test_aliases_are_charged_for_what_they_copy(self) -> None:
        calls = "a," * 2000 + "a"
        text = f"domain: a\nactions: {{a: {{}}}}\ntasks:\n  t: &x [{{method: m, do: '{calls}'}}]\n"
        self.assertIn("domain", self.register(text + "  u: *x\n"))
        copies = "".join(f"  t{i}: *x\n" for i in range(1000))
        self.assertRefused(self.register(text + copies), NO_MEMORY.format("domains"))

    def test_aliases_past_their_own_limit_are_a_mistake_with_a_place(self) -> None:
        self.server = self.enterContext(start_htnd(PROGRAMS))
        self.register(DOMAIN)
        self.assertRefused(self.register("- &x [a]\n" + "- &x [*x, *x]\n" * 100),
                           r"(?s)INVALID_ARGUMENT.*d.yaml:\d+:\d+: .*the limit of 8 MiB")

    def test_derived_values_are_charged_before_they_are_compiled(self) -> None:
        self.assertRefused(self.register(doubling(17)), NO_MEMORY.format("domains"))

    def test_each_variant_of_the_code_is_charged(self) -> None:
        self.assertIn("domain", self.register(doubling(14)))
        replies = [self.plan("add", "big", objective=objective, explain=True, budget={"steps": 9})
                   for objective in ("first", "cheapest", "best_utility")]
        self.assertEqual(replies[0]["outcome"], "OUTCOME_BUDGET_EXHAUSTED")
        self.assertRefused(replies[-1], NO_MEMORY.format("domains"))
        self.assertIn("outcome", self.plan("add", "big", budget={"steps": 9}))

    def test_a_request_of_tiny_items_is_refused_before_it_is_parsed(self) -> None:
        self.assertRefused(self.plan("add", state={"n": [[]] * 150_000}),
                           NO_MEMORY.format("requests"))

    def test_a_long_plan_text_is_refused_before_it_is_read(self) -> None:
        self.assertRefused(self.plan("add if b," * 100_000), NO_MEMORY.format("requests"))

    def test_a_short_plan_text_cannot_copy_itself_into_a_large_one(self) -> None:
        self.assertRefused(self.plan("add if " + "(" * 30 + "b" + " in [b, b])" * 30),
                           "INVALID_ARGUMENT: .* copy more terms than the limit of 10000")

    def test_a_world_is_charged_before_it_is_loaded(self) -> None:
        tables = ", ".join(f"'t{i}[Thing]': int" for i in range(16))
        self.version = self.register(DOMAIN + f"world: {{{tables}}}\n")["domain"]["version"]
        self.assertRefused(self.batch("add", 1, object_counts=[10**6]),
                           NO_MEMORY.format("searches"))

    def test_too_many_objects_or_agents(self) -> None:
        self.assertRefused(self.batch("add", 1, object_counts=[10**6 + 1]),
                           "at most 1000000 objects")
        self.assertRefused(self.batch("add", 500_001), "over the limit of 500000; .*--max-batch")

    def test_a_small_batch_message_is_charged_for_its_agents(self) -> None:
        self.assertRefused(self.batch("add", 500_000, running={}), NO_MEMORY.format("requests"))
        self.assertRefused(self.batch("add", 500_000, cooperative=True),
                           NO_MEMORY.format("searches"))
        self.assertRefused(self.batch("count(1000)", 500_000), NO_MEMORY.format("searches"))

    def test_queued_searches_share_the_limit(self) -> None:
        with ThreadPoolExecutor(16) as threads:
            for reply in threads.map(lambda _: self.plan("forever", budget=ENDLESS), range(32)):
                self.assertRefused(reply, NO_MEMORY.format("searches"))

    def test_an_answer_is_measured_before_it_is_named(self) -> None:
        self.assertEqual(len(self.plan("chat(10)")["steps"]), 10)
        self.assertRefused(self.plan("chat(2000)"), NO_MEMORY.format("requests"))
        self.assertRefused(self.plan("chat(10000)"), "limit for Plan .* 64 MiB of names and meta")
        self.assertRefused(self.plan("poke(#1, 10000)", objects={"Thing": ["x" * 10_000]}),
                           "limit for Plan")

    def test_each_budget_ends_a_search_and_is_named(self) -> None:
        for name, value, message in [("steps", 1000, "step budget"), ("depth", 10, "depth"),
                                     ("memory_bytes", 100_000, "memory")]:
            reply = self.plan("forever", budget={**ENDLESS, name: value})
            self.assertEqual(reply["outcome"], "OUTCOME_BUDGET_EXHAUSTED")
            self.assertIn(message, reply["message"])

    def test_loops_in_one_expression_or_binding_count_as_steps(self) -> None:
        things = {"Thing": [f"t{i}" for i in range(1000)]}
        for plan in ("ponder", "bind", "add for a in Thing for c in Thing for e in Thing if b"):
            for options in ({}, {"explain": True}, {"running": {}}, {"objective": "cheapest"}):
                reply = self.plan(plan, objects=things, budget={"steps": 10_000}, **options)
                self.assertEqual(reply["outcome"], "OUTCOME_BUDGET_EXHAUSTED", (plan, options))
                self.assertLess(reply["searchSteps"], 20_000)

    def test_a_time_limit_ends_a_batch_whose_script_is_slow_to_compile(self) -> None:
        self.version = self.register(doubling(12, "d"))["domain"]["version"]
        reply = self.batch("add if d12 == 0", 5000, budget={"time_limit_seconds": 0.01})
        self.assertEqual(base64.b64decode(reply["outcomes"])[-1], 4)  # Budget exhausted.

    def test_the_deepest_input_fits_the_stack_of_every_thread(self) -> None:
        deep = "(" * 195 + "n" + " + 1)" * 195
        self.assertEqual(self.plan(f"add if {deep} > 0", explain=True)["outcome"], "OUTCOME_FOUND")
        self.register(f"domain: deep\nstate: {{n: int}}\nderived: {{a: {deep}}}\n"
                      f"actions: {{go: {{when: {deep.replace('n', 'a')} < 0}}}}\n")
        self.assertEqual(self.plan("go", "deep", explain=True)["outcome"], "OUTCOME_NO_PLAN")
