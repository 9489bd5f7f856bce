# SPDX-License-Identifier: GPL-3.0-or-later
import numpy as np
import pytest
from flowgraphs import run
from gnuradio import blocks, gr, subspace
from gnuradio.subspace import Array, Echo, Emitter, Scene
from scipy import stats

LINE = Array.ula(4)
FRAME = 256


def power_db(x, axis=None):
    return 10 * np.log10(np.mean(np.abs(x) ** 2, axis=axis) + 1e-30)


def frames_of(impairments, frames=16, **settings):
    x = Scene(LINE, impairments=impairments, **settings).generate(frames * FRAME)
    return x.reshape(4, frames, FRAME)


def eigenvalues(x):
    return np.linalg.eigvalsh(x @ x.conj().T / x.shape[1])[::-1]


def test_noise_is_white_circular_and_gaussian():
    x = Scene(LINE).generate(200_000).astype(complex)
    limit = 5 / np.sqrt(x.shape[1])
    assert stats.kstest(np.abs(x.ravel()) ** 2, "expon").pvalue > 1e-3
    assert stats.kstest(np.angle(x.ravel()), "uniform", (-np.pi, 2 * np.pi)).pvalue > 1e-3
    assert np.abs(x @ x.conj().T / x.shape[1] - np.eye(4)).max() < limit
    assert np.abs(x @ x.T / x.shape[1]).max() < limit
    assert np.abs(np.fft.ifft(np.abs(np.fft.fft(x[0])) ** 2)[1:]).max() / x.shape[1] < limit


@pytest.mark.parametrize("waveform", ["noise", "tone", "fm", "qpsk"])
@pytest.mark.parametrize("bandwidth", [0.25, 0.01])
def test_an_emitter_has_its_direction_power_and_band(waveform, bandwidth):
    emitter = Emitter(30, 7, waveform, bandwidth=bandwidth, offset=-0.2)
    rows = Scene(LINE, [emitter], noise_power=0).generate(2**18, waveforms=True)
    sent = rows[4]
    assert np.allclose(rows[:4], 10 ** (7 / 20) * np.outer(1j ** np.arange(4), sent), atol=1e-4)
    assert abs(power_db(sent)) < 0.3
    spectrum = np.abs(np.fft.fft(sent)) ** 2
    distance = np.abs(np.fft.fftfreq(sent.size) + 0.2) / bandwidth
    assert spectrum[distance < 0.7].sum() > 0.99 * spectrum.sum()
    if waveform != "tone":
        assert spectrum[distance < 0.15].sum() < 0.75 * spectrum.sum()


def test_qpsk_passes_through_its_symbols():
    scene = Scene(LINE, [Emitter(waveform="qpsk", bandwidth=1 / 4)], "col:2,skew")
    peaks = scene.generate(4000, waveforms=True)[4, ::4]
    assert np.abs(peaks - scene.symbols(0, 1000)).max() < 0.6


def test_schedules_and_echoes_are_sample_exact():
    emitter = Emitter(0, 0, "tone", start=1000, duration=300, period=2000,
                      echoes=[Echo(30, 1j, delay_samples=5)])
    rows = Scene(LINE, [emitter], noise_power=0).generate(5000, waveforms=True)
    t = np.arange(5000)
    assert np.array_equal(rows[4] != 0, (t >= 1000) & ((t - 1000) % 2000 < 300))
    assert np.allclose(rows[1] * np.sqrt(2), rows[4] - np.roll(rows[4], 5), atol=1e-5)
    assert emitter.share_on(0, 5000) == 600 / 5000


def test_a_drifting_emitter_turns():
    x = Scene(LINE, [Emitter(0, 0, "tone", drift_deg=1e-3)], noise_power=0).generate(30_001)
    assert np.angle(x[1, -1] / x[0, -1]) == pytest.approx(np.pi / 2, abs=0.03)


def test_samples_do_not_depend_on_chunks_and_the_block_streams_them():
    emitters = [Emitter(10, 20, "fm", scatter=3), Emitter(waveform="qpsk", fading=True)]
    settings = dict(emitters=emitters, impairments="all,skew,imp:3,tail,corr", seed=5)
    whole = Scene(LINE, **settings).generate(9001)
    pieces = Scene(LINE, **settings)
    assert np.array_equal(whole, np.hstack([pieces.generate(n) for n in (1, 0, 1500, 7500)]))

    graph = gr.top_block()
    source = subspace.scene_source(LINE, samples=9001, sample_rate=2e6, **settings)
    sinks = [blocks.vector_sink_c() for _ in range(4)]
    for port, sink in enumerate(sinks):
        graph.connect((source, port), sink)
    source.set_max_noutput_items(777)
    run(graph)
    assert np.array_equal(whole, [sink.data() for sink in sinks])
    assert {str(tag.key) for tag in sinks[0].tags()} == {"rx_time", "rx_rate"}


def test_another_take_keeps_the_paths_and_the_hardware():
    jammer = Emitter(50, 40, scatter=7)
    first = Scene(LINE, [Emitter(), jammer], "gain:10", seed=3)
    second = Scene(LINE, [jammer], "gain:10", seed=3, take=1)
    assert np.array_equal(first.signatures[:, 1], second.signatures[:, 0])
    x, y = first.quiet().generate(20_000), second.quiet().generate(20_000)
    assert np.allclose(power_db(x, 1), power_db(y, 1), atol=0.2) and np.ptp(power_db(x, 1)) > 1
    assert abs(np.corrcoef(x[0], y[0])[0, 1]) < 0.05


@pytest.mark.parametrize("name", ["burst", "jam", "imp"])
def test_disturbances_hit_the_stated_number_of_frames(name):
    hit = power_db(frames_of(f"{name}:5", frames=32), axis=(0, 2)) > 3
    assert (hit[:16].sum(), hit[16:].sum()) == (5, 5)


def test_gain_steps_fall_on_frame_edges_behind_a_filter():
    ratio = frames_of("col:4,agc,dc", noise_power=0) / frames_of("col:4,dc", noise_power=0)
    assert np.allclose(ratio, ratio[:1, :, :1], rtol=1e-4)
    assert 10 < np.ptp(power_db(ratio, axis=(0, 2))) <= 20


def test_noise_faults_have_their_statistics():
    def noise(impairments):
        return Scene(LINE, impairments=impairments).generate(2**16)

    assert np.allclose(eigenvalues(noise("corr:3")), [2, 1, 1, 1], atol=0.05)
    assert 0.5 < np.abs(power_db(noise("noise:3"), 1)).max() < 3.1
    assert stats.kstest(noise("tail")[0].real * np.sqrt(6), "t", (3,)).pvalue > 1e-3
    assert eigenvalues(noise("spark"))[0] == pytest.approx(5, rel=0.2)
    assert not noise("dead")[0].any() and noise("dead")[1].all()
    coloured = noise("col:16")[0]
    spectrum = np.abs(np.fft.fft(coloured)) ** 2
    assert spectrum[np.abs(np.fft.fftfreq(2**16)) < 1 / 30].sum() > 0.99 * spectrum.sum()
    assert abs(power_db(coloured)) < 0.3
    steps = noise("q8:8").real * 128
    assert np.array_equal(steps, np.round(steps)) and np.std(steps) == pytest.approx(8, rel=0.02)


def test_signal_faults_act_on_a_tone():
    def tone(impairments):
        emitter = Emitter(0, 0, "tone", offset=1 / 8)
        return Scene(LINE, [emitter], impairments, noise_power=0).generate(2048)[:, 1024:]

    clean = tone("")
    assert np.allclose(power_db(tone("iq") - clean, 1), -30, atol=0.01)
    assert np.allclose(tone("slip:-3")[3, :-3], clean[3, 3:], atol=1e-5)
    assert 0.05 < np.abs(np.angle(tone("skew") / clean)).max() / (2 * np.pi / 8) < 0.3
    assert 1 < np.abs(np.angle(tone("phase:20") / clean, deg=True)).max() < 20
    assert not tone("noant")[0].any()


@pytest.mark.parametrize("names, expected", [
    ("ideal", [11, 11, 1, 1]), ("range", [1e5, 11, 1, 1]), ("multi", [21, 1, 1, 1]),
    ("echo", [11, 11, 1, 1]), ("duty:4", [3.5, 3.5, 1, 1]), ("fade", [6, 6, 6, 6]),
])
def test_scenarios_have_their_eigenvalues(names, expected):
    x = Scene.scenario(names, 4, 2).generate(2**18).astype(complex)
    assert np.allclose(eigenvalues(x), expected, rtol=0.1)


@pytest.mark.parametrize("settings, message", [
    (dict(impairments="gian:3"), "'gian', but must be one of burst"),
    (dict(impairments="col:x"), "'x' where a number"),
    (dict(impairments="burst:17"), "burst is 17, but must be from 0 to 16"),
    (dict(emitters=[Emitter(bandwidth=2)]), "bandwidth is 2, but must be from"),
    (dict(emitters=[Emitter(signature=[1, 1])]), "signature is 2, but must be from 4"),
])
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        Scene(LINE, **settings)
