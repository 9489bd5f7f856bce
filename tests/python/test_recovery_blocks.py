# SPDX-License-Identifier: GPL-3.0-or-later
"""The whole chain in flowgraphs: the fork, waveforms, training, tags and restarts."""
import gc
from pathlib import Path

import numpy as np
import pytest
from gnuradio import blocks, gr, subspace
from gnuradio.subspace import Array, Emitter, Scene

from flowgraphs import collect, feed, run, sender, wait_until
from signals import samples_of, tag, tags_of

LINE = Array.ula(8)
WINDOW = 8192
JAMMER = Emitter(50, 40, scatter=7)


class Run:
    """A Recovery block with sinks on all its outputs."""

    def __init__(self, array, waveforms=0, **settings):
        self.graph = gr.top_block()
        self.block = subspace.recovery(array, waveforms=waveforms, **settings)
        self.channels = len(array)
        self.items = collect(self.graph, self.block)
        self.sinks = [blocks.vector_sink_c() for _ in range(waveforms)]
        for port, sink in enumerate(self.sinks, 1):
            self.graph.connect((self.block, port), sink)

    def on(self, x, tags=(), chunk=None):
        feed(self.graph, x, self.block, tags, chunk)
        run(self.graph, 100)
        assert self.block.failure() == ""
        return self

    @property
    def results(self):
        return subspace.RecoveryResult.from_items(self.items.data(), self.channels)

    @property
    def bearings(self):
        return [sorted(round(s.azimuth_deg) for s in result.sources) for result in self.results]

    @property
    def waves(self):
        return samples_of(self.sinks)


def sinr_db(wave, sent):
    likeness = abs(np.vdot(sent, wave)) ** 2 / (np.vdot(sent, sent) * np.vdot(wave, wave)).real
    return 10 * np.log10(likeness / (1 - likeness))


@pytest.mark.parametrize("settings", [{}, {"averaging": "sliding", "hop": 5}, {"frame_len": 32}])
def test_any_chunks_give_the_same_results_and_waveforms(settings):
    x = Scene(LINE, [JAMMER, Emitter(-20, 5)], "slip:100").generate(3 * WINDOW + 999)
    first, *others = [Run(LINE, 2, **settings).on(x, chunk=chunk) for chunk in (None, 67, 5003)]
    assert first.waves.shape == (2, x.shape[1])
    for other in others:
        assert [r.to_json() for r in other.results] == [r.to_json() for r in first.results]
        np.testing.assert_allclose(other.waves, first.waves, atol=1e-4)


@pytest.mark.parametrize("channels, frame_len, frames, windows", [
    (2, 8, 16, 300), (2, None, 16, 9), (5, 20, 16, 50), (5, 2**20, 2, 1), (5, 2**16, 16, 1),
    (13, 52, 16, 9), (64, 256, 16, 3), (64, None, 16, 2)])
def test_the_fork_never_stalls(channels, frame_len, frames, windows):
    array, graph = Array.ula(channels), gr.top_block()
    length = windows * frames * (frame_len or 64 * channels)
    source = subspace.scene_source(array, [Emitter(25, 20)], samples=length)
    block = subspace.recovery(array, frame_len, frames, waveforms=1)
    for port in range(channels):
        graph.connect((source, port), (block, port))
    items, wave = collect(graph, block), blocks.vector_sink_c()
    graph.connect((block, 1), wave)
    run(graph, 100)
    results = subspace.RecoveryResult.from_items(items.data(), channels)
    assert (len(results), len(wave.data())) == (windows, length)
    assert all(r.sources[0].azimuth_deg == pytest.approx(25, abs=1.5) for r in results)


@pytest.mark.parametrize("dimension", [0, 1, 2])
def test_the_averaged_dimension_decides_how_many_are_recovered(dimension):
    x = Scene(LINE, [Emitter(-20, 20), Emitter(30, 10)]).generate(WINDOW)
    assert Run(LINE, dimension=dimension).on(x).bearings == [[-20, 30][:dimension]]


def test_the_averaged_subspace_decides_which_are_recovered():
    # The covariance's strongest direction is the burst's, which the average outvotes.
    x = Scene(LINE, [Emitter(-20, 30, duration=WINDOW // 4), Emitter(30, 5)]).generate(WINDOW)
    assert Run(LINE).on(x).bearings == [[30]]


def test_waveforms_are_aligned_continuous_and_near_the_best_sinr():
    scene = Scene(LINE, [Emitter(-20, 10, "fm"), Emitter(15, 0, "qpsk"), JAMMER])
    x = scene.generate(8 * WINDOW, waveforms=True)
    done = Run(LINE, 2).on(x[:8], [tag(9000, "note", 7)])
    for port in 0, 1:
        wanted, others = scene.signatures[:, port], np.delete(scene.signatures, port, axis=1)
        best = np.vdot(wanted, np.linalg.solve(others @ others.conj().T + np.eye(8), wanted)).real
        # One gain and phase serve all eight windows.
        assert sinr_db(done.waves[port], x[8 + port]) > 10 * np.log10(best) - 1
        assert tags_of(done.sinks[port], "note") == [(9000, 7)]


def test_a_source_keeps_its_port_and_id_while_it_moves_and_others_come_and_go():
    emitters = [Emitter(-60, 5, drift_deg=1.5 / WINDOW),
                Emitter(20, 20, start=4 * WINDOW, duration=4 * WINDOW, period=12 * WINDOW),
                Emitter(50, 12, start=6 * WINDOW, duration=12 * WINDOW)]
    done = Run(LINE, 3).on(Scene(LINE, emitters).generate(24 * WINDOW))
    names = {}
    for source in (source for result in done.results for source in result.sources):
        names.setdefault(max(round(source.azimuth_deg), 0), set()).add((source.id, source.port))
    assert names == {0: {(1, 0)}, 20: {(2, 1)}, 50: {(3, 2)}}
    assert tags_of(done.sinks[2], "source") == [(6 * WINDOW, 3), (18 * WINDOW, 0)]
    assert not done.waves[2, :6 * WINDOW].any()


@pytest.mark.parametrize("way", ["samples", "tag"])
def test_trained_interference_is_left_out(way):
    emitters = [Emitter(50, 15), Emitter(-20, 10, start=2 * WINDOW)]
    x = Scene(LINE, emitters).generate(4 * WINDOW)
    done = Run(LINE, training=x[:, :WINDOW] if way == "samples" else None)
    done.on(x, [tag(0, "train", True), tag(2 * WINDOW, "train", False)] if way == "tag" else [])
    assert done.bearings == [[], [], [-20], [-20]]
    assert [(r.count, r.interference_rank) for r in done.results[2:]] == [(2, 1)] * 2


def test_a_message_trains_and_another_forgets():
    done = Run(LINE)
    send = sender(done.graph, done.block, "train")
    source = subspace.scene_source(LINE, [Emitter(50, 15)], sample_rate=1e6, throttle=True)
    for port in range(8):
        done.graph.connect((source, port), (done.block, port))
    done.graph.start()
    try:
        for message, bearings in (0, [50]), (2, []), ("forget", [50]):
            send(message)
            wait_until(lambda: done.bearings[-3:] == [bearings] * 3)
    finally:
        done.graph.stop()
        done.graph.wait()


def test_steering_follows_a_retune():
    low, high = (Array.ula(8, 0.3, hertz, metres=True) for hertz in (300e6, 450e6))
    x = np.hstack([Scene(array, [Emitter(35, 10)]).generate(WINDOW) for array in (low, high)])
    assert Run(low).on(x, [tag(WINDOW, "rx_freq", 450e6)]).bearings == [[35], [35]]


def test_each_sub_band_is_steered_at_its_own_wavelength():
    rate, tuned, x = 20e6, 50e6, 0
    for offset, azimuth in (-3 / 8, 40), (3 / 8, -50):
        array = Array.ula(5, 2.0, tuned + offset * rate, metres=True)
        emitter = Emitter(azimuth, 10, offset=offset, bandwidth=0.02)
        x = x + Scene(array, [emitter], seed=azimuth % 7).generate(8 * 5120)
    done = Run(Array.ula(5, 2.0, tuned, metres=True), bands=8, sample_rate=rate).on(x)
    assert done.bearings == [[], [40], [], [], [], [], [], [-50]]


def test_bearings_are_untrusted_once_the_phases_jump():
    x = Scene(LINE, [Emitter(10, 15)]).generate(6 * WINDOW)
    x[:, 3 * WINDOW:] *= np.exp(2j * np.pi * np.random.default_rng(0).uniform(size=(8, 1)))
    results = Run(LINE).on(x).results
    assert [result.trusted for result in results] == [True] * 3 + [False] * 3
    assert "phases" in results[-1].untrusted_reason


@pytest.mark.parametrize("scale", [1e-15, 1e15])
@pytest.mark.parametrize("fault", [np.nan, np.inf, 0, 3 + 1j, "identical"])
def test_the_window_after_bad_input_is_right_again(scale, fault):
    x = scale * Scene(LINE, [Emitter(10, 15)]).generate(3 * WINDOW)
    x[:, WINDOW:2 * WINDOW] = x[0, WINDOW:2 * WINDOW] if fault == "identical" else fault
    done = Run(LINE, 1).on(x)
    assert done.bearings == [[10], [0] if fault == "identical" else [], [10]]
    assert np.isfinite(done.waves).all() and done.waves[0, 2 * WINDOW:].all()


@pytest.mark.parametrize("live", [False, True])
def test_only_a_live_chain_skips_and_every_window_still_gets_its_count(live):
    # A wide array searched in elevation, under a fading emitter, is slow to solve.
    array = Array(np.random.default_rng(0).uniform(-6, 6, (6, 3)), 3e8)
    x = Scene(array, [Emitter(0, 20, fading=True)], frame_len=512).generate(400 * 512)
    done = Run(array, 1, frame_len=32, elevation=(-90, 90), live=live).on(x)
    assert [result.count for result in done.results] == [1] * 400
    assert sum(result.skipped for result in done.results) == done.block.skipped_windows()
    assert (done.block.skipped_windows() > 0) == live
    assert done.waves.shape == (1, 400 * 512)


@pytest.mark.parametrize("interrupt", [("lock", "unlock"), ("stop", "wait", "start")])
def test_weights_still_meet_their_own_samples_after_an_interruption(interrupt):
    done = Run(LINE, 1)
    source = subspace.scene_source(LINE, [Emitter(10, 20)], sample_rate=1e6, throttle=True)
    for port in range(8):
        done.graph.connect((source, port), (done.block, port))
    done.graph.start()
    try:
        for _ in range(3):
            wait_until(lambda: len(done.results) > 3)
            getattr(done.graph, interrupt[0])()
            done.block.set_sector((-45, 45))
            for step in interrupt[1:]:
                getattr(done.graph, step)()
        wait_until(lambda: len(done.results) > 10)
        source.set_emitters([Emitter(10, -100)])
        wait_until(lambda: done.bearings[-5:] == [[]] * 5)
        wait_until(lambda: tags_of(done.sinks[0], "source")[-1][1] == 0)  # Beamform comes later
    finally:
        done.graph.stop()
        done.graph.wait()
    last = [result for result in done.results if result.sources][-1]
    assert tags_of(done.sinks[0], "source")[-1] == (last.sample_start + WINDOW, 0)
    wave = np.trim_zeros(done.waves[0])[-WINDOW:]
    assert np.var(wave[:WINDOW // 2]) == pytest.approx(100, rel=0.1)
    assert done.block.failure() == ""


def test_finished_flowgraphs_give_their_buffers_back():
    def mappings_after_a_run():
        assert Run(LINE, 1).on(Scene(LINE, [JAMMER]).generate(WINDOW)).results
        gc.collect()
        return len(Path("/proc/self/maps").read_text().splitlines())

    counts = [mappings_after_a_run() for _ in range(12)]
    assert counts[-1] < counts[2] + 40  # one run maps about 100


def test_a_recording_plays_on_after_an_unlock_and_again_after_a_restart(tmp_path):
    np.save(tmp_path / "x.npy", np.arange(2 * 10**6, dtype=np.complex64).reshape(2, -1))
    graph, source = gr.top_block(), subspace.recording_source(tmp_path / "x.npy")
    sink = blocks.vector_sink_c()
    graph.connect(source, blocks.throttle(gr.sizeof_gr_complex, 2e6), sink)
    graph.connect((source, 1), blocks.null_sink(gr.sizeof_gr_complex))
    graph.start()
    wait_until(sink.data)
    graph.lock()
    graph.unlock()
    graph.wait()
    assert np.diff(np.real(sink.data())).min() > 0
    sink.reset()
    run(graph)
    assert len(sink.data()) == 10**6
