"""A server for the HTTP client's tests. It prints its port. Given FILE, it serves HTTPS with
FILE.pem and FILE.key."""

import json
import ssl
import sys
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Iterator

BLOCK = bytes(range(256)) * 256


class Origin(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def head(self, status: int, length: int, location: str = "") -> None:
        self.send_response(status)
        self.send_header("Content-Length", str(length))
        self.send_header("X-Peer", str(self.client_address[1]))
        if location:
            self.send_header("Location", location)
        self.end_headers()

    def answer(self, status: int, text: str) -> None:
        self.head(status, len(text))
        self.wfile.write(text.encode())

    def body(self) -> Iterator[bytes]:
        if "Transfer-Encoding" not in self.headers:
            yield self.rfile.read(int(self.headers.get("Content-Length", 0)))
            return
        while size := int(self.rfile.readline(), 16):
            yield self.rfile.read(size)
            self.rfile.readline()
        self.rfile.readline()

    def serve(self) -> None:
        name, _, argument = self.path[1:].partition("?")[0].partition("/")
        if name == "status":
            self.answer(int(argument), "as asked")
        elif name == "redirect":
            self.head(302, 0, "/" + (argument or "redirect"))
        elif name == "elsewhere":
            self.head(302, 0, f"http://localhost:{server.server_port}/")
        elif name == "cut":
            self.head(200, 100)
            self.wfile.write(b"half")
            self.close_connection = True
        elif name == "drop":
            print("dropped", self.command, b"".join(self.body()).decode(), flush=True)
            self.close_connection = True
        elif name == "silent":
            print("waiting", flush=True)
            self.rfile.read(1)
            print("client left", flush=True)
        elif name == "blocks":
            self.head(200, int(argument) * len(BLOCK))
            for _ in range(int(argument)):
                self.wfile.write(BLOCK)
            print("all sent", flush=True)
        else:
            size = crc = 0
            for piece in self.body():
                size, crc = size + len(piece), zlib.crc32(piece, crc)
            seen = {"line": f"{self.command} {self.path}", "size": size, "crc": crc}
            self.answer(200, json.dumps({**seen, **self.headers}))

    do_GET = do_POST = do_PUT = do_DELETE = serve


ThreadingHTTPServer.request_queue_size = 1024
server = ThreadingHTTPServer(("127.0.0.1", 0), Origin)
if len(sys.argv) > 1:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(f"{sys.argv[1]}.pem", f"{sys.argv[1]}.key")
    server.socket = context.wrap_socket(server.socket, server_side=True)
print(server.server_port, "is the port", flush=True)
server.serve_forever()
