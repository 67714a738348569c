"""The store in PostgreSQL."""
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import contract
import harness
import postgres
from htnd_process import private_environment
from replica import Refused, fetch, wait_until


class Postgres(postgres.WithPostgres, contract.Contract):
    def sql(self, script: str) -> None:
        self.postgres.sql(self.store, f"BEGIN; {script}; COMMIT")

    def snapshot(self) -> bytes:
        return self.postgres.dump(self.store).encode()

    def restore_fixture(self, name: str) -> None:
        self.store = self.postgres.new_database()
        self.postgres.sql(self.store, (contract.FIXTURES / f"{name}.sql").read_text("utf-8"))

    def test_a_crash_of_the_database_loses_no_acknowledged_domain(self) -> None:
        replica = self.start()
        # Nothing else then writes an asynchronous commit to disk before the crash.
        self.postgres.signal_writer(signal.SIGSTOP)
        replica.push("guard", 1)
        self.postgres.signal_writer(signal.SIGKILL)
        replica.kill()
        self.assertEqual(self.start().plan("guard"), 1)

    def test_planning_goes_on_while_the_database_is_down(self) -> None:
        replica = self.start()
        earlier = replica.push("guard", 1)
        replica.push("guard", 2)
        self.postgres.stop()
        with self.assertRaisesRegex(Refused, "UNAVAILABLE") as refusal:
            replica.push("guard", 3)
        with self.assertRaisesRegex(Refused, "UNAVAILABLE.*cannot read its store"):
            replica.plan("guard", "0" * 64)
        self.assertEqual((replica.plan("guard"), replica.plan("guard", earlier)), (2, 1))
        self.assertEqual(len(contract.contents(replica)[0]["history"]), 2)
        self.assertEqual(replica.metric("htn_store_up"), 0)
        self.assertEqual(fetch(replica.server.metrics, "/readyz")[0], 200)

        self.postgres.start()
        wait_until(lambda: replica.metric("htn_store_up") == 1)
        self.assertEqual(replica.plan("guard", replica.push("guard", 3)), 3)
        self.assertIn("cannot read the store", replica.server.log())
        self.assertNotIn(postgres.PASSWORD, replica.server.log() + str(refusal.exception))

    def test_a_database_that_falls_silent_delays_no_plan(self) -> None:
        replica = self.start()
        replica.push("guard", 1)
        with self.postgres.frozen_sessions(self.store), ThreadPoolExecutor(1) as pool:
            unknown = pool.submit(replica.plan, "smith")
            while not unknown.done():
                self.assertEqual(replica.plan("guard"), 1)
                time.sleep(0.1)
            self.assertIsInstance(unknown.exception(), Refused)
            self.assertIn("does not answer", replica.server.log())
            self.assertEqual(replica.plan("guard", replica.push("guard", 2)), 2)

    def test_a_replica_is_ready_only_after_its_first_load(self) -> None:
        self.start().push("guard", 1)
        self.postgres.stop()
        metrics = f"127.0.0.1:{postgres.free_port()}"
        with subprocess.Popen([harness.PROGRAMS / "htnd", "--metrics", metrics, "--store",
                               self.store], env=private_environment(), stdout=subprocess.PIPE,
                              text=True) as server:
            def failed_to_load() -> bool:
                try:
                    return "htn_store_errors_total 0\n" not in fetch(metrics, "/metrics")[1]
                except ConnectionError:
                    return False

            try:
                wait_until(failed_to_load)
                self.assertEqual(fetch(metrics, "/healthz")[0], 200)
                self.assertEqual(fetch(metrics, "/readyz")[0], 503)
                self.postgres.start()
                self.assertIn("htnd ready", server.stdout.readline())
                self.assertEqual(fetch(metrics, "/readyz")[0], 200)
                self.assertIn("\nhtn_domains 1\n", fetch(metrics, "/metrics")[1])
            finally:
                server.kill()

    def test_a_wrong_password_is_reported_and_not_repeated(self) -> None:
        url = self.store.replace(postgres.PASSWORD, "hunter%40two") + "\n"
        with subprocess.Popen([harness.PROGRAMS / "htnd"], stderr=subprocess.PIPE, text=True,
                              env=private_environment({"HTND_STORE": url})) as server:
            log = server.stderr.readline()
            server.terminate()
            log += server.stderr.read()
        self.assertEqual(server.returncode, 0)
        self.assertIn("password authentication failed", log)
        self.assertNotIn("hunter", log)

    def test_replicas_that_start_together_create_the_tables_once(self) -> None:
        with ThreadPoolExecutor(3) as pool:
            replicas = list(pool.map(lambda _: self.start("--max-domains", "4"), range(3)))
            pushes = [pool.submit(replicas[n % 3].push, f"d{n}", n) for n in range(12)]
        self.assertEqual(sum(push.exception() is None for push in pushes), 4)
        self.assertEqual([len(replica.domains()) for replica in replicas], [4, 4, 4])

    def test_the_databases_report_of_a_full_disk_harms_nothing(self) -> None:
        replica = self.start("--max-versions", "1")
        replica.push("guard", 1)
        self.sql("""CREATE FUNCTION full_disk() RETURNS trigger LANGUAGE plpgsql
                        AS 'BEGIN RAISE disk_full; END';
                    CREATE TRIGGER full_disk BEFORE INSERT ON htn_versions
                        EXECUTE FUNCTION full_disk()""")
        before = self.snapshot()
        with self.assertRaisesRegex(Refused, "RESOURCE_EXHAUSTED"):
            replica.push("guard", 2)
        self.assertEqual((replica.plan("guard"), self.snapshot()), (1, before))

    def test_no_part_of_a_mistyped_url_is_repeated(self) -> None:
        host = f"127.0.0.1:{self.postgres.port}"
        # Whatever libpq would make of a URL, it could reach only this server.
        env = {"PGHOSTADDR": "127.0.0.1", "PGPORT": str(self.postgres.port)}
        for url in (f"postgresql://htn:hunter@hunter@{host}/game",
                    f"postgresql://htn:hunter/hunter@{host}/game",
                    f"postgresql://htn:hunter%zz@{host}/game",
                    f"postgresql://{host}?password=hunter@hunter",
                    f"postgresql://{host}/game?password=hunter&hunter=1",
                    "postgresql://127.0.0.1:hunter/game",
                    f"postgresql:/htn:hunter@{host}/game",
                    f"htn:hunter@{host}",
                    "host=127.0.0.1 password=hunter"):
            with self.subTest(url):
                message = self.refusal("--store", url, env=env)
                self.assertRegex(message, "--store: .*postgresql://")
                self.assertNotIn("hunter", message)
        self.assertEqual(list(self.folder.iterdir()), [])
