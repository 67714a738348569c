"""htnd as other programs meet it: over gRPC and HTTP, knowing only the .proto files."""
import http.client
import json
import os
import queue
import resource
import socket
import ssl
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import grpc
from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory
from htnd_process import Htnd, private_environment, start_htnd

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(os.environ.get("HTN_BIN", ROOT / "build" / "bin"))
PATIENCE = 60  # Seconds, for what takes a moment unless the machine is overloaded.
PLAN_TOKEN = "plan-0123456789abcdef0123456789abcdef"
MANAGE_TOKEN = "manage-0123456789abcdef0123456789abcdef"

TILL = """domain: till
state: {gold: int, share: float, count: int}
actions:
  pay(int amount, float part):
    meta: {sound: coins, clip: purse}
  mark(int digit):
    effect: count = count * 2 + digit
tasks:
  buy:
    - method: all
      do: pay(gold, share)
  grind(int n):  # Fails after 2^n tries, no two of them in the same state.
    - method: zero
      when: n > 0
      do: mark(0), grind(n - 1)
    - method: one
      when: n > 0
      do: mark(1), grind(n - 1)
    - {method: never, when: count == -1 - n}
"""
REGISTER = {"files": [{"path": "till.htn.yaml", "text": TILL}]}
BUY = {"domain": "till", "plan": "buy", "state": {"gold": 3, "share": 0.1}}


def grind(seconds: float) -> dict[str, Any]:
    """A request that is searched for that long, and then runs out of budget."""
    return {"domain": "till", "plan": "grind(50)", "budget": {"timeLimitSeconds": seconds}}


def load_contract() -> descriptor_pool.DescriptorPool:
    files = subprocess.check_output(
        ["protoc", "-I", ROOT / "proto", "--include_imports",
         "--descriptor_set_out=/dev/stdout", "htn/v1/service.proto", "grpc/health/v1/health.proto"])
    pool = descriptor_pool.DescriptorPool()
    for file in descriptor_pb2.FileDescriptorSet.FromString(files).file:
        pool.Add(file)
    return pool


CONTRACT = load_contract()
SERVICE = CONTRACT.FindServiceByName("htn.v1.PlanService")
FACTORY = message_factory.MessageFactory(CONTRACT)


def message(descriptor: Any, fields: Mapping[str, Any]) -> Any:
    return json_format.ParseDict(fields, FACTORY.GetPrototype(descriptor)())


def bearer(token: str | None) -> dict[str, str]:
    return {} if token is None else {"authorization": "Bearer " + token}


def call(channel: grpc.Channel, name: str, fields: Mapping[str, Any],
         headers: Mapping[str, str] | None = None, service: Any = SERVICE) -> Any:
    """Makes a call with one request and returns its reply, whether or not it is a stream."""
    method = service.methods_by_name[name]
    request = message(method.input_type, fields).SerializeToString()
    replies = list(channel.stream_stream(f"/{service.full_name}/{name}")(
        iter([request]), metadata=list((headers or {}).items()), timeout=PATIENCE))
    return FACTORY.GetPrototype(method.output_type).FromString(replies[0])


def code_of(action: Callable[[], object]) -> str:
    try:
        action()
    except grpc.RpcError as error:
        return error.code().name
    return "OK"


class Ticker:
    """An open PlanStream."""

    def __init__(self, channel: grpc.Channel, token: str | None = None) -> None:
        self.ticks: queue.Queue[bytes | None] = queue.Queue()
        self.replies = channel.stream_stream(f"/{SERVICE.full_name}/PlanStream")(
            iter(self.ticks.get, None), metadata=list(bearer(token).items()))

    def tick(self) -> str:
        """Sends an empty tick, and returns the status code."""
        self.ticks.put(b"")
        return code_of(lambda: next(self.replies))

    def close(self) -> None:
        self.ticks.put(None)
        self.replies.cancel()


class Response(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self) -> Any:
        return json.loads(self.text)


def connect(address: str) -> socket.socket:
    if address.startswith("unix:"):
        unix = socket.socket(socket.AF_UNIX)
        unix.connect(address.removeprefix("unix:"))
        return unix
    host, port = address.rsplit(":", 1)
    return socket.create_connection((host.strip("[]"), int(port)), timeout=PATIENCE)


def open_http(address: str, tls: ssl.SSLContext | None = None) -> http.client.HTTPConnection:
    connection = http.client.HTTPConnection("localhost")
    connection.auto_open = 0
    plain = connect(address)
    connection.sock = tls.wrap_socket(plain, server_hostname="localhost") if tls else plain
    return connection


def response_on(connection: http.client.HTTPConnection) -> Response:
    response = connection.getresponse()
    return Response(response.status, response.headers, response.read().decode())


def fetch(address: str, method: str, path: str, body: Any = None,
          headers: Mapping[str, str] | None = None, tls: ssl.SSLContext | None = None) -> Response:
    connection = open_http(address, tls)
    try:
        connection.request(method, path, body, dict(headers or {}))
        return response_on(connection)
    finally:
        connection.close()


def post(address: str, name: str, body: Any, headers: Mapping[str, str] | None = None,
         tls: ssl.SSLContext | None = None) -> Response:
    return fetch(address, "POST", f"/{SERVICE.full_name}/{name}",
                 json.dumps(body) if isinstance(body, dict) else body, headers, tls)


def metric(server: Htnd, series: str) -> float:
    lines = fetch(server.metrics, "GET", "/metrics").text.splitlines()
    return next(float(line.split()[-1]) for line in lines if line.startswith(series + " "))


class Case(unittest.TestCase):
    """Each test has an empty folder, and stops the servers and channels that it starts."""

    maxDiff = None

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.write_bytes(text.encode())
        return path

    def start(self, *flags: str | Path, env: Mapping[str, str] | None = None) -> Htnd:
        return self.enterContext(start_htnd(PROGRAMS, *flags, env=env))

    def token_flags(self) -> list[str | Path]:
        return ["--plan-tokens", self.write("plan", PLAN_TOKEN + "\n"),
                "--manage-tokens", self.write("manage", MANAGE_TOKEN + "\n")]

    def channel(self, address: str, tls: grpc.ChannelCredentials | None = None) -> grpc.Channel:
        """A channel with a connection of its own."""
        options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
        return self.enterContext(grpc.secure_channel(address, tls, options) if tls
                                 else grpc.insecure_channel(address, options))

    def ticker(self, channel: grpc.Channel, token: str | None = None) -> Ticker:
        ticker = Ticker(channel, token)
        self.addCleanup(ticker.close)
        return ticker

    def run_program(self, name: str, *arguments: str | Path, status: int = 0,
                    env: Mapping[str, str] | None = None) -> str:
        """Checks the exit status of a program that ends by itself, and returns all it wrote."""
        run = subprocess.run([PROGRAMS / name, *arguments], env=private_environment(env), text=True,
                             cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                             timeout=PATIENCE, check=False)
        self.assertEqual(run.returncode, status, run.stdout)
        return run.stdout

    def refusal(self, *flags: str | Path, env: Mapping[str, str] | None = None) -> str:
        """Why htnd will not start."""
        return self.run_program("htnd", *flags, status=2, env=env)

    def eventually(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not condition():
            self.assertLess(time.monotonic(), deadline, "the condition never came to hold")
            time.sleep(0.02)

    @contextmanager
    def without_descriptors(self, server: Htnd) -> Iterator[None]:
        """Meanwhile, the server can open no file and accept no connection."""
        pid = server.process.pid
        if "libubsan" in Path(f"/proc/{pid}/maps").read_text():
            self.skipTest("UBSan needs a pipe for its checks, and fails them without one")
        usual = resource.prlimit(pid, resource.RLIMIT_NOFILE)
        resource.prlimit(pid, resource.RLIMIT_NOFILE, (3, usual[1]))
        yield
        resource.prlimit(pid, resource.RLIMIT_NOFILE, usual)

    def await_reload(self, server: Htnd, result: str, change: Callable[[], object]) -> None:
        """Makes a change to a file, and waits until the server has taken or refused it."""
        series = f'htn_credential_reloads_total{{result="{result}"}}'
        before = metric(server, series)
        change()
        self.eventually(lambda: metric(server, series) > before)
