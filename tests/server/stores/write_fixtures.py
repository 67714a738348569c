"""Writes the fixtures of a new store format, with the programs of the release that brings it:

    PYTHONPATH=bench:tests/e2e python3 tests/server/stores/write_fixtures.py format-2

Those of earlier formats never change.
"""
import json
import sqlite3
import sys
from contextlib import closing

import harness
from contract import FIXTURES, contents
from htnd_process import start_htnd
from postgres import Postgres
from replica import Replica

SAME_TIMES = "UPDATE htn_versions SET registered_at = 1700000000 - ordinal"


def fill(store: str) -> None:
    with start_htnd(harness.PROGRAMS, "--store", store) as server:
        replica = Replica(server)
        for edition in (1, 2, 3):
            replica.push("guard", edition)
        replica.call("RollBackDomain", name="guard")
        replica.call("RegisterDomain", files=[
            {"path": "żółw.htn.yaml", "text": "\ufeffdomain: żółw\r\nimport: [../lib/a.json]\r\n"},
            {"path": "../lib/a.json", "text": '{"actions": {"cr\\u0061wl": {}}}'}])


def main(name: str) -> None:
    file = FIXTURES / f"{name}.sqlite"
    file.touch(exist_ok=False)
    fill(str(file))
    with closing(sqlite3.connect(file)) as database:
        database.executescript(SAME_TIMES)
    with Postgres() as postgres:
        url = postgres.new_database()
        fill(url)
        postgres.sql(url, SAME_TIMES)
        file.with_suffix(".sql").write_text(postgres.dump(url), "utf-8")
    with start_htnd(harness.PROGRAMS, "--store", file) as server:
        text = json.dumps(contents(Replica(server)), indent=1)
    file.with_suffix(".json").write_text(text + "\n", "utf-8")


if __name__ == "__main__":
    main(sys.argv[1])
