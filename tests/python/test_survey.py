# SPDX-License-Identifier: GPL-3.0-or-later
"""What the survey lists, through NumPy."""
import json
import pickle
from collections import Counter

import numpy as np
import pytest
from gnuradio import subspace

from air import Air, busy
from surveys import Score, bearing_error, sent_by

RATE = 2.4e6
ECHOES = [(-20, -6, 0.3e-6, 0), (150, -10, 0.9e-6, 0), (100, -14, 2.1e-6, 0)]


def surveyed(air, x=None, **settings):
    return subspace.survey(air.received() if x is None else x, air.rate, air.array, **settings)


def assert_lists_what_was_sent(air, found, ignore=()):
    score = Score(air.sent, found)
    assert not score.missed and not score.extra
    assert not [wrong for wrong in score.wrong if set(wrong[0]) - set(ignore)]
    assert score.counts["grouped"]


def test_the_simulators_busy_band():
    array = subspace.Array.uca(5, 0.36)
    counts = Counter()
    for seed in range(3):
        scene = subspace.Scene(array, subspace.busy_band(seed), "tuner", seed=seed)
        found = subspace.survey(scene.generate(2400000), RATE, array)
        counts += Score(sent_by(scene, 2400000, RATE), found).counts
    assert counts["right"] >= 0.98 * counts["sent"] and counts["extra"] <= 1
    assert counts["grouped"] == 3 and counts["trusted"] == counts["sent"]


@pytest.mark.parametrize("rate, channels", [(2.4e6, 5), (600e3, 3), (600e3, 16), (1e6, 8)])
def test_another_busy_band(rate, channels):
    air = busy(1, rate, channels)
    counts = Score(air.sent, surveyed(air)).counts
    assert counts["right"] >= counts["sent"] - 2 and counts["extra"] <= 1


@pytest.mark.parametrize("channels, share", [(2, 0.85), (4, 0.96), (16, 0.96)])
def test_busy_bands_at_an_audio_rate(channels, share):
    counts = sum((Score(air.sent, surveyed(air)).counts
                  for air in (busy(seed, 48e3, channels) for seed in range(7, 13))), Counter())
    assert counts["right"] >= share * counts["sent"] and counts["extra"] <= 2


def test_a_pulse_is_listed_though_a_new_signals_skirts_have_taken_some_of_it():
    air = busy(0, 10e6, 4, seconds=0.32)
    assert not Score(air.sent, surveyed(air)).missed


def test_noise_does_not_widen_a_weak_burst():
    air = Air(4, 48e3, 2)
    air.add(air.noise(500), -4e3, 11, 20, [(at, at + 0.19) for at in np.arange(0.1, 3.8, 0.3)])
    counts = Score(air.sent, surveyed(air)).counts
    assert counts["missed"] == 0 and counts["bandwidth"] <= 1


def test_a_strong_pulse_has_its_edges_within_a_spectrum():
    air = Air(1, 48e3)
    air.add(air.noise(46e3), 0, 25, 20, [(at, at + 0.006) for at in np.arange(0.1, 0.95, 0.0703)])
    assert_lists_what_was_sent(air, surveyed(air))


@pytest.mark.parametrize("rate, channels", [(48e3, 2), (50e6, 2), (20e6, 4)])
def test_rates_and_channels(rate, channels):
    length = 1e6 / rate if rate > 1e6 else 2
    air = Air(length, rate, channels)
    air.add(air.noise(rate / 5), rate / 4, 10, 20)
    air.add(air.noise(rate / 10), -rate / 5, 25, -40, [(0.2 * length, 0.5 * length)])
    air.add(air.noise(rate / 20), rate / 4, 20, -30, [(0.6 * length, 0.9 * length)])
    assert_lists_what_was_sent(air, surveyed(air))


@pytest.mark.parametrize("impairments, radius", [("tuner", 0.36), ("tuner,sky:10", 0.2)])
def test_empty_air_is_empty(impairments, radius):
    array = subspace.Array.uca(5, radius)
    assert subspace.survey(subspace.Scene(array, [], impairments).generate(2000000), RATE) == []


def test_a_signal_12_db_under_the_noise():
    for seed in range(3):
        air = Air(0.7, 600e3, seed=seed)
        air.add(air.noise(9e3), air.rng.uniform(-2e5, 2e5), -12, 70, [(0.1, 0.6)])
        (found,) = surveyed(air)
        assert abs(found.offset_hz - air.sent[0].offset_hz) < 3e3
        assert abs(found.azimuth_deg - 70) < 6 and 0.35 < found.duration_s < 0.65


def test_a_car_is_one_transmission():
    air = Air(1, 600e3)
    scatter = [(way, -9, 1e-6, 20 * np.cos(np.radians(way))) for way in range(-170, 180, 45)]
    (found,) = surveyed(air.add(air.voice(), 1e5, 35, 40, [(0.1, 0.9)], scatter))
    assert found.duration_s == pytest.approx(0.8, abs=0.01)


def test_two_transmitters_in_one_direction_stay_two():
    air = Air(0.6, 600e3)
    air.add(air.voice(), 1e5, 30, 40).add(air.voice(), 1.25e5, 22, 40)
    air.add(air.noise(8e3), -1e5, 20, 40, [(start, start + 0.027) for start in (0.1, 0.16, 0.22)])
    assert_lists_what_was_sent(air, surveyed(air))


def test_two_radios_in_alternate_slots():
    air = Air(0.48, 600e3)
    for first, level, azimuth in (0.001, 30, 40), (0.031, 24, 65):
        air.add(air.noise(8e3), 1e5, level, azimuth,
                [(start, start + 0.0275) for start in np.arange(first, 0.47, 0.06)])
    assert_lists_what_was_sent(air, surveyed(air))


def test_packets_from_everywhere_on_one_frequency():
    air = Air(0.15)
    for k, start in enumerate(np.arange(0.003, 0.147, 0.003)):
        air.add(air.noise(1.5e6), 0, 10 + k % 7 * 3, k % 7 * 50 - 150, [(start, start + 5e-4)],
                emitter=k % 7)
    assert_lists_what_was_sent(air, surveyed(air))


@pytest.mark.parametrize("kind", ["wide FSK", "broadcast FM", "slow sweep", "keyed"])
def test_a_restless_signal_is_one_transmission(kind):
    air = Air(0.5, 1e6)
    t = air.times(4e5)
    waveform = {
        "wide FSK": lambda: air.fsk(2400, 3e4),
        "broadcast FM": lambda: air.fm(7e3 * np.sin(2 * np.pi * 19e3 * t) + 6e4 * np.sin(
            2 * np.pi * 700 * t) * np.sin(2 * np.pi * 3 * t).clip(0) ** 2),
        "slow sweep": lambda: air.fm(3e5 * (t - 0.25)),
        "keyed": lambda: air.rng.integers(0, 2, 1001)[(t * 2000).astype(int)] * 2**0.5 + 0j,
    }[kind]()
    (found,) = surveyed(air.add(waveform, 1e5, 25, 40, [(0.03, 0.47)]))
    assert found.duration_s == pytest.approx(0.44, abs=0.01)


def test_a_fast_hopper_is_one_emitter():
    air = Air(0.2)
    for k, channel in enumerate(air.rng.permutation(40)):
        air.add(air.noise(3e4), (channel - 19.5) * 5e4, 20, 40, [(0.005 * k, 0.005 * k + 0.004)],
                emitter=0)
    assert_lists_what_was_sent(air, surveyed(air))


def test_two_hundred_emitters_at_once():
    air = Air(0.2)
    for k in range(200):
        air.add(air.noise(5e3), (k - 99.5) * 11.5e3, air.rng.uniform(8, 30), k * 137.5 % 360 - 180)
    counts = Score(air.sent, surveyed(air)).counts
    assert counts["missed"] == 0 and counts["right"] >= 190 and counts["extra"] <= 2


@pytest.mark.parametrize("period", [None, 1e-4, 1e-2])
@pytest.mark.parametrize("echoes", [[], ECHOES], ids=["direct", "echoes"])
def test_a_waveform_under_a_jammer(period, echoes):
    air = Air(0.15)
    air.add(air.noise(450e3), 1e5, 10, 40)
    sweep = period and air.fm(2e6 * (air.times(RATE) / period % 1 - 0.5))
    air.add(air.noise(RATE) if period is None else sweep, 0, 35, -70, echoes=echoes)
    phases = np.exp(2j * np.pi * air.rng.random((5, 1))).astype(np.complex64)
    wanted, jammer = sorted(subspace.survey(air.received() * phases, RATE, waveforms=True),
                            key=lambda found: found.bandwidth_hz)
    assert jammer.bandwidth_hz > 1.8e6 and jammer.duration_s > 0.145
    assert air.sinr_db(0, wanted) > 13


def test_waveforms_begin_at_their_first_sample_with_the_others_nulled():
    air = Air(1.5, 240e3)
    air.add(air.voice(), 5e4, 20, 40).add(air.voice(), 5e4, 30, -70, [(0.3, 1.4)])
    air.add(air.noise(2e4), -6e4, 15, 100, [(0.5, 0.52)])
    found = surveyed(air, waveforms=True)
    assert_lists_what_was_sent(air, found)
    for index, each in enumerate(found):
        assert each.waveform.dtype == np.complex64
        assert len(each.waveform) / each.waveform_rate == pytest.approx(each.duration_s, abs=1e-3)
        assert air.sinr_db(index, each) > min(air.sent[index].snr_db, 20) + 1
    copied = pickle.loads(pickle.dumps(found[0]))
    assert copied.to_json() == found[0].to_json() and (copied.waveform == found[0].waveform).all()


def test_threads_and_waveforms_change_nothing():
    air = busy(2, 600e3, seconds=0.35)
    x = air.received()
    plain = surveyed(air, x)
    one, two = (surveyed(air, x, waveforms=True, threads=threads) for threads in (1, 2))
    assert list(map(repr, plain)) == list(map(repr, one)) == list(map(repr, two))
    assert all((a.waveform == b.waveform).all() for a, b in zip(one, two))


@pytest.mark.parametrize("fault", ["gain step", "dead", "copy", "weak", "nan", "silence first",
                                   "tiny", "huge", "no noise", "image", "unequal filters"])
def test_a_faulty_receiver_adds_no_transmission(fault):
    air = Air(0.8, 600e3)
    x = air.add(air.voice(), 1e5, 35, 40, [(0.25, 0.7)]).received()
    if fault == "no noise":
        t = np.arange(x.shape[1])
        x = np.outer(air.array.steering(40), np.exp(1j * (t + 3 * np.sin(t / 99))) * (t < 270000))
    elif fault == "gain step":
        x[:, 270000:] *= 2
    elif fault in ("dead", "copy", "weak"):
        x[3] = {"dead": 0, "copy": x[2], "weak": x[3] / 10}[fault]
    elif fault == "nan":
        x[1, [5, 200000]] = np.nan, np.inf
    elif fault == "silence first":
        x[:, :100000] = 0
    elif fault == "unequal filters":
        edge = abs(np.fft.fftfreq(x.shape[1])) / 0.45
        x[:2] = np.fft.ifft(np.fft.fft(x[:2]) / (1 + edge**40))
    elif fault == "image":
        x += 0.04 * air.gaussian(5, 1) * x.conj()
    elif fault in ("tiny", "huge"):
        x *= 1e-15 if fault == "tiny" else 1e15
    (found,) = surveyed(air, x)
    assert found.duration_s == pytest.approx(0.45, abs=0.01)
    assert fault in ("copy", "weak") or abs(found.azimuth_deg - 40) < 2


def test_a_steady_carrier_is_listed_if_it_is_strong_or_fits_the_array():
    air = Air(0.3, 600e3)
    x = air.received()
    tone = np.exp(2j * np.pi * 0.1234 * np.arange(x.shape[1])).astype(np.complex64)
    from_air = air.array.steering(40)[:, None].astype(np.complex64) * tone
    assert [round(each.offset_hz, -1) for each in surveyed(air, x + 0.2 * from_air)] == [74040]
    assert len(subspace.survey(x + 2 * from_air, air.rate)) == 1
    assert surveyed(air, x + 0.2 * air.gaussian(5, 1) * tone + 3 * air.gaussian(5, 1)) == []


def test_random_phases_are_untrusted_until_the_air_has_calibrated_them():
    air = busy(3, 600e3)
    x = air.received() * np.exp(2j * np.pi * air.rng.random((5, 1))).astype(np.complex64)
    assert not any(each.trusted for each in surveyed(air, x))
    score = Score(air.sent, surveyed(air, x, from_air=True))
    trusted = [bearing_error(found, sent.azimuth_deg) for sent, found in score.pairs
               if found.trusted]
    assert len(trusted) > 0.7 * len(air.sent) and max(trusted) < 3


def test_short_and_bad_input():
    air = Air(3000 / RATE)
    x = air.add(air.noise(6e5), 3e5, 15, 40).received()
    (found,) = surveyed(air, x)
    assert (found.sample_count, round(found.azimuth_deg)) == (3000, 40)
    assert "azimuth_deg" not in json.loads(subspace.survey(x, RATE)[0].to_json())
    for length in 0, 1, 63, 64, 65, 100, 1000:
        assert len(subspace.survey(x[:, :length], RATE, waveforms=True)) <= 1
    for arguments, words in [((x[:1], RATE), "channels"), ((x, 0), "sample_rate"),
                             ((x, np.nan), "sample_rate"), ((x[:4], RATE, air.array), "antennas")]:
        with pytest.raises(ValueError, match=words):
            subspace.survey(*arguments)


def test_real_recordings(shared):
    truth = json.loads((shared / "recordings/truth.json").read_text())
    music = {name: entry["music_deg"] for name, entry in truth.items() if "music_deg" in entry}

    def read(name):
        return subspace.Recording([str(shared / f"recordings/{name}.sigmf-meta")]).read(0, 10**5)

    def wide_bearings(x, narrowest_hz=0):
        found = subspace.survey(x, 1e6, subspace.Array.ula(9, 0.5))
        return sorted(each.azimuth_deg for each in found if each.bandwidth_hz > narrowest_hz)

    for name, azimuth in music.items():
        assert wide_bearings(read(name)) == [pytest.approx(azimuth, abs=2)]
    shift = np.exp(0.4j * np.pi * np.arange(36864))
    both = pytest.approx([music["aalto-119"], music["aalto-117"]], abs=2)
    assert wide_bearings(read("aalto-119") * shift + read("aalto-117") / shift, 2e4) == both
    assert wide_bearings(read("aalto-two")) == both
    for name, count in ("aalto-empty-band", 0), ("aalto-59-slipped", 1), ("aalto-two", 2):
        assert len(subspace.survey(read(name), 1e6)) == count
