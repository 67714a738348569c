"""Runs examples/clients against a server that demands tokens."""
import os
import subprocess
import sys
from pathlib import Path

import harness
from htnd_process import start_htnd
from mock_proxy import MockProxy

CLIENTS = harness.ROOT / "examples" / "clients"
TOKEN = "a-token-of-this-test"
PLAN = "plan: reload, fire(troll)\n"
BATCH_AND_STREAM = """\
batch, agent 0: fire(orc)
batch, agent 1: reload, fire(orc)
stream, agent 7: reload, fire(troll)
stream, agent 7: fire(orc)
"""


class Clients(harness.InProcess):
    def setUp(self) -> None:
        super().setUp()
        tokens = self.folder / self.write("tokens", TOKEN)
        self.htnd = self.enterContext(start_htnd(harness.PROGRAMS, "--manage-tokens", str(tokens)))

    def assert_prints(self, expected: str, *command: str | Path, **env: str) -> None:
        """The client prints that with the token, and with another says why it cannot."""
        proxy = self.enterContext(MockProxy(self.htnd.grpc))
        env |= proxy.variables

        def run(token: str) -> harness.Run:
            return subprocess.run(command, env={**os.environ, **env, "HTN_TOKEN": token},
                                  cwd=self.folder, capture_output=True, text=True, timeout=120)

        allowed = run(TOKEN + "\n")
        self.assertEqual((allowed.returncode, allowed.stdout), (0, expected), allowed.stderr)
        refused = run("not-" + TOKEN)
        self.assertEqual((refused.returncode, refused.stdout), (1, ""))
        self.assertIn("UNAUTHENTICATED", refused.stderr)
        self.assertNotIn("Traceback", refused.stderr)
        self.assertEqual(proxy.requests, [])

    def test_python(self) -> None:
        page = (harness.ROOT / "docs" / "clients.md").read_text("utf-8")
        generate = page[page.index("\nprotoc "):page.index("\nPYTHONPATH=")]
        subprocess.run(generate.replace("build/python", str(self.folder)), shell=True,
                       cwd=harness.ROOT, check=True)
        self.assert_prints(PLAN + BATCH_AND_STREAM, sys.executable, CLIENTS / "python/client.py",
                           self.htnd.grpc, PYTHONPATH=str(self.folder))

    def test_node(self) -> None:
        subprocess.run(["npm", "run", "--silent", "check"], cwd=CLIENTS / "node", check=True)
        self.assert_prints(PLAN + BATCH_AND_STREAM, "node", CLIENTS / "node/client.mjs",
                           self.htnd.grpc)

    def test_csharp(self) -> None:
        offline = {"DOTNET_CLI_TELEMETRY_OPTOUT": "1", "DOTNET_NOLOGO": "1",
                   "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "1",
                   "DOTNET_GENERATE_ASPNET_CERTIFICATE": "0"}
        subprocess.run(["dotnet", "build", CLIENTS / "csharp", "--disable-build-servers",
                        "--artifacts-path", self.folder, "--verbosity", "quiet"],
                       env={**os.environ, **offline}, check=True)
        self.assert_prints(PLAN, "dotnet", self.folder / "bin/Client/debug/Client.dll",
                           f"http://{self.htnd.http}")
