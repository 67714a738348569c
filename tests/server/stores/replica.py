"""What the stores' tests share: servers on a given store, spoken to over HTTP."""
import http.client
import json
import os
import re
import subprocess
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import harness
from htnd_process import Htnd, private_environment, start_htnd

Json = dict[str, Any]


class Refused(Exception):
    def __init__(self, error: Json) -> None:
        super().__init__(f"{error['code']}: {error['message']}")


def rounds(variable: str, usual: int) -> int:
    return int(os.environ.get(variable, usual))


def source(name: str, edition: int, padding: int = 0) -> str:
    return (f"domain: {name}\nactions: {{stamp(int n): {{}}}}\n"
            f"tasks: {{go: [{{method: only, do: stamp({edition})}}]}}\n"
            + f"# {'x' * 97}\n" * (padding // 100))


def fetch(address: str, path: str, body: Json | None = None) -> tuple[int, str]:
    with closing(http.client.HTTPConnection(address, timeout=120)) as connection:
        if body is None:
            connection.request("GET", path)
        else:
            connection.request("POST", path, json.dumps(body), {"Content-Type": "application/json"})
        response = connection.getresponse()
        return response.status, response.read().decode()


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("the condition never came true")
        time.sleep(0.005)


class Replica:
    def __init__(self, server: Htnd) -> None:
        self.server = server

    def call(self, name: str, /, **request: object) -> Json:
        status, text = fetch(self.server.http, f"/htn.v1.PlanService/{name}", request)
        if status != 200:
            raise Refused(json.loads(text))
        return json.loads(text)

    def push(self, name: str, edition: int, padding: int = 0) -> str:
        files = [{"path": "d.htn.yaml", "text": source(name, edition, padding)}]
        return self.call("RegisterDomain", files=files)["domain"]["version"]

    def plan(self, name: str, version: str = "") -> int:
        """The edition that made the plan."""
        reply = self.call("Plan", domain=name, version=version, plan="go")
        return int(reply["steps"][0]["text"].removeprefix("stamp(").removesuffix(")"))

    def domains(self) -> list[Json]:
        return self.call("ListDomains")["domains"]

    def metric(self, name: str) -> float:
        page = fetch(self.server.metrics, "/metrics")[1]
        return float(re.findall(rf"^{name} (\S+)$", page, re.MULTILINE)[0])

    def stop(self) -> int:
        self.server.process.terminate()
        return self.server.process.wait(120)

    def kill(self) -> None:
        self.server.process.kill()
        self.server.process.wait()


class WithReplicas(harness.InProcess):
    store = ""

    def start(self, *flags: str, programs: Path = harness.PROGRAMS) -> Replica:
        server = start_htnd(programs, *flags, env={"HTND_STORE": self.store})
        return Replica(self.enterContext(server))

    def refusal(self, *flags: str, env: dict[str, str] | None = None) -> str:
        """All that a server says as it refuses to start."""
        run = subprocess.run([harness.PROGRAMS / "htnd", *flags], env=private_environment(env),
                             capture_output=True, encoding="utf-8", cwd=self.folder, timeout=120,
                             check=False)
        self.assertEqual(run.returncode, 2, run.stderr)
        return run.stdout + run.stderr
