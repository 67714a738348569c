"""Replicas while their PostgreSQL database is restored from a backup, or fails over."""
import contextlib

import contract
import postgres
from replica import Refused, Replica, wait_until


def versions(replica: Replica) -> dict[str, list[str]]:
    with contextlib.suppress(Refused):
        replica.plan("unknown")  # This makes it look at the store first.
    return {domain["name"]: [kept["version"] for kept in domain["history"]]
            for domain in replica.domains()}


class Restore(postgres.WithPostgres):
    def check_restore(self, preparation: str, *options: str) -> None:
        """Restores a backup one statement at a time, with a look at the store after each."""
        replica = self.start()
        backed_up = versions(replica)
        script = preparation + self.postgres.dump(self.store, *options)
        replica.push("guard", 7)
        replica.call("DeleteDomain", name="żółw")
        latest = versions(replica)
        for statement in script.split(";\n"):
            self.postgres.sql(self.store, statement)
            self.assertIn(versions(replica), (latest, backed_up), statement)
        self.assertEqual(versions(replica), backed_up)
        self.assertEqual((replica.plan("guard"), replica.metric("htn_broken_versions")), (2, 0))

    def load_fixture(self) -> None:
        self.postgres.sql(self.store, (contract.FIXTURES / "format-1.sql").read_text("utf-8"))

    def test_a_replica_shows_no_part_of_a_backup_of_the_first_release(self) -> None:
        self.load_fixture()
        self.check_restore("", "--clean")

    def test_nor_of_one_that_holds_only_rows(self) -> None:
        self.load_fixture()
        self.start().push("smith", 1)
        self.check_restore("TRUNCATE htn_files, htn_store, htn_versions;\n", "--data-only")

    def test_nor_of_such_a_one_of_the_first_release(self) -> None:
        """Each table is one statement, as with the COPY that pg_dump writes by default."""
        self.load_fixture()
        self.check_restore("TRUNCATE htn_files, htn_store, htn_versions;\n", "--data-only",
                           "--rows-per-insert=1000")

    def test_no_change_is_taken_in_the_middle_of_a_restore(self) -> None:
        replica = self.start()
        replica.push("guard", 1)
        script = self.postgres.dump(self.store, "--clean")
        middle = script.index("INSERT INTO public.htn_versions")
        self.postgres.sql(self.store, script[:middle])
        with self.assertRaisesRegex(Refused, "UNAVAILABLE.*is being restored"):
            replica.push("guard", 0)
        self.assertEqual(replica.metric("htn_store_failed_changes_total"), 1)
        self.postgres.sql(self.store, script[middle:])
        self.assertEqual(self.start().plan("guard"), 1)

    def test_rows_that_arrive_under_an_unchanged_stamp_are_found(self) -> None:
        replica = self.start()
        fixture = (contract.FIXTURES / "format-1.sql").read_text("utf-8").splitlines()
        self.postgres.sql(self.store, "".join(
            line for line in fixture if line.startswith("INSERT") and "htn_store" not in line))
        self.assertEqual(replica.plan("guard"), 2)


class Failover(postgres.WithPostgres):
    def test_a_replica_keeps_to_whichever_host_takes_writes(self) -> None:
        standby = self.enterContext(postgres.Postgres(self.postgres))
        on_standby = self.store.replace(f":{self.postgres.port}/", f":{standby.port}/")
        self.store = self.store.replace("@", f"@127.0.0.1:{standby.port},")
        replica = self.start("--store-poll", "0.05")
        version = replica.push("guard", 1)
        wait_until(lambda: standby.sql(on_standby, "SELECT 1 FROM pg_tables WHERE tablename ="
                                       " 'htn_versions'") and version in standby.dump(on_standby))

        self.postgres.stop()
        wait_until(lambda: "read-only" in replica.server.log())
        self.assertEqual((replica.metric("htn_store_up"), replica.plan("guard")), (0, 1))
        standby.run("pg_ctl", "promote", "--wait")
        wait_until(lambda: replica.metric("htn_store_up") == 1)
        self.assertEqual(replica.plan("guard", replica.push("guard", 2)), 2)

    def test_a_host_that_stops_taking_writes_is_not_healthy_unless_any_will_do(self) -> None:
        replica = self.start("--store-poll", "0.05")
        replica.push("guard", 1)
        url = self.store
        self.store = url + "?target_session_attrs=primary"
        on_primary = self.start("--store-poll", "0.05")
        change = "ALTER SYSTEM SET default_transaction_read_only = {}; SELECT pg_reload_conf()"
        self.postgres.sql(self.store, change.format("on"))
        self.addCleanup(self.postgres.sql, self.store, change.format("off"))
        wait_until(lambda: replica.metric("htn_store_up") == on_primary.metric("htn_store_up") == 0)
        self.store = url + "?target_session_attrs=any"
        self.assertEqual(self.start().plan("guard"), 1)
