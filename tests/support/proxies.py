"""Proxies on loopback, which pass everything on to one port and note what was asked for."""

import select
import socket
import socketserver
import threading
from contextlib import contextmanager


def _http(client):
    return client.recv(4096, socket.MSG_PEEK).split()[1].decode()


def _socks5(client):
    client.recv(client.recv(2)[1])
    client.sendall(b"\5\0")
    is_a_name = client.recv(4)[3] == 3
    host = client.recv(client.recv(1)[0]).decode() if is_a_name else socket.inet_ntoa(client.recv(4))
    client.recv(2)
    client.sendall(b"\5\0\0\1" + bytes(6))
    return host


@contextmanager
def proxy(scheme, port):
    """Yields its URL, and the list of what it was asked for."""
    asked = []

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            asked.append({"http": _http, "socks5": _socks5}[scheme](self.request))
            with socket.create_connection(("127.0.0.1", port)) as server:
                other = {self.request: server, server: self.request}
                while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                    other[ready].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as listener:
        listener.daemon_threads = True
        threading.Thread(target=listener.serve_forever, args=(0.02,), daemon=True).start()
        yield f"{scheme}://127.0.0.1:{listener.server_address[1]}", asked
        listener.shutdown()
