# SPDX-License-Identifier: GPL-3.0-or-later
"""KrakenSDR frames as Heimdall lays them out, and loopback servers that behave as it does."""

import contextlib
import itertools
import json
import select
import socket
import struct
import threading
import time

import numpy as np

RATE = 2_400_000
DUMMY, CALIBRATION = 1, 3


def v1_frame(x, index=0, frequency=433_000_000, kind=0, synced=(1, 1), noise=0, time_ms=0,
             rate=RATE, overdriven=0):
    header = bytearray(1024)
    struct.pack_into("<II16sII", header, 0, 0x2BF7B95A, kind, b"kraken5", 0, len(x))
    struct.pack_into("<QQQI", header, 40, frequency, RATE, RATE if kind else rate, x.shape[1])
    struct.pack_into("<QII", header, 72, time_ms, 0, index)
    struct.pack_into("<III", header, 96, 3, 32, overdriven)
    struct.pack_into("<IIII", header, 236, *synced, 6, noise)
    struct.pack_into("<I", header, 1020, 7)
    return bytes(header) + np.ascontiguousarray(x, np.complex64).tobytes()


LEFT_OVER = [v1_frame(np.ones((5, 999)), index, 700_000_000, time_ms=1) for index in (7, 8)]


def v2_frame(x, frequency=433e6, state=4, noise=0, retunes=0, retuning=0):
    header = struct.pack(">8I", 0x4D434851, *x.shape, state, noise, retunes, 0, retuning)
    pairs = np.ascontiguousarray(x, np.complex64).view(np.float32)
    payload = np.round(127 * pairs + 128).astype(np.uint8).tobytes()
    return header + struct.pack("<ff", frequency, 20) * len(x) + payload


def neighbouring_ports():
    while True:
        first = socket.create_server(("127.0.0.1", 0))
        try:
            return first, socket.create_server(("127.0.0.1", first.getsockname()[1] + 1))
        except (OSError, OverflowError):
            first.close()


class Listener:
    """Holds a data port and the control port after it, and serves one client at a time on each."""

    def __init__(self, serve, control=lambda connection: None):
        self.sockets = neighbouring_ports()
        self.port = self.sockets[0].getsockname()[1]
        self.address = f"kraken://127.0.0.1:{self.port}"
        self.closing = threading.Event()
        self.threads = [threading.Thread(target=self.accept, args=pair, daemon=True)
                        for pair in zip(self.sockets, (serve, control))]

    def accept(self, listening, serve):
        listening.settimeout(0.02)
        while not self.closing.is_set():
            with contextlib.suppress(OSError), listening.accept()[0] as connection:
                connection.settimeout(20)
                serve(connection)

    def __enter__(self):
        for thread in self.threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        for thread, listening in zip(self.threads, self.sockets):
            thread.join()
            listening.close()


def server(protocol, *sessions):
    """Plays one list of frames on each connection. After the last, version 1 sends dummies."""
    waiting = list(sessions)

    def dummies():
        while not waiting and not listener.closing.wait(0.05):
            yield v1_frame(np.ones((5, 0)), kind=DUMMY)

    def serve(connection):
        frames = waiting.pop(0) if waiting else ()
        request = b"streaming"
        for frame in itertools.chain(LEFT_OVER, frames, dummies()) if protocol == 1 else frames:
            if protocol == 1 and connection.recv(1024) != request:
                return
            connection.sendall(frame)
            request = b"IQDownload"
        if protocol == 1 or not waiting:
            connection.recv(1024)

    def obey(connection):
        while protocol == 1 and connection.recv(128):
            connection.sendall(b"FNSD" + bytes(124))

    listener = Listener(serve, obey)
    return listener


def has_left(connection):
    return bool(select.select([connection], [], [], 0)[0]) and not connection.recv(
        1, socket.MSG_PEEK)


class Radio(Listener):
    """`air(frequency)` gives the next frame's samples. `answers` is "yes", "never" or "in vain"."""

    def __init__(self, air, frequency=700_000_000, rate=RATE, period=0.02, answers="yes"):
        super().__init__(self.serve, self.control)
        self.air, self.frequency, self.rate = air, frequency, rate
        self.period, self.answers = period, answers
        self.commands = []
        self.frames = 0
        self.script = []  # the states of the next frames, which the last retune has settled


class HeimdallV1(Radio):
    dead = False
    overdriven = 0
    goodbyes = 0

    def next_frame(self):
        self.frames += 1
        kind, frequency = self.script.pop(0) if self.script else (0, self.frequency)
        x = self.air(frequency)
        return v1_frame(x[:, :0] if kind == DUMMY else x, self.frames, frequency, kind,
                        time_ms=round(1000 * time.time()), rate=self.rate,
                        overdriven=self.overdriven)

    def serve(self, connection):
        held = list(LEFT_OVER)
        request = connection.recv(1024)
        while request in (b"streaming", b"IQDownload") and not self.dead:
            time.sleep(0 if held else self.period)
            self.dead = True  # of SIGPIPE, unless the client takes the whole frame
            if has_left(connection):
                return
            connection.sendall(held.pop(0) if held else self.next_frame())
            request = connection.recv(1024)
            self.dead = False
        self.goodbyes += request == b"q"

    def control(self, connection):
        while command := connection.recv(128):
            self.commands.append(command.rstrip(b"\0"))
            if command.startswith(b"EXIT"):
                return
            if self.answers == "never":
                continue
            time.sleep(self.period)  # one command a frame
            if command.startswith(b"FREQ") and self.answers == "yes":
                wanted, = struct.unpack_from("<Q", command, 4)
                self.script = [(0, self.frequency)] * 3 + [(DUMMY, wanted), (CALIBRATION, wanted)]
                self.frequency = wanted
            connection.sendall(b"FNSD" + bytes(124))


class HeimdallV2(Radio):
    NOISE = 0.5  # stands for the calibration noise

    def serve(self, connection):
        while not self.closing.wait(self.period):
            self.frames += 1
            flag, noisy, frequency = self.script.pop(0) if self.script else (0, 0, self.frequency)
            x = self.air(frequency)
            connection.sendall(v2_frame(x * 0 + self.NOISE if noisy else x, frequency, noise=flag))

    def control(self, connection):
        while not self.closing.is_set():
            if not select.select([connection], [], [], 0.1)[0]:
                reply = {"settings": {"center_freq": self.frequency, "sample_rate": self.rate}}
            elif line := connection.recv(1024):
                self.commands.append(json.loads(line))
                reply = self.obey(self.commands[-1].get("frequency"))
            else:
                return
            connection.sendall(json.dumps(reply).encode() + b"\n")

    def obey(self, wanted):
        if wanted and not 24e6 <= wanted <= 1766e6:
            return {"status": "error", "message": "Frequency out of range"}
        if wanted:
            self.script = [(0, 0, self.frequency)] * 3 + [(1, 1, wanted)] + [(0, 1, wanted)] * 4
            self.frequency = wanted
        return {"status": "success"}
