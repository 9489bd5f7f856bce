# SPDX-License-Identifier: GPL-3.0-or-later
import signal
import struct
import subprocess
import sys

import numpy as np
import pmt
import pytest
from gnuradio import blocks, gr, subspace

from command import LAUNCHER, decisions, gr_subspace
from flowgraphs import run, wait_until
from heimdall import LEFT_OVER, HeimdallV1, HeimdallV2, Listener, server, v1_frame, v2_frame
from signals import noise, sinks_on, tags_of

X = 0.2 * noise(np.random.default_rng(1), 4, 5, 3000).astype(np.complex64)


def source_for(listener, channels=5, **settings):
    return subspace.kraken_source(channels, listener.address, **settings)


def receive(source, samples, meanwhile=lambda sink: None):
    graph, status = gr.top_block(), blocks.message_debug()
    sinks = sinks_on(graph, source, 5)
    graph.msg_connect(source, "status", status, "store")
    graph.start()
    try:
        meanwhile(sinks[-1])
        wait_until(lambda: all(len(sink.data()) >= samples for sink in sinks))
    finally:
        graph.stop()
        graph.wait()
    said = [str(status.get_message(i)) for i in range(status.num_messages())]
    reached = min(len(sink.data()) for sink in sinks)  # a stop finds each at a place of its own
    return np.array([sink.data()[:reached] for sink in sinks], np.complex64), sinks[-1], said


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
    assert tags_of(sink, "calibrated") == [(0, True)]
    dropped = source.dropped()
    assert dropped.pop("not a data frame") >= 1
    assert dropped == {
        "left from the last client": 2,
        "samples not synchronised": 1,
        "calibration frame": 1,
        "calibration noise source on": 1,
        "phases not synchronised": 1,
        "lost by the server": 2,
    }
    assert "dropping frames: calibration frame" in said


def test_version_2_drops_what_is_unusable_and_tags_the_rest():
    trail = v2_frame(np.zeros((5, 1_800_000)))  # 750 ms
    frames = [
        v2_frame(X[0]),
        v2_frame(X[0], noise=1), v2_frame(X[0], state=1), v2_frame(X[0], state=0x204), trail,
        v2_frame(X[1], state=0x104),
        v2_frame(X[0], retuning=1), trail,
        v2_frame(X[2], frequency=868e6, retunes=1),
    ]
    with server(2, frames) as listener:
        source = source_for(listener)
        y, sink, _ = receive(source, 9000)
    np.testing.assert_allclose(y, np.hstack(X[:3]), atol=0.012)
    assert tags_of(sink, "gap") == [(3000, "calibration noise source on"), (6000, "retuning")]
    assert tags_of(sink, "rx_freq") == [(0, 433e6), (6000, 868e6)]
    assert tags_of(sink, "rx_rate") == [(0, 2.4e6)]
    assert sum(source.dropped().values()) == 6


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
        for data in LEFT_OVER * (protocol == 1) + sessions.pop(0) if sessions else ():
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
    with listener.sockets[0], listener.sockets[1]:
        listener.sockets[0].shutdown(2)  # keeps the port, and refuses connections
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


def marked_air(frequency):
    """Samples that tell where the radio was tuned."""
    return np.full((5, 3000), frequency / 4e9)


def emitter_at_40(_frequency):
    scene = subspace.Scene(subspace.Array.uca(5, 0.4), [subspace.Emitter(40, 15)])
    return 0.02 * scene.generate(10240)


def test_version_1_gives_nothing_from_before_the_retune_and_the_rate_of_its_data():
    with HeimdallV1(marked_air, rate=240_000) as radio:
        source = source_for(radio, None, frequency=868e6, gain_db=20)
        assert (source.frequency(), source.sample_rate()) == (868e6, 240e3)
        y, sink, _ = receive(source, 6000)
    assert radio.commands == [b"INIT", b"FREQ" + struct.pack("<I", 868_000_000),
                              b"GAIN" + b"\xc5\0\0\0" * 4 + b"\xc5", b"EXIT"]
    np.testing.assert_allclose(y, 868e6 / 4e9)
    assert (tags_of(sink, "rx_freq"), tags_of(sink, "rx_rate")) == ([(0, 868e6)], [(0, 240e3)])
    assert (radio.dead, radio.goodbyes) == (False, 1)


def test_a_radio_that_is_on_the_frequency_is_not_retuned():
    with HeimdallV1(marked_air, frequency=868_000_000) as radio:
        receive(source_for(radio, frequency=868e6), 6000)
    assert radio.commands == []


def test_version_2_gives_the_exact_frequency_its_broadcast_rate_and_no_trailing_noise():
    with HeimdallV2(marked_air, rate=2_048_000) as radio:
        y, sink, _ = receive(source_for(radio, frequency=446006250), 6000)
        assert tags_of(sink, "rx_freq") == [(0, 446006250)]
        assert tags_of(sink, "rx_rate") == [(0, 2.048e6)]
        np.testing.assert_allclose(y, 446e6 / 4e9, atol=0.012)
        source = source_for(radio, None, sample_rate=1e6)
        assert source.sample_rate() == 1e6
        del source
        assert source_for(radio, None).frequency() == 446006250


def test_a_later_tuning_that_is_refused_is_reported_and_reception_goes_on():
    def ask(sink):
        wait_until(sink.data)
        source._post(pmt.intern("command"), pmt.cons(pmt.intern("freq"), pmt.from_double(3e9)))

    with HeimdallV2(marked_air) as radio:
        source = source_for(radio)
        _, sink, said = receive(source, 90_000, ask)
    assert radio.commands == [{"command": "set_frequency", "frequency": 3_000_000_000}]
    assert any("cannot tune to 3000000000 Hz" in state and "range" in state for state in said)
    assert tags_of(sink, "rx_freq") == [(0, 700e6)]


@pytest.mark.parametrize("version, answers, reason", [
    (HeimdallV2, "yes", "out of range"), (HeimdallV1, "never", "timed out"),
    (HeimdallV1, "in vain", "stays at 700000000 Hz")])
def test_a_first_tuning_that_fails_is_an_error_and_holds_up_no_frame(version, answers, reason):
    with version(marked_air, answers=answers, period=0.05) as radio:
        done = gr_subspace("sense", radio.address, "--freq", "3G", status=1)
    assert "cannot tune to 3000000000 Hz" in done.stderr and reason in done.stderr
    assert done.stdout == ""
    assert version is HeimdallV2 or (radio.frames > 30 and not radio.dead)


ABANDONED = """
import sys
from gnuradio import blocks, gr, subspace
graph, source = gr.top_block(), subspace.kraken_source(None, sys.argv[1])
for port in range(5):
    graph.connect((source, port), blocks.null_sink(8))
graph.start()
graph.kept_alive = graph
"""


@pytest.mark.parametrize("ending", ["duration", "error", "ctrl-c", "terminate", "pipe", "script"])
def test_every_ending_leaves_version_1_running(ending):
    with HeimdallV1(emitter_at_40, period=0.2) as radio:
        if ending == "duration":
            assert len(decisions("sense", radio.address, "--duration", "10240")) == 2
        elif ending == "error":
            gr_subspace("recover", radio.address, "--array", "missing.csv", status=1)
        elif ending == "script":
            subprocess.run([sys.executable, "-c", ABANDONED, radio.address], check=True, timeout=60)
        else:
            with subprocess.Popen([LAUNCHER, "sense", radio.address, "--json"],
                                  stdout=subprocess.PIPE) as process:
                process.stdout.readline()
                if ending == "pipe":
                    process.stdout.close()
                for _ in range(2 * (ending != "pipe")):
                    process.send_signal(signal.SIGINT if ending == "ctrl-c" else signal.SIGTERM)
                process.wait(20)
    assert (radio.dead, radio.goodbyes) == (False, 1)


def test_the_overdrive_flags_make_bearings_untrusted(tmp_path):
    for index, flags in enumerate([0, 0b101, 0]):
        (tmp_path / f"run_{index}.iqf").write_bytes(
            v1_frame(emitter_at_40(0), index, overdriven=flags))
    found = decisions("recover", tmp_path, "--array", "uca:0.4")
    assert [result["trusted"] for result in found] == [True, True, False, False, True, True]
    with HeimdallV1(marked_air) as radio:
        radio.overdriven = 0b10010
        _, sink, _ = receive(source_for(radio), 3000)
    assert tags_of(sink, "overload") == [(0, 0b10010)]
