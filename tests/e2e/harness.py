"""What the end-to-end tests share: the programs, a scratch folder and a server."""
import os
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

from htnd_process import running_htnd

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(os.environ.get("HTN_BIN", ROOT / "build" / "bin"))
EXAMPLES = ROOT / "examples" / "domains"

Run = subprocess.CompletedProcess[str]


def wrap_htnd_in_mount(folder: Path, *mount: str) -> None:
    """Writes an `htnd` into the folder that runs there with a mount of its own, as in a container.

    The arguments are those of the program `mount`.
    """
    private = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*private, "mount", *mount], cwd=folder, check=False).returncode != 0:
        raise unittest.SkipTest("this system lets no test have mounts of its own")
    inside = shlex.join(["mount", *mount]) + ' && exec "$0" "$@"'
    command = shlex.join([*private, "sh", "-c", inside, str(PROGRAMS / "htnd")])
    (folder / "htnd").write_text(
        f'#!/bin/sh\ncd {shlex.quote(str(folder))}\nexec {command} "$@"\n', encoding="utf-8")
    (folder / "htnd").chmod(0o755)


class InProcess(unittest.TestCase):
    """Each test works in an empty folder of its own."""

    maxDiff = None
    server: tuple[str, ...] = ()  # The arguments that select a server.

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name: str, text: str) -> str:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return name

    def htn(self, *arguments: str | Path, status: int = 0, stdin: str = "", cwd: str = "") -> Run:
        """Runs a command, on the server if there is one, and checks its exit status."""
        run = subprocess.run([PROGRAMS / "htn", *arguments, *self.server], input=stdin,
                             capture_output=True, encoding="utf-8", cwd=self.folder / cwd,
                             timeout=120, check=False)
        self.assertEqual(run.returncode, status, run.stdout[:2000] + run.stderr[:2000])
        return run

    def domain(self, path: str | Path) -> str:
        """The DOMAIN argument for a file, which is registered first if there is a server."""
        return self.htn("push", path).stdout.split()[0] if self.server else str(path)


class Served(InProcess):
    """Each test has a server of its own too."""

    def setUp(self) -> None:
        super().setUp()
        self.address = self.enterContext(running_htnd(PROGRAMS))
        self.server = ("--server", self.address)
