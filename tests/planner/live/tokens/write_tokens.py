"""Writes the tokens of a new format, with the programs of the release that brings it:

    PYTHONPATH=bench python3 tests/planner/live/tokens/write_tokens.py build/bin format-4

Those of earlier formats never change.
"""
import http.client
import json
import sys
from contextlib import closing
from pathlib import Path

from htnd_process import start_htnd

FOLDER = Path(__file__).parent
OBJECTS = {"Pile": ["near", "far"], "Worker": ["ann", "bo"]}
FAR = {"far": {"near": 1.5, "far": 4}}
HOLDING = {**FAR, "taken": ["near"]}

# The tasks, and then for each request the state and how many steps of the last plan are finished.
CASES = {
    "ride": ("work", [({}, 0)]),
    "count": ("stock", [({"at": "mine"}, 0)]),
    "reserve": ("stamp(1), fetch, stamp(2)", [(FAR, 0)]),
    "abort": ("hurry", [(FAR, 0), ({**HOLDING, "danger": True}, 1)]),
    "stall": ("stamp(1), fetch, stamp(2)", [(FAR, 0), ({**HOLDING, "open": False}, 2)]),
    "no_steps": ("errand, check, stamp(2)", [({}, 0)]),
    "pause": ("trip, stamp(6)", [({}, 0)]),
    "loop": ("guard", [({}, 0), ({"laps": 1}, 2), ({"laps": 2}, 1)]),
    "two_pauses": ("stamp(1), pause, shift, stamp(2)", [({}, 0), ({}, 1), ({}, 1)]),
    "recursion": ("pace", [({}, 0)]),
    "team": ("carry", [({}, 0)]),
    "tree": ("decide", [({}, 0)]),
    "script": ("stamp(ore), stamp(ore + 1)", [({"ore": 3}, 0)]),
}


def call(address: str, name: str, request: dict) -> dict:
    with closing(http.client.HTTPConnection(address, timeout=60)) as connection:
        connection.request("POST", f"/htn.v1.PlanService/{name}", json.dumps(request),
                           {"Content-Type": "application/json"})
        response = connection.getresponse()
        reply = json.load(response)
        assert response.status == 200, reply
        return reply


def main(programs: str, name: str) -> None:
    source = FOLDER / "miner.htn.yaml"
    tokens = {}
    with start_htnd(Path(programs)) as server:
        call(server.http, "RegisterDomain",
             {"files": [{"path": source.name, "text": source.read_text("utf-8")}]})
        for case, (plan, requests) in CASES.items():
            reply = {"token": ""}
            for state, finished in requests:
                reply = call(server.http, "Plan", {
                    "domain": "miner", "plan": plan, "objects": OBJECTS, "state": state,
                    "running": {"token": reply["token"], "finished": finished}})
                assert reply["token"], (case, reply)
            tokens[case] = {"plan": plan, "version": reply["version"], "token": reply["token"],
                            "steps": ", ".join(step["text"] for step in reply["steps"])}
    with open(FOLDER / f"{name}.json", "x", encoding="utf-8") as file:
        file.write(json.dumps(tokens, indent=1) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
