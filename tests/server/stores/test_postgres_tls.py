"""PostgreSQL behind a proxy that speaks TLS, as hosted databases and poolers do."""
import contextlib
import select
import socket
import socketserver
import ssl
import subprocess

import harness
import postgres
from htnd_process import start_htnd
from mock_proxy import serving
from replica import Replica, source


class BehindTls(postgres.WithPostgres):
    def relay(self, plain: socket.socket, *_: object) -> None:
        """Sends each of the database's answers in TLS records that are as large as they can be."""
        plain.recv(8)  # The request for TLS.
        plain.sendall(b"S")
        with (contextlib.suppress(OSError), self.tls.wrap_socket(plain, server_side=True) as client,
              socket.create_connection(("127.0.0.1", self.postgres.port)) as database):
            answer = b""
            while True:
                ready = select.select([client, database], [], [], 0.02 if answer else None)[0]
                if not ready:
                    client.sendall(answer)
                    answer = b""
                elif not (data := ready[0].recv(65536)):
                    return
                elif ready[0] is client:
                    database.sendall(data)
                else:
                    answer += data

    def test_an_answer_that_ends_inside_a_large_record_is_read(self) -> None:
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                        "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=127.0.0.1", "-keyout",
                        "key", "-out", "crt"], cwd=self.folder, check=True, capture_output=True)
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(self.folder / "crt", self.folder / "key")
        proxy = socketserver.ThreadingTCPServer(("127.0.0.1", 0), self.relay)
        proxy.daemon_threads = True
        address = self.enterContext(serving(proxy))
        # Channel binding cannot pass a proxy. The variables are those that the chart sets.
        url = self.store.replace(f"127.0.0.1:{self.postgres.port}", address)
        replica = Replica(self.enterContext(start_htnd(harness.PROGRAMS, env={
            "HTND_STORE": url + "?channel_binding=disable&gssencmode=disable",
            "PGSSLMODE": "verify-full", "PGSSLROOTCERT": str(self.folder / "crt")})))

        # Their rows fill two records, and libpq's buffer has room for only part of the second.
        texts = {"d.htn.yaml": source("guard", 1) + "import: [a.yaml, b.yaml]\n",
                 "a.yaml": "actions: {a: {}}\n", "b.yaml": "actions: {b: {}}\n"}
        self.start().call("RegisterDomain", files=[
            {"path": path, "text": text.ljust(5300, "#")} for path, text in texts.items()])
        self.assertEqual(replica.plan("guard"), 1)
        self.assertEqual(replica.metric("htn_store_errors_total"), 0)
