"""Two new network namespaces, joined by a wire that delays every IP packet.

    wire.py ROUND_TRIP_MS

It prints the namespaces' paths, for nsenter, and relays until it is killed. SIGUSR1 cuts the wire
or mends it. As whole packets are delayed, TCP sees the round trip, as it would under netem, which
many kernels lack. It needs root.
"""

import collections
import contextlib
import ctypes
import fcntl
import os
import select
import signal
import struct
import subprocess
import sys
import time

ADDRESSES = ("192.0.2.1", "192.0.2.2")
LARGEST_PACKET = 65 * 1024

CLONE_NEWNET = 0x40000000
TUNSETIFF, IFF_TUN, IFF_NO_PI, IFF_VNET_HDR = 0x400454CA, 0x0001, 0x1000, 0x4000
TUNSETOFFLOAD, TUN_F_CSUM, TUN_F_TSO4 = 0x400454D0, 0x01, 0x02


def make_end(address: str) -> tuple[int, int]:
    """Moves to a new namespace, and gives descriptors of it and of its only device."""
    if ctypes.CDLL(None, use_errno=True).unshare(CLONE_NEWNET) != 0:
        sys.exit(f"cannot make a network namespace: {os.strerror(ctypes.get_errno())}")
    device = os.open("/dev/net/tun", os.O_RDWR | os.O_NONBLOCK)
    flags = IFF_TUN | IFF_NO_PI | IFF_VNET_HDR
    fcntl.ioctl(device, TUNSETIFF, struct.pack("16sH22x", b"wire", flags))
    # Segments of Ethernet's size cross in bundles, as on veth, so the relay is no bottleneck.
    fcntl.ioctl(device, TUNSETOFFLOAD, TUN_F_CSUM | TUN_F_TSO4)
    commands = f"address add {address}/24 dev wire\nlink set wire up txqueuelen 4096\n"
    subprocess.run(["ip", "-batch", "-"], input=commands, text=True, check=True)
    return os.open("/proc/self/ns/net", os.O_RDONLY), device


class Wire:
    """Carries packets between two devices."""

    def __init__(self, left: int, right: int, delay: float) -> None:
        self.is_cut = False
        self._other = {left: right, right: left}
        self._delay = delay
        self._in_flight: collections.deque[tuple[float, int, bytes]] = collections.deque()

    def toggle(self, *_: object) -> None:
        """Cuts the wire, or mends it."""
        self.is_cut = not self.is_cut

    def _take(self, device: int) -> None:
        with contextlib.suppress(BlockingIOError):
            for _ in range(16):
                packet = os.read(device, LARGEST_PACKET)
                if not self.is_cut:
                    due = time.monotonic() + self._delay
                    self._in_flight.append((due, self._other[device], packet))

    def relay(self) -> None:
        """Never returns."""
        while True:
            wait = max(self._in_flight[0][0] - time.monotonic(), 0) if self._in_flight else None
            for device in select.select(list(self._other), [], [], wait)[0]:
                self._take(device)
            while self._in_flight and self._in_flight[0][0] <= time.monotonic():
                os.write(*self._in_flight.popleft()[1:])


def main() -> None:
    """Makes the ends, and relays."""
    namespaces, (left, right) = zip(*map(make_end, ADDRESSES))
    wire = Wire(left, right, float(sys.argv[1]) / 2e3)
    signal.signal(signal.SIGUSR1, wire.toggle)
    print(*(f"/proc/{os.getpid()}/fd/{namespace}" for namespace in namespaces), flush=True)
    wire.relay()


if __name__ == "__main__":
    main()
