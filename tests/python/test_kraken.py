# SPDX-License-Identifier: GPL-3.0-or-later
import json
import struct

import numpy as np
import pmt
import pytest
from gnuradio import blocks, gr, subspace

from flowgraphs import run, wait_until
from heimdall import Listener, server, v1_frame, v2_frame
from signals import noise, samples_of, sinks_on, tags_of

X = 0.2 * noise(np.random.default_rng(1), 4, 5, 3000).astype(np.complex64)


def source_for(listener, channels=5, **settings):
    return subspace.kraken_source(channels, f"kraken://127.0.0.1:{listener.port}", **settings)


def receive(source, samples):
    graph, status = gr.top_block(), blocks.message_debug()
    sinks = sinks_on(graph, source, 5)
    graph.msg_connect(source, "status", status, "store")
    graph.start()
    try:
        wait_until(lambda: all(len(sink.data()) >= samples for sink in sinks))
    finally:
        graph.stop()
        graph.wait()
    said = [str(status.get_message(i)) for i in range(status.num_messages())]
    return samples_of(sinks), sinks[-1], said


def test_the_default_is_this_machine():
    for source in (subspace.kraken_source(), subspace.kraken_source(5, "kraken://")):
        assert (source.host(), source.port(), source.channels()) == ("localhost", 0, 5)
    source = subspace.kraken_source(5, "[::1]:7")
    assert (source.host(), source.port()) == ("::1", 7)
    with pytest.raises(ValueError, match="port must be from 1 to 65535"):
        subspace.kraken_source(5, "kraken://localhost:99999")


def test_version_1_drops_what_is_unusable_and_tags_the_rest():
    frames = [
        v1_frame(X[0][:, :0], kind=1),
        v1_frame(X[0], 1, synced=(0, 0)),
        v1_frame(X[0], 2, time_ms=5000),
        v1_frame(X[1], 3, time_ms=5009),
        v1_frame(X[0][:, :99], 4, kind=3),
        v1_frame(X[0], 5, noise=1),
        v1_frame(X[0], 6, synced=(1, 0)),
        v1_frame(X[2], 7, frequency=868_000_000, time_ms=7000),
        v1_frame(X[3], 10, frequency=868_000_000, time_ms=8000),
    ]
    with server(1, frames) as listener:
        source = source_for(listener, None)
        assert (source.channels(), source.frequency()) == (5, 433e6)
        y, sink, said = receive(source, 12000)
    np.testing.assert_array_equal(y, np.hstack(X))
    assert tags_of(sink, "gap") == [(6000, "calibration frame"), (9000, "frames lost")]
    assert tags_of(sink, "rx_freq") == [(0, 433e6), (6000, 868e6)]
    assert tags_of(sink, "rx_rate") == [(0, 2.4e6)]
    times = [(offset, sum(value) + 3000 / 2.4e6) for offset, value in tags_of(sink, "rx_time")]
    np.testing.assert_allclose(times, [(0, 5), (6000, 7), (9000, 8)])
    assert source.dropped() == {
        "not a data frame": 1,
        "samples not synchronised": 1,
        "calibration frame": 1,
        "calibration noise source on": 1,
        "phases not synchronised": 1,
        "lost by the server": 2,
    }
    assert "dropping frames: calibration frame" in said


def test_version_2_drops_what_is_unusable_and_tags_the_rest():
    frames = [
        v2_frame(X[0], state=1),
        v2_frame(X[0]),
        v2_frame(X[0], noise=1),
        v2_frame(X[0], state=0x204),
        v2_frame(X[1], state=0x104),
        v2_frame(X[0], retuning=1),
        v2_frame(X[2], frequency=868e6, retunes=1),
    ]
    with server(2, frames) as listener:
        source = source_for(listener)
        y, sink, _ = receive(source, 9000)
    np.testing.assert_allclose(y, np.hstack(X[:3]), atol=0.012)
    assert tags_of(sink, "gap") == [(3000, "calibration noise source on"), (6000, "retuning")]
    assert tags_of(sink, "rx_freq") == [(0, 433e6), (6000, 868e6)]
    assert sum(source.dropped().values()) == 4


def with_field(frame, layout, offset, value):
    changed = bytearray(frame)
    struct.pack_into(layout, changed, offset, value)
    return bytes(changed)


@pytest.mark.parametrize(
    "protocol, broken",
    [
        (1, v1_frame(X[3], 1)[:5000]),
        (1, with_field(v1_frame(X[3], 1), "<I", 64, 2**32 - 1)[:1024]),
        (2, v2_frame(X[3])[:20]),
        (2, with_field(v2_frame(X[3]), ">I", 4, 2**31)[:32]),
    ],
    ids=["v1 cut", "v1 length", "v2 cut", "v2 channels"],
)
def test_a_broken_frame_leads_to_a_new_connection_and_a_gap(protocol, broken):
    frame = v1_frame if protocol == 1 else v2_frame

    def serve(connection):
        for data in sessions.pop(0) if sessions else ():
            if protocol == 1:
                connection.recv(1024)
            connection.sendall(data)

    sessions = [[frame(X[0]), broken], [frame(X[1])]]
    with Listener(serve) as listener:
        source = source_for(listener, protocol=protocol)
        y, sink, _ = receive(source, 6000)
    np.testing.assert_allclose(y, np.hstack(X[:2]), atol=0.012)
    assert tags_of(sink, "gap") == [(3000, "connection lost")]
    assert source.reconnects() >= 1


@pytest.mark.parametrize(
    "frame, reason",
    [(b"HTTP/1.1 400 Bad Request" + bytes(99), "Heimdall"), (v2_frame(X[0][:4]), "4 channels")],
    ids=["another service", "another radio"],
)
def test_the_wrong_server_ends_the_flowgraph_with_a_reason(frame, reason):
    with server(2, [frame]) as listener:
        graph, source = gr.top_block(), source_for(listener)
        sinks_on(graph, source, 5)
        run(graph)
    assert reason in source.failure()


def test_no_server_is_an_error_only_when_the_channels_are_asked_for():
    listener = Listener(None)
    with listener.socket:
        listener.socket.shutdown(2)  # keeps the port, and refuses connections
        with pytest.raises(ConnectionRefusedError, match=f"127.0.0.1:{listener.port}"):
            source_for(listener, None)
        graph, source, status = gr.top_block(), source_for(listener), blocks.message_debug()
        sinks_on(graph, source, 5)
        graph.msg_connect(source, "status", status, "store")
        graph.start()
        wait_until(status.num_messages)
        graph.stop()
        graph.wait()
    assert "reconnecting" in str(status.get_message(0)) and not source.failure()


def test_it_goes_on_after_lock_and_unlock_with_a_gap():
    def serve(connection):
        connection.sendall(v2_frame(X[0]))
        connection.recv(1)

    with Listener(serve) as listener:
        graph, source = gr.top_block(), source_for(listener)
        sink = sinks_on(graph, source, 5)[0]
        graph.start()
        wait_until(lambda: len(sink.data()) == 3000)
        graph.lock()
        graph.unlock()
        wait_until(lambda: len(sink.data()) == 6000)
        graph.stop()
        graph.wait()
    assert tags_of(sink, "gap") == [(0, "flowgraph paused")]  # an unlock restarts the offsets


def test_version_1_is_tuned_through_its_control_port():
    commands = []

    def control(connection):
        while command := connection.recv(128):
            commands.append(command)
            connection.sendall(b"FNSD" + bytes(124))

    with server(1, [v1_frame(X[0], 0), v1_frame(X[1], 1)]) as data, Listener(control) as tuner:
        receive(source_for(data, frequency=868e6, gain_db=20, control_port=tuner.port), 6000)
    expected = [b"INIT", b"FREQ" + struct.pack("<Q", 868_000_000), b"GAIN" + b"\xc5\0\0\0" * 5]
    assert commands == [command.ljust(128, b"\0") for command in expected + [b"EXIT"]]


def test_version_2_is_tuned_by_message_and_a_refusal_is_reported():
    commands = []

    def control(connection):
        commands.append(json.loads(connection.recv(1024)))
        connection.sendall(b'{"settings": {}}\n{"status": "error", "message": "out of range"}\n')

    def serve(connection):
        while not data.closing.wait(0.01):
            connection.sendall(v2_frame(X[0][:, : 3000 if commands else 1]))

    with Listener(serve) as data, Listener(control) as tuner:
        source = source_for(data, control_port=tuner.port)
        source._post(pmt.intern("command"), pmt.cons(pmt.intern("freq"), pmt.from_double(3e9)))
        *_, said = receive(source, 30_000)
    assert commands == [{"command": "set_frequency", "frequency": 3_000_000_000}]
    assert any("out of range" in state for state in said)
