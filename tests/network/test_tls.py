"""TLS and mutual TLS on both transports, with certificates that change while the server runs."""
import http.client
import shutil
import ssl
import subprocess
import tempfile
from pathlib import Path

import grpc
from htnd_process import Htnd
from mock_proxy import MockProxy
from service import MANAGE_TOKEN, REGISTER, Case, bearer, call, code_of, metric, post

BOTH, NEITHER = (True, True), (False, False)


class Tls(Case):
    """There are two authorities, `old` and `new`. Each has signed a server and a client."""

    @classmethod
    def setUpClass(cls) -> None:
        cls.pem = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        for authority in ("old", "new"):
            cls.issue(authority)
            for holder in ("server", "client"):
                cls.issue(f"{authority}-{holder}", "-CA", f"{authority}.crt",
                          "-CAkey", f"{authority}.key", "-addext", "basicConstraints=CA:FALSE",
                          "-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1")
        cls.issue("second-server", "-CA", "old.crt", "-CAkey", "old.key",
                  "-addext", "basicConstraints=CA:FALSE",
                  "-addext", "subjectAltName=DNS:planner.test,IP:127.0.0.2")

    @classmethod
    def issue(cls, name: str, *options: str) -> None:
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                        "ec_paramgen_curve:P-256", "-nodes", "-subj", f"/CN={name}", "-keyout",
                        f"{name}.key", "-out", f"{name}.crt", *options],
                       cwd=cls.pem, check=True, capture_output=True)

    def install(self, authority: str) -> None:
        """Swaps all three files at once, as Kubernetes does."""
        version = Path(tempfile.mkdtemp(dir=self.folder))
        shutil.copy(self.pem / f"{authority}-server.crt", version / "crt")
        shutil.copy(self.pem / f"{authority}-server.key", version / "key")
        shutil.copy(self.pem / f"{authority}.crt", version / "ca")
        (self.folder / "next").symlink_to(version)
        (self.folder / "next").replace(self.folder / "tls")

    def setUp(self) -> None:
        super().setUp()
        self.install("old")
        self.tls = ["--tls-cert", self.folder / "tls/crt", "--tls-key", self.folder / "tls/key"]
        self.mutual = [*self.tls, "--tls-client-ca", self.folder / "tls/ca"]

    def secure_channel(self, server: Htnd, trusted: str, client: str = "") -> grpc.Channel:
        own = [(self.pem / f"{client}-client.{kind}").read_bytes()
               for kind in ("key", "crt") if client]
        return self.channel(server.grpc, grpc.ssl_channel_credentials(
            (self.pem / f"{trusted}.crt").read_bytes(), *own))

    def served(self, server: Htnd, trusted: str, client: str = "",
               token: str | None = None) -> tuple[bool, bool]:
        """Whether gRPC and HTTP answer a new connection. Without `trusted`, no TLS."""
        channel, context = self.channel(server.grpc), None
        if trusted:
            channel = self.secure_channel(server, trusted, client)
            context = ssl.create_default_context(cafile=self.pem / f"{trusted}.crt")
            if client:
                context.load_cert_chain(self.pem / f"{client}-client.crt",
                                        self.pem / f"{client}-client.key")
        try:
            over_http = post(server.http, "ListDomains", {}, bearer(token), context).status == 200
        except (OSError, http.client.HTTPException):
            over_http = False
        return code_of(lambda: call(channel, "ListDomains", {}, bearer(token))) == "OK", over_http

    def test_only_tls_is_served(self) -> None:
        server = self.start(*self.tls)
        self.assertEqual(self.served(server, "old"), BOTH)
        self.assertEqual(self.served(server, "new"), NEITHER)
        self.assertEqual(self.served(server, ""), NEITHER)
        self.assertRegex(server.log(), r"\A(time=.*\n)+\Z")

    def test_a_client_needs_a_certificate_from_the_authority(self) -> None:
        server = self.start(*self.mutual)
        self.assertEqual(self.served(server, "old", "old"), BOTH)
        self.assertEqual(self.served(server, "old", "new"), NEITHER)
        self.assertEqual(self.served(server, "old"), NEITHER)

    def test_with_tokens_too_both_are_needed(self) -> None:
        server = self.start(*self.mutual, *self.token_flags())
        self.assertEqual(self.served(server, "old", "old", MANAGE_TOKEN), BOTH)
        self.assertEqual(self.served(server, "old", "old"), NEITHER)
        self.assertEqual(self.served(server, "old", "", MANAGE_TOKEN), NEITHER)

    def test_only_client_certificates_count_as_authentication(self) -> None:
        exposed = ("--listen", "0.0.0.0:0", "--store", self.folder / "absent" / "htn.db")
        self.assertIn("would let anyone", self.refusal(*exposed, *self.tls))
        self.assertIn("htn.db", self.refusal(*exposed, *self.mutual))

    def test_a_reload_changes_new_connections_and_cuts_no_stream(self) -> None:
        server = self.start(*self.mutual)
        ticker = self.ticker(self.secure_channel(server, "old", "old"))
        self.assertEqual(ticker.tick(), "OK")
        self.await_reload(server, "ok", lambda: self.install("new"))
        self.assertEqual(self.served(server, "new", "new"), BOTH)
        self.assertEqual(self.served(server, "new", "old"), NEITHER)
        self.assertEqual(self.served(server, "old", "new"), NEITHER)
        self.assertEqual(ticker.tick(), "OK")

    def test_a_half_written_certificate_keeps_the_last_good_one(self) -> None:
        server = self.start(*self.tls)
        old, new = ((self.pem / f"{name}-server.crt").read_text() for name in ("old", "new"))
        for text in (new[:300], old + new[:300], new):  # The last is whole, but lacks its key.
            self.await_reload(server, "failed", lambda: self.write("tls/crt", text))
            self.assertEqual(self.served(server, "old"), BOTH)
        key = (self.pem / "new-server.key").read_text()
        self.await_reload(server, "ok", lambda: self.write("tls/key", key))
        self.assertEqual(self.served(server, "new"), BOTH)

    def test_files_saved_on_windows(self) -> None:
        for name in ("tls/crt", "tls/key", "tls/ca"):
            self.write(name, "\ufeff" + (self.folder / name).read_text().replace("\n", "\r\n"))
        self.assertEqual(self.served(self.start(*self.mutual), "old", "old"), BOTH)

    def test_bad_files_stop_the_start(self) -> None:
        certificate, key = self.pem / "old-server.crt", self.pem / "old-server.key"
        for flags, cause in [
                (["--tls-cert", certificate], "go together"),
                (["--tls-client-ca", certificate], "needs --tls-cert"),
                (["--tls-cert", key, "--tls-key", key], "no PEM certificate"),
                (["--tls-cert", certificate, "--tls-key", certificate], "PEM private key"),
                (["--tls-cert", certificate, "--tls-key", self.pem / "old.key"], "not the key of"),
                ([*self.tls, "--tls-client-ca", self.write("empty", "")], "no PEM certificate")]:
            self.assertIn(cause, self.refusal(*flags))
        log = self.refusal("--tls-cert", certificate, env={"HTND_TLS_KEY": key.read_text()})
        self.assertNotIn("PRIVATE", log)

    def test_htn(self) -> None:
        listing = ("htn", "list", "--server", self.start(*self.mutual).grpc)
        trust = ("--tls-ca", self.pem / "old.crt")
        own = ("--tls-cert", self.pem / "old-client.crt", "--tls-key", self.pem / "old-client.key")
        self.run_program(*listing, *trust, *own)
        self.run_program(*listing, *trust, *own, "--tls-server-name", "localhost")
        self.run_program(*listing, *trust, *own, "--tls-server-name", "another", status=2)
        self.run_program(*listing, *trust, status=2)

    def start_second(self, *flags: str | Path) -> Htnd:
        """A server whose certificate is for another address and name than the others'."""
        return self.start("--tls-cert", self.pem / "second-server.crt",
                          "--tls-key", self.pem / "second-server.key", *flags)

    def test_a_list_needs_certificates_for_its_addresses(self) -> None:
        servers = [self.start(*self.mutual), self.start_second("--listen", "127.0.0.2:0")]
        for server in servers:
            call(self.channel(server.grpc, grpc.ssl_channel_credentials(*(
                (self.pem / name).read_bytes()
                for name in ("old.crt", "old-client.key", "old-client.crt")))),
                "RegisterDomain", REGISTER)
        listed = ("--server", ", ".join(server.grpc for server in servers))
        trust = ("--tls-ca", self.pem / "old.crt")
        own = ("--tls-cert", self.pem / "old-client.crt", "--tls-key", self.pem / "old-client.key")
        self.write("many.jsonl", '{"plan": "buy"}\n' * 100)

        def both_served() -> bool:
            self.run_program("htn", "plan", "till", "many.jsonl", *listed, *trust, *own)
            return all(metric(server, 'htn_requests_total{code="OK",method="Plan"}') > 0
                       for server in servers)
        self.eventually(both_served)
        self.run_program("htn", "list", *listed, *trust)
        self.run_program("htn", "list", *listed, "--tls", env={
            "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH": str(self.pem / "old.crt")})
        self.run_program("htn", "list", *listed, "--tls-ca", self.pem / "new.crt", *own, status=2)
        self.run_program("htn", "list", *listed, "--tls", status=2)
        stranger = self.start_second().grpc
        self.run_program("htn", "list", "--server", f"{stranger},{stranger}", *trust, status=2)
        self.run_program("htn", "list", "--server", f"{stranger},{stranger}", *trust,
                         "--tls-server-name", "planner.test")

    def test_only_encrypted_calls_to_another_machine_go_through_a_proxy(self) -> None:
        plain, secure = self.start(*self.token_flags()).grpc, self.start(*self.tls).grpc
        proxy = self.enterContext(MockProxy(self.start_second().grpc))
        env = {**proxy.variables, "HTN_TOKEN": MANAGE_TOKEN}
        trust = ("--tls-ca", self.pem / "old.crt")
        for address, flags in ((plain, ()), (secure, trust)):
            for spelt in (address, address.replace("127.0.0.1", "localhost"), f"dns:///{address}",
                          f"ipv4:{address}", f"{address},{address}"):
                self.run_program("htn", "list", "--server", spelt, *flags, env=env)
        elsewhere = ("htn", "list", "--server", f"dns://{proxy.name_server}/planner.test:7420")
        self.run_program(*elsewhere, env=env, status=2)
        self.assertEqual(proxy.requests, [])
        self.run_program(*elsewhere, *trust, env=env)
        self.assertEqual(proxy.requests, ["CONNECT planner.test:7420"])
