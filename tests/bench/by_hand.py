"""Calls to bench.proto written straight onto a socket, so that no client's cost is measured."""

import socket
import struct

from harness import Failure

ORDER = b"\x08\x07\x12\x04ACME"  # id 7, symbol ACME

SETUP, KEEPALIVE, REQUEST_RESPONSE, REQUEST_STREAM = 0x01, 0x03, 0x04, 0x06
HAS_METADATA = 0x100


def _short(text: bytes) -> bytes:
    return bytes([len(text)]) + text


def rsocket_frame(stream: int, kind: int, body: bytes, flags: int = 0) -> bytes:
    """One frame, with its length."""
    frame = struct.pack(">IH", stream, kind << 10 | flags) + body
    return len(frame).to_bytes(3, "big") + frame


def rsocket_setup() -> bytes:
    """Opens a connection that may stay silent for ten minutes."""
    types = _short(b"message/x.rsocket.routing.v0") + _short(b"application/x-protobuf")
    return rsocket_frame(0, SETUP, struct.pack(">HHII", 1, 0, 300_000, 600_000) + types)


def rsocket_request(stream: int, method: str, message: bytes, credit: int | None = None) -> bytes:
    """A unary call or, with `credit`, a stream."""
    route = _short(f"bench.Bench.{method}".encode())
    body = len(route).to_bytes(3, "big") + route + message
    if credit is None:
        return rsocket_frame(stream, REQUEST_RESPONSE, body, HAS_METADATA)
    return rsocket_frame(stream, REQUEST_STREAM, struct.pack(">I", credit) + body, HAS_METADATA)


def grpc_first_echo() -> bytes:
    """The HTTP/2 preface, and one call to Echo."""

    def frame(kind: int, flags: int, stream: int, body: bytes) -> bytes:
        return len(body).to_bytes(3, "big") + struct.pack(">BBI", kind, flags, stream) + body

    headers = {
        b":method": b"POST",
        b":scheme": b"http",
        b":path": b"/bench.Bench/Echo",
        b":authority": b"localhost",
        b"content-type": b"application/grpc",
        b"te": b"trailers",
    }
    literals = b"".join(b"\0" + _short(name) + _short(value) for name, value in headers.items())
    return (
        b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
        + frame(4, 0, 0, b"")
        + frame(1, 4, 1, literals)
        + frame(0, 1, 1, struct.pack(">BI", 0, len(ORDER)) + ORDER)
    )


def await_bytes(connection: socket.socket, marker: bytes, count: int = 1) -> None:
    """Reads until `marker` has come `count` times."""
    tail = b""
    while count > 0:
        try:
            got = connection.recv(1 << 20)
        except OSError as error:
            raise Failure(f"no reply: {error}") from error
        if not got:
            raise Failure("the server closed the connection")
        count -= (tail + got).count(marker)
        tail = (tail + got)[1 - len(marker) :]


def echo(connection: socket.socket, request: bytes) -> None:
    """Sends a call that carries ORDER, and waits for it to come back."""
    connection.sendall(request)
    await_bytes(connection, ORDER)
