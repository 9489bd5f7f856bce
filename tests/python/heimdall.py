# SPDX-License-Identifier: GPL-3.0-or-later
"""KrakenSDR frames as the Heimdall server lays them out, and a loopback server that sends them."""

import socket
import struct
import threading

import numpy as np

RATE = 2_400_000


def v1_frame(x, index=0, frequency=433_000_000, kind=0, synced=(1, 1), noise=0, time_ms=0):
    header = bytearray(1024)
    struct.pack_into("<II16sII", header, 0, 0x2BF7B95A, kind, b"kraken5", 0, len(x))
    struct.pack_into("<QQQI", header, 40, frequency, RATE, RATE, x.shape[1])
    struct.pack_into("<QII", header, 72, time_ms, 0, index)
    struct.pack_into("<II", header, 96, 3, 32)
    struct.pack_into("<IIII", header, 236, *synced, 6, noise)
    struct.pack_into("<I", header, 1020, 7)
    return bytes(header) + np.ascontiguousarray(x, np.complex64).tobytes()


def v2_frame(x, frequency=433e6, state=4, noise=0, retunes=0, retuning=0):
    header = struct.pack(">8I", 0x4D434851, *x.shape, state, noise, retunes, 0, retuning)
    pairs = np.ascontiguousarray(x, np.complex64).view(np.float32)
    payload = np.round(127 * pairs + 128).astype(np.uint8).tobytes()
    return header + struct.pack("<ff", frequency, 20) * len(x) + payload


class Listener:
    """Hands each connection on a free loopback port to `serve`, until the `with` block ends."""

    def __init__(self, serve):
        self.socket = socket.create_server(("127.0.0.1", 0))
        self.socket.settimeout(0.02)
        self.port = self.socket.getsockname()[1]
        self.closing = threading.Event()
        self.thread = threading.Thread(target=self.accept, args=(serve,), daemon=True)

    def accept(self, serve):
        while not self.closing.is_set():
            try:
                with self.socket.accept()[0] as connection:
                    connection.settimeout(10)
                    serve(connection)
            except OSError:
                continue

    def __enter__(self):
        self.thread.start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.thread.join()
        self.socket.close()


def server(protocol, *sessions):
    """Sends one list of frames on each connection. The last connection then stays silent."""
    waiting = list(sessions)

    def serve(connection):
        request = b"streaming"
        for frame in waiting.pop(0) if waiting else ():
            if protocol == 1 and connection.recv(1024) != request:
                return
            connection.sendall(frame)
            request = b"IQDownload"
        if not waiting:
            listener.closing.wait()
        elif protocol == 1:
            connection.recv(1024)

    listener = Listener(serve)
    return listener
