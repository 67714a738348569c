"""Running htnd: its settings, log, probes and sockets, and how it lets its callers go."""
import json
import os
import socket
import struct
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
from harness import wrap_htnd_in_mount
from htnd_process import private_environment, start_htnd
from service import (BUY, CONTRACT, PATIENCE, PROGRAMS, REGISTER, SERVICE, Case, call, code_of,
                     connect, fetch, grind, metric, open_http, post, response_on)


class Settings(Case):
    def test_a_flag_wins_over_its_variable_and_an_empty_variable_counts(self) -> None:
        server = self.start("--max-domains", "1", env={
            "HTND_MAX_DOMAINS": "many", "HTND_METRICS": "", "HTND_CACHE_SIZE": "1MB",
            "HTND_ALLOW_HOST": "a.example,b.example", "HTND_VERSION": "not a flag"})
        self.assertEqual(server.metrics, "")
        self.assertEqual(post(server.http, "ListDomains", {}, {"Host": "b.example"}).status, 200)

    def test_a_bad_value_is_named(self) -> None:
        for variable, value in [("HTND_THREADS", "0"), ("HTND_DRAIN_DELAY", "nan"),
                                ("HTND_LOG_LEVEL", "loud"), ("HTND_NO_AUTH", "perhaps"),
                                ("HTND_CACHE_SIZE", "much")]:
            self.assertIn(variable, self.refusal(env={variable: value}))
        for address in ("7420", "localhost", ":7420", "::1:7420", "localhost:70000", "unix:"):
            self.assertIn("--http: ", self.refusal("--http", address))

    def test_only_a_true_variable_turns_authentication_off(self) -> None:
        exposed = ("--listen", "0.0.0.0:0", "--store", self.folder / "absent" / "htn.db")
        for value in ("false", "0", "no", "off", ""):
            self.assertNotIn("htn.db", self.refusal(*exposed, env={"HTND_NO_AUTH": value}))
        self.assertIn("htn.db", self.refusal(*exposed, env={"HTND_NO_AUTH": "true"}))

    def test_a_misspelt_flag_does_not_echo_its_value(self) -> None:
        url = "postgresql://htn:hunter2@/htn"
        for flags in (["--stor", url], ["--stor=" + url], [url]):
            self.assertNotIn("hunter2", self.refusal(*flags))

    def test_the_log_is_one_object_a_line(self) -> None:
        server = self.start("--log-format", "json")
        server.process.terminate()
        self.assertEqual(server.process.wait(PATIENCE), 0)
        events = {event["message"]: event for event in map(json.loads, server.log().splitlines())}
        self.assertEqual(events["ready"]["grpc"], server.grpc)
        self.assertEqual((events["draining"]["level"], events["draining"]["signal"]),
                         ("info", "SIGTERM"))
        forged = 'x"\nlevel=error \udcff:1'
        self.assertEqual(self.refusal("--listen", forged).count("\n"), 1)
        line = self.refusal("--log-format", "json", "--listen", forged)
        self.assertEqual(json.loads(line)["level"], "error")

    def test_there_is_a_thread_for_each_core_that_it_may_use(self) -> None:
        allowed = os.sched_getaffinity(0)
        self.addCleanup(os.sched_setaffinity, 0, allowed)
        os.sched_setaffinity(0, [min(allowed)])
        self.assertRegex(self.start().log(), "message=ready .* threads=1 ")


class UnreadLog(Case):
    def setUp(self) -> None:
        super().setUp()
        self.process = self.enterContext(subprocess.Popen(
            [PROGRAMS / "htnd", "--log-level", "debug"], env=private_environment(), text=True,
            stdout=subprocess.PIPE, stderr=subprocess.PIPE))
        self.addCleanup(self.process.kill)
        self.http = self.process.stdout.readline().split("http=")[1].strip()

    def push(self, edition: int) -> None:
        """It is logged with the domain's long name."""
        text = f"domain: {'d' * 250}\n# {edition}"
        files = {"files": [{"path": "d.htn.yaml", "text": text}]}
        self.assertEqual(post(self.http, "RegisterDomain", files).status, 200)

    def check_that_it_serves_and_stops(self) -> None:
        for edition in range(200):
            self.push(edition)
        self.process.terminate()
        self.assertEqual(self.process.wait(PATIENCE), 0)

    def test_a_reader_that_does_not_read_holds_nothing_up(self) -> None:
        self.check_that_it_serves_and_stops()

    def test_nor_does_one_that_has_gone(self) -> None:
        self.process.stderr.close()
        self.check_that_it_serves_and_stops()

    def test_one_that_comes_back_is_told_what_it_missed(self) -> None:
        for edition in range(2500):
            self.push(edition)
        with ThreadPoolExecutor(1) as pool:
            told = pool.submit(lambda: next(line for line in self.process.stderr if "drop" in line))
            try:
                self.eventually(lambda: self.push(0) or told.done())
            finally:
                self.process.kill()
        self.assertRegex(told.result(), r'^time=\S+ level=error message="log lines dropped" lines=')


class Sockets(Case):
    def test_grpc_accepts_again_after_running_out_of_descriptors(self) -> None:
        server = self.start()
        with self.without_descriptors(server), connect(server.grpc):
            self.eventually(lambda: "Too many open files" in server.log())
        self.assertEqual(code_of(lambda: call(self.channel(server.grpc), "ListDomains", {})), "OK")

    def test_connections_that_are_reset_at_once_do_no_harm(self) -> None:
        server = self.start()
        for _ in range(200):
            with connect(server.grpc) as connection:
                connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.assertEqual(code_of(lambda: call(self.channel(server.grpc), "ListDomains", {})), "OK")

    def test_a_second_server_cannot_share_a_port(self) -> None:
        server = self.start()
        for flag, address in [("--listen", server.grpc), ("--http", server.http),
                              ("--metrics", server.metrics)]:
            for spelt in (address, address.replace("127.0.0.1", "localhost")):
                self.assertRegex(self.refusal(flag, spelt), "cannot listen on .* see " + flag)

    def test_nor_does_it_move_on_to_another_address_of_the_same_name(self) -> None:
        self.write("hosts", "127.0.0.1 planner.test\n127.0.0.2 planner.test\n")
        wrap_htnd_in_mount(self.folder, "--bind", "hosts", "/etc/hosts")
        server = self.enterContext(start_htnd(self.folder, "--metrics", "planner.test:0"))
        with self.assertRaisesRegex(OSError, "cannot listen on planner.test"):
            self.enterContext(start_htnd(self.folder, "--metrics", server.metrics))

    def test_unix_sockets(self) -> None:
        paths = {name: f"unix:{self.folder}/{name}.sock" for name in ("listen", "http", "metrics")}
        flags = [f"--{name}={path}" for name, path in paths.items()]
        killed = self.start(*flags)
        for flag in flags:
            self.assertIn("the path is in use", self.refusal(flag))
        killed.process.kill()
        killed.process.wait()

        server = self.start(*flags)
        self.assertEqual(post(server.http, "RegisterDomain", REGISTER).status, 200)
        self.assertIn("till", self.run_program("htn", "list", "--server", paths["listen"]))
        self.run_program("htnd", "--probe", *flags)
        server.process.terminate()
        self.assertEqual(server.process.wait(PATIENCE), 0)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_file_is_not_replaced_by_a_socket(self) -> None:
        notes = self.write("notes", "precious")
        self.assertIn("the path is in use", self.refusal("--listen", f"unix:{notes}"))
        self.assertEqual(notes.read_text(), "precious")

    def test_malformed_bytes_are_a_bad_request(self) -> None:
        plan = self.channel(self.start().grpc).unary_unary(f"/{SERVICE.full_name}/Plan")
        for request in (b"\xff", b"\x0a\x01\xff"):
            self.assertEqual(code_of(lambda: plan(request)), "INVALID_ARGUMENT")

    def test_compressed_requests_are_refused(self) -> None:
        plan = self.channel(self.start().grpc).unary_unary(f"/{SERVICE.full_name}/Plan")
        for method in (grpc.Compression.Gzip, grpc.Compression.Deflate):
            code = code_of(lambda: plan(bytes(1000), compression=method))
            self.assertEqual(code, "UNIMPLEMENTED")

    def test_an_old_connection_is_replaced_but_its_stream_goes_on(self) -> None:
        server = self.start("--max-connection-age", "0.3")
        channel = self.channel(server.grpc)
        states: list[grpc.ChannelConnectivity] = []
        ticker = self.ticker(channel)
        self.assertEqual(ticker.tick(), "OK")
        channel.subscribe(states.append)
        connection = open_http(server.http)
        self.addCleanup(connection.close)
        self.eventually(lambda: grpc.ChannelConnectivity.IDLE in states)
        channel.unsubscribe(states.append)
        time.sleep(1)
        self.assertEqual(ticker.tick(), "OK")
        self.assertEqual(code_of(lambda: call(channel, "ListDomains", {})), "OK")
        connection.request("POST", f"/{SERVICE.full_name}/ListDomains")
        response = response_on(connection)
        self.assertEqual((response.status, response.headers["Connection"]), (200, "close"))


class Shutdown(Case):
    def test_it_is_alive_and_can_be_stopped_while_it_waits_for_its_store(self) -> None:
        metrics, listen = self.folder / "metrics.sock", self.folder / "grpc.sock"
        process = self.enterContext(subprocess.Popen(
            [PROGRAMS / "htnd", "--metrics", f"unix:{metrics}", "--listen", f"unix:{listen}",
             "--store", f"postgresql://htn:hunter2@/htn?host={self.folder}"],
            env=private_environment(), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True))
        self.addCleanup(process.kill)
        log = process.stderr.readline()
        self.assertEqual([fetch(f"unix:{metrics}", "GET", path).status
                          for path in ("/healthz", "/readyz")], [200, 503])
        self.assertFalse(listen.exists())
        process.terminate()
        self.assertEqual((process.wait(PATIENCE), process.stdout.read()), (0, ""))
        self.assertNotIn("hunter2", log + process.stderr.read())

    def test_it_is_not_ready_but_serves_during_the_delay(self) -> None:
        server = self.start("--drain-delay", "600")
        probe = ("htnd", "--probe", "--metrics", server.metrics)
        self.run_program(*probe)
        server.process.terminate()
        self.eventually(lambda: fetch(server.metrics, "GET", "/readyz").status == 503)
        self.run_program(*probe, status=1)
        self.assertEqual(fetch(server.metrics, "GET", "/healthz").status, 200)
        channel = self.channel(server.grpc)
        health = CONTRACT.FindServiceByName("grpc.health.v1.Health")
        self.assertEqual(call(channel, "Check", {}, service=health).status, 2)
        self.assertEqual(post(server.http, "RegisterDomain", REGISTER).status, 200)
        self.assertEqual(len(call(channel, "Plan", BUY).steps), 1)

    def drain_under(self, seconds: float, grace: str) -> tuple[str, int]:
        """Stops a server with a search under way on each transport, and returns how they end."""
        server = self.start("--threads", "1", "--shutdown-grace", grace)
        channel = self.channel(server.grpc)
        call(channel, "RegisterDomain", REGISTER)
        ticker = self.ticker(channel)
        self.assertEqual(ticker.tick(), "OK")
        self.enterContext(connect(server.http))
        with ThreadPoolExecutor() as pool:
            over_grpc = pool.submit(code_of, lambda: call(channel, "Plan", grind(seconds)))
            over_http = pool.submit(post, server.http, "Plan", grind(seconds))
            self.eventually(lambda: metric(server, "htn_queue_depth") == 1 or over_http.done())
            server.process.terminate()
            self.assertEqual(server.process.wait(PATIENCE), 0)
            self.assertEqual(ticker.tick(), "UNAVAILABLE")
            return over_grpc.result(), over_http.result().status

    def test_calls_under_way_finish(self) -> None:
        self.assertEqual(self.drain_under(1.5, grace="600"), ("OK", 200))

    def test_but_not_past_the_grace(self) -> None:
        self.assertEqual(self.drain_under(600, grace="0"), ("UNAVAILABLE", 503))
