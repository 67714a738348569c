"""What every kind of store must do. HTN_KILL_ROUNDS sets how often a server is killed."""
import http.client
import itertools
import json
import random
import threading
from pathlib import Path

from replica import Json, Refused, Replica, WithReplicas, rounds, source, wait_until

FIXTURES = Path(__file__).parent / "fixtures"


def contents(replica: Replica) -> list[Json]:
    """All that the store holds, as a client sees it."""
    return [{"name": domain["name"], "current": domain["version"], "history": [
        {"version": kept["version"], "registered_at": kept["registeredAt"],
         "rolled_back": kept["rolledBack"], "error": kept["error"],
         "files": replica.call("GetDomain", name=domain["name"], version=kept["version"],
                               include_sources=True)["files"]}
        for kept in domain["history"]]} for domain in replica.domains()]


class Contract(WithReplicas):
    def sql(self, script: str) -> None:
        raise NotImplementedError

    def snapshot(self) -> bytes:
        """Differs after any write to the store."""
        raise NotImplementedError

    def restore_fixture(self, name: str) -> None:
        raise NotImplementedError

    def test_a_restart_keeps_sources_history_and_deletions(self) -> None:
        first = self.start("--max-versions", "3")
        versions = [first.push("guard", edition) for edition in range(4)]
        first.call("RollBackDomain", name="guard")
        first.push("gone", 0)
        first.call("DeleteDomain", name="gone")
        first.push("żółw", 5, padding=1_000_000)
        before = contents(first)
        first.kill()

        second = self.start()
        self.assertEqual(contents(second), before)
        self.assertEqual([(kept["version"], kept["rolled_back"]) for kept in before[0]["history"]],
                         [(versions[2], False), (versions[3], True), (versions[1], False)])
        self.assertEqual((second.plan("guard"), second.plan("guard", versions[3])), (2, 3))
        self.assertEqual(second.plan("żółw"), 5)
        self.assertEqual(len(before), 2)

    def test_a_kill_loses_no_acknowledged_domain(self) -> None:
        acknowledged: dict[str, list[str]] = {}
        editions = itertools.count()
        for turn in range(rounds("HTN_KILL_ROUNDS", 8) + 1):
            replica = self.start("--max-versions", "1000")
            kept = {domain["name"]: [entry["version"] for entry in domain["history"]]
                    for domain in replica.domains()}
            for name, versions in acknowledged.items():
                self.assertLessEqual(set(versions), set(kept[name]))
            self.assertEqual(replica.metric("htn_broken_versions"), 0)

            killer = threading.Timer(random.Random(turn).uniform(0, 0.03), replica.kill)
            with self.assertRaises((OSError, http.client.HTTPException)):
                for count in itertools.count():
                    edition = next(editions)
                    version = replica.push(f"d{edition % 20}", edition, padding=edition % 3 * 5000)
                    acknowledged.setdefault(f"d{edition % 20}", []).append(version)
                    if count == 0:
                        killer.start()
            killer.join()
        print(f"{sum(map(len, acknowledged.values()))} registrations acknowledged")

    def test_every_released_format_opens(self) -> None:
        self.assertTrue((FIXTURES / "format-1.json").exists())
        for expected in sorted(FIXTURES.glob("*.json")):
            with self.subTest(expected.stem):
                self.restore_fixture(expected.stem)
                replica = self.start()
                self.assertEqual(contents(replica), json.loads(expected.read_text("utf-8")))
                self.assertEqual(replica.plan("guard"), 2)
                replica.push("guard", 9)
                replica.call("RollBackDomain", name="guard")
                self.assertEqual(replica.plan("guard"), 2)

    def test_a_newer_format_is_refused_untouched(self) -> None:
        running = self.start("--store-poll", "0.05")
        running.push("guard", 1)
        self.sql("UPDATE htn_store SET format = 1000; ALTER TABLE htn_store DROP COLUMN stamp")
        before = self.snapshot()

        self.assertIn("has format 1000", self.refusal("--store", self.store))
        with self.assertRaisesRegex(Refused, "FAILED_PRECONDITION.*run a newer htnd"):
            running.push("guard", 2)
        wait_until(lambda: running.metric("htn_store_up") == 0)
        self.assertEqual(running.plan("guard"), 1)
        self.assertEqual(self.snapshot(), before)

    def test_a_domain_that_no_longer_compiles_is_kept_and_stops_no_other(self) -> None:
        first = self.start()
        good = first.push("guard", 1)
        first.push("smith", 2)
        first.stop()
        # As if an earlier release had accepted it: printf '1:a14:domain: [guard' | sha256sum
        bad = "99c6107db2291b7cec13d7eec982a2af21f5fc73483cbf6dace6f880e97bdb8c"
        self.sql(f"""UPDATE htn_versions SET ordinal = 1 WHERE domain = 'guard';
                     INSERT INTO htn_versions VALUES ('guard', 0, '{bad}', 0, 0, 0);
                     INSERT INTO htn_files VALUES ('{bad}', 0, 'a', 'domain: [guard')""")

        second = self.start()
        server = ("--server", second.server.grpc)
        self.assertEqual((second.plan("smith"), second.plan("guard", good)), (2, 1))
        with self.assertRaisesRegex(Refused, r"FAILED_PRECONDITION.*cannot be compiled: a:\d+:"):
            second.plan("guard")
        self.assertEqual(second.metric("htn_broken_versions"), 1)
        self.assertIn("does not compile", second.server.log())
        self.assertIn("cannot be compiled", self.htn("list", *server).stderr)
        self.assertIn("domain: [guard", self.htn("get", "guard", *server).stdout)

        self.htn("rollback", "guard", *server)
        self.assertEqual(second.plan("guard"), 1)
        self.htn("rollback", "guard", "--to", bad, *server, status=2)
        self.assertIn("domain: [guard", self.htn("get", "guard", "--version", bad, *server).stdout)

    def test_a_push_mends_damaged_sources(self) -> None:
        self.start().push("guard", 1)
        self.sql(f"UPDATE htn_files SET content = '{source('guard', 2)}'")
        replica = self.start()
        with self.assertRaisesRegex(Refused, "its stored sources are damaged"):
            replica.plan("guard")
        replica.push("guard", 1)
        self.assertEqual((replica.plan("guard"), self.start().plan("guard")), (1, 1))

    def test_a_change_of_which_no_word_came_is_found(self) -> None:
        replica = self.start("--store-poll", "0.05")
        replica.push("guard", 1)
        self.sql("DELETE FROM htn_versions; UPDATE htn_store SET stamp = 'restored'")
        wait_until(lambda: replica.metric("htn_domains") == 0)

    def test_tables_that_vanish_take_no_domain_out_of_service(self) -> None:
        replica = self.start("--store-poll", "0.05")
        replica.push("guard", 1)
        self.sql("DROP TABLE htn_store; DROP TABLE htn_versions; DROP TABLE htn_files")
        wait_until(lambda: replica.metric("htn_store_errors_total") >= 2)
        self.assertEqual(replica.plan("guard"), 1)
