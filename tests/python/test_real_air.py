# SPDX-License-Identifier: GPL-3.0-or-later
"""The simulator's real-world signals, paths and tuner, against closed forms."""

import json

import numpy as np
import pytest
from scipy import signal

from command import gr_subspace
from gnuradio.subspace import Array, Echo, Emitter, Scene, busy_band

CIRCLE = Array.uca(5, 0.36)
KINDS = ["voice", "am", "fsk", "ook", "pulse", "chirp", "ofdm"]


def spectrum(x, size=8192):
    f, power = signal.welch(x, nperseg=size, return_onesided=False, detrend=False)
    return np.fft.fftshift(f), np.fft.fftshift(power, axes=-1)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("bandwidth", [0.02, 0.3])
def test_a_waveform_has_its_stated_power_and_width(kind, bandwidth):
    scene = Scene(Array.ula(2, 0.5), [Emitter(0, 0, kind, bandwidth=bandwidth, offset=0.1)])
    sent = scene.generate(1 << 20, waveforms=True)[2]
    truth, = scene.transmissions(len(sent))
    f, power = spectrum(sent)
    low, middle, high = np.interp([0.005, 0.5, 0.995], np.cumsum(power) / power.sum(), f)
    assert np.mean(abs(sent) ** 2) == pytest.approx(1, abs=0.08)
    assert middle == pytest.approx(truth.offset, abs=0.1 * bandwidth)
    if kind != "pulse":  # hard edges have long skirts
        assert high - low == pytest.approx(truth.bandwidth, rel=0.2)


def test_the_busy_band_sends_what_its_truth_lists():
    scene = Scene(CIRCLE, busy_band(3), "tuner", seed=3)
    sent = scene.generate(1_800_000, waveforms=True)[5:]
    listed = np.zeros(sent.shape, bool)
    for each in scene.transmissions(sent.shape[1]):
        span = each.emitter, slice(each.sample_start, each.sample_start + each.sample_count)
        listed[span] = True
        turn = np.angle(np.vdot(sent[span][:-1], sent[span][1:])) / (2 * np.pi)
        assert turn == pytest.approx(each.offset, abs=0.1 * each.bandwidth)
        assert np.mean(abs(sent[span]) ** 2) == pytest.approx(1, abs=0.2)
    assert listed.any(axis=1).all() and not sent[~listed].any()


def test_real_air_does_not_depend_on_how_it_is_drawn():
    whole, cut = (Scene(CIRCLE, busy_band(1), "tuner,sky") for _ in range(2))
    parts = [cut.generate(count) for count in (1, 1023, 130000, 7)]
    assert np.array_equal(whole.generate(131031), np.hstack(parts))


def test_a_path_has_its_delay_and_doppler():
    source = Emitter(60, 0, doppler=1e-3, echoes=[Echo(180, 0.5j, 4096)])
    x = Scene(CIRCLE, [source], noise_power=0).generate(20000, waveforms=True)
    t, sent = np.arange(20000), x[5]
    direct = np.outer(CIRCLE.steering(60), sent * np.exp(2j * np.pi * 0.5e-3 * t))
    late = np.outer(CIRCLE.steering(180), np.roll(sent, 4096) * np.exp(-2j * np.pi * 1e-3 * t))
    assert abs(x[:5] - (direct + 0.5j * late) / 1.25 ** 0.5)[:, 4096:].max() < 1e-3


def test_sky_noise_has_the_covariance_of_an_isotropic_field():
    x = Scene(Array.ula(4, 0.2), impairments="sky:10").generate(200000)
    apart = 0.2 * abs(np.subtract.outer(range(4), range(4)))
    assert abs(x @ x.conj().T / 200000 - np.eye(4) - 9 * np.sinc(2 * apart)).max() < 0.1


def test_a_tuner_rolls_off_ripples_and_has_spurs():
    def response_db(faults):
        f, power = spectrum(Scene(CIRCLE, impairments=faults).generate(400000), 256)
        return f, 10 * np.log10(power)

    f, level = response_db("rolloff:0.8")
    assert abs(level[:, abs(f) < 0.3]).max() < 0.8 and level[:, abs(f) > 0.45].max() < -20
    assert 0.8 < abs(response_db("ripple:2")[1]).max() < 2.4
    assert len(signal.find_peaks(response_db("spurs:3")[1][0], height=3)[0]) == 3


def test_coupling_passes_a_signal_to_the_neighbours():
    only_first = Emitter(0, 0, signature=[1, 0, 0])
    x = Scene(Array.ula(3, 0.5), [only_first], "coupling:0.1", noise_power=0).generate(100)
    assert x[:, 9] / x[0, 9] == pytest.approx([1, -0.1, 0.05], abs=1e-5)


def test_doppler_fills_the_array_and_echoes_have_their_spacing():
    x = Scene.scenario("doppler", 4, 1, snr_db=40).generate(50000)
    assert np.linalg.eigvalsh(x @ x.conj().T / 50000)[0] > 10
    scene = Scene.scenario("echo:700", 4, 2, snr_db=30)
    x = scene.generate(8000, waveforms=True)
    match = sum(abs(signal.correlate(row, x[4])) ** 2 for row in x[:4])
    assert sorted(np.argsort(match)[-2:] - 7999) == [0, 700]


def test_the_command_writes_the_truth(tmp_path):
    gr_subspace("simulate", tmp_path / "air", "--truth", tmp_path / "truth", "--duration", "30ms",
                "--source", "20:10:fsk,bandwidth=12.5k,hops=-25k/50k,period=10ms,echo=70:-6:2us")
    rows = [json.loads(line) for line in (tmp_path / "truth").read_text().splitlines()]
    assert [(row["sample_start"], round(row["offset_hz"])) for row in rows] == [
        (0, -25000), (10000, 50000), (20000, -25000)]
