"""Checks that the JSON Schemas accept the project's own files and refuse broken ones."""
import json
import unittest
from pathlib import Path
from typing import Any

import jsonschema
import yaml

SCHEMAS = Path("schema").resolve()


def errors(kind: str, document: Any) -> list[str]:
    path = SCHEMAS / f"{kind}.schema.json"
    schema = json.loads(path.read_text(encoding="utf-8"))
    jsonschema.Draft7Validator.check_schema(schema)
    resolver = jsonschema.RefResolver(path.as_uri(), schema)
    validator = jsonschema.Draft7Validator(schema, resolver=resolver)
    return [error.message for error in validator.iter_errors(document)]


def documents(pattern: str) -> list[Any]:
    paths = [*Path("examples").rglob(pattern), *Path("bench").rglob(pattern)]
    assert paths
    return [yaml.safe_load(path.read_text(encoding="utf-8")) for path in paths]


class SchemaTest(unittest.TestCase):
    def test_domains_are_valid(self) -> None:
        for domain in documents("*.htn.yaml"):
            self.assertEqual(errors("domain", domain), [])

    def test_test_files_and_their_problems_are_valid(self) -> None:
        for test in documents("*.test.yaml"):
            self.assertEqual(errors("test", test), [])
            for case in test["cases"]:
                if "story" in case:
                    continue
                del case["name"], case["expect"]
                self.assertEqual(errors("problem", case), [])

    def test_the_keys_that_shape_behaviour_are_valid(self) -> None:
        self.assertEqual(errors("domain", yaml.safe_load("""
            sensed: {near: {type: bool, every: 0.2}, far: {type: bool, every: never}}
            actions:
              a: {until: [near, far], optional: true, instant: false, interruptible: false,
                  retry_after: 2 * n}
            tasks:
              t: [{method: m, interrupts: true, interruptible: false, stay: near, cooldown: 5,
                   resume: true, alongside: [a, a], holds: "taken[i]"}]""")), [])

    def test_mistakes_are_refused(self) -> None:
        for kind, text in [
            ("domain", "actions: {fire: {wehn: x}}"),
            ("domain", "tasks: {fight: {method: m}}"),
            ("domain", "tasks: {fight: [{method: m, score: 1}]}"),
            ("domain", "trees: {lead: {do: a, condition: b}}"),
            ("domain", "tasks: {fight: [{method: m, interrupts: 3}]}"),
            ("domain", "tasks: {fight: [{method: m, until: x}]}"),
            ("domain", "actions: {fire: {cooldown: 1}}"),
            ("domain", "sensed: {near: {every: 1}}"),
            ("domain", "sensed: {near: {type: bool, every: -1}}"),
            ("domain", "state: {near: {type: bool, every: 1}}"),
            ("problem", "{plan: a, objective: best}"),
            ("problem", "{state: {}}"),
            ("test", "{domain: d, cases: [{name: n, plan: a, expect: noplan}]}"),
            ("test", "{domain: d, cases: [{name: n, plan: a, expect: [], objects: 3}]}"),
            ("test", "{domain: d, cases: [{name: n, agents: {g: {plan: a}}}]}"),
            ("test", "{domain: d, cases: [{name: n, agents: {g: {}}, story: [wait: 1]}]}"),
            ("test", "{domain: d, cases: [{name: n, takes: {a: long}, story: [wait: 1]}]}"),
            ("test", "{domain: d, cases: [{name: n, story: [wait: -1]}]}"),
            ("test", "{domain: d, cases: [{name: n, story: [wiat: 1]}]}"),
            ("test", "{domain: d, cases: [{name: n, story: [{wait: 1, reload: true}]}]}"),
        ]:
            self.assertNotEqual(errors(kind, yaml.safe_load(text)), [], text)


if __name__ == "__main__":
    unittest.main()
