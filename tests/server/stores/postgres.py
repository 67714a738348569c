"""A PostgreSQL server of the tests' own, in a temporary folder and on a free loopback port."""
import itertools
import os
import shutil
import signal
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from replica import WithReplicas

USER = "htn"
PASSWORD = "s3cret-Pw"


def programs() -> Path:
    """Debian keeps the server's programs off the PATH."""
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    return Path(initdb).resolve().parent


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Postgres:
    def __init__(self, primary: "Postgres | None" = None) -> None:
        """With a primary, it is a standby of that one."""
        self.primary = primary
        self.folder = Path(tempfile.mkdtemp())
        self.data = self.folder / "data"
        self.port = free_port()
        self.numbers = itertools.count()
        self.owner = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.

    def __enter__(self) -> "Postgres":
        if self.owner:
            shutil.chown(self.folder, self.owner)
        if self.primary:
            self.run("pg_basebackup", "--no-sync", "--checkpoint=fast", "--write-recovery-conf",
                     f"--pgdata={self.data}", f"--dbname={self.primary.url('postgres')}")
        else:
            password = self.folder / "password"
            password.write_text(PASSWORD)
            password.chmod(0o644)
            self.run("initdb", "--no-sync", "--no-locale", "--encoding=UTF8", f"--username={USER}",
                     f"--pwfile={password}", "--auth=md5")
        # Commits that do not wait for the disk are a setting that the store must override.
        with open(self.data / "postgresql.conf", "a", encoding="utf-8") as settings:
            settings.write(f"port = {self.port}\nlisten_addresses = '127.0.0.1'\n"
                           "unix_socket_directories = ''\nsynchronous_commit = off\n")
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self.running():
            self.stop("immediate")
        shutil.rmtree(self.folder)

    def run(self, program: str, *arguments: str, stdin: str = "") -> str:
        clean = {name: value for name, value in os.environ.items() if not name.startswith("PG")}
        run = subprocess.run([programs() / program, *arguments], user=self.owner, cwd=self.folder,
                             env=clean | {"PGDATA": str(self.data)}, input=stdin,
                             capture_output=True, encoding="utf-8", timeout=300, check=False)
        if run.returncode != 0:
            raise OSError(f"{program} failed: {run.stdout}{run.stderr}")
        return run.stdout

    def running(self) -> bool:
        return (self.data / "postmaster.pid").exists()

    def start(self) -> None:
        if not self.running():
            self.run("pg_ctl", "start", "--wait", "--log", str(self.folder / "log"))

    def stop(self, mode: str = "fast") -> None:
        """The mode "immediate" is a crash."""
        self.run("pg_ctl", "stop", "--wait", "--mode", mode)

    def processes(self, url: str, condition: str) -> list[int]:
        pids = self.sql(url, f"SELECT pid FROM pg_stat_activity WHERE {condition}")
        return [int(pid) for pid in pids.split()]

    def signal_writer(self, number: signal.Signals) -> None:
        """Signals the process that writes the log. Its death makes the server crash and recover."""
        os.kill(*self.processes(self.url("postgres"), "backend_type = 'walwriter'"), number)

    @contextmanager
    def frozen_sessions(self, url: str) -> Iterator[None]:
        """The connections that htnd has open meanwhile get no answer."""
        pids = self.processes(url, "application_name = 'htnd' AND datname = current_database()")
        for pid in pids:
            os.kill(pid, signal.SIGSTOP)
        try:
            yield
        finally:
            for pid in pids:
                os.kill(pid, signal.SIGCONT)

    def url(self, database: str) -> str:
        return f"postgresql://{USER}:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_database(self) -> str:
        """The URL of an empty database."""
        name = f"game{next(self.numbers)}"
        self.sql(self.url("postgres"), f"CREATE DATABASE {name}")
        return self.url(name)

    def sql(self, url: str, script: str) -> str:
        return self.run("psql", "--no-psqlrc", "--quiet", "--tuples-only", "--no-align",
                        "--set=ON_ERROR_STOP=1", url, stdin=script)

    def dump(self, url: str, *options: str) -> str:
        """Its statements, without the comments and psql commands that differ from run to run."""
        script = self.run("pg_dump", "--no-owner", "--inserts", *options, url)
        return "".join(line for line in script.splitlines(keepends=True)
                       if not line.startswith(("--", "\\", "SET ", "\n")))


class WithPostgres(WithReplicas):
    """The tests of a class share a server, and each has an empty database on it as its store."""

    postgres: Postgres

    @classmethod
    def setUpClass(cls) -> None:
        cls.postgres = cls.enterClassContext(Postgres())

    def setUp(self) -> None:
        super().setUp()
        self.postgres.start()
        self.store = self.postgres.new_database()
