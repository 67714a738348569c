"""HTTP/1.1 as RFC 9112 has it, and the sockets that carry it."""
import json
import re
import socket

from service import BUY, PATIENCE, Case, connect, fetch, grind, metric, open_http, response_on
from test_http import PLAN_PATH, Served

LIST = b"POST /htn.v1.PlanService/ListDomains HTTP/1.1\r\nHost: localhost\r\n"
LAST = LIST + b"Connection: close\r\n\r\n"
CHUNKED = LIST + b"Transfer-Encoding: chunked\r\n\r\n"


def has_ipv6() -> bool:
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


def head_on(connection: socket.socket) -> bytes:
    head = b""
    while not head.endswith(b"\r\n\r\n") and (byte := connection.recv(1)):
        head += byte
    return head


class Framing(Served):
    def test_a_length_in_doubt_is_refused_and_ends_the_connection(self) -> None:
        for headers in [
                b"Content-Length: 0\r\nContent-Length: 2", b"Content-Length: 0, 2",
                b"Content-Length: two", b"Content-Length: 0x2", b"Content-Length: -0",
                b"Content-Length: +0", b"Content-Length:", b"Content-Length : 2",
                b"Content-Length: 18446744073709551616", b"Transfer-Encoding: gzip",
                b"Transfer-Encoding: chunked, gzip", b"Transfer-Encoding:",
                b"Transfer-Encoding: identity\r\nContent-Length: 5",
                b"Transfer-Encoding: chunked\r\nContent-Length: 5",
                b"Content-Length: 5\r\nTransfer-Encoding: chunked", b"A: b\nContent-Length: 5"]:
            with self.subTest(headers):
                self.assertEqual(self.exchange(LIST + headers + b"\r\n\r\n0\r\n\r\n" + LAST), [400])

    def test_only_http_1_1_has_chunks_and_no_other_coding_is_known(self) -> None:
        self.assertEqual(self.exchange(CHUNKED.replace(b"1.1", b"1.0") + b"0\r\n\r\n"), [400])
        zipped = CHUNKED.replace(b"chunked", b"gzip, chunked")
        self.assertEqual(self.exchange(zipped + b"0\r\n\r\n" + LAST), [501])

    def test_chunks_may_have_extensions_and_trailers(self) -> None:
        body = b'1;a="b"\r\n{\r\n1\r\n}\r\n0\r\nDigest: c\r\nTimeout-Seconds: never\r\n\r\n'
        self.assertEqual(self.exchange(CHUNKED + body + LAST), [200, 200])

    def test_a_bad_chunk_is_refused_and_ends_the_connection(self) -> None:
        for body in [b"2\r\n{}XX0\r\n", b"0x2\r\n{}\r\n0\r\n", b"2\n{}\r\n0\r\n",
                     b'2;a="\n"\r\n{}\r\n0\r\n', b"0\r\n" + b"Name: value\r\n" * 2000]:
            with self.subTest(body[:20]):
                self.assertEqual(self.exchange(CHUNKED + body + b"\r\n" + LAST), [400])

    def test_the_host_of_an_absolute_target_is_the_one_that_counts(self) -> None:
        for target, host, status in [
                ("http://localhost:7422/htn.v1.PlanService/List%44omains?a", "games.example", 200),
                ("HTTPS://[::1]/htn.v1.PlanService/ListDomains", "localhost", 200),
                ("http://games.example/htn.v1.PlanService/ListDomains", "localhost", 403),
                ("http://localhost:1@games.example/", "localhost", 400),
                ("http:///", "localhost", 400), ("localhost:7422", "localhost", 400)]:
            with self.subTest(target):
                request = f"POST {target} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n"
                self.assertEqual(self.exchange(request.encode()), [status])

    def test_a_request_names_one_host(self) -> None:
        for hosts in (b"", b"Host: localhost\r\nHost: games.example\r\n", b"Host: local host\r\n"):
            self.assertEqual(self.exchange(LAST.replace(b"Host: localhost\r\n", hosts)), [400])

    def test_a_head_may_fill_its_limit(self) -> None:
        def padded(size: int) -> bytes:
            return LAST[:-2] + b"Pad: " + b"x" * (size - len(LAST) - 7) + b"\r\n\r\n"
        self.assertEqual(self.exchange(padded(16384)), [200])
        self.assertEqual(self.exchange(padded(16385)), [431])
        self.assertEqual(self.exchange(LIST + b"Name: value\r\n" * 2000), [431])
        self.assertEqual(self.exchange(b"GET /" + b"x" * 20000), [414])

    def test_requests_sent_together_are_answered_in_order(self) -> None:
        requests = LIST + b"Content-Length: 2\r\n\r\n{}\r\n" + LIST + b"Content-Length: 1\r\n\r\n{"
        self.assertEqual(self.exchange(requests * 300 + LAST), [200, 400] * 300 + [200])

    def test_http_1_0_is_told_that_its_connection_is_kept(self) -> None:
        """As for `ab -k`, which otherwise waits for the connection to close."""
        with connect(self.http) as connection:
            for _ in range(2):
                connection.sendall(b"HEAD / HTTP/1.0\r\nConnection: Keep-Alive\r\n\r\n")
                head = head_on(connection)
                self.assertRegex(head, re.compile(
                    rb"^HTTP/1.1 200 .*Content-Length: [1-9].*Connection: keep-alive", re.S))
        self.assertEqual(self.exchange(b"HEAD / HTTP/1.0\r\n\r\n" + LAST), [200])

    def test_a_body_is_asked_for_only_if_it_will_be_read(self) -> None:
        expect = LIST + b"Expect: 100-continue\r\nContent-Length: %d\r\n\r\n"
        with connect(self.http) as connection:
            connection.sendall(expect % 2)
            self.assertEqual(head_on(connection), b"HTTP/1.1 100 Continue\r\n\r\n")
            connection.sendall(b"{}")
            self.assertRegex(head_on(connection), b"^HTTP/1.1 200")
        self.assertEqual(self.exchange(expect % 2**30), [413])

    def test_a_body_that_is_cut_short_is_refused_and_its_memory_freed(self) -> None:
        series = 'htn_memory_bytes{use="requests"}'
        with connect(self.http) as connection:
            connection.sendall(LIST + b"Content-Length: 60000000\r\n\r\n" + b" " * 1000)
            self.eventually(lambda: 0 < metric(self.server, series) < 10000)
            connection.shutdown(socket.SHUT_WR)
            self.assertRegex(head_on(connection), b"^HTTP/1.1 400")
        self.eventually(lambda: metric(self.server, series) == 0)


class Sockets(Served):
    flags = ("--threads", "1")

    def test_calls_that_wait_hold_up_no_other(self) -> None:
        for _ in range(8):
            connection = open_http(self.http)
            self.addCleanup(connection.close)
            connection.request("POST", PLAN_PATH, json.dumps(grind(10 * PATIENCE)))
        self.eventually(lambda: metric(self.server, "htn_queue_depth") >= 7)
        self.assertEqual(fetch(self.http, "POST", PLAN_PATH, json.dumps(BUY)).status, 200)

    def test_the_ports_accept_again_after_running_out_of_descriptors(self) -> None:
        with self.without_descriptors(self.server):
            waiting = [open_http(self.http), open_http(self.server.metrics)]
            for connection, path in zip(waiting, ("/", "/healthz")):
                self.addCleanup(connection.close)
                connection.request("GET", path)
            self.eventually(lambda: all(f'HTTP connection" address={address} ' in self.server.log()
                                        for address in (self.http, self.server.metrics)))
        self.assertEqual([response_on(connection).status for connection in waiting], [200, 200])


class Addresses(Case):
    def test_an_address_means_what_it_says(self) -> None:
        if not has_ipv6():
            self.skipTest("this machine has no IPv6")
        for host, reached in [("0.0.0.0", ["127.0.0.1"]), ("[::]", ["127.0.0.1", "::1"]),
                              ("[::1]", ["::1"])]:
            server = self.start("--http", host + ":0", "--metrics", host + ":0",
                                "--listen", host + ":0", *self.token_flags())
            for address in (server.grpc, server.http, server.metrics):
                port = address.rsplit(":", 1)[1]
                for client in ("127.0.0.1", "::1"):
                    if client in reached:
                        connect(f"{client}:{port}").close()
                    else:
                        self.assertRaises(ConnectionRefusedError, connect, f"{client}:{port}")
            self.run_program("htnd", "--probe", "--metrics", server.metrics)
            port = server.grpc.rsplit(":", 1)[1]
            listed = ",".join(f"[::1]:{port}" if client == "::1" else f"{client}:{port}"
                              for client in reached)
            self.run_program("htn", "list", "--server", listed, "--token-file", "plan")
