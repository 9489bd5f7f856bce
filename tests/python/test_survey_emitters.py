# SPDX-License-Identifier: GPL-3.0-or-later
"""How the survey groups transmissions, and the coincidences that a long run is sure to meet."""
from collections import Counter

import numpy as np
import pytest
from gnuradio import subspace

from air import Air
from surveys import Score, sent_by


def score_of(air):
    return Score(air.sent, subspace.survey(air.received(), air.rate, air.array))


def bursts(starts, length):
    return [(start, start + length) for start in starts]


def test_a_hopper_that_lingers_once_stays_one_emitter():
    air = Air(1.6, 300e3)
    start = 0.01
    for k, channel in enumerate([*range(6), 2, *range(6, 12), *range(12)]):
        length = 0.5 if k == 6 else 0.02
        air.add(air.noise(6e3), (channel - 5.5) * 2e4, 20, 40, bursts([start], length), emitter=0)
        start += length + 0.02
    counts = score_of(air).counts
    assert counts["right"] == counts["sent"] and counts["grouped"]


def test_one_odd_transmission_does_not_cost_an_emitter_its_number():
    """The fourth begins as a carrier from elsewhere, and slides to the usual signature."""
    air = Air(2, 300e3)
    air.add(air.noise(6e3), 5e4, 25, 40, bursts([0.05, 0.2, 0.35, 1.6, 1.8], 0.1))
    t = np.arange(air.samples) / air.rate
    turning = np.stack([air.array.steering(way) for way in np.linspace(40, 60, 201)], 1)
    odd = np.exp(2j * np.pi * 5e4 * t + 3j * np.sin(5e3 * t)) * ((t > 0.5) & (t < 1.5))
    x = air.received() + 3 * turning[:, np.clip((t - 0.6) * 400, 0, 200).astype(int)] * odd
    found = subspace.survey(x, air.rate, air.array)
    assert len(found) == 6 and {each.emitter for each in found} == {0}


@pytest.mark.parametrize("starts, emitters", [([1.33], 1), ([1.33, 1.43, 1.53], 2)])
def test_a_busy_emitter_takes_one_transmission_that_is_a_little_off_but_not_several(
        starts, emitters):
    air = Air(1.8, 300e3)
    air.add(air.noise(6e3), 5e4, 25, 40, bursts(np.arange(0.005, 1.75, 0.05), 0.012))
    air.add(air.noise(6e3), 5e4, 25, 47, bursts(starts, 0.012))
    found = subspace.survey(air.received(), air.rate, air.array)
    assert len(found) == len(air.sent) and len({each.emitter for each in found}) == emitters


def test_pieces_on_an_emitters_band_are_that_emitters():
    air = Air(1, 600e3)
    air.add(air.noise(1e5), 1e5, 10, 40, bursts([0.02, 0.2, 0.6, 0.8], 0.1))
    air.add(air.noise(3e4), 7e4, 10, 40, bursts([0.4], 0.1))
    air.add(air.noise(3e4), 13e4, 10, 40, bursts([0.41], 0.08))
    found = subspace.survey(air.received(), air.rate, air.array)
    assert len(found) == 6 and {each.emitter for each in found} == {0}


def test_a_long_call_after_a_burst_from_its_direction_is_another_emitter():
    air = Air(1.2, 300e3)
    air.add(air.noise(6e3), -5e4, 20, 40, bursts([0.02], 0.1))
    air.add(air.noise(6e3), 5e4, 20, 40, [(0.2, 1.1)])
    assert score_of(air).counts["grouped"]


def test_two_radios_in_one_direction_stay_two_once_they_have_overlapped():
    air = Air(3, 300e3)
    air.add(air.noise(6e3), -5e4, 20, 40, bursts(np.arange(0.02, 2.9, 0.1), 0.03))
    air.add(air.noise(6e3), 5e4, 20, 40, bursts(np.arange(0.07, 2.9, 0.107), 0.03))
    score = score_of(air)
    assert len({found.emitter for _, found in score.pairs}) == 2
    later = {(sent.emitter, found.emitter) for sent, found in score.pairs if sent.start_s > 1}
    assert len(later) == len({number for _, number in later}) == 2


@pytest.mark.parametrize("doppler_hz, scatter_db", [(1.5, -10), (20, -6)], ids=["walker", "car"])
def test_a_moving_tdma_radio_is_one_emitter_beside_a_fixed_one(doppler_hz, scatter_db):
    air = Air(4, 300e3, seed=1)
    scatter = [(way, scatter_db - 9, 1e-6, doppler_hz * np.cos(np.radians(way)))
               for way in air.rng.uniform(-180, 180, 8)]
    air.add(air.fsk(4800, 1900), 5e4, 30, 40, bursts(np.arange(0.1, 3.9, 0.08), 0.0275), scatter)
    air.add(air.fsk(4800, 1900), 5e4, 30, 65, bursts(np.arange(0.14, 3.9, 0.08), 0.0275))
    assert score_of(air).counts["grouped"]


def test_pulses_at_every_moment_of_the_other_signals():
    """Sixteen times as many as the simulator's band has, so they meet hops, edges and blocks."""
    array, counts = subspace.Array.uca(5, 0.4), Counter()
    for seed in 3, 9:
        emitters = subspace.busy_band(seed)
        emitters[9] = subspace.Emitter(emitters[9].azimuth_deg, 15, "pulse", start=9000,
                                       duration=288, period=47017)
        scene = subspace.Scene(array, emitters, "tuner", seed=seed)
        found = subspace.survey(scene.generate(3000000), 2.4e6, array)
        counts += Score(sent_by(scene, 3000000, 2.4e6), found).counts
    assert counts["right"] >= 0.98 * counts["sent"] and counts["missed"] + counts["extra"] <= 1
    assert counts["grouped"] == 2


@pytest.mark.parametrize("channels, host_db, pulse_db", [(2, 45, 4), (2, 40, 25), (5, 45, 0)])
def test_a_pulse_over_a_strong_signal_near_its_direction(channels, host_db, pulse_db):
    air = Air(0.3, channels=channels)
    air.add(air.voice(), 3e5, host_db, 16)
    air.add(air.noise(2.35e6), 0, pulse_db, 7, bursts([0.09, 0.21], 120e-6))
    score = score_of(air)
    assert not score.missed and not score.extra


@pytest.mark.parametrize("apart_hz", [15, 60])
def test_a_second_carrier_is_no_fading_of_the_first(apart_hz):
    """Both operators press the button before they speak."""
    air = Air(1, 300e3)
    t = air.times(4e4)
    first, second = (air.fm(2e3 * (t > 0.7) * np.sin(2 * np.pi * tone * t)) for tone in (500, 830))
    air.add(first, 5e4, 30, 40, [(0.05, 0.95)]).add(second, 5e4 + apart_hz, 22, -70, [(0.3, 0.9)])
    score = score_of(air)
    assert not score.missed and not score.extra and not score.counts["edges"]


@pytest.mark.parametrize("seed", range(4))
def test_doubling_carriers_that_fall_in_step_stay_two(seed):
    air = Air(1.2, 600e3, seed=seed)
    t = air.times(4e4)
    speaking = (t < 0.45) | (t > 0.6)
    first, second = (air.fm(2e3 * speaking * np.sin(2 * np.pi * tone * t))
                     for tone in air.rng.uniform(400, 1500, 2))
    air.add(first, 1e5, 45, 98, [(0.05, 0.9)]).add(second, 1e5, 30, 159, [(0.3, 1.1)])
    score = score_of(air)
    assert not score.missed and not score.extra and score.counts["grouped"]
    assert not score.counts["edges"] and not score.counts["bearing"]
