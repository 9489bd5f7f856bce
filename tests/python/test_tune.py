# SPDX-License-Identifier: GPL-3.0-or-later
"""Tune: the call, the block, the settings of Sensing and Recovery, and the command."""

import numpy as np
import pmt
import pytest
from gnuradio import blocks, gr, subspace
from gnuradio.subspace import Array, Emitter, Scene
from scipy import signal
from scipy.io import wavfile

from command import azimuths, decisions, gr_subspace
from flowgraphs import collect, feed, run, sender, wait_until

RATE, CENTRE = 2.4e6, 433.92e6
CIRCLE = Array.uca(5, 0.25, CENTRE, metres=True)


def tag(offset, key, value):
    return gr.python_to_tag([offset, pmt.intern(key), value, pmt.PMT_F])


def tags_of(sink, key):
    return [(each.offset, pmt.to_python(each.value)) for each in sink.tags()
            if pmt.symbol_to_string(each.key) == key]


def through(block, x, tags=(), chunk=None):
    graph, sinks = gr.top_block(), [blocks.vector_sink_c() for _ in x]
    feed(graph, x, block, tags, chunk)
    for port, sink in enumerate(sinks):
        graph.connect((block, port), sink)
    run(graph)
    return np.array([sink.data() for sink in sinks], np.complex64), sinks[0]


def handheld(azimuth, snr_db, offset_hz, **more):
    return Emitter(azimuth, snr_db + 10 * np.log10(12.5e3 / RATE), "voice",
                   bandwidth=12.5e3 / RATE, offset=offset_hz / RATE, **more)


@pytest.mark.parametrize("rate, bandwidth", [(2.4e6, 12.5e3), (2.4e6, 450e3), (48e3, 3e3),
                                             (1e6, 900e3), (1234567.0, 20e3), (50e6, 200e3)])
def test_a_tone_passes_in_step_and_one_outside_is_gone(rate, bandwidth):
    random = np.random.default_rng(int(bandwidth))
    step, offset = round(rate / subspace.tuned_rate(rate, bandwidth)), 0.03 * rate
    t = np.arange(600 * step + 7) / rate
    inside = bandwidth * np.array([-0.5, 0.11, 0.5])
    outside = np.append(random.uniform(0.625 * bandwidth, rate - 0.625 * bandwidth, 20),
                        0.625 * bandwidth) if rate > 1.25 * bandwidth else []
    x = np.exp(2j * np.pi * np.outer(offset + np.append(inside, outside), t))
    y = subspace.tune_samples(x, rate, offset, bandwidth, remove_dc=False)
    assert y.shape[1] == -(-len(t) // step)
    assert abs(y[:3] - np.exp(2j * np.pi * np.outer(inside, t[::step])))[:, 60:-60].max() < 2e-3
    assert abs(y[3:, 60:-60]).max(initial=0) < 10 ** (-76 / 20)


def test_the_block_equals_the_call_however_it_is_fed_and_mends_the_tags():
    x = Scene(CIRCLE, [handheld(40, 30, 2e3)], "dc:30").generate(100_001)
    tags = [tag(0, "rx_rate", pmt.from_double(RATE)), tag(0, "rx_freq", pmt.from_double(CENTRE)),
            tag(1501, "rx_time", pmt.make_tuple(pmt.from_uint64(7), pmt.from_double(0.5))),
            tag(3000, "note", pmt.from_long(3))]
    wanted = subspace.tune_samples(x, RATE, CENTRE + 2e3, frequency=CENTRE)
    assert np.mean(abs(wanted[:, 200:-60]) ** 2) < 10  # the offset of 900 is gone
    for chunk in None, 997:
        y, sink = through(subspace.tune(5, CENTRE + 2e3), x, tags, chunk)
        assert np.array_equal(y, wanted)
        assert tags_of(sink, "rx_rate") == [(0, 16000)]
        assert tags_of(sink, "rx_freq") == [(0, CENTRE + 2e3)]
        assert tags_of(sink, "rx_time") == [(11, (7, pytest.approx(0.5 + 149 / RATE, abs=1e-12)))]
        assert tags_of(sink, "note") == [(20, 3)]


def test_a_radio_frequency_stays_put_when_the_radio_retunes():
    t = np.arange(60000) / RATE
    x = np.concatenate([np.exp(2j * np.pi * offset * t) for offset in (300e3, -200e3, 0)])
    tags = [tag(60000 * k, "rx_freq", pmt.from_double(CENTRE + shift))
            for k, shift in enumerate((0, 500e3, 9e6))]
    y, _ = through(subspace.tune(1, CENTRE + 300e3, sample_rate=RATE), [x], tags)
    assert abs(y[0, [200, 600, 1000]]) == pytest.approx([1, 1, 0], abs=1e-3)


def test_a_message_moves_recovery_and_costs_no_calibration(tmp_path):
    def scene(emitters):
        return dict(array=CIRCLE, emitters=emitters, impairments="phase,skew:2", seed=4)

    pilot = Scene(**scene([Emitter(0, 20)])).generate(65536)
    subspace.estimate_calibration(pilot, CIRCLE, sample_rate=RATE).save(tmp_path / "cal.json")
    source = subspace.scene_source(**scene([handheld(40, 25, 300e3), handheld(-100, 45, -700e3)]),
                                   sample_rate=RATE)
    block = subspace.recovery(CIRCLE, tune=CENTRE + 300e3, calibration=str(tmp_path / "cal.json"))
    graph = gr.top_block()
    for port in range(5):
        graph.connect((source, port), (block, port))
    items, send = collect(graph, block), sender(graph, block, "tune")

    def heard(hertz):
        return [result for result in subspace.RecoveryResult.from_items(items.data(), 5)
                if result.frequency_hz == hertz]

    graph.start()
    try:
        wait_until(lambda: len(heard(CENTRE + 300e3)) >= 2)
        send({"freq": 1e9})
        send({"offset": -700e3, "bandwidth": 10e3})
        wait_until(lambda: len(heard(CENTRE - 700e3)) >= 2)
    finally:
        graph.stop()
        graph.wait()
    for hertz, azimuth in (300e3, 40), (-700e3, -100):
        result = heard(CENTRE + hertz)[1]
        assert [each.azimuth_deg for each in result.sources] == [pytest.approx(azimuth, abs=1)]
        assert result.trusted and result.time_s == pytest.approx(result.sample_start / 16000)


def test_sense_counts_in_the_channel_alone_and_keeps_a_carrier_at_its_centre():
    x = Scene(CIRCLE, [Emitter(40, -10, "tone", offset=0.125), handheld(-100, 45, 325e3)],
              "tuner").generate(600000)
    found = subspace.sense(x, sample_rate=RATE, frequency=CENTRE, tune=434.22e6)
    assert [(each.count, each.frequency_hz) for each in found[:2]] == [(1, 434.22e6)] * 2


@pytest.mark.parametrize("settings, message", [
    (dict(tune=5e6, sample_rate=RATE, frequency=CENTRE), "band runs from"),
    (dict(bandwidth=-1), "bandwidth"), (dict(bandwidth=3e6, sample_rate=RATE), "bandwidth"),
    (dict(channel_rate=12e3), "channel_rate")])
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        subspace.tune(5, **settings)


def test_without_a_rate_the_block_says_so():
    block = subspace.tune(1, 1e3)
    through(block, np.ones((1, 100)))
    assert "sample rate" in block.failure()


@pytest.mark.parametrize("waveform, kind, tune", [("voice", "nbfm", "434.22M"),
                                                  ("am", "am", "+300k")])
def test_the_command_writes_a_sources_sound(tmp_path, waveform, kind, tune):
    width = 12.5e3 if kind == "nbfm" else 6e3
    wanted = Emitter(40, 8, waveform, bandwidth=width / RATE, offset=300e3 / RATE)
    x = Scene(CIRCLE, [wanted, handheld(-100, 50, 325e3)], "tuner").generate(1_200_000, True)
    np.save(tmp_path / "air.npy", x[:5])
    found = decisions("recover", tmp_path / "air.npy", "--rate", RATE, "--freq", CENTRE,
                      "--array", "uca:0.25m", "--tune", tune, "--audio", kind, "--out",
                      tmp_path / "fox")
    assert [azimuths(each) for each in found[:4]] == [[pytest.approx(40, abs=2)]] * 4
    assert [path.name for path in tmp_path.glob("*.wav")] == ["fox-0.wav"]
    rate, sound = wavfile.read(tmp_path / "fox-0.wav")
    sent = signal.resample_poly(x[5] * np.exp(-2j * np.pi * 0.125 * np.arange(x.shape[1])), 1, 150)
    spoken = np.angle(sent[1:] * sent[:-1].conj()) if kind == "nbfm" else abs(sent)
    spoken = signal.sosfiltfilt(signal.butter(6, 250, "high", fs=rate, output="sos"), spoken)
    sound, spoken = sound[1600:-200].astype(float), spoken[1600:-200]
    match = abs(signal.correlate(sound, spoken)).max() ** 2 / (sound @ sound * (spoken @ spoken))
    assert rate == 16000 and match > 0.9 and 3000 < abs(sound).max() < 32000


def test_the_command_names_a_frequency_outside_the_band(tmp_path):
    gr_subspace("simulate", tmp_path / "air", "--duration", 9999)
    done = gr_subspace("sense", tmp_path / "air.sigmf-meta", "--tune", "300k", status=1)
    assert "an offset has a sign" in done.stderr
