"""An HTTP proxy on loopback that records what it is asked, and a name server that knows no name."""
import contextlib
import select
import socket
import socketserver
import threading
from collections.abc import Iterator


class MockProxy:
    """Whatever a client asks for, the tunnel leads to `destination`."""

    def __init__(self, destination: str) -> None:
        host, port = destination.rsplit(":", 1)
        self.destination = (host, int(port))
        self.requests: list[str] = []  # Each one's method and target.
        self.stack = contextlib.ExitStack()

    def __enter__(self) -> "MockProxy":
        proxy = socketserver.ThreadingTCPServer(("127.0.0.1", 0), self.tunnel)
        proxy.daemon_threads = True
        url = "http://" + self.stack.enter_context(serving(proxy))
        self.name_server = self.stack.enter_context(
            serving(socketserver.UDPServer(("127.0.0.1", 0), deny_name)))
        self.variables = {"http_proxy": url, "https_proxy": url, "grpc_proxy": url, "no_proxy": "",
                          "no_grpc_proxy": "", "NO_PROXY": ""}
        return self

    def __exit__(self, *_: object) -> None:
        self.stack.close()

    def tunnel(self, client: socket.socket, *_: object) -> None:
        self.requests.append(" ".join(client.recv(65536).decode().split()[:2]))
        with socket.create_connection(self.destination) as server, contextlib.suppress(OSError):
            client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            other = {client: server, server: client}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                other[ready].sendall(data)


def deny_name(request: tuple[bytes, socket.socket], sender: tuple[str, int], _: object) -> None:
    query, server = request
    server.sendto(query[:2] + b"\x81\x83" + query[4:], sender)  # The flags say NXDOMAIN.


@contextlib.contextmanager
def serving(server: socketserver.TCPServer) -> Iterator[str]:
    with server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()
