# SPDX-License-Identifier: GPL-3.0-or-later
"""Every example flowgraph compiles with grcc, and those that need no radio run."""
import json
import socket
import subprocess
import sys
from contextlib import ExitStack

import numpy as np
import pytest
from gnuradio import blocks, subspace

from command import azimuths, gr_subspace
from examples import compiled, running, window
from heimdall import HeimdallV1
from signals import noise


def shown_bearings(graph):
    return sorted((round(each) + 180) % 360 - 180 for each in graph.display.air.compass.bearings())


def test_simulated_sensing(tmp_path):
    graph = window(compiled("simulated_sensing", tmp_path))
    with running(graph) as until:
        until(lambda: graph.display.timeline.count == 2)
        graph.set_power(-40)
        until(lambda: graph.display.timeline.count == 1)
        until(lambda: "4:&nbsp;ok" in graph.display.health.text())


def test_simulated_recovery(tmp_path):
    graph = window(compiled("simulated_recovery", tmp_path))
    with running(graph) as until:
        until(lambda: {-20, 15} < set(shown_bearings(graph)))
        graph.set_azimuth(-45)
        until(lambda: -45 in shown_bearings(graph))


def test_band_sensing(tmp_path):
    graph = window(compiled("band_sensing", tmp_path))
    with running(graph) as until:
        until(lambda: graph.display.timeline.count == 12)


def test_chain_by_hand(tmp_path):
    graph = window(compiled("chain_by_hand", tmp_path))
    with running(graph) as until:
        until(lambda: shown_bearings(graph) == [-20])
        until(lambda: "slipped&nbsp;by&nbsp;300" in graph.display.health.text())


def bit_error_rate(decoded, sent, qpsk):
    """The least over the carrier's four phases, once the loops have settled."""
    delay, kept = 4, slice(5000, 50000)  # the matched filter spans 8 symbols
    errors = []
    for turn in 1j ** np.arange(4):
        truth = abs(turn * sent[kept, None] - np.array(qpsk.points())).argmin(axis=1)
        wrong = (np.array(decoded[delay:])[kept] ^ truth).astype(np.uint8)
        errors.append(np.unpackbits(wrong).sum() / (2 * len(wrong)))
    return min(errors)


def test_two_qpsk_signals_are_decoded_under_a_jammer(tmp_path):
    graph = window(compiled("qpsk_under_jammer", tmp_path))
    decoders = graph.first_symbols, graph.second_symbols, graph.antenna_symbols
    sinks = [blocks.vector_sink_b() for _ in decoders]
    for decoder, sink in zip(decoders, sinks):
        graph.connect(decoder, sink)
    with running(graph) as until:
        until(lambda: all(len(sink.data()) > 51000 for sink in sinks))
    scene = subspace.Scene(graph.array, graph.emitters)
    first, second, antenna = (bit_error_rate(sink.data(), scene.symbols(emitter, 50000), graph.qpsk)
                              for sink, emitter in zip(sinks, (0, 1, 0)))
    assert max(first, second) < 1e-3
    assert antenna == pytest.approx(0.5, abs=0.02)


def test_replay(tmp_path):
    gr_subspace("simulate", tmp_path / "scene")
    output = subprocess.run([sys.executable, compiled("replay", tmp_path)], cwd=tmp_path,
                            check=True, capture_output=True, timeout=60).stdout
    found = [azimuths(json.loads(line)) for line in output.splitlines()]
    assert found == [pytest.approx([-20, 35], abs=0.3)] * 32


def test_simulated_survey(tmp_path):
    graph = window(compiled("simulated_survey", tmp_path))
    with running(graph) as until:
        until(lambda: len(graph.display.air.roster.entries) >= 7)


def test_kraken_surveys_and_plays_what_is_clicked(tmp_path):
    array = subspace.Array.uca(5, 0.25, 433.92e6, metres=True)
    tones = {110: (3e5, 1000), -40: (-5e5, 2000)}  # by azimuth: the offset, and the pitch
    random = np.random.default_rng(0)

    def air(_frequency):
        seconds = (radio.frames * 48000 + np.arange(48000)) / 2.4e6
        return 0.01 * noise(random, 5, 48000) + 0.01 * sum(
            np.outer(array.steering(azimuth), np.exp(
                2j * np.pi * offset * seconds + 1j * np.sin(2 * np.pi * pitch * seconds)))
            for azimuth, (offset, pitch) in tones.items())

    def pitch():
        sound = np.array(heard.data()[-4800:])
        return len(sound) == 4800 and 10 * abs(np.fft.rfft(sound - sound.mean())).argmax()

    script = compiled("kraken", tmp_path)
    with HeimdallV1(air) as radio:
        graph, heard = window(script, address=radio.address), blocks.vector_sink_f()
        graph.connect(graph.demodulator, heard)
        panels = graph.display.air
        with running(graph) as until:
            until(lambda: shown_bearings(graph) == [-40, 110])
            for entry, azimuth in zip(panels.roster.on_air(), (-40, 110)):
                panels.choose(entry)
                until(lambda: pitch() == tones[azimuth][1]
                      and f"{azimuth % 360}°" in graph.display.tuned.text())
            graph.set_freq(440e6)
            until(lambda: [entry.name[:5] for entry in panels.roster.entries] == ["439.5", "440.3"])
            panels.choose(panels.roster.entries[0])
            until(lambda: pitch() == 2000)
    assert not radio.dead


def free_port_base():
    """Four free loopback ports that differ in their last digit alone."""
    for base in np.random.default_rng().permutation(range(4100, 4200)).tolist():
        try:
            with ExitStack() as sockets:
                for digit in range(4):
                    sockets.enter_context(socket.create_server(("127.0.0.1", 10 * base + digit)))
            return f"tcp://127.0.0.1:{base}"
        except OSError:
            continue


def test_the_chain_splits_over_zeromq(tmp_path):
    radio, worker = (compiled(name, tmp_path) for name in ("split_radio", "split_worker"))
    base = free_port_base()
    with ExitStack() as processes:
        def start(*arguments):
            process = processes.enter_context(subprocess.Popen(
                [sys.executable, *arguments, "--base", base], stdout=subprocess.PIPE))
            processes.callback(process.kill)
            return process

        workers = [start(worker, "--worker", number) for number in "01"]
        start(radio)
        results = [json.loads(process.stdout.readline()) for process in workers for _ in range(24)]
    assert [result["band"] for result in results] == 3 * [*range(0, 16, 2)] + 3 * [*range(1, 16, 2)]
    found = [(result["band"], *azimuths(result)) for result in results if result["count"]]
    np.testing.assert_allclose(found, 3 * [(4, -30)] + 3 * [(11, 20)], atol=0.3)
