# SPDX-License-Identifier: GPL-3.0-or-later
"""Suppress, on a spread signal 20 dB under the noise."""

import numpy as np
import pytest
from gnuradio import blocks, gr, subspace
from gnuradio.subspace import Array, Echo, Emitter, Scene

from command import gr_subspace
from flowgraphs import feed, run

CIRCLE = Array.uca(5, 0.36)
ECHOES = [Echo(-20, 0.5, 1), Echo(150, 0.3j, 2), Echo(100, -0.2, 5)]
PERIOD = 2046  # two samples a chip
JAMMERS = {
    "none": [],
    "noise": [Emitter(-70, 35, echoes=ECHOES)],
    "fast sweep": [Emitter(-70, 35, "chirp", bandwidth=0.8, sweep=240, echoes=ECHOES)],
    "slow sweep": [Emitter(-70, 35, "chirp", bandwidth=0.8, sweep=24000, echoes=ECHOES)],
    "pulses": [Emitter(-70, 45, start=5000, duration=700, period=9000, echoes=ECHOES)],
    "moving": [Emitter(-70, 35, drift_deg=-2e-5, doppler=2e-6, echoes=ECHOES)],
    "tones": [Emitter(-170 + 20 * k, 45, "tone", offset=0.09 * k - 0.4) for k in range(9)],
}
CODE = np.repeat(np.random.default_rng(1).choice([-1.0, 1.0], PERIOD // 2), 2)


def jammed(jammers, array=CIRCLE, periods=150, faults="tuner,phase", doppler=0.0):
    """The samples, and what the spread signal sent."""
    t = np.arange(periods * PERIOD)
    sent = np.tile(np.roll(CODE, 777), periods) * np.exp(2j * np.pi * doppler * t)
    wanted = 0.1 * np.outer(array.steering(40), sent)
    return (Scene(array, jammers, faults, seed=2).generate(len(t)) + wanted).astype("F"), sent


def snr_db(y, sent):
    match = abs(np.vdot(sent, y)) ** 2 / (np.vdot(sent, sent).real * np.vdot(y, y).real)
    return 10 * np.log10(match / (1 - match))


@pytest.mark.parametrize("name", JAMMERS)
def test_the_signal_is_within_2_db_of_an_unjammed_antenna(name):
    x, sent = jammed(JAMMERS[name], faults="ripple,phase,dc")
    assert snr_db(subspace.suppress(x), sent) > -22


def test_two_antennas_are_enough():
    x, sent = jammed([Emitter(-30, 35)], Array.ula(2, 0.5), faults="")
    assert snr_db(subspace.suppress(x), sent) > -20


def test_a_receiver_acquires_and_tracks_the_code_while_the_jammer_comes_and_goes():
    doppler = 1.5e-4
    x, _ = jammed([Emitter(-70, 35, echoes=ECHOES, start=60 * PERIOD, duration=50 * PERIOD)],
                  faults="ripple", doppler=doppler)
    y, t = subspace.suppress(x), np.arange(x.shape[1])

    def correlations(shift):
        periods = (y * np.exp(-2j * np.pi * shift * t)).reshape(-1, PERIOD)
        return np.fft.ifft(np.fft.fft(periods) * np.fft.fft(CODE).conj())

    shifts = np.arange(-4, 5) * 1.5e-4
    search = np.array([np.sum(abs(correlations(shift)[65:75]) ** 2, axis=0) for shift in shifts])
    assert np.unravel_index(search.argmax(), search.shape) == (5, 777)
    early, prompt, late = correlations(doppler)[:, 776:779].reshape(15, 10, 3).sum(axis=1).T
    code_error_samples = (abs(late) - abs(early)) / abs(prompt)
    assert abs(code_error_samples).max() < 0.35
    assert abs(np.angle(prompt / prompt.mean(), deg=True)).max() < 25


def test_noise_alone_comes_out_in_step_as_the_reference_heard_it():
    x = Scene(CIRCLE).generate(50001)
    for reference in 0, 3:
        assert snr_db(subspace.suppress(x, reference=reference), x[reference]) > 11


@pytest.mark.parametrize("fault", [0, np.nan])
def test_a_broken_first_channel_is_left_out(fault):
    x, sent = jammed(JAMMERS["noise"], faults="")
    x[0] = fault
    assert snr_db(subspace.suppress(x), sent) > -23


@pytest.mark.parametrize("length", [0, 1, 5, 1000, 16384, 16385])
def test_any_length_comes_out_whole(length):
    y = subspace.suppress(Scene(CIRCLE, [Emitter(-70, 35)]).generate(length))
    assert y.shape == (length,) and np.isfinite(y).all()
    assert length < 1000 or 0.7 < np.mean(abs(y) ** 2) < 1.5


def test_the_block_and_the_command_equal_the_call(tmp_path):
    x, _ = jammed(JAMMERS["noise"], periods=20)
    wanted = subspace.suppress(x)
    for chunk in None, 1013:
        graph, block, sink = gr.top_block(), subspace.suppress(5), blocks.vector_sink_c()
        feed(graph, x, block, chunk=chunk)
        graph.connect(block, sink)
        run(graph)
        assert np.array_equal(sink.data(), wanted)
    np.save(tmp_path / "x.npy", x)
    gr_subspace("suppress", tmp_path / "x.npy", "--out", tmp_path / "clean")
    assert np.array_equal(np.fromfile(tmp_path / "clean.sigmf-data", np.complex64), wanted)


@pytest.mark.parametrize("channels, settings, message", [
    (1, {}, "channels"), (5, {"bins": 100}, "power of two"), (5, {"reference": 5}, "reference")])
def test_bad_settings_are_refused(channels, settings, message):
    with pytest.raises(ValueError, match=message):
        subspace.suppress(np.zeros((channels, 100)), **settings)
