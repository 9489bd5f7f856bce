# SPDX-License-Identifier: GPL-3.0-or-later
"""Waveforms whose weights vary with frequency and time."""

import numpy as np
import pytest
from gnuradio import blocks, gr, subspace
from gnuradio.subspace import Array, Emitter, Scene

from command import gr_subspace
from figures import listening
from figures.listening import CIRCLE, ECHOES, sinr_db, waveforms
from flowgraphs import feed, run


@pytest.mark.parametrize("echoes, array", [(1, CIRCLE), (2, CIRCLE), (0, Array.ula(2, 0.48))])
def test_under_a_jammer_it_is_within_reach_of_the_best_fixed_weights(echoes, array):
    assert listening.jammed(1, echoes, array) > -1.5


@pytest.mark.parametrize("scatter_db", [-6, 0])
def test_a_car_keeps_its_port_and_beats_the_best_antenna(scatter_db):
    assert min(listening.car(seed, scatter_db) for seed in (1, 4, 7)) > 0


def test_a_handheld_among_others_is_6_db_better_than_on_one_antenna():
    assert listening.fox(1) > 6


def test_two_that_double_both_come_out():
    assert listening.doubling(1) > -2


@pytest.mark.parametrize("emitters", [
    [Emitter(40, 10, "ofdm", bandwidth=0.2), Emitter(-70, 35, echoes=ECHOES[:1])],
    [Emitter(40, 25, "fm", doppler=4e-4, scatter=8, scatter_db=-3)]])
def test_the_output_does_not_depend_on_how_the_input_is_cut(emitters):
    x, made = Scene(CIRCLE, emitters).generate(30001), []
    for chunk in None, 331:
        graph, block = gr.top_block(), subspace.recovery(CIRCLE, waveforms=1)
        feed(graph, x, block, chunk=chunk)
        graph.connect((block, 1), sink := blocks.vector_sink_c())
        run(graph)
        made.append(sink.data())
    assert len(made[0]) == 30001
    np.testing.assert_allclose(*made, atol=1e-3)


def test_a_channel_of_nan_is_left_out():
    x = Scene(CIRCLE, [Emitter(40, 10, "qpsk"), Emitter(-70, 25)]).generate(40000, True)
    x[2] = np.nan
    assert max(sinr_db(port, x[5]) for port in waveforms(x[:5], CIRCLE)) > 13


@pytest.mark.parametrize("bands", [8, 24])
def test_sub_bands_give_each_of_six_signals_whole_on_its_own_port(bands, tmp_path):
    emitters = [Emitter(60 * k - 170, 10, "ofdm", bandwidth=0.1 if k == 2 else 0.02,
                        offset=0.15 * k - 0.38) for k in range(6)]
    x = Scene(CIRCLE, emitters, "phase").generate(bands * 5120 * 3 + 1234, waveforms=True)
    np.save(tmp_path / "x.npy", x[:5])
    gr_subspace("recover", tmp_path / "x.npy", "--bands", bands, "--out", tmp_path / "w")
    ports = [np.fromfile(path, np.complex64) for path in tmp_path.glob("w-*-data")]
    assert [len(port) for port in ports] == [x.shape[1]] * 6
    assert min(max(sinr_db(port, sent) for port in ports) for sent in x[5:]) > 17


@pytest.mark.parametrize("burst_db", [10, 20, 35])
def test_the_beam_does_not_follow_a_burst(burst_db):
    burst = Emitter(-70, burst_db, start=2000, duration=900, period=5120)
    x = Scene(CIRCLE, [Emitter(40, 15, "qpsk"), burst]).generate(8 * 5120, waveforms=True)
    assert max(sinr_db(port, x[5]) for port in waveforms(x[:5], CIRCLE)) > 19
