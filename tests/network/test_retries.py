"""How the SDK, through htn, spreads and repeats its calls."""
import collections
from concurrent.futures import ThreadPoolExecutor

import grpc
from service import REGISTER, TILL, Case, fetch, metric, post

PLANNED = 'htn_requests_total{code="OK",method="Plan"}'


class Failing(grpc.GenericRpcHandler):
    """A server that begins each reply, and then fails it."""

    def __init__(self, code: grpc.StatusCode) -> None:
        self.code = code
        self.calls: collections.Counter[str] = collections.Counter()

    def service(self, details: grpc.HandlerCallDetails) -> grpc.RpcMethodHandler | None:
        def fail(_request: bytes, context: grpc.ServicerContext) -> None:
            self.calls[details.method.rsplit("/")[-1]] += 1
            context.send_initial_metadata([("begun", "yes")])
            context.abort(self.code, "the reply was lost")
        return grpc.unary_unary_rpc_method_handler(fail) if "htn" in details.method else None


class Retries(Case):
    def tries(self, code: grpc.StatusCode, *command: str) -> int:
        failing = Failing(code)
        server = grpc.server(ThreadPoolExecutor(1), [failing])
        address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
        server.start()
        self.addCleanup(server.stop, 0)
        self.assertIn("the reply was lost",
                      self.run_program("htn", *command, "--server", address, status=2))
        return failing.calls.total()

    def test_a_call_is_repeated_only_if_that_is_safe(self) -> None:
        self.write("till.htn.yaml", TILL)
        lost = grpc.StatusCode.UNAVAILABLE
        self.assertGreater(self.tries(lost, "get", "till"), 1)
        self.assertGreater(self.tries(lost, "push", "till.htn.yaml"), 1)
        self.assertEqual(self.tries(lost, "rollback", "till"), 1)
        self.assertEqual(self.tries(lost, "delete", "till"), 1)

    def test_an_overloaded_server_is_not_asked_again(self) -> None:
        self.assertEqual(self.tries(grpc.StatusCode.RESOURCE_EXHAUSTED, "list"), 1)

    def test_calls_take_turns_over_the_replicas_that_are_ready(self) -> None:
        first, second, draining, dead = (self.start("--drain-delay", "600") for _ in range(4))
        replicas = [dead, draining, first, second]
        for replica in replicas:
            post(replica.http, "RegisterDomain", REGISTER)
        dead.process.kill()
        draining.process.terminate()
        self.eventually(lambda: fetch(draining.metrics, "GET", "/readyz").status == 503)
        self.write("many.jsonl", '{"plan": "buy"}\n' * 300)

        def both_served() -> bool:
            self.run_program("htn", "plan", "till", "many.jsonl", "--server",
                             ",".join(replica.grpc for replica in replicas))
            return metric(first, PLANNED) > 0 and metric(second, PLANNED) > 0
        self.eventually(both_served)
        self.assertEqual(metric(draining, PLANNED), 0)
