"""The calls over HTTP."""
import gzip
import itertools
import json
import re
import socket
from typing import Any

import grpc
from service import (BUY, REGISTER, SERVICE, Case, call, connect, fetch, grind, message, metric,
                     open_http, post, response_on)

PLAN_PATH = "/htn.v1.PlanService/Plan"


class Served(Case):
    flags: tuple[str, ...] = ()

    def setUp(self) -> None:
        super().setUp()
        self.server = self.start(*self.flags)
        self.http = self.server.http
        self.assertEqual(post(self.http, "RegisterDomain", REGISTER).status, 200)

    def exchange(self, request: bytes) -> list[int]:
        """The status of each response, until the server closes the connection."""
        with connect(self.http) as connection:
            connection.sendall(request)
            received = connection.makefile("rb").read()
        return [int(status) for status in re.findall(rb"HTTP/1.1 (\d+)", received)]


class Json(Served):
    def test_replies_are_those_of_grpc(self) -> None:
        channel = self.channel(self.server.grpc)
        version = post(self.http, "GetDomain", {"name": "till"}).json["version"]
        large = {**BUY, "state": {"gold": str(-2**63 + 1), "share": 1e-300}, "noCache": True}
        for name, fields in [
                ("Plan", {**large, "explain": True}), ("Plan", {**large, "running": {}}),
                ("PlanBatch", {"domain": "till", "version": version, "agentCount": 2,
                               "plan": "buy"}),
                ("GetDomain", {"name": "till", "includeSources": True}), ("ListDomains", {}),
                ("CheckDomain", {"files": [{"path": 'é"\\', "text": "domain: [\u2028😀"}]})]:
            with self.subTest(name):
                reply = post(self.http, name, fields)
                self.assertEqual(reply.headers["Content-Type"], "application/json")
                self.assertEqual(message(SERVICE.methods_by_name[name].output_type, reply.json),
                                 call(channel, name, fields))

    def test_numbers_are_numbers_and_defaults_are_there(self) -> None:
        reply = post(self.http, "Plan", BUY).json
        self.assertEqual(reply["steps"][0]["args"], [{"intValue": 3}, {"floatValue": 0.1}])
        self.assertEqual(reply["steps"][0]["meta"], {"clip": "purse", "sound": "coins"})
        self.assertEqual((reply["tasksLeft"], reply["cached"], reply["message"]), ([], False, ""))
        for gold, written in [(0, 0), (2**53 - 1, 2**53 - 1), (2**53 + 1, str(2**53 + 1))]:
            reply = post(self.http, "Plan", {**BUY, "state": {"gold": str(gold)}}).json
            self.assertEqual(reply["steps"][0]["args"][0], {"intValue": written})

    def test_several_plans_with_what_they_hold(self) -> None:
        post(self.http, "RegisterDomain", {"files": [{"path": "d.yaml", "text": """
            domain: d
            types: {Side: [left, right]}
            world: {"taken[Side]": bool}
            actions: {a: {}, b: {}}
            tasks:
              t: [{method: m, with: Side s, do: "a, pause, a", alongside: b, holds: "taken[s]"}]
            """}]})
        reply = post(self.http, "Plan", {"domain": "d", "plan": "t", "plans": 3}).json
        self.assertEqual([(each["step"]["text"], each["firstStep"], each["lastStep"])
                          for each in reply["alongside"]], [("b", 0, -1)])
        self.assertEqual([other["holds"] for other in reply["morePlans"]], [[
            {"variable": "taken", "keys": ["right"], "text": "taken[right]", "lastStep": -1}]])

    def test_bodies_as_clients_write_them(self) -> None:
        text = json.dumps(BUY)
        godot = {**BUY, "state": {"gold": 3.0, "share": 0.1}, "seed": 7.0, "goal": None,
                 "budget": {"steps": 1000.0}, "no_cache": True}
        for body, headers in [
                (json.dumps(godot), {"Accept-Encoding": "gzip, deflate, br"}),
                (text + " " * 10000, {"Content-Type": "application/x-www-form-urlencoded"}),
                (("\ufeff" + json.dumps(BUY, indent=1).replace("\n", "\r\n")).encode(), {}),
                (iter([text[:9].encode(), text[9:].encode()]), {}),
                (text, {"Range": "bytes=" + "0-," * 2500 + "0-"})]:
            with self.subTest(headers=str(headers)[:80]):
                reply = post(self.http, "Plan", body, headers)
                self.assertEqual(reply.json["steps"][0]["text"], "pay(3, 0.1)")
        bare = b"POST /htn.v1.PlanService/ListDomains HTTP/1.0\r\n\r\n"
        self.assertEqual(self.exchange(bare), [200])

    def test_a_whole_number_is_an_integer_however_it_is_spelt(self) -> None:
        def plan(fields: str) -> Any:
            return post(self.http, "Plan", '{"domain": "till", "plan": "buy", ' + fields + "}").json
        for text, number in [("1.0", 1), ("1e18", 10**18), ("-1.5E+1", -15), ("1200e-2", 12),
                             ("-0.0", 0), ("9007199254740993", 2**53 + 1), ('"1e18"', 10**18),
                             ("9007199254740993.0", 2**53 + 1), (f"{-2**63}.0", -2**63)]:
            with self.subTest(text):
                reply = plan('"state": {"gold": %s}' % text)
                self.assertEqual(int(reply["steps"][0]["args"][0]["intValue"]), number)
        for text in ("1.5", "1e19", "1e-1", "3.0000000000000001", "NaN", '"1e"', '"."'):
            with self.subTest(text):
                self.assertRegex(plan('"state": {"gold": %s}' % text)["message"],
                                 "^state.gold: expected a whole number")
        reply = plan('"seed": 1e19, "budget": {"steps": 1e18}, "running": {"next": 0.0}')
        self.assertEqual(reply["outcome"], "OUTCOME_FOUND")

    def test_a_number_names_an_object_by_its_digits(self) -> None:
        text = "domain: ids\ntypes: {Unit: object}\nstate: {foe: Unit}\nactions: {hit(Unit u): }\n"
        post(self.http, "RegisterDomain", {"files": [{"path": "ids.htn.yaml", "text": text}]})
        for listed, foe in [(7.0, 7), (76561198000000001, "76561198000000001")]:
            reply = post(self.http, "Plan", {"domain": "ids", "plan": "hit(foe)",
                                             "objects": {"Unit": [listed]}, "state": {"foe": foe}})
            self.assertEqual(reply.json["steps"][0]["args"], [{"name": str(foe)}])

    def test_a_value_of_the_wrong_kind_is_named(self) -> None:
        for fields in [{"plan": ["buy"]}, {"plan": 1}, {"state": []}, {"explain": "true"},
                       {"seed": -1}, {"seed": 1e20}, {"budget": 3}, {"budget": {"steps": 1.5}},
                       {"running": {"finished": 2**31}}, {"running": {"next": "NEXT"}},
                       {"running": {"token": "@"}}, {"noCache": True, "no_cache": False}]:
            with self.subTest(fields):
                reply = post(self.http, "Plan", {**BUY, **fields})
                self.assertEqual(reply.status, 400)
                self.assertRegex(reply.json["message"], r"^body.json:1:\d+: error: ")

    def test_every_field_of_every_request_is_read(self) -> None:
        def full(descriptor: Any) -> Any:
            if descriptor.name == "Struct":
                return {"a": [1, None, {"b": True}], "": "c"}
            values = {}
            for field in descriptor.fields:
                value = (full(field.message_type) if field.message_type
                         else field.enum_type.values[-1].name if field.enum_type
                         else {field.CPPTYPE_STRING: "AAAA", field.CPPTYPE_BOOL: True}.get(
                             field.cpp_type, 1))
                is_list = field.label == field.LABEL_REPEATED
                values[field.json_name] = [value, value] if is_list else value
            return values
        channel = self.channel(self.server.grpc)
        for method in (method for method in SERVICE.methods if not method.client_streaming):
            with self.subTest(method.name):
                fields = full(method.input_type)
                reply = post(self.http, method.name, fields).json
                try:
                    call(channel, method.name, fields)
                    self.assertNotIn("code", reply)
                except grpc.RpcError as error:
                    self.assertEqual(reply, {"code": error.code().name, "message": error.details()})

    def test_any_value_in_any_field_gets_an_answer(self) -> None:
        values = [None, True, -1, 1.5, 1e30, 2**63, "", [], [None], [[]], {}, {"": None},
                  {"fields": [{}]}, {"@type": "x"}, [{}]]
        for method in (method for method in SERVICE.methods if not method.client_streaming):
            for field, value in itertools.product(method.input_type.fields, values):
                reply = post(self.http, method.name, {field.name: value})
                self.assertIn(reply.status, {200, 400, 404}, (method.name, field.name, value))

    def test_errors_have_a_code_and_a_cause(self) -> None:
        for name, body, status, code, cause in [
                ("Plan", {**BUY, "domain": "til"}, 404, "NOT_FOUND", "til"),
                ("Plan", {**BUY, "state": {"golf": 1}}, 400, "INVALID_ARGUMENT", "'gold'"),
                ("Plan", {**BUY, "stat": {}}, 400, "INVALID_ARGUMENT", "1:\\d+: .*mean 'state'"),
                ("Plan", '{"domain": till}', 400, "INVALID_ARGUMENT", "1:12: .*invalid JSON"),
                ("Plan", b'{"domain": "\xff"}', 400, "INVALID_ARGUMENT", "UTF-?8"),
                ("Plan", '{"state": {"a":' + "[" * 100000, 400, "INVALID_ARGUMENT", "nest"),
                ("RollBackDomain", {"name": "till"}, 409, "FAILED_PRECONDITION", "till"),
                ("PlanStream", {}, 501, "UNIMPLEMENTED", "needs gRPC"),
                ("Scheme", {}, 404, "NOT_FOUND", PLAN_PATH)]:
            with self.subTest(cause):
                reply = post(self.http, name, body)
                self.assertEqual((reply.status, reply.json["code"]), (status, code))
                self.assertRegex(reply.json["message"], cause)
        reply = fetch(self.http, "GET", PLAN_PATH)
        self.assertEqual((reply.status, reply.headers["Allow"]), (405, "POST"))


class Browsers(Served):
    flags = ("--allow-host", "planner.example,other.example")

    def status(self, host: str, origin: str | None = None) -> int:
        headers = {"Host": host} if origin is None else {"Host": host, "Origin": origin}
        return post(self.http, "Plan", BUY, headers).status

    def test_another_origin_is_refused(self) -> None:
        self.assertEqual(self.status(self.http, "http://" + self.http), 200)
        self.assertEqual(self.status("planner.example", "https://planner.example"), 200)
        for origin in ("http://games.example", "http://127.0.0.1:1", "null",
                       f"http://{self.http}0"):
            self.assertEqual(self.status(self.http, origin), 403)
        preflight = fetch(self.http, "OPTIONS", PLAN_PATH, None, {"Origin": "http://games.example"})
        self.assertEqual(preflight.status, 403)
        self.assertNotIn("Access-Control", str(preflight.headers))

    def test_another_host_name_is_refused(self) -> None:
        for host in ("localhost", "LOCALHOST:1", "[::1]:7422", "Planner.Example.",
                     "other.example:8"):
            self.assertEqual(self.status(host), 200)
        for host in ("games.example", "localhost.games.example", "127.0.0.1.games.example"):
            self.assertEqual(self.status(host, "http://" + host), 403)
            self.assertEqual(fetch(self.http, "GET", "/", None, {"Host": host}).status, 403)

    def test_the_body_of_a_refused_request_is_not_taken_for_another(self) -> None:
        inner = ('POST /htn.v1.PlanService/DeleteDomain HTTP/1.0\r\nContent-Length: 15\r\n\r\n'
                 '{"name":"till"}')
        outer = (f"POST {PLAN_PATH} HTTP/1.1\r\nHost: localhost\r\nOrigin: http://games.example\r\n"
                 f"Content-Length: {len(inner)}\r\n\r\n")
        self.assertEqual(self.exchange((outer + inner).encode()), [403])
        self.assertEqual(post(self.http, "Plan", BUY).status, 200)


class Limits(Served):
    flags = ("--max-http-connections", "20", "--max-batch", "5")

    def test_those_of_the_handlers_apply(self) -> None:
        version = post(self.http, "GetDomain", {"name": "till"}).json["version"]
        reply = post(self.http, "PlanBatch",
                     {"domain": "till", "version": version, "agentCount": 6, "plan": "buy"})
        self.assertEqual((reply.status, reply.json["code"]), (429, "RESOURCE_EXHAUSTED"))

    def test_a_large_body_is_refused_however_it_is_sent(self) -> None:
        megabyte = b" " * 2**20
        for body, headers in [(b"", {"Content-Length": str(2**26 + 1)}),
                              (iter([megabyte] * 65), {})]:
            reply = post(self.http, "Plan", body, headers)
            self.assertEqual((reply.status, reply.json["code"]), (413, "RESOURCE_EXHAUSTED"))
        self.eventually(lambda: metric(self.server, 'htn_memory_bytes{use="requests"}') == 0)

    def test_a_compressed_body_is_refused(self) -> None:
        reply = post(self.http, "Plan", gzip.compress(b"{}"), {"Content-Encoding": "gzip"})
        self.assertEqual((reply.status, reply.json["message"]),
                         (400, "the body must not be compressed"))

    def test_idle_connections_keep_nobody_out(self) -> None:
        for _ in range(60):
            self.enterContext(connect(self.http)).sendall(b"POST /")
        self.assertEqual(post(self.http, "Plan", BUY).status, 200)

    def test_a_connection_serves_many_requests(self) -> None:
        connection = open_http(self.http)
        self.addCleanup(connection.close)
        for _ in range(200):
            connection.request("POST", PLAN_PATH, json.dumps(BUY))
            self.assertEqual(response_on(connection).status, 200)

    def test_a_timeout_or_a_hang_up_stops_the_search(self) -> None:
        reply = post(self.http, "Plan", grind(600), {"Timeout-Seconds": "0.05"})
        self.assertEqual((reply.status, reply.json["code"]), (504, "DEADLINE_EXCEEDED"))
        self.assertEqual(post(self.http, "Plan", BUY, {"Timeout-Seconds": "nan"}).status, 400)
        connection = open_http(self.http)
        connection.request("POST", PLAN_PATH, json.dumps(grind(600)))
        connection.sock.shutdown(socket.SHUT_RDWR)
        connection.close()
        self.eventually(
            lambda: metric(self.server, 'htn_requests_total{code="CANCELLED",method="Plan"}') == 1)
