"""The store in an SQLite file."""
import resource
import shutil
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import contract
import harness
from htnd_process import private_environment
from replica import Refused, Replica, wait_until


class Sqlite(contract.Contract):
    def setUp(self) -> None:
        super().setUp()
        self.file = self.folder / "domains.db"
        self.store = str(self.file)

    def sql(self, script: str) -> None:
        with closing(sqlite3.connect(self.file, timeout=120)) as database:
            database.executescript(f"BEGIN IMMEDIATE; {script}; COMMIT")

    def snapshot(self) -> bytes:
        return self.file.read_bytes()

    def restore_fixture(self, name: str) -> None:
        self.store = str(shutil.copy(contract.FIXTURES / f"{name}.sqlite", self.folder))

    def check_that_a_failed_write_harms_nothing(self, replica: Replica, error: str) -> None:
        before = contract.contents(replica)
        for name in ("guard", "smith"):
            with self.assertRaisesRegex(Refused, error):
                replica.push(name, 2, padding=500_000)
        self.assertEqual(contract.contents(replica), before)
        self.assertEqual(replica.plan("guard"), 1)
        self.assertEqual(replica.metric("htn_store_errors_total"), 2)
        self.assertEqual(replica.metric("htn_store_failed_changes_total"), 2)

    def test_a_full_disk_gives_an_error_and_harms_nothing(self) -> None:
        (self.folder / "disk").mkdir()
        harness.wrap_htnd_in_mount(self.folder, "-t", "tmpfs", "-o", "size=2m", "none", "disk")
        replica = self.start("--store", "disk/htn.db", programs=self.folder)
        disk = Path(f"/proc/{replica.server.process.pid}/cwd/disk")
        replica.push("guard", 1)

        with self.assertRaises(OSError):
            (disk / "filler").write_bytes(bytes(3_000_000))
        self.check_that_a_failed_write_harms_nothing(replica, "RESOURCE_EXHAUSTED.*disk is full")
        shutil.copy(disk / "htn.db", self.file)
        self.assertEqual(contract.contents(self.start()), contract.contents(replica))

        (disk / "filler").unlink()
        replica.push("guard", 2, padding=500_000)
        self.assertEqual(replica.plan("guard"), 2)

    def test_a_write_that_fails_halfway_harms_nothing(self) -> None:
        replica = self.start()
        replica.push("guard", 1)
        resource.prlimit(replica.server.process.pid, resource.RLIMIT_FSIZE, (200_000, 200_000))
        self.check_that_a_failed_write_harms_nothing(replica, "disk I/O error")
        replica.push("guard", 3)
        replica.kill()
        self.assertEqual(self.start().plan("guard"), 3)

    def test_the_default_is_a_file_in_the_working_folder_and_memory_leaves_none(self) -> None:
        env = private_environment()
        del env["HTND_STORE"]
        for flags, files in ((["--store", ":memory:"], []), ([], ["htn.db"])):
            with subprocess.Popen([harness.PROGRAMS / "htnd", *flags], env=env, cwd=self.folder,
                                  stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                                  text=True) as server:
                ready = server.stdout.readline()
                server.kill()
            self.assertIn("htnd ready", ready)
            self.assertEqual([path.name for path in self.folder.iterdir()], files)

    def test_two_servers_share_a_file(self) -> None:
        first, second = self.start("--store-poll", "0.05"), self.start("--store-poll", "0.05")
        first.push("guard", 1)
        wait_until(lambda: second.metric("htn_domains") == 1)
        self.assertEqual(first.plan("guard", second.push("guard", 2)), 2)

    def test_nothing_is_acknowledged_into_a_deleted_file(self) -> None:
        replica = self.start()
        replica.push("guard", 1)
        self.file.unlink()
        with self.assertRaisesRegex(Refused, "moved or deleted"):
            replica.push("guard", 2)
        self.assertEqual(replica.plan("guard"), 1)

    def test_a_file_that_was_replaced_is_not_reported_as_healthy(self) -> None:
        replica = self.start("--store-poll", "0.05")
        replica.push("guard", 1)
        Path(shutil.copy(self.file, self.folder / "copy.db")).replace(self.file)
        wait_until(lambda: replica.metric("htn_store_up") == 0)
        self.assertEqual(replica.plan("guard"), 1)

    def test_a_file_that_is_mounted_alone_opens_with_a_warning(self) -> None:
        self.start().push("guard", 1)
        harness.wrap_htnd_in_mount(self.folder, "--bind", self.store, self.write("inside.db", ""))
        replica = self.start("--store", "inside.db", programs=self.folder)
        self.assertEqual(replica.plan("guard"), 1)
        self.assertIn("mounted without its folder", replica.server.log())

    def test_a_file_that_has_lost_its_contents_is_refused(self) -> None:
        for remains in (b"", b"S"):
            self.file.write_bytes(remains)
            self.assertIn("exists but is empty", self.refusal("--store", self.store))
            self.assertEqual(self.file.read_bytes(), remains)

    def test_servers_that_start_together_on_a_new_file_all_start(self) -> None:
        with ThreadPoolExecutor(4) as pool:
            replicas = list(pool.map(lambda _: self.start(), range(4)))
        replicas[0].push("guard", 1)
        self.assertEqual([replica.plan("guard") for replica in replicas], [1] * 4)

    def test_a_bad_location_is_refused_and_left_alone(self) -> None:
        notes = self.write("notes.txt", "Not a database.\n" * 100)
        self.assertIn("notes.txt: file is not a database", self.refusal("--store", notes))
        self.assertEqual((self.folder / notes).read_text(), "Not a database.\n" * 100)
        self.assertIn("its folder must exist", self.refusal("--store", "none/htn.db"))
        self.assertIn("--store: expected a file", self.refusal("--store", " "))
