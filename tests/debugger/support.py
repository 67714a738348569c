"""What the debugger's tests share: a domain, a server, and a game that keeps a stream open."""
import atexit
import queue
import struct
import subprocess
import sys
import tempfile
from typing import Any

import grpc
import harness
from browser import exchange
from htnd_process import start_htnd

GENERATED = tempfile.TemporaryDirectory()
atexit.register(GENERATED.cleanup)
subprocess.run(["protoc", "-I.", f"--python_out={GENERATED.name}",
                *(f"htn/v1/{name}.proto" for name in ("batch", "plan", "stream"))],
               cwd=harness.ROOT / "proto", check=True)
sys.path.append(GENERATED.name)
from htn.v1 import stream_pb2  # noqa: E402

GUARD = """\
domain: guard
types:
  Mood: [calm, angry]
  Enemy: object
state:
  ammo: int = 2
  spare: bool = true
  mood: Mood
  target: Enemy
  here: vec3
world:
  hp[Enemy]: int = 100
sensed:
  far[Enemy]: float
actions:
  reload:
    when: spare
    effect: ammo = 6, spare = false
  fire(Enemy e):
    when: ammo > 0
    effect: ammo -= 1, target = e, mood = calm
    expect: hp[e] -= 10
  walk(Enemy e):
    effect: here = vec3(far[e], 0, 1)
tasks:
  fight:
    - method: shoot
      with: Enemy e
      when: ammo > 0
      score: -hp[e]
      do: fire(e)
    - method: rearm
      when: ammo == 0
      do: reload, fight
  approach:
    - method: nearest
      with: Enemy e
      score: -far[e]
      do: walk(e)
"""
AMMO, MOOD, TARGET, HP = 0, 2, 3, 5  # Variables' numbers.
FIGHT = 3  # A callee's.


class Game:
    """The client's end of a stream in the domain `guard`."""

    def __init__(self, address: str, version: str) -> None:
        self.version = version
        self.channel = grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)])
        self.requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self.replies = self.channel.stream_stream(
            "/htn.v1.PlanService/PlanStream", stream_pb2.PlanStreamRequest.SerializeToString,
            stream_pb2.PlanStreamReply.FromString)(iter(self.requests.get, None))

    def send(self, enemies: list[str] | None = None, options: Any = None,
             **lists: list[int]) -> None:
        changes = {name: {"width": 8, "data": struct.pack(f"<{len(words)}q", *words)}
                   for name, words in lists.items()}
        objects = enemies and {"counts": [len(enemies)], "ids": enemies}
        self.requests.put(stream_pb2.PlanStreamRequest(options=options, changes=[
            {"domain": "guard", "version": self.version, "objects": objects, **changes}]))

    def tick(self, enemies: list[str] | None = None, **lists: list[int]) -> None:
        self.send(enemies, **lists)
        reply = next(self.replies)
        assert not reply.error, reply.error

    def add_fighters(self, agents: Any, enemies: list[str] | None = None) -> None:
        self.tick(enemies, added=[word for agent in agents for word in (agent, 0)],
                  tasks=[word for agent in agents for word in (agent, 0, 1, FIGHT)])

    def close(self) -> None:
        self.requests.put(None)
        self.channel.close()


class WithServer(harness.InProcess):
    def start(self, *flags: Any) -> None:
        self.htnd = self.enterContext(start_htnd(harness.PROGRAMS, *flags))

    def call(self, call: str, /, **request: object) -> Any:
        return exchange(f"http://{self.htnd.http}/htn.v1.PlanService/{call}", request)

    def register(self, text: str = GUARD, path: str = "guard.htn.yaml") -> str:
        reply = self.call("RegisterDomain", files=[{"path": path, "text": text}])
        self.assertIn("domain", reply)
        self.version = reply["domain"]["version"]
        return self.version

    def game(self) -> Game:
        game = Game(self.htnd.grpc, self.version)
        self.addCleanup(game.close)
        return game
