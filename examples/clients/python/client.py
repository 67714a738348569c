"""Registers a domain, then plans by name, in a batch and on a stream: client.py [ADDRESS].

docs/clients.md says how to generate the `htn` modules. HTN_TOKEN may hold a token.
"""
import os
import queue
import struct
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeAlias

import grpc
from htn.v1 import batch_pb2, domain_pb2, plan_pb2, service_pb2_grpc, stream_pb2

DOMAIN = Path(__file__).resolve().parents[1] / "guard.htn.yaml"
ENEMIES = ["orc", "troll"]
ORC, TROLL = 1, 2  # Objects are numbered from 1.
FORMATS = {1: "b", 2: "h", 4: "i", 8: "q"}
TOKEN = os.environ.get("HTN_TOKEN", "").strip()
METADATA = [("authorization", f"Bearer {TOKEN}")] if TOKEN else []

Service: TypeAlias = service_pb2_grpc.PlanServiceStub
Registered: TypeAlias = domain_pb2.RegisterDomainReply


def pack(words: Sequence[int]) -> batch_pb2.WordArray:
    """Four bytes hold any word of this domain. A float would need eight."""
    return batch_pb2.WordArray(width=4, data=struct.pack(f"<{len(words)}i", *words))


def unpack(array: batch_pb2.WordArray) -> list[int]:
    if not array.data:
        return []
    return [word for word, in struct.iter_unpack("<" + FORMATS[array.width], array.data)]


def variable(layout: domain_pb2.Layout, name: str) -> domain_pb2.VariableLayout:
    return next(each for each in layout.variables if each.name == name)


def values(layout: domain_pb2.Layout, ammo: int) -> list[int]:
    """One agent's values."""
    words = list(layout.default_values)
    words[variable(layout, "ammo").value_offset] = ammo
    return words


def plans(layout: domain_pb2.Layout, results: batch_pb2.PlanBatchReply) -> Iterator[str]:
    """Each agent's steps, or else its outcome. In this domain every argument is an enemy."""
    words, end = unpack(results.steps.words), 0
    for outcome, size in zip(results.outcomes,
                             unpack(results.steps.sizes) or [0] * len(results.outcomes)):
        own, end = iter(words[end:end + size]), end + size
        steps = []
        for number in own:
            action = layout.callees[number]
            arguments = ", ".join(ENEMIES[next(own) - 1] for _ in action.parameters)
            steps.append(f"{action.name}({arguments})" if arguments else action.name)
        yield ", ".join(steps) or plan_pb2.Outcome.Name(outcome)


def plan_one(service: Service) -> None:
    request = plan_pb2.PlanRequest(domain="guard", plan="behave")
    request.objects.update({"Enemy": ENEMIES})
    request.state.update({"ammo": 0, "hp": {"troll": 30}})
    reply = service.Plan(request, metadata=METADATA, timeout=10)
    steps = ", ".join(step.text for step in reply.steps)
    print("plan:", steps or plan_pb2.Outcome.Name(reply.outcome))


def plan_batch(service: Service, guard: Registered) -> None:
    layout = guard.layout
    request = batch_pb2.PlanBatchRequest(
        domain="guard", version=guard.domain.version, plan="behave", agent_count=2,
        object_counts=[len(ENEMIES)],
        world_facts=pack([variable(layout, "hp").number, ORC, 20]),
        values=pack(values(layout, ammo=3) + values(layout, ammo=0)))
    reply = service.PlanBatch(request, metadata=METADATA, timeout=10)
    for agent, plan in enumerate(plans(layout, reply)):
        print(f"batch, agent {agent}: {plan}")


def plan_stream(service: Service, guard: Registered) -> None:
    layout = guard.layout
    requests: queue.SimpleQueue[stream_pb2.PlanStreamRequest | None] = queue.SimpleQueue()
    replies = service.PlanStream(iter(requests.get, None), metadata=METADATA)

    def tick(**changes: object) -> list[int]:
        """Sends what changed, prints the news, and returns the new plans' numbers."""
        requests.put(stream_pb2.PlanStreamRequest(changes=[
            stream_pb2.DomainChanges(domain="guard", version=guard.domain.version, **changes)]))
        reply = next(replies)
        if reply.error:
            sys.exit(reply.error)
        for agent, plan in zip(unpack(reply.agents), plans(layout, reply.results)):
            print(f"stream, agent {agent}: {plan}")
        return unpack(reply.plans)

    agent, seed, repeat = 7, 0, 1
    hp = variable(layout, "hp").number
    behave = next(each.number for each in layout.callees if each.name == "behave")
    [plan] = tick(objects=stream_pb2.ObjectList(counts=[len(ENEMIES)], ids=ENEMIES),
                  world=pack([hp, TROLL, 30]), added=pack([agent, seed]),
                  tasks=pack([agent, repeat, 1, behave]),
                  values=pack([agent, *values(layout, ammo=0)]))
    # The guard has reloaded, and meanwhile the troll has fallen.
    tick(world=pack([hp, TROLL, 0]), values=pack([agent, *values(layout, ammo=6)]),
         progress=pack([agent, plan, 1, plan_pb2.STEP_STATE_WAITING, 0]))
    requests.put(None)


def main(address: str = "127.0.0.1:7420") -> None:
    # A proxy that the environment names could read the token.
    options = [("grpc.max_receive_message_length", 64 << 20), ("grpc.enable_http_proxy", 0)]
    with grpc.insecure_channel(address, options) as channel:
        service = Service(channel)
        source = domain_pb2.SourceFile(path=DOMAIN.name, text=DOMAIN.read_text("utf-8"))
        guard = service.RegisterDomain(domain_pb2.RegisterDomainRequest(files=[source]),
                                       metadata=METADATA, timeout=10)
        plan_one(service)
        plan_batch(service, guard)
        plan_stream(service, guard)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:2])
    except grpc.RpcError as error:
        sys.exit(f"{error.code().name}: {error.details()}")
